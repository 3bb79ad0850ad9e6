"""What a caller says about a file, where it cannot be told from the file itself."""

import codecs
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from typing import Any

from storyfold.errors import InputError, one_of, whole_number
from storyfold.tables.columns import ARTICLE, Names, bare_name

FORMATS = ("csv", "json", "jsonl", "xlsx", "parquet", "feed", "text")


@dataclass(frozen=True)
class Hints:
    encoding: str | None = None
    format: str | None = None
    delimiter: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    zone: tzinfo = UTC
    # The columns that are looked for, by which a header is told from a title above it.
    known: Names = field(default_factory=lambda: ARTICLE)
    named: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.format is not None:
            one_of("--format", self.format, FORMATS)
        if self.header_row is not None:
            whole_number("--header-row", self.header_row, 0, 10**6)
        if self.delimiter in ("tab", "\\t"):
            object.__setattr__(self, "delimiter", "\t")
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise InputError(f"--delimiter is {self.delimiter!r}. Give one character, or tab.")
        try:
            codecs.lookup(self.encoding or "utf-8")
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise InputError(
                f"--encoding is {self.encoding!r}. Give one such as utf-8, cp949, gb18030 or big5."
            ) from None

    def roles_in(self, cells: Iterable[Any]) -> int:
        """How many of the wanted columns these cells name."""
        names = {bare_name(cell) for cell in cells if isinstance(cell, str) and len(cell) < 100}
        usual = sum(not names.isdisjoint(each) for each in self.known.values())
        return usual + 2 * sum(bare_name(name) in names for name in self.named.values())
