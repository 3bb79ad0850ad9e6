"""From a query's text to its tree.

query  = either+                   all are needed
either = term ("OR" term)*
term   = "-" term | field ":" term | word | phrase | "(" query ")"
"""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from storyfold.errors import InputError, warn
from storyfold.query import values
from storyfold.query.folding import folded
from storyfold.query.lexing import FIELDS, Piece, pieces_of, words_in
from storyfold.query.tree import NOTHING, AllOf, AnyOf, Field, Node, Not, Words, leaves

LONGEST_QUERY = 2000  # characters
MOST_TERMS = 100
DEEPEST = 10  # parentheses within parentheses

_QUOTED = 20  # characters of a query that an error shows
_TEXT_FIELDS = {"title": Field.TITLE, "outlet": Field.OUTLET}
_LIKE_A_FIELD = re.compile(r"([A-Za-z]+):(?!//)")
_LIKE_AN_OPERATOR = re.compile('[-|!"]')  # unlike the sign in Johnson & Johnson
# By which people may mean OR, or a minus.
_DOUBTFUL = re.compile(r"(?i)^(?:or|not)$|^—(?=.)|(?<!\d)[,、]|[,、](?!\d)")
_EXAMPLES = {
    "language": "language:ko or language:ko,en",
    "section": "section:World",
    "since": "since:2026-03-02 or since:24h",
    "until": "until:2026-03-02",
}
Fault = Literal["empty", "limit", "quote", "parenthesis", "operator", "list", "field", "value"]


class QueryError(InputError):
    """A query that cannot be used.

    Attributes:
        fault: Its kind, for a page that says it in its own words.
        place: The character at which it lies, from 1.
    """

    def __init__(self, query: str, fault: Fault, place: int, reason: str) -> None:
        self.fault = fault
        self.place = place
        there = query[place - 1 :][:_QUOTED]
        at = f", at character {place} ({there!r})" if there.strip() else ""
        super().__init__(f"The query{at}: {reason}")


def parse(query: str, now: float) -> Node:
    """For a query that is kept or run unattended, where a slip would go unseen.

    Args:
        query: As it was typed.
        now: What `since:24h` counts back from, in seconds since the epoch.

    Raises:
        QueryError: It is broken, empty, or past a limit.
    """
    return _Parser(query, now, is_strict=True).parsed()


def parse_forgivingly(query: str, now: float) -> Node:
    """For a search. Stray signs are ignored, and a field with a wrong value is taken as words.

    Raises:
        QueryError: It is past a limit. One with no operator or field is cut to the limits of
            size instead, with a warning, since that only widens it.
    """
    if is_only_words(query):
        pieces = pieces_of(query[:LONGEST_QUERY])
        words = [word for piece in pieces for word in words_in(piece.text)]
        if len(query) > LONGEST_QUERY or len(words) > MOST_TERMS:
            warn(
                f"Only the first {MOST_TERMS} words and {LONGEST_QUERY:,} characters of a query "
                "are searched for."
            )
            return _joined(AllOf, (_words(word) for word in words[:MOST_TERMS])) or NOTHING
    return _Parser(query, now, is_strict=False).parsed()


def is_only_words(query: str) -> bool:
    """Whether whatever it finds has all of its words: there is no OR, minus or field."""
    pieces = pieces_of(query[:LONGEST_QUERY])
    return not any(piece.kind in ("or", "not", "field") for piece in pieces)


def slip_in(query: str, now: float, *, has_results: bool = False) -> QueryError | None:
    """What `parse_forgivingly` passes over, if that may be why a search finds nothing, or the opposite."""
    try:
        parse(query, now)
    except QueryError as error:
        is_worth_telling = not has_results or query.startswith("NOT ", error.place - 1)
        return error if is_worth_telling and error.fault not in ("empty", "limit") else None
    return None


def has_or_between_names(query: str) -> bool:
    """As in "SK Hynix OR Samsung Electronics", where OR joins only the two words beside it."""
    kinds = " ".join(piece.kind for piece in pieces_of(query))
    return "word word or " in kinds or " or word word" in kinds


class _Parser:
    def __init__(self, query: str, now: float, *, is_strict: bool) -> None:
        self._query = query
        self._now = now
        self._is_strict = is_strict
        if len(query) > LONGEST_QUERY:
            reason = f"it is over {LONGEST_QUERY:,} characters long. Shorten it."
            raise QueryError(query, "limit", LONGEST_QUERY + 1, reason)
        self._ahead = self._balanced(list(pieces_of(query)))[::-1]  # the next piece is the last
        self._terms = 0

    def parsed(self) -> Node:
        root = self._all(None, depth=0)
        if root is None and self._is_strict:
            raise QueryError(self._query, "empty", 1, "it has nothing to look for. Give a word.")
        return root or NOTHING

    def _stray(self, fault: Fault, piece: Piece, reason: str) -> None:
        if self._is_strict:
            raise QueryError(self._query, fault, piece.place, reason)

    def _balanced(self, pieces: Sequence[Piece]) -> list[Piece]:
        """Less the quotes and parentheses that have no partner, and the pairs that hold nothing."""
        kept: list[Piece] = []
        unclosed: list[Piece] = []
        for piece in pieces:
            if piece.kind == "quote":
                self._stray("quote", piece, "this quote is not closed. Close it, or take it out.")
            elif piece.kind == "close" and not unclosed:
                self._stray("parenthesis", piece, "this ) closes nothing. Take it out, or add a (.")
            elif piece.kind == "close" and kept[-1] is unclosed[-1]:
                self._stray("parenthesis", unclosed.pop(), "there is nothing in (). Take them out.")
                kept.pop()
            else:
                kept.append(piece)
                if piece.kind == "open":
                    unclosed.append(piece)
                elif piece.kind == "close":
                    unclosed.pop()
        for piece in unclosed:
            self._stray("parenthesis", piece, "this ( is not closed. Add a ), or take it out.")
        dropped = set(unclosed)
        return [piece for piece in kept if piece not in dropped]

    def _next_is(self, *kinds: str) -> bool:
        return bool(self._ahead) and self._ahead[-1].kind in kinds

    def _is_term_next(self) -> bool:
        return self._next_is("word", "phrase", "open", "not", "field")

    def _all(self, field: Field | None, depth: int) -> Node | None:
        parts: list[Node | None] = []
        while self._ahead and not self._next_is("close"):
            if self._is_term_next():
                parts.append(self._either(field, depth))
                continue
            operator = self._ahead.pop()
            if not (operator.kind == "and" and parts and self._is_term_next()):
                self._stray_operator(operator)
        return _joined(AllOf, parts)

    def _either(self, field: Field | None, depth: int) -> Node | None:
        parts = [self._term(field, depth)]
        while self._next_is("or"):
            operator = self._ahead.pop()
            if self._is_term_next():
                parts.append(self._term(field, depth))
            else:
                self._stray_operator(operator)
        return _joined(AnyOf, parts)

    def _stray_operator(self, operator: Piece) -> None:
        reason = f"{operator.text} lacks a word beside it. Add one, or take {operator.text} out."
        self._stray("operator", operator, reason)

    def _term(self, field: Field | None, depth: int) -> Node | None:
        is_negated = False
        piece = self._ahead.pop()
        while piece.kind == "not" or _field_name(piece) in _TEXT_FIELDS:
            if not self._is_term_next():
                self._stray_operator(piece)
                return None
            is_negated ^= piece.kind == "not"
            field = _TEXT_FIELDS.get(_field_name(piece), field)
            piece = self._ahead.pop()
        node = (
            self._group(piece, field, depth) if piece.kind == "open" else self._leaf(piece, field)
        )
        return Not(node) if node and is_negated else node

    def _group(self, opening: Piece, field: Field | None, depth: int) -> Node | None:
        if depth == DEEPEST:
            reason = f"parentheses are over {DEEPEST} deep. Take some out."
            raise QueryError(self._query, "limit", opening.place, reason)
        node = self._all(field, depth + 1)
        self._ahead.pop()
        return node

    def _leaf(self, piece: Piece, field: Field | None) -> Node | None:
        if piece.kind == "field":
            node = self._filter(piece)
        elif piece.kind == "phrase":
            node = _words(piece.text, field, is_quoted=True)
        else:
            self._refuse_false_syntax(piece)
            node = _joined(AllOf, (_words(word, field) for word in words_in(piece.text)))
        if node is None:
            if _LIKE_AN_OPERATOR.search(piece.text):
                reason = "this has no word. Write -word or one OR another, or take it out."
                self._stray("operator", piece, reason)
            return None
        self._terms += len(list(leaves(node)))
        if self._terms > MOST_TERMS:
            reason = f"it has over {MOST_TERMS} words and phrases. Take some out."
            raise QueryError(self._query, "limit", piece.place, reason)
        return node

    def _refuse_false_syntax(self, piece: Piece) -> None:
        if found := _DOUBTFUL.search(piece.text):
            sign = "a comma" if found[0] in ",、" else f'"{found[0]}"'
            reason = (
                f"{sign} is no operator. Write one OR another for either, a space for both, and "
                "-word for without. If it is part of a name, put that in quotes."
            )
            self._stray("list", piece._replace(place=piece.place + found.start()), reason)
        if found := _LIKE_A_FIELD.match(piece.text):
            if found[1].lower() in FIELDS:
                reason = f"{found[0]} has no value. Put one right after the colon."
            else:
                reason = (
                    f"there is no field {found[0]} Choose one of {', '.join(FIELDS)}, or put the "
                    "words in quotes."
                )
            self._stray("field", piece, reason)

    def _filter(self, piece: Piece) -> Node | None:
        """A field that is no text, with its value or several: language:(ko OR en)."""
        name = _field_name(piece)
        is_list = self._next_is("open")
        given = self._listed_values() if is_list else self._one_value()
        nodes = [self._value_of(name, each.text.strip('"')) for each in given]
        if nodes and all(nodes):
            return _joined(AnyOf, nodes)
        reason = f"{piece.text} cannot take this value. Write it like {_EXAMPLES[name]}."
        self._stray("value", piece, reason)
        return _joined(AllOf, (_words(each.text) for each in (piece, *given)))

    def _one_value(self) -> list[Piece]:
        return [self._ahead.pop()] if self._next_is("word", "phrase") else []

    def _listed_values(self) -> list[Piece]:
        """Nothing is taken unless the parentheses hold only values, with OR between them."""
        closing = max(at for at, piece in enumerate(self._ahead) if piece.kind == "close")
        inside = self._ahead[closing + 1 : -1][::-1]
        are_values = all(piece.kind in ("word", "phrase") for piece in inside[::2])
        if not are_values or any(piece.kind != "or" for piece in inside[1::2]):
            return []
        del self._ahead[closing:]
        return inside[::2]

    def _value_of(self, name: str, value: str) -> Node | None:
        if name == "language":
            return values.language_of(value)
        if name == "section":
            return values.section_of(value)
        return values.time_limit_of(value, is_until=name == "until", now=self._now)


def _field_name(piece: Piece) -> str:
    return piece.text[:-1].lower() if piece.kind == "field" else ""


def _words(text: str, field: Field | None = None, *, is_quoted: bool = False) -> Words | None:
    units = tuple(folded(text).split())
    return Words(units, is_quoted, field) if units else None


def _joined(kind: type[AllOf | AnyOf], parts: Iterable[Node | None]) -> Node | None:
    """Flat, and with no part twice. One part stands for itself."""
    flat: list[Node] = []
    for part in filter(None, parts):
        flat += part.parts if isinstance(part, kind) else [part]
    distinct = tuple(dict.fromkeys(flat))
    return kind(distinct) if len(distinct) > 1 else next(iter(distinct), None)
