"""What a query asks a full-text index for: clauses of tokens, of which an article must have one each."""

from functools import lru_cache
from itertools import cycle, islice
from typing import NamedTuple

from storyfold.query.folding import is_unspaced
from storyfold.query.tokens import HEAD_LENGTH, LONGEST_WORD, MARKS, TOO_MANY, tokens_in
from storyfold.query.tree import AllOf, AnyOf, Field, Node, Words

_MOST_CLAUSES = 12  # more hardly narrow the candidates


class Token(NamedTuple):
    text: str
    is_start: bool = False  # of the tokens that are wanted


Clause = tuple[Token, ...]


def clauses_of(query: Node, fields: Field) -> list[Clause]:
    """All hold for any article that matches in these fields. With none, any article may match."""
    clauses = dict.fromkeys(_clauses(query, fields))
    return [(*clause, Token(TOO_MANY)) for clause in islice(clauses, _MOST_CLAUSES)]


def _clauses(query: Node, fields: Field) -> list[Clause]:
    if isinstance(query, Words):
        marks = _marks_of(query.field or fields)
        return [
            tuple(Token(mark + token.text, token.is_start) for mark in marks)
            for token in _wanted_tokens(query)
        ]
    if not isinstance(query, AllOf | AnyOf):
        return []
    of_parts = [_clauses(part, fields) for part in query.parts]
    most = min(max(map(len, of_parts), default=0), _MOST_CLAUSES)
    if isinstance(query, AllOf):  # by turns, so that a long part does not crowd out the others
        return [own[turn] for turn in range(most) for own in of_parts if turn < len(own)]
    # MariaDB cannot be trusted with nesting, so each clause joins one clause of every part.
    turns = islice(zip(*map(cycle, of_parts), strict=False), most)
    return [tuple(dict.fromkeys(token for clause in turn for token in clause)) for turn in turns]


def _marks_of(fields: Field) -> list[str]:
    if Field.BODY in fields:  # whose mark the title's tokens have too
        fields &= ~Field.TITLE
    return [MARKS[field] for field in fields]


@lru_cache(maxsize=1024)
def _wanted_tokens(words: Words) -> tuple[Token, ...]:
    wanted = []
    for at, (unit, tokens) in enumerate(zip(words.units, tokens_in(words.units), strict=True), 1):
        if not is_unspaced(unit):
            is_start = at == len(words.units) and words.ends_on_start and len(unit) < LONGEST_WORD
            wanted += [Token(token, is_start) for token in tokens]
        elif len(unit) == 1:
            wanted += [Token(token, is_start=True) for token in tokens]
        else:  # in a text, its last character may have another after it
            wanted += [Token(token) for token in tokens if len(token) > HEAD_LENGTH]
    return tuple(wanted)
