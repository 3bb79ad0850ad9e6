"""The terms of an article, weighted by where and how often they stand in it.

Terms are stemmed words, whole numbers, and character pairs in Korean and Chinese. A term is known
by its slot in a table of fixed size, so no vocabulary has to be kept.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from storyfold.sketch.kernel import GOLDEN, Array, chunk_cuts, in_spans, kernel, mix
from storyfold.sketch.ragged import Ragged, end_to_end, row_of
from storyfold.sketch.sets import as_table, holds, places_of
from storyfold.sketch.tokens import SEED, foldable
from storyfold.text import noise
from storyfold.text.characters import CODE, DIGIT, HANGUL, LETTER, SPACED, character_table

SLOTS = 1 << 22
READ, _WORDS = 4000, 450  # how much of a body is read, in characters and in words
TITLE_WEIGHT = 3.0
_HALF_WEIGHT_AT = 100.0  # words into the body
_STEM = 6  # letters
# A Korean word starts with its stem and ends in particles.
_INNER_PAIR, _LAST_PAIR = 0.8, 0.5

# The roles of a term that is not a number.
IN_TITLE, OPENS_TITLE, OPENS_BODY = 1, 2, 4

_E, _S, _I, _Y, _N, _G, _D, _POINT, _COMMA = map(ord, "esiyngd.,")


class Terms(NamedTuple):
    slots: Ragged
    weights: Array  # beside `slots.values`
    named: Ragged  # the slots of the title's terms, less numbers
    prominence: Array  # their weights
    roles: Array  # and their roles
    figures: Array  # for each article, the share of its terms that are numbers


class Spotted(NamedTuple):
    """Every occurrence of a term in some texts."""

    hashes: Ragged
    places: Array  # how many words into its text
    factors: Array
    numeric: Array


def terms_of(titles: Sequence[str], bodies: Sequence[str]) -> Terms:
    heads = [body[:READ] for body in bodies]

    def chunk(start: int, stop: int) -> Terms:
        pairs = zip(titles[start:stop], heads[start:stop], strict=True)
        values, bounds, weights, roles, figures = _weigh(
            spot([text for pair in pairs for text in pair])
        )
        slots, titled = Ragged(values, bounds), roles & IN_TITLE != 0
        return Terms(slots, weights, slots.where(titled), weights[titled], roles[titled], figures)

    return Terms(*end_to_end(in_spans(chunk, chunk_cuts(heads), "Weighing")))


def spot(texts: Sequence[str]) -> Spotted:
    return _spotted(foldable(texts), _noise())


def _spotted(codes: Ragged, noisy: Array) -> Spotted:
    hashes, bounds, *rest = _spot(codes, character_table(), noisy)
    return Spotted(Ragged(hashes, bounds), *rest)


@cache
def _noise() -> Array:
    # Whole words are listed, so "new" can be noise while "news" is not.
    listed = [*noise.ENGLISH, *noise.KOREAN, *noise.CHINESE]
    return as_table(np.pad(_whole(foldable(listed), character_table()), (0, 2000)))


@kernel
def _whole(codes: Ragged, table: Array) -> Array:
    hashes = np.empty(len(codes.bounds) - 1, np.uint64)
    for row in range(len(hashes)):
        state = SEED
        for code in row_of(codes, row):
            state = _grown(state, table[code])
        hashes[row] = mix(state)
    return hashes


@kernel
def _grown(state: Any, entry: Any) -> Any:
    return (state ^ np.uint64(entry & CODE)) * GOLDEN


@kernel
def _stem(word: Array, size: int) -> Any:
    """The hash of a word less -s, -ing, -ed, a silent e and a doubled letter, cut to six letters."""
    if size > 4 and word[size - 3] == _I and word[size - 2] == _E and word[size - 1] == _S:
        size -= 2
        word[size - 1] = _Y
    elif size > 3 and word[size - 1] == _S and word[size - 2] != _S:
        size -= 1
    if size > 5 and word[size - 3] == _I and word[size - 2] == _N and word[size - 1] == _G:
        size -= 3
    elif size > 4 and word[size - 2] == _E and word[size - 1] == _D:
        size -= 2
    size -= size > 3 and word[size - 1] == _E
    size -= size > 3 and word[size - 1] == word[size - 2]
    state = SEED
    for at in range(min(size, _STEM)):
        state = _grown(state, word[at])
    return state


@kernel
def _spot(codes: Ragged, table: Array, noisy: Array) -> tuple[Array, Array, Array, Array, Array]:
    room = len(codes.values)
    hashes, numeric = np.empty(room, np.uint64), np.zeros(room, np.bool_)
    places, factors = np.empty(room, np.float32), np.ones(room, np.float32)
    ends, word, count = np.zeros_like(codes.bounds), np.empty(32, np.uint32), 0
    for text in range(len(ends) - 1):
        own, at, place = row_of(codes, text), 0, 0.0
        while at < len(own) and place < _WORDS:
            kind, start = table[own[at]] & (LETTER | SPACED | HANGUL | DIGIT), at
            if not kind & LETTER:
                at += 1
                continue
            state, size = SEED, 0
            while at < len(own):
                entry = table[own[at]]
                if entry & (LETTER | SPACED | HANGUL | DIGIT) != kind:
                    # A number runs on through its point and its commas.
                    within = kind & DIGIT and at + 1 < len(own) and table[own[at + 1]] & DIGIT
                    if not (within and (entry & CODE == _POINT or entry & CODE == _COMMA)):
                        break
                if entry & CODE != _COMMA:
                    state = _grown(state, entry)
                    word[min(size, 31)] = entry & CODE
                    size += 1
                at += 1
            if kind & DIGIT:
                hashes[count], places[count], numeric[count] = mix(state), place, True
                count, place = count + 1, place + 0.5
            elif kind & SPACED:
                if size > 1 and not holds(noisy, mix(state)):
                    hashes[count], places[count] = mix(_stem(word, min(size, 32))), place
                    count += 1
                place += 1
            else:
                before = _grown(SEED, table[own[start]])
                clear = kind & HANGUL or not holds(noisy, mix(before))
                for second in range(start + 1, at):
                    entry = table[own[second]]
                    pair, before = mix(_grown(before, entry)), _grown(SEED, entry)
                    was_clear, clear = clear, kind & HANGUL or not holds(noisy, mix(before))
                    if was_clear and clear and not holds(noisy, pair):
                        hashes[count], places[count] = pair, place
                        if kind & HANGUL and second > start + 1:
                            factors[count] = _LAST_PAIR if second == at - 1 else _INNER_PAIR
                        count += 1
                    place += 0 if kind & HANGUL else 0.5
                place += 1
        ends[text + 1] = count
    return hashes[:count], ends, places[:count], factors[:count], numeric[:count]


@kernel
def _weigh(found: Spotted) -> tuple[Array, Array, Array, Array, Array]:
    """Sum the occurrences in each title and the body after it, and damp the sums."""
    hashes, bounds = found.hashes
    articles = bounds[::2].copy()
    kept, ends, homes = places_of(hashes, articles)
    sums, factored = np.zeros(len(kept), np.float32), np.zeros(len(kept), np.float32)
    roles, figures = np.zeros(len(kept), np.uint8), np.zeros(len(articles) - 1, np.float32)
    for article in range(len(figures)):
        for at in range(articles[article], articles[article + 1]):
            in_title = at < bounds[2 * article + 1]
            weight = TITLE_WEIGHT if in_title else 1 / (1 + found.places[at] / _HALF_WEIGHT_AT)
            sums[homes[at]] += weight
            factored[homes[at]] += weight * found.factors[at]
            figures[article] += found.numeric[at]
            if not found.numeric[at]:
                if in_title:
                    roles[homes[at]] |= IN_TITLE | OPENS_TITLE * (found.places[at] < 2)
                elif found.places[at] < 4:
                    roles[homes[at]] |= OPENS_BODY
        # A number or two in a headline is no sign of a form.
        figures[article] /= articles[article + 1] - articles[article] + 5
    slots = np.empty(len(kept), np.int32)
    for at in range(len(kept)):
        slots[at] = kept[at] >> np.uint64(32) & np.uint64(SLOTS - 1)
        sums[at] = np.log(np.float32(1) + sums[at]) * factored[at] / sums[at]
    return slots, ends, sums, roles, figures
