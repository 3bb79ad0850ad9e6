"""Learn stock passages from repetition, and take them out.

A passage (a sentence or a line) is boilerplate once two articles of one outlet, or three of any,
carry it under different titles in a stretch of repeated text that has nothing to do with those
titles. So are a footer, a consent notice and a crawler's error line. A report sent again under a new
title repeats too, but what repeats is what the title is about.
"""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from storyfold.sketch.hash_sets import digests, distinct, found_in
from storyfold.sketch.kernel import GOLDEN, Array, chunk_cuts, in_spans, kernel, mix
from storyfold.sketch.ragged import Ragged, bounds_of, stacked
from storyfold.sketch.tokens import code_points, hashed
from storyfold.stories.features.occurrences import content_words
from storyfold.text.characters import CODE, LETTER, character_table

# How far a passage has come. `_titles` holds its first article's mark, then its latest witness's.
_FREE, _SEEN, _REPEATED, _WITNESSED, _WITNESSED_TWICE, _STOCK = range(6)
_OUTLET_BITS = np.uint64(32)  # a mark is a title's hash above an outlet's
_NOTICE = 400  # characters; in a body of one such line, codes and numbers may vary
_SLOTS = 1 << 20
_ON_TOPIC = 0.2  # a stretch with this share of a title's words belongs to the article


class Passages(NamedTuple):
    """A row for each body."""

    hashes: Ragged
    ends: Ragged  # where each ends in its body


class Boilerplate:
    """What has been learnt so far, in a table of bounded size."""

    def __init__(self) -> None:
        self._clear(_SLOTS)

    def stripped(
        self,
        titles: Sequence[str],
        bodies: Sequence[str],
        passages: Passages,
        outlets: Sequence[str],
        languages: Array,
    ) -> list[str]:
        """Learn from these articles, and give their bodies without boilerplate."""
        hashes, ends = passages
        owners = hashes.owners
        starts = np.where(np.diff(owners, prepend=-1), 0, np.roll(ends.values, 1))
        subjects = _words_of(titles, languages)
        marks = digests(*subjects) << _OUTLET_BITS | hashed([outlets]).values >> _OUTLET_BITS
        names = marks[owners]
        self._make_room(len(owners))
        slots = _record(hashes.values, names, self._keys, self._titles, self._states)
        self._used += len(slots)

        repeated = self._states[slots] >= _REPEATED
        first, last = _stretches(repeated & (subjects.sizes[owners] > 0), owners)
        places = zip(
            *(a.tolist() for a in (owners[first], starts[first], ends.values[last])), strict=True
        )
        stretches = [bodies[owner][start:stop] for owner, start, stop in places]
        astray = (
            _share_of(subjects.take(owners[first]), _words_of(stretches, languages[owners[first]]))
            < _ON_TOPIC
        )
        _witness(first[astray], last[astray], slots, names, self._titles, self._states)

        first, last = _stretches(self._states[slots] == _STOCK, owners)
        places = zip(
            *(a.tolist() for a in (owners[first], starts[first], ends.values[last])), strict=True
        )
        cleaned = list(bodies)
        for owner, cuts in groupby(places, itemgetter(0)):
            kept, done = [], 0
            for _, start, stop in cuts:
                kept.append(bodies[owner][done:start])
                done = stop
            cleaned[owner] = "\n".join([*kept, bodies[owner][done:]]).strip()
        return cleaned

    def stock(self) -> Array:
        """The hashes of the passages that are known to be boilerplate."""
        return np.asarray(self._keys[self._states == _STOCK])

    def adopt(self, stock: Array, room: int = 0) -> None:
        """Forget all but these passages, and make room for so many more."""
        stock = stock[: _SLOTS // 8] if room else np.unique(stock)
        self._clear(max(_SLOTS, 1 << (2 * (len(stock) + room)).bit_length()))
        self._states[_record(stock, stock, self._keys, self._titles, self._states)] = _STOCK
        self._used = len(stock)

    def _clear(self, slots: int) -> None:
        self._keys, self._titles = np.zeros(slots, np.uint64), np.zeros(slots, np.uint64)
        self._states = np.zeros(slots, np.uint8)
        self._used = 0

    def _make_room(self, passages: int) -> None:
        """When the table fills, forget all but the boilerplate."""
        if 2 * (self._used + passages) > len(self._keys):
            self.adopt(self.stock(), passages)


def passages_of(bodies: Sequence[str]) -> Passages:
    codes, bounds = code_points(bodies)
    _blank_codes(codes, bounds)
    hashes, ends, counts = _cut(codes, bounds, character_table())
    return Passages(Ragged(hashes, bounds_of(counts)), Ragged(ends, bounds_of(counts)))


def _stretches(marked: Array, owners: Array) -> tuple[Array, Array]:
    """The first and the last passage of each run of marked ones within an article."""
    joined = marked[1:] & marked[:-1] & (owners[1:] == owners[:-1])
    opens, closes = marked.copy(), marked.copy()
    opens[1:] &= ~joined
    closes[:-1] &= ~joined
    return np.flatnonzero(opens), np.flatnonzero(closes)


def _words_of(texts: Sequence[str], languages: Array) -> Ragged:
    def chunk(start: int, stop: int) -> Ragged:
        return distinct(content_words(texts[start:stop], languages[start:stop]))

    return stacked(in_spans(chunk, chunk_cuts(texts), "Cleaning"))


def _share_of(wanted: Ragged, known: Ragged) -> Array:
    """The share of each row of words that is in the same row of `known`."""
    return wanted.where(found_in(wanted, np.arange(len(wanted.sizes)), known)).sizes / wanted.sizes


@kernel
def _cut(codes: Array, bounds: Array, table: Array) -> tuple[Array, Array, Array]:
    """Each passage's hash and where it ends in its text, and how many each text has."""
    hashes, ends = np.empty(len(codes), np.uint64), np.empty(len(codes), np.int64)
    counts, count = np.zeros(len(bounds) - 1, np.int64), 0
    for text in range(len(counts)):
        own = codes[bounds[text] : bounds[text + 1]]
        state, letters, first = np.uint64(0), 0, count
        for at in range(len(own)):
            code, entry = own[at], table[own[at]]
            letter = entry & LETTER != 0
            state = (state ^ np.uint64(entry & CODE)) * GOLDEN if letter else state
            letters += letter
            if (code == 10) | (code == 46) | (code == 0x3002) | (at == len(own) - 1):
                following = own[at + 1] if at + 1 < len(own) else 10
                if code == 46:  # a full stop, unless inside "3.5" or after "U.S"
                    ended = following > 127 or (following <= 32 and letters >= 24)
                else:  # a line's end, unless the line was only wrapped
                    ended = code != 10 or not 97 <= following <= 122
                if letters and (ended or at == len(own) - 1):
                    hashes[count], ends[count] = mix(state), at + 1
                    count, state, letters = count + 1, np.uint64(0), 0
        counts[text] = count - first
    return hashes[:count].copy(), ends[:count].copy(), counts


@kernel
def _blank_codes(codes: Array, bounds: Array) -> None:
    """In each short text of one line, blank the ASCII words with a digit, slash or equals sign."""
    for text in range(len(bounds) - 1):
        first, stop = bounds[text], bounds[text + 1]
        if stop - first > _NOTICE or 10 in codes[first:stop]:
            continue
        start, is_code = first, False
        for at in range(first, stop + 1):
            if at < stop and 32 < codes[at] < 127:
                is_code |= 47 <= codes[at] <= 57 or codes[at] == 61
                continue
            for each in range(start, at if is_code else start):
                codes[each] = 46 if codes[each] == 46 and each == at - 1 else 32
            start, is_code = at + 1, False


@kernel
def _record(passages: Array, names: Array, keys: Array, titles: Array, states: Array) -> Array:
    slots = np.empty(len(passages), np.int64)
    for at in range(len(passages)):
        slot = np.int64(passages[at]) & (len(keys) - 1)
        while states[slot] != _FREE and keys[slot] != passages[at]:
            slot = (slot + 1) & (len(keys) - 1)
        if states[slot] == _FREE:
            keys[slot], titles[slot], states[slot] = passages[at], names[at], _SEEN
        elif states[slot] == _SEEN and (titles[slot] ^ names[at]) >> _OUTLET_BITS:
            states[slot] = _REPEATED
        slots[at] = slot
    return slots


@kernel
def _witness(
    first: Array, last: Array, slots: Array, names: Array, titles: Array, states: Array
) -> None:
    for stretch in range(len(first)):
        for at in range(first[stretch], last[stretch] + 1):
            slot = slots[at]
            difference = titles[slot] ^ names[at]
            if states[slot] == _REPEATED:
                titles[slot], states[slot] = names[at], _WITNESSED
            elif states[slot] != _STOCK and difference >> _OUTLET_BITS:
                is_one_outlet = difference << _OUTLET_BITS == 0
                titles[slot], states[slot] = (
                    names[at],
                    _STOCK if is_one_outlet else states[slot] + 1,
                )
