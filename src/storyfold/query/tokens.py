"""The tokens that a full-text index holds for an article.

Databases differ in what they take for a word, so tokens are of our own making, in ASCII letters and
digits: a field's mark, a hash of a head, and a tail. They may collide, and have no order.

| for | the head is | the tail has |
|---|---|---|
| a word or a number | its first four letters | a symbol for each of the next four |
| each character of an unspaced run | that character | three symbols for the next one |

So the token of a word's start, or of one character, is the start of the tokens that it should find.
"""

import sys
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from storyfold.query.folding import UNSPACED_RANGES
from storyfold.query.matching import SearchedArticle
from storyfold.query.tree import SHORTEST_START, Field

# Raise it with any change to the tokens that an article has. Stored indexes are then made again.
VERSION = 1

MARKS = {Field.TITLE: "1", Field.BODY: "2", Field.OUTLET: "3"}
HEAD_LENGTH = 5  # symbols
LONGEST_WORD = 8  # letters; the rest is not indexed
# PostgreSQL takes 1 MB of tokens. An article with more gets only this one, which every query asks for.
TOO_MANY = "0toomany"
_MOST_TOKENS = 40_000
_MOST_AT_ONCE = 1 << 20  # characters

# A token is worked on as a number with five bits for each symbol. Symbol 0 ends a tail.
_SYMBOLS = np.frombuffer(b"0123456789abcdefghijklmnopqrstuv", np.uint8)
_BITS = 5
_TAIL_SYMBOLS = len(_SYMBOLS) - 1
_TAIL_LENGTH = LONGEST_WORD - SHORTEST_START
_LENGTH = HEAD_LENGTH + _TAIL_LENGTH
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_SPACE = ord(" ")

UInt64s = NDArray[Any]  # NumPy's types take a shifted uint64 for signed


def tokens_of(articles: Sequence[SearchedArticle]) -> list[str]:
    """For each, with spaces between them. A title's are there under the body's mark too."""
    texts = []
    for article in articles:
        title = article.folded(Field.TITLE)
        texts += [title, title + article.folded(Field.BODY), article.folded(Field.OUTLET)]
    of_fields = (tokens for some in _batches(texts) for tokens in _spaced_tokens(some))
    found = []
    for _ in articles:
        tokens = "".join([next(of_fields).replace(" ", f" {mark}") for mark in MARKS.values()])
        is_too_many = TOO_MANY in tokens or tokens.count(" ") > _MOST_TOKENS
        found.append(TOO_MANY if is_too_many else tokens.lstrip())
    return found


def tokens_in(units: Sequence[str]) -> list[list[str]]:
    """For each, without a mark."""
    return [tokens.split() for tokens in _spaced_tokens([f" {unit} " for unit in units])]


def _batches(texts: Sequence[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in texts:
        if size + len(text) > _MOST_AT_ONCE and batch:
            yield batch
            batch, size = [], 0
        batch.append(text)
        size += len(text)
    if batch:
        yield batch


def _spaced_tokens(texts: Sequence[str]) -> list[str]:
    """For each folded text its distinct tokens, each after a space."""
    joined = "".join(texts)
    if len(joined) > _MOST_AT_ONCE:
        return [f" {TOO_MANY}"]
    codes = np.frombuffer((joined + " " * LONGEST_WORD).encode("utf-32-le"), np.uint32)
    is_unspaced = _unspaced_table()[codes]
    characters = np.flatnonzero(is_unspaced)
    words = np.flatnonzero((codes[:-1] == _SPACE) & (codes[1:] != _SPACE) & ~is_unspaced[1:]) + 1
    tokens = np.concatenate([_of_words(codes, words), _of_characters(codes, characters)])
    ends = np.cumsum([len(text) for text in texts])
    rows = np.searchsorted(ends, np.concatenate([words, characters]), side="right")
    # A folded text has at least two characters, so the rows fit the bits that are left.
    keys = np.sort(rows.astype(np.uint64) << (_BITS * _LENGTH) | tokens)
    return _written(np.delete(keys, np.flatnonzero(keys[1:] == keys[:-1])), len(texts))


def _of_words(codes: NDArray[np.uint32], starts: NDArray[np.intp]) -> UInt64s:
    head: UInt64s = np.zeros(len(starts), np.uint64)
    tail = head
    goes_on = np.ones(len(starts), np.bool_)
    for at in range(LONGEST_WORD):
        letters = codes[starts + at].astype(np.uint64)
        goes_on &= letters != _SPACE
        if at < SHORTEST_START:
            head = _mixed(head, letters * goes_on)
        else:
            tail = tail << _BITS | (letters % _TAIL_SYMBOLS + 1) * goes_on
    return _token(head, tail)


def _of_characters(codes: NDArray[np.uint32], places: NDArray[np.intp]) -> UInt64s:
    head = tail = np.zeros(len(places), np.uint64)
    following = codes[places + 1].astype(np.uint64)
    goes_on = following != _SPACE
    for _ in range(_TAIL_LENGTH - 1):
        following, symbols = np.divmod(following, np.uint64(_TAIL_SYMBOLS))
        tail = (tail | (symbols + 1) * goes_on) << _BITS
    return _token(_mixed(head, codes[places].astype(np.uint64)), tail)


def _mixed(hashes: UInt64s, codes: UInt64s) -> UInt64s:
    mixed: UInt64s = (hashes + codes) * _MIXER
    mixed ^= mixed >> 32
    return mixed


def _token(head: UInt64s, tail: UInt64s) -> UInt64s:
    token: UInt64s = head >> (64 - _BITS * HEAD_LENGTH) << (_BITS * _TAIL_LENGTH) | tail
    return token


def _written(keys: UInt64s, row_count: int) -> list[str]:
    """`keys` are sorted, with each token's row above its symbols."""
    letters = np.full((len(keys), 1 + _LENGTH), _SPACE, np.uint8)
    for at in range(_LENGTH):
        symbols = (keys >> (_BITS * (_LENGTH - 1 - at))).astype(np.uint8) & _TAIL_SYMBOLS
        letters[:, 1 + at] = _SYMBOLS[symbols] * ((symbols > 0) | (at < HEAD_LENGTH))
    first_keys = np.arange(row_count + 1, dtype=np.uint64) << (_BITS * _LENGTH)
    bounds = np.searchsorted(keys, first_keys).tolist()
    return [
        letters[start:stop].tobytes().replace(b"\0", b"").decode()
        for start, stop in pairwise(bounds)
    ]


@cache
def _unspaced_table() -> NDArray[np.bool_]:
    table = np.zeros(sys.maxunicode + 1, np.bool_)
    for each in UNSPACED_RANGES:
        table[ord(each[0]) : ord(each[-1]) + 1] = True
    return table
