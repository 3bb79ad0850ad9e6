"""Learn from repetition what stands in titles without being news: slogans, datelines, forms.

A title's start, its end or the whole of it is furniture if it keeps coming back beside text that has
nothing to do with what it stood beside before.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from storyfold.sketch.hash_sets import among, found_in
from storyfold.sketch.kernel import GOLDEN, Array, kernel, mix
from storyfold.sketch.ragged import Ragged, row_of
from storyfold.sketch.tokens import code_points, hashed
from storyfold.stories.features.endings import Endings
from storyfold.stories.features.occurrences import content_words
from storyfold.text.characters import CODE, DIGIT, LETTER, SPACED, character_table

_LONGEST_TITLE, _LEAD, _SHORTEST_LEAD = 400, 200, 30  # characters
_MOST_CUTS = 3  # tried at each end of a title
_SLOTS, _PROBES = 1 << 18, 4  # parts remembered, and slots that each may have
_SIGNATURE, _MOST_PIECES = 8, 40  # 64-bit words; the pieces of a text that set a bit in them
_RELATED = 0.25  # the share of the shorter text's pieces that the other has
# A start is often the subject, so it must also be long, or on most of its outlet's titles.
_LONG_START, _USUAL_START = 4, 0.5  # words; a share
# Before a colon it may well name an event ("Bridge collapse: ..."), so it needs a date or more repeats.
_KICKER_REPEATS = 7
_MOSTLY = 0.5  # a whole title is its article's own if a lead has more than this share of its words

_START, _END, _WHOLE = range(3)
# Commas and brackets only end a start. A dash needs spaces around it.
_COMMA, _BRACKET, _COLON, _BAR, _DASH = range(1, 6)
_MARKS = {_COMMA: ",，،", _BRACKET: "》】)）", _COLON: ":：", _BAR: "|｜丨_", _DASH: "-–—·•/»"}
_DATELINE_MARKS = tuple(map(ord, ",،(（日일"))
_SPACE, _FIRST_UNSPACED = 32, 0x3041


class _Parts(NamedTuple):
    """The parts of some titles that may be furniture."""

    rows: Array
    places: Array  # _START, _END or _WHOLE
    cuts: Array  # where the rest of the title starts or stops
    lengths: Array  # in words
    is_kicker: Array  # a start before a colon or a comma, unless it is a dateline
    keys: (
        Array  # with the outlet for a start that is no dateline; outlets may share ": match report"
    )
    besides: Array  # the signature of the rest of the title; for a whole one, of the body's lead


class _Memory(NamedTuple):
    keys: Array
    besides: Array  # what the part last stood beside
    repeats: Array
    unrelated: Array  # the repeats that had nothing to do with the one before


class Furniture:
    """What has been learnt so far, in a table of fixed size."""

    def __init__(self) -> None:
        besides = np.zeros((_SLOTS, _SIGNATURE), np.uint64)
        self._memory = _Memory(
            np.zeros(_SLOTS, np.uint64), besides, *np.zeros((2, _SLOTS), np.int32)
        )
        self._titles = np.zeros(_SLOTS, np.int32)  # seen of each outlet, by its hash
        self._endings = Endings()

    def stripped(
        self, titles: Sequence[str], bodies: Sequence[str], outlets: Sequence[str], languages: Array
    ) -> list[str]:
        """Learn from these articles, and give their titles without furniture."""
        leads = [body[:_LEAD] for body in bodies]
        short = [title if len(title) <= _LONGEST_TITLE else "" for title in titles]
        names = hashed([outlets]).values
        counters = (names % np.uint64(_SLOTS)).astype(np.int64)
        np.add.at(self._titles, counters, 1)
        own_starts, own_stops = self._endings.frames(short)
        texts = (code_points(short), code_points(leads), (own_starts, own_stops))
        parts = _parts(*texts, names, character_table(), _marks())
        found = self._learn(parts, self._titles[counters[parts.rows]])
        if len(doubtful := np.flatnonzero(found & (parts.places != _END))):
            found[doubtful] = ~_are_subjects(parts, doubtful, short, leads, languages)

        starts, stops = found & (parts.places == _START), found & (parts.places != _START)
        firsts, lasts = np.zeros(len(titles), np.int64), np.full(len(titles), _LONGEST_TITLE)
        np.maximum.at(firsts, parts.rows[starts], parts.cuts[starts])
        np.minimum.at(lasts, parts.rows[stops], parts.cuts[stops])
        firsts = np.where(lasts <= own_stops, np.maximum(firsts, own_starts), firsts)
        cleaned = list(titles)
        for row in np.unique(parts.rows[found]).tolist():
            first = firsts[row] if firsts[row] < lasts[row] else 0
            cleaned[row] = titles[row][first : lasts[row]].strip()
        return cleaned

    def _learn(self, parts: _Parts, outlets_titles: Array) -> Array:
        """Marks the parts that have repeated as furniture does."""
        slots = _record(parts, self._memory)
        repeats = self._memory.repeats[slots]
        unrelated = self._memory.unrelated[slots] * (self._memory.keys[slots] == parts.keys)
        is_usual = repeats + 1 >= _USUAL_START * outlets_titles
        is_no_subject = (is_usual | (parts.lengths >= _LONG_START)) & (
            ~parts.is_kicker | (repeats >= _KICKER_REPEATS)
        )
        is_astray = (unrelated >= 2) & (3 * unrelated >= 2 * repeats)
        return np.asarray(is_astray & ((parts.places != _START) | is_no_subject))


def _are_subjects(
    parts: _Parts, chosen: Array, titles: Sequence[str], leads: Sequence[str], languages: Array
) -> Array:
    """Whether these starts and whole titles are what articles are about: other texts have their words."""
    rows, rest = parts.rows[chosen], list(titles)
    cuts = list(zip(rows.tolist(), parts.cuts[chosen].tolist(), strict=True))
    for row, cut in cuts:
        rest[row] = titles[row][cut:]
    own = content_words([titles[row][: cut or None] for row, cut in cuts], languages[rows])
    told = content_words([leads[row] for row, _ in cuts], languages[rows])
    in_titles = own.where(among(own.values, content_words(rest, languages).values)).sizes
    in_body = own.where(found_in(own, np.arange(len(rows)), told)).sizes
    is_subject = np.where(
        parts.places[chosen] == _WHOLE,
        in_body > _MOSTLY * own.sizes,
        (np.maximum(in_titles, in_body) == own.sizes) & (own.sizes > 0),
    )
    return np.isin(parts.keys[chosen], parts.keys[chosen[is_subject]])


@cache
def _marks() -> Array:
    marks = np.zeros(0x10000, np.uint8)
    for kind, chars in _MARKS.items():
        marks[list(map(ord, chars))] = kind
    return marks


@kernel
def _parts(
    titles: Ragged,
    leads: Ragged,
    frames: tuple[Array, Array],
    outlets: Array,
    table: Array,
    marks: Array,
) -> _Parts:
    """`frames` are those of `Endings`, which give a title one more end."""
    bars, room = np.empty(_LONGEST_TITLE, np.int64), 2 * len(outlets)
    for code in titles.values:
        room += 2 * (code < len(marks) and marks[code] > 0)
    room = min(room, len(outlets) * (2 * _MOST_CUTS + 2))
    rows, places, cuts = np.empty((3, room), np.int64)
    lengths, kickers = np.empty(room), np.zeros(room, np.bool_)
    keys, besides = np.empty(room, np.uint64), np.zeros((room, _SIGNATURE), np.uint64)
    n = 0
    for row in range(len(outlets)):
        title, lead, ending = row_of(titles, row), row_of(leads, row), frames[1][row]
        found, ends = _bars(title, table, marks, bars), 0
        for turn in range(
            2 * found + 2
        ):  # the starts, the ends from the last, the ending, the whole
            bar = bars[turn] if turn < found else bars[max(2 * found - 1 - turn, 0)]
            is_outlets_own = False
            if turn < min(found, _MOST_CUTS):
                place, part, beside, cut = _START, title[:bar], title[bar + 1 :], bar + 1
                is_outlets_own = not _is_dateline(part, table)
                kickers[n] = marks[title[bar]] in (_COMMA, _COLON) and is_outlets_own
            elif found <= turn < 2 * found and ends < _MOST_CUTS and marks[title[bar]] >= _COLON:
                place, part, beside, cut, ends = _END, title[bar + 1 :], title[:bar], bar, ends + 1
            elif turn == 2 * found and ending:
                place, part, beside, cut = (
                    _END,
                    title[ending:],
                    title[frames[0][row] : ending],
                    ending,
                )
            elif turn > 2 * found and len(title) and len(lead) >= _SHORTEST_LEAD:
                place, part, beside, cut = _WHOLE, title, lead, 0
            else:
                continue
            state, lengths[n] = _hash_of(part, table, place != _START)
            keys[n] = mix(state + np.uint64(turn == 2 * found) * GOLDEN + np.uint64(place + 1))
            keys[n] += outlets[row] * np.uint64(is_outlets_own)
            rows[n], places[n], cuts[n] = row, place, cut
            _sign(beside, table, besides[n])
            n += 1
    return _Parts(rows[:n], places[:n], cuts[:n], lengths[:n], kickers[:n], keys[:n], besides[:n])


@kernel
def _bars(title: Array, table: Array, marks: Array, bars: Array) -> int:
    """Put in `bars` the places of the marks that part a title. Gives how many there are."""
    found = 0
    for at in range(1, len(title) - 1):
        kind = marks[title[at]] if title[at] < len(marks) else 0
        before, after = title[at - 1], title[at + 1]
        in_number = table[before] & table[after] & DIGIT
        is_spaced = before == _SPACE == after or before >= _FIRST_UNSPACED
        if kind and not in_number and (kind != _DASH or is_spaced):
            bars[found], found = at, found + 1
    return found


@kernel
def _is_dateline(text: Array, table: Array) -> bool:
    """Whether it is long, and has a number that may be a day beside a mark that datelines have."""
    digits, has_day, has_mark = 0, False, False
    for at in range(len(text) + 1):
        if at < len(text) and table[text[at]] & DIGIT:
            digits += 1
            continue
        has_mark |= at < len(text) and text[at] in _DATELINE_MARKS
        digits, has_day = 0, has_day or 0 < digits <= 2
    return has_day and has_mark and _hash_of(text, table, False)[1] >= _LONG_START


@kernel
def _hash_of(text: Array, table: Array, with_digits: bool) -> tuple[Any, float]:
    """The hash of a text's letters, and its length in words. A dateline's digits change."""
    state, words, previous = np.uint64(0), 0.0, 0
    for code in text:
        entry = table[code]
        if entry & LETTER and (with_digits or not entry & DIGIT):
            state = (state ^ np.uint64(entry & CODE)) * GOLDEN
        if entry & LETTER:
            is_han_or_kana = _FIRST_UNSPACED <= code < 0xAC00
            words += 0.5 if is_han_or_kana else (previous ^ entry) & (LETTER | DIGIT) != 0
        previous = entry
    return state, words


@kernel
def _sign(text: Array, table: Array, signature: Array) -> None:
    """Set a bit for each piece: a word's first four letters, or a run in a script without spaces."""
    recent, run, pieces = np.uint64(0), 0, 0  # the last four letters, 16 bits each
    for code in text:
        entry = table[code]
        run = run + 1 if entry & (LETTER | DIGIT) == LETTER else 0
        recent = recent << np.uint64(16) | np.uint64(entry & 0xFFFF)
        size = 2 if code >= _FIRST_UNSPACED else 4
        if run == size or (run > size and not entry & SPACED):
            bit = mix(recent << np.uint64(64 - 16 * size)) % np.uint64(64 * _SIGNATURE)
            signature[bit >> np.uint64(6)] |= np.uint64(1) << (bit & np.uint64(63))
            pieces += 1
            if pieces == _MOST_PIECES:
                break


@kernel
def _bits(word: Any) -> int:
    count = 0
    while word:
        word, count = word & (word - np.uint64(1)), count + 1
    return count


@kernel
def _record(parts: _Parts, memory: _Memory) -> Array:
    """Learn from the parts. Gives each one's slot, which a later one may have taken."""
    keys, besides, repeats, unrelated = memory
    slots = np.empty(len(parts.keys), np.int64)
    for at, key in enumerate(parts.keys):
        first = np.int64(key) & (len(keys) - _PROBES)
        slot = int(first)
        for other in range(
            first, first + _PROBES
        ):  # its own slot, or else the one least worth keeping
            if keys[slot] != key and (
                keys[other] == key
                or keys[other] == 0
                or (keys[slot] and repeats[other] < repeats[slot])
            ):
                slot = other
        ours = theirs = shared = 0
        for word in range(_SIGNATURE):
            new, old = parts.besides[at, word], besides[slot, word]
            besides[slot, word] = new
            if keys[slot] == key:
                ours, theirs, shared = (
                    ours + _bits(new),
                    theirs + _bits(old),
                    shared + _bits(new & old),
                )
        if keys[slot] != key:
            keys[slot], repeats[slot], unrelated[slot] = key, 0, 0
        elif not ours == theirs == shared:
            repeats[slot] += 1
            unrelated[slot] += shared < max(_RELATED * min(ours, theirs), 1)
        slots[at] = slot
    return slots
