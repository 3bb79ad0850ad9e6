"""The tokens that a full-text index holds for an article, and those that a query asks it for.

Databases differ in what they take for a word, so tokens are of our own making, in ASCII letters and
digits. Each is its field's digit, a hash of a unit's head, and a letter or two for each further
character; so the token of a word's start is the start of the word's token. An unspaced run gives
a token for each character, with the next one as its tail. Tokens may collide, and have no order.
"""

import zlib
from functools import lru_cache
from itertools import cycle, islice
from operator import add
from typing import NamedTuple

from storyfold.query.folding import UNSPACED_RUN, is_unspaced
from storyfold.query.matching import SearchedArticle
from storyfold.query.tree import SHORTEST_START, AllOf, AnyOf, Field, Node, Words

# Raise it with any change to the tokens that an article has. Stored indexes are then made again.
VERSION = 1

_SYMBOLS = "0123456789abcdefghijklmnopqrstuv"
_PAIRS = [one + two for one in _SYMBOLS for two in _SYMBOLS]
_LONGEST_WORD = 10  # letters; the rest is not indexed
_IN_TITLE, _IN_TEXT, _IN_OUTLET = "123"  # the text is the title and the body
# PostgreSQL takes 1 MB of tokens. An article with more gets only one, which every query asks for.
_MOST_TOKENS = 40_000
_TOO_MANY = "0toomany"
_MOST_CLAUSES = 12  # more hardly narrow the candidates


class Token(NamedTuple):
    text: str
    is_start: bool = False  # of the tokens that are wanted


Clause = tuple[Token, ...]  # an article must have one of them


def tokens_of(article: SearchedArticle) -> str:
    """With spaces between them."""
    in_title = _tokens_in(article.folded(Field.TITLE))
    in_text = in_title | _tokens_in(article.folded(Field.BODY))
    in_outlet = _tokens_in(article.folded(Field.OUTLET))
    if len(in_title) + len(in_text) + len(in_outlet) > _MOST_TOKENS:
        return _TOO_MANY
    by_mark = {_IN_TITLE: in_title, _IN_TEXT: in_text, _IN_OUTLET: in_outlet}
    return " ".join(mark + f" {mark}".join(own) for mark, own in by_mark.items() if own)


def clauses_of(query: Node, fields: Field) -> list[Clause]:
    """All hold for any article that matches in these fields. With none, any article may match."""
    clauses = dict.fromkeys(_clauses(query, fields))
    return [(*clause, Token(_TOO_MANY)) for clause in islice(clauses, _MOST_CLAUSES)]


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
    marks = [_IN_OUTLET] if Field.OUTLET in fields else []
    if Field.BODY in fields:
        return [*marks, _IN_TEXT]
    return [*marks, _IN_TITLE] if Field.TITLE in fields else marks


def _wanted_tokens(words: Words) -> list[Token]:
    wanted = []
    for at, unit in enumerate(words.units, 1):
        if not is_unspaced(unit):
            is_start = at == len(words.units) and words.ends_on_start
            wanted.append(Token(_word_token(unit), is_start and len(unit) < _LONGEST_WORD))
        elif len(unit) == 1:
            wanted.append(Token(_pair_token(unit), is_start=True))
        else:
            wanted += [Token(_pair_token(pair)) for pair in map(add, unit, unit[1:])]
    return wanted


def _tokens_in(folded: str) -> set[str]:
    if folded.isascii():
        return set(map(_word_token, set(folded.split())))
    runs = " ".join(UNSPACED_RUN.findall(folded))
    pairs = {pair for pair in map(add, runs, runs[1:] + " ") if pair[0] != " "}
    words = set(UNSPACED_RUN.sub("", folded).split())
    return {*map(_pair_token, pairs), *map(_word_token, words)}


def _word_token(word: str) -> str:
    return _token_of_short_word(word[:_LONGEST_WORD])


@lru_cache(maxsize=1 << 16)
def _token_of_short_word(word: str) -> str:
    tail = [_SYMBOLS[ord(letter) % len(_SYMBOLS)] for letter in word[SHORTEST_START:]]
    return _hash_of(word[:SHORTEST_START]) + "".join(tail)


@lru_cache(maxsize=1 << 16)
def _pair_token(pair: str) -> str:
    """Of one character, it is the start of the tokens of all pairs that begin with it."""
    return _hash_of(pair[0]) + "".join(_PAIRS[ord(char) % len(_PAIRS)] for char in pair[1:])


def _hash_of(head: str) -> str:
    code = zlib.crc32(head.encode())
    return _PAIRS[code & 1023] + _PAIRS[code >> 10 & 1023] + _SYMBOLS[code >> 20 & 31]
