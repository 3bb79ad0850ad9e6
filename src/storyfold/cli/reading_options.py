"""The options that say how files are read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from storyfold.cli.options import flag_of
from storyfold.cli.terminal import note
from storyfold.errors import warn
from storyfold.plurals import counted

if TYPE_CHECKING:
    from storyfold.files.read_options import ReadOptions
    from storyfold.tables.articles import ArticleTable
    from storyfold.tables.columns.roles import TableOptions
    from storyfold.tables.columns.usual_names import UsualNames
    from storyfold.tables.table import Table

_JOINED_COLUMNS = ("title_column", "body_column", "published_column", "at_column")


def reading_option(help_: str, *, metavar: str = "NAME") -> Any:
    """Declare an option in the panel on reading files."""
    return Option(help=help_, metavar=metavar, rich_help_panel="Reading", show_default=False)


@dataclass(frozen=True)
class TableReadingOptions:
    """How to read any table. A subclass adds a ROLE_column for each role that it knows."""

    timezone: Annotated[
        str, reading_option("Of times that name none; else UTC.", metavar="ZONE")
    ] = "UTC"
    date_order: Annotated[
        str | None, reading_option("For dates like 03/04/05.", metavar="dmy|mdy|ymd")
    ] = None
    encoding: Annotated[
        str | None, reading_option("Such as cp949 or gb18030; else it is guessed.")
    ] = None
    format: Annotated[
        str | None,
        reading_option(
            "csv, json, jsonl, xlsx, parquet, feed, xml or text; else it is told from the file."
        ),
    ] = None
    delimiter: Annotated[
        str | None, reading_option("Between cells: , ; | or tab.", metavar="CHAR")
    ] = None
    header_row: Annotated[
        int | None,
        reading_option("The row of column names, from 1; 0 if there is none.", metavar="N"),
    ] = None
    sheet: Annotated[str | None, reading_option("Of a workbook with several.")] = None

    def table_options(self) -> "TableOptions":
        """Check what the flags say of the columns and the dates."""
        from storyfold.tables.columns.roles import table_options_of

        columns = {
            field.removesuffix("_column"): _chosen_columns(field, names)
            for field, names in vars(self).items()
            if field.endswith("_column") and names
        }
        return table_options_of(columns, self.timezone, self.date_order)

    def read_options(self, known: "UsualNames") -> "ReadOptions":
        """What the flags say of the files. `known` has the usual names by which a header is told."""
        from storyfold.files.read_options import ReadOptions

        table_options = self.table_options()
        return ReadOptions(
            encoding=self.encoding,
            format=self.format,
            delimiter=self.delimiter,
            header_row=self.header_row,
            sheet=self.sheet,
            zone=table_options.dialect.zone,
            known=known,
            named=table_options.columns,
        )

    def table(self, files: list[Path], known: "UsualNames") -> "Table":
        """Read the files as one table."""
        from storyfold.files.reading import read_tables

        return read_tables(files, self.read_options(known))

    def note_columns(
        self, rows: int, columns_by_role: Mapping[str, Sequence[object]], of: str = ""
    ) -> None:
        """Say how many rows were read, perhaps of which file, and which columns were taken for what."""
        roles = []
        for role, columns in columns_by_role.items():
            names = "/".join(f'"{column}"' for column in columns)
            roles.append(f"{role}={names}")
        source = f" of {of}" if of else ""
        note(f"Read {counted(rows, 'row')}{source}: {', '.join(roles)}")


def _chosen_columns(field: str, names: list[str]) -> list[str]:
    """The columns that a flag names, however often it is given. An empty name stands for none."""
    columns = [name for name in dict.fromkeys(names) if name]
    if len(columns) > 1 and field not in _JOINED_COLUMNS:
        warn(f'{flag_of(field)} takes one column, so only the last is used: "{columns[-1]}".')
        return columns[-1:]
    return columns


@dataclass(frozen=True)
class ArticleReadingOptions(TableReadingOptions):
    """How to read files of articles."""

    id_column: Annotated[list[str] | None, reading_option("The column of ids.")] = None
    title_column: Annotated[
        list[str] | None, reading_option("The column of titles. Several are joined.")
    ] = None
    body_column: Annotated[
        list[str] | None, reading_option("The column with the text, or body. Several are joined.")
    ] = None
    outlet_column: Annotated[list[str] | None, reading_option("The column of outlets.")] = None
    url_column: Annotated[list[str] | None, reading_option("The column of links.")] = None
    published_column: Annotated[
        list[str] | None, reading_option("The column of dates. Several are joined.")
    ] = None

    def articles(self, files: list[Path], replacing: tuple[str, ...] = ()) -> "ArticleTable":
        """Read the files, less an earlier result's columns, and say how they were understood."""
        from storyfold.tables.articles import article_table_of
        from storyfold.tables.columns.usual_names import ARTICLE_COLUMNS

        table = self.table(files, ARTICLE_COLUMNS)
        article_table = article_table_of(table, self.table_options(), replacing=replacing)
        self.note_columns(len(article_table.articles), article_table.mapping)
        return article_table
