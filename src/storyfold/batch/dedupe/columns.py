"""Which columns are compared. In a data set, unlike in news, a title may be no part of the text."""

from dataclasses import replace

from storyfold.errors import warn
from storyfold.tables.columns import contents
from storyfold.tables.columns.by_name import quoted_names
from storyfold.tables.columns.roles import FileRoles, RoleReader, TableOptions
from storyfold.tables.table import ColumnName


def for_any_texts(options: TableOptions) -> TableOptions:
    """The options, with a title or a body that the caller wants none of left out for sure."""
    return replace(options, ignored=options.unguessed & {"title", "body"})


def warn_of_compared_columns(roles: RoleReader) -> None:
    """Say so if more or less is compared than the caller may think, going by the first file."""
    part = roles.parts[0]
    named = roles.table_options.columns
    if "body" in named and "title" not in named and "title" in part.columns:
        warn(
            f'{part.table.name}: "{part.columns["title"]}" is compared too, as each text\'s title. '
            '--title-column "" leaves it out.'
        )
    is_sure = "body" in part.columns and "body" not in part.guess.by_values
    if (
        not is_sure
        and named.keys().isdisjoint({"title", "body"})
        and (others := _other_texts(part))
    ):
        warn(
            f"{part.table.name}: the texts in {quoted_names(others)} are not compared. Give "
            "--body-column for each column that should be."
        )


def _other_texts(part: FileRoles) -> list[ColumnName]:
    sample = replace(part.table, rows=part.table.rows[: contents.SAMPLE_ROWS])
    texts = {column: list(filter(None, sample.texts(column))) for column in sample.columns}
    return [
        column
        for column, own in texts.items()
        if column not in part.columns.values() and own and contents.words_in(own)
    ]
