"""A partition's rows as articles."""

from storyfold.distributed.input.partitions import Partition
from storyfold.distributed.tasks.context import TaskContext
from storyfold.model import Article
from storyfold.tables.articles import articles_of
from storyfold.tables.columns.roles import RoleReader, TableOptions, within
from storyfold.tables.columns.usual_names import ARTICLE_COLUMNS
from storyfold.tables.table import Table

ID_SOURCES = ("id", "row_id")  # the role, and then the column that an earlier run added


def read_articles(partition: Partition, context: TaskContext) -> list[Article]:
    """Read them with the ids that the scan of the input has settled on."""
    table = partition.read_table(context.table_options)
    roles = roles_in(table, context.table_options)
    if context.id_source is None:
        return articles_of(roles, partition.row_numbers(len(table.rows)))
    return articles_of(roles, ids_from(context.id_source, table, roles))


def roles_in(table: Table, table_options: TableOptions) -> RoleReader:
    """Find the roles in a part of the input, which may lack a column that the user has named."""
    return RoleReader(table, ARTICLE_COLUMNS, within(table_options, table))


def ids_from(source: str, table: Table, roles: RoleReader) -> list[str]:
    return roles.texts("id") if source == "id" else table.texts(source)
