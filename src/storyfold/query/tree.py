"""A parsed query."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Flag, auto
from functools import cached_property
from itertools import pairwise

from storyfold.query.folding import is_unspaced

SHORTEST_START = 4  # letters; a shorter word is found only whole: "ai" is not in "aid"


class Field(Flag):
    """The texts of an article."""

    TITLE = auto()
    BODY = auto()
    OUTLET = auto()


EVERY_FIELD = Field.TITLE | Field.BODY | Field.OUTLET


@dataclass(frozen=True)
class Words:
    """Units that follow one another: a word, "covid-19", or a phrase."""

    units: tuple[str, ...]
    is_quoted: bool = False
    field: Field | None = None  # None for any

    @property
    def ends_on_start(self) -> bool:
        """Whether the last unit may be just the start of a word."""
        last = self.units[-1]
        return not self.is_quoted and len(last) >= SHORTEST_START and not last.isdigit()

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """For a folded text. Between runs of Korean or Chinese, a space is a matter of taste."""
        first, last = self.units[0], self.units[-1]
        parts = ["" if is_unspaced(first) else " ", first]
        for before, unit in pairwise(self.units):
            parts += [" *+" if is_unspaced(before) and is_unspaced(unit) else " ++", unit]
        if not is_unspaced(last):
            parts.append("[^ ]*+" if self.ends_on_start else "(?= )")
        return re.compile("".join(parts))


@dataclass(frozen=True)
class Language:
    codes: frozenset[str]


@dataclass(frozen=True)
class Section:
    name: str  # as `section_key` gives it


@dataclass(frozen=True)
class TimeLimit:
    """From a time on, or until just before it. An undated article is within no limit."""

    time: float  # seconds since the epoch
    is_day: bool = False  # then it is the start of a day, in whichever zone an article is dated
    is_until: bool = False


@dataclass(frozen=True)
class Not:
    part: "Node"


@dataclass(frozen=True)
class AllOf:
    parts: tuple["Node", ...]


@dataclass(frozen=True)
class AnyOf:
    parts: tuple["Node", ...]


Node = Words | Language | Section | TimeLimit | Not | AllOf | AnyOf
NOTHING = AnyOf(())


def needed_parts(node: Node) -> tuple[Node, ...]:
    """Those that must all hold."""
    return node.parts if isinstance(node, AllOf) else (node,)


def plain_words(node: Node) -> list[Words]:
    """The query's words if it has nothing else: no quotes, fields or operators. Else none."""
    parts = needed_parts(node)
    words = [part for part in parts if isinstance(part, Words)]
    is_plain = len(words) == len(parts) and not any(each.is_quoted or each.field for each in words)
    return words if is_plain else []


def words_for_any_field(node: Node) -> tuple[Words, ...]:
    """The wanted ones that name no field."""
    wanted = leaves(node, negated=False)
    return tuple(each for each in wanted if isinstance(each, Words) and not each.field)


def leaves(node: Node, *, negated: bool | None = None) -> Iterator[Node]:
    """All terms; or only those that are under a minus, or only the others."""
    if isinstance(node, Not):
        if negated is not False:
            yield from leaves(node.part)
    elif isinstance(node, AllOf | AnyOf):
        for part in node.parts:
            yield from leaves(part, negated=negated)
    elif not negated:
        yield node
