"""What a caller says about a file, where it cannot be told from the file itself."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, tzinfo

from storyfold.errors import InputError, one_of, whole_number
from storyfold.files.encodings import superset_of
from storyfold.tables.columns.by_name import bare_name, listed
from storyfold.tables.columns.usual_names import ARTICLE_COLUMNS, UsualNames
from storyfold.tables.table import ColumnName

_LAST_HEADER_ROW = 10**6
_LONGEST_COLUMN_NAME = 99  # characters; a longer cell is data
_NAMED_WEIGHT = 2  # a column that the caller has named counts for this many with usual names


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. What is None is told from the file.

    Attributes:
        encoding: Any that Python knows.
        format: The name of a format in the registry.
        delimiter: The character between cells, or "tab".
        header_row: The row of column names, from 1; 0 if there is none.
        sheet: Which of a workbook's sheets to read.
        zone: That of a feed's times that name none.
        known: The roles that are looked for, by which a header is told from a title above it.
        named: The columns that the caller has chosen for some roles, which are looked for too.
    """

    encoding: str | None = None
    format: str | None = None
    delimiter: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    zone: tzinfo = UTC
    known: UsualNames = field(default_factory=lambda: ARTICLE_COLUMNS)
    named: Mapping[str, ColumnName] = field(default_factory=dict)

    def checked(self, format_names: Collection[str]) -> "ReadOptions":
        """These options, with a tab that was spelt out as the character itself.

        Raises:
            InputError: One of them cannot be used.
        """
        if self.format is not None:
            one_of("--format", self.format, format_names)
        if self.header_row is not None:
            whole_number("--header-row", self.header_row, 0, _LAST_HEADER_ROW)
        delimiter = "\t" if self.delimiter in ("tab", "\\t") else self.delimiter
        if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
            raise InputError(f"--delimiter is {delimiter!r}. Give one character, or tab.")
        if self.encoding and not _is_text_encoding(self.encoding):
            raise InputError(
                f"--encoding is {self.encoding!r}. Give one such as utf-8, cp949, gb18030 or big5."
            )
        return replace(self, delimiter=delimiter)

    def roles_in(self, cells: Iterable[object]) -> int:
        """How many of the wanted columns these cells name, and so how like a header they are."""
        names = {
            bare_name(cell)
            for cell in cells
            if isinstance(cell, str) and len(cell) <= _LONGEST_COLUMN_NAME
        }
        usual = sum(not names.isdisjoint(usual_names) for usual_names in self.known.values())
        chosen = (column for choice in self.named.values() for column in listed(choice))
        named = sum(bare_name(column) in names for column in chosen)
        return usual + _NAMED_WEIGHT * named


def _is_text_encoding(name: str) -> bool:
    try:
        "a".encode(superset_of(name))  # some codecs, such as "hex", are not for text
    except (LookupError, ValueError):
        return False
    return True
