"""From a query's text to its pieces: words, phrases, fields, operators and parentheses."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from storyfold.query.folding import UNSPACED, letters_of

FIELDS = ("title", "outlet", "language", "section", "since", "until")

_WIDE_OFFSET = ord("Ａ") - ord("A")
# One for one, so that places stay as they were typed. Phones curl quotes, and lengthen dashes.
_PLAIN_SIGNS = {code: chr(code - _WIDE_OFFSET) for code in range(ord("！"), ord("～") + 1)} | {
    **dict.fromkeys(map(ord, "“”„‟＂"), '"'),
    **dict.fromkeys(map(ord, "−–"), "-"),
}
_PIECE = re.compile(
    rf"""
      (?P<phrase>"[^"]*")
    | (?P<quote>")
    | (?P<open>\()
    | (?P<close>\))
    | (?P<not>(?<![^\s(:,])-(?=[\w"(])(?![\d.,]++%))  # but -1.5% is a number
    | (?P<or>OR(?![^\s()"{UNSPACED}]))
    | (?P<and>AND(?![^\s()"]))
    | (?P<field>(?ai:{"|".join(FIELDS)}):(?![\s)]|$))
    | (?P<word>(?:(?!,-|(?<=[{UNSPACED}])OR(?![A-Za-z]))[^\s()"])+)
    """,
    re.VERBOSE,
)
# These part two words. Any other sign holds them together as a phrase: covid-19, AT&T, 1,000.
_BETWEEN_WORDS = re.compile(
    r"(?<!\d)[,/]|[,/](?!\d)|\.\.+|[;:!?|+、。·…—\[\]{}<>【】「」『』《》]"
    rf"|(?<=[{UNSPACED}]{{2}})[-&~*=.](?=[{UNSPACED}]{{2}})"
)

Kind = Literal["phrase", "quote", "open", "close", "not", "or", "and", "field", "word"]


class Piece(NamedTuple):
    kind: Kind  # "quote" is one that is not closed
    text: str
    place: int  # of its first character, from 1


def pieces_of(query: str) -> Iterator[Piece]:
    for found in _PIECE.finditer(query.translate(_PLAIN_SIGNS)):
        yield Piece(found.lastgroup, found[0], found.start() + 1)  # type: ignore[arg-type]


def words_in(text: str) -> list[str]:
    """The words of a piece that has no spaces."""
    return [word for word in _BETWEEN_WORDS.split(text) if letters_of(word).strip()]
