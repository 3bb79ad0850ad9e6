"""Learn stock passages from repetition, and take them out.

A passage (a sentence or a line) is boilerplate once two articles of one outlet, or three of any,
carry it under different titles in a stretch of repeated text that has nothing to do with those
titles. So are a footer, a consent notice and a crawler's error line. A report sent again under a new
title repeats too, but what repeats is what the title is about.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.dtypes import (
    Bools,
    Float64s,
    Hashes,
    Int64s,
    Lookup,
    UInt8s,
    UInt32s,
    UInt64s,
)
from storyfold.sketch.arrays.hash_sets import is_in_same_row, row_digests
from storyfold.sketch.arrays.hashing import GOLDEN, mix
from storyfold.sketch.arrays.ragged import (
    CodeRows,
    HashRows,
    Ragged,
    concatenated,
    room_for,
    row_of,
)
from storyfold.sketch.compiling.kernel import kernel
from storyfold.sketch.compiling.source import kernel_part
from storyfold.sketch.inputs.code_points import code_points
from storyfold.sketch.tokens import hash_strings
from storyfold.stories.features.occurrences import distinct_words
from storyfold.text.characters import CODE, CODE_BITS, LETTER, character_table

# How far a passage has come. A witness is an article in which it repeats off the title's topic.
_FREE, _SEEN, _REPEATED, _WITNESSED, _WITNESSED_TWICE, _BOILERPLATE = range(6)
_OUTLET_BITS = np.uint64(32)  # an article's mark is its title's hash above its outlet's
_NOTICE = 400  # characters; in a body of one such line, codes and numbers may vary
_SLOTS = 1 << 20
_MOST_KEPT = _SLOTS // 8  # passages of boilerplate that outlive a full table
_ON_TOPIC = 0.2  # a stretch with this share of a title's words belongs to the article
_SHORTEST_SENTENCE = 24  # letters; a full stop after fewer may be an abbreviation's

_NEW_LINE, _SPACE, _STOP, _WIDE_STOP, _EQUALS = map(ord, "\n .。=")
_SLASH, _NINE = map(ord, "/9")  # the digits follow the slash
_LOWER_A, _LOWER_Z = map(ord, "az")
_LAST_ASCII = 127
_MAY_END = CODE + 1  # stands for a character that may end a passage


class Passages(NamedTuple):
    """The sentences and lines of some bodies, with a row for each body."""

    hashes: HashRows
    ends: Ragged[np.int64]  # where each ends in its body


class _PassageTable(NamedTuple):
    """The passages that are remembered, with an entry for each slot."""

    keys: Hashes
    marks: UInt64s  # of the passage's first article, and then of its latest witness
    states: UInt8s


class _Stretches(NamedTuple):
    """Runs of neighbouring passages within a body, with an entry for each run."""

    rows: Int64s  # its body
    first: Int64s  # its first and last passages, numbered through all the bodies
    last: Int64s


class _Span(NamedTuple):
    """The characters of one stretch."""

    row: int
    start: int
    stop: int


class Boilerplate:
    """What has been learnt of bodies so far, in a table of bounded size."""

    def __init__(self) -> None:
        self._table = _empty_table(_SLOTS)
        self._used = 0  # at least as many as the slots that are taken

    def stripped(
        self,
        titles: Sequence[str],
        bodies: Sequence[str],
        passages: Passages,
        outlets: Sequence[str],
        languages: Int64s,
    ) -> list[str]:
        """Learn from these articles, and give their bodies without boilerplate."""
        rows = passages.hashes.value_rows
        title_words = distinct_words(titles, languages)
        marks = _marks_of(title_words, outlets)[rows]
        slots = self._remember(passages.hashes.values, marks)

        has_topic = title_words.sizes[rows] > 0
        repeated = _stretches((self._table.states[slots] >= _REPEATED) & has_topic, rows)
        texts = [bodies[row][start:stop] for row, start, stop in _spans(repeated, passages)]
        stretch_words = distinct_words(texts, languages[repeated.rows])
        is_astray = _shares_in(title_words.take(repeated.rows), stretch_words) < _ON_TOPIC
        _witness(repeated.first[is_astray], repeated.last[is_astray], slots, marks, self._table)

        boilerplate = _stretches(self._table.states[slots] == _BOILERPLATE, rows)
        if len(self._table.keys) > _SLOTS:  # it was made for one large batch
            self._start_again(self.known_passages()[:_MOST_KEPT], room=0)
        return _without_spans(bodies, _spans(boilerplate, passages))

    def known_passages(self) -> Hashes:
        """The hashes of the passages that are known to be boilerplate."""
        return np.asarray(self._table.keys[self._table.states == _BOILERPLATE])

    def adopt(self, passages: Hashes) -> None:
        """Forget all that was learnt, and take these passages to be boilerplate."""
        self._start_again(np.unique(passages), room=0)

    def _remember(self, passages: Hashes, marks: UInt64s) -> Int64s:
        """Give each passage's slot. When the table fills, all but the boilerplate is forgotten."""
        if 2 * (self._used + len(passages)) > len(self._table.keys):
            self._start_again(self.known_passages()[:_MOST_KEPT], room=len(passages))
        self._used += len(passages)
        return _recorded(passages, marks, self._table)

    def _start_again(self, boilerplate: Hashes, room: int) -> None:
        """Make a table that has only these passages, and is at most two thirds full with `room` more."""
        least_slots = 3 * (len(boilerplate) + room) // 2
        self._table = _empty_table(max(_SLOTS, 1 << least_slots.bit_length()))
        slots = _recorded(boilerplate, boilerplate, self._table)  # their marks are never read
        self._table.states[slots] = _BOILERPLATE
        self._used = len(boilerplate)


def passages_of(bodies: Sequence[str]) -> Passages:
    """Cut cleaned bodies into passages."""
    codes = code_points(bodies)
    room = len(codes.values)
    hashes = room_for(len(bodies), room, np.uint64)
    ends = Ragged(np.empty(room, np.int64), hashes.bounds)
    _cut(codes, _letter_table(), Passages(hashes, ends))
    # This copies them, so that the room for a passage at every character is given back.
    return concatenated([Passages(hashes.trimmed(), ends.trimmed())])


@cache
def _letter_table() -> UInt32s:
    """For each code point, its folded letter, or _MAY_END, or else 0."""
    table = character_table()
    letters = np.where(table & np.uint32(LETTER), table & np.uint32(CODE), np.uint32(0))
    letters[[_NEW_LINE, _STOP, _WIDE_STOP]] = _MAY_END
    return letters


def _recorded(passages: Hashes, marks: UInt64s, table: _PassageTable) -> Int64s:
    slots = np.empty(len(passages), np.int64)
    _record(passages, marks, table, slots)
    return slots


def _empty_table(slots: int) -> _PassageTable:
    return _PassageTable(
        keys=np.zeros(slots, np.uint64),
        marks=np.zeros(slots, np.uint64),
        states=np.full(slots, _FREE, np.uint8),
    )


def _marks_of(title_words: HashRows, outlets: Sequence[str]) -> UInt64s:
    return (row_digests(title_words) << _OUTLET_BITS) | (hash_strings(outlets) >> _OUTLET_BITS)


def _stretches(marked: Bools, rows: Int64s) -> _Stretches:
    """Find the runs of marked passages, given each passage's body."""
    continues = marked[1:] & marked[:-1] & (rows[1:] == rows[:-1])
    opens = marked.copy()
    opens[1:] &= ~continues
    closes = marked.copy()
    closes[:-1] &= ~continues
    return _Stretches(rows[opens], np.flatnonzero(opens), np.flatnonzero(closes))


def _spans(stretches: _Stretches, passages: Passages) -> Iterator[_Span]:
    ends = passages.ends
    opens_body = stretches.first == ends.bounds[stretches.rows]
    starts = np.where(opens_body, 0, ends.values[stretches.first - 1])
    stops = ends.values[stretches.last]
    return map(_Span, stretches.rows.tolist(), starts.tolist(), stops.tolist())


def _without_spans(bodies: Sequence[str], spans: Iterator[_Span]) -> list[str]:
    """The bodies with a line break in place of each span. The spans come in order."""
    cleaned = list(bodies)
    for row, own_spans in groupby(spans, attrgetter("row")):
        body = bodies[row]
        kept = []
        done = 0
        for span in own_spans:
            kept.append(body[done : span.start])
            done = span.stop
        kept.append(body[done:])
        cleaned[row] = "\n".join(kept).strip()
    return cleaned


def _shares_in(wanted: HashRows, known: HashRows) -> Float64s:
    """The share of each row of words that is in the same row of `known`."""
    return wanted.where(is_in_same_row(wanted, known)).sizes / wanted.sizes


@kernel
def _cut(bodies: CodeRows, table: Lookup[UInt32s], out: Passages) -> None:
    """Hash the letters of each sentence or line, by `_letter_table`. `bodies` is used up."""
    (hashes, row_bounds), (ends, _) = out
    count = 0
    for text in range(len(row_bounds) - 1):
        own = row_of(bodies, text)
        if len(own) <= _NOTICE:
            _blank_codes(own)
        state, letters, at = np.uint64(0), 0, 0
        while at < len(own):
            at, state, more = _to_next_stop(own, at, table, state)
            letters += more
            code, is_last = own[at - 1], at == len(own)
            following = np.uint32(_NEW_LINE) if is_last else own[at]
            if code == _STOP:  # unless inside "3.5" or after "U.S"
                is_spaced = following <= _SPACE and letters >= _SHORTEST_SENTENCE
                ended = following > _LAST_ASCII or is_spaced
            else:  # a line's end, unless the line was only wrapped
                ended = code != _NEW_LINE or not _LOWER_A <= following <= _LOWER_Z
            if letters and (ended or is_last):
                hashes[count], ends[count] = mix(state), at
                count, state, letters = count + 1, np.uint64(0), 0
        row_bounds[text + 1] = count


@kernel_part
def _to_next_stop(
    text: UInt32s, start: int, table: UInt32s, state: np.uint64
) -> tuple[int, np.uint64, int]:
    """Read past a full stop or a line's end. Gives that place, the hash, and how many letters it took."""
    rest, letters = text[start:], 0
    for at in range(len(rest)):
        entry = table[rest[at]]
        if entry >= _MAY_END:
            return start + at + 1, state, letters
        # This is 1 or 0, with no branch.
        letter = (np.uint64(entry) + np.uint64(CODE)) >> np.uint64(CODE_BITS)
        state = (state ^ np.uint64(entry)) * (np.uint64(1) + letter * (GOLDEN - np.uint64(1)))
        letters += entry != 0
    return len(text), state, letters


@kernel_part
def _blank_codes(codes: UInt32s) -> None:
    """If the text is one line, blank the ASCII words with a digit, slash or equals sign."""
    for code in codes:
        if code == _NEW_LINE:
            return
    start, is_code = 0, False
    for at in range(len(codes) + 1):
        if at < len(codes) and _SPACE < codes[at] < _LAST_ASCII:
            is_code |= _SLASH <= codes[at] <= _NINE or codes[at] == _EQUALS
            continue
        for each in range(start, at if is_code else start):
            codes[each] = _STOP if codes[each] == _STOP and each == at - 1 else _SPACE
        start, is_code = at + 1, False


@kernel
def _record(passages: Hashes, marks: UInt64s, table: Lookup[_PassageTable], slots: Int64s) -> None:
    """Note each passage, with its article's mark beside it, as seen or repeated. Fills in its slot."""
    keys, known_marks, states = table
    for at in range(len(passages)):
        slot = np.int64(passages[at]) & (len(keys) - 1)
        while states[slot] != _FREE and keys[slot] != passages[at]:
            slot = (slot + 1) & (len(keys) - 1)
        if states[slot] == _FREE:
            keys[slot], known_marks[slot], states[slot] = passages[at], marks[at], _SEEN
        elif states[slot] == _SEEN and (known_marks[slot] ^ marks[at]) >> _OUTLET_BITS:
            states[slot] = _REPEATED
        slots[at] = slot


@kernel
def _witness(
    first: Int64s, last: Int64s, slots: Int64s, marks: UInt64s, table: Lookup[_PassageTable]
) -> None:
    """Count a witness for the passages of each stretch, from `first` to `last`.

    `slots` and `marks` have an entry for each passage.
    """
    _, known_marks, states = table
    for stretch in range(len(first)):
        for at in range(first[stretch], last[stretch] + 1):
            slot = slots[at]
            difference = known_marks[slot] ^ marks[at]
            if states[slot] == _REPEATED:
                known_marks[slot], states[slot] = marks[at], _WITNESSED
            elif states[slot] != _BOILERPLATE and difference >> _OUTLET_BITS:
                is_one_outlet = difference << _OUTLET_BITS == 0
                known_marks[slot] = marks[at]
                states[slot] = _BOILERPLATE if is_one_outlet else states[slot] + 1
