"""Learn from repetition what stands in titles without being news: slogans, datelines, forms.

A title's start, its end or the whole of it is furniture if it keeps coming back beside text that has
nothing to do with what it stood beside before.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.dtypes import Bools, Hashes, Int32s, Int64s, Lookup, Matrix, UInt64s
from storyfold.sketch.arrays.hash_sets import is_among, is_in_same_row
from storyfold.sketch.arrays.hashing import bit_count
from storyfold.sketch.compiling.kernel import kernel
from storyfold.sketch.tokens import hash_strings
from storyfold.stories.features.endings import OwnWords, SharedEndings
from storyfold.stories.features.occurrences import content_words
from storyfold.stories.features.title_parts import (
    END,
    LONG_START,
    LONGEST_TITLE,
    SIGNATURE_WORDS,
    START,
    WHOLE,
    TitleParts,
    parts_of,
)

_LEAD = 200  # characters of a body that its title is held against
_SLOTS = 1 << 18  # parts remembered
_PROBES = 4  # slots that each may have
_RELATED = 0.25  # the share of the shorter text's pieces that the other has
_LEAST_UNRELATED = 2  # repeats; they must also be two thirds of all
# A start is often the subject, so it must also be long, or on this share of its outlet's titles.
_USUAL_START = 0.5
# Before a colon it may well name an event ("Bridge collapse: ..."), so it needs a date or more
# repeats.
_KICKER_REPEATS = 7
_MOSTLY = 0.5  # a whole title is its article's own if a lead has more than this share of its words


class _PartTable(NamedTuple):
    """The parts that are remembered, with an entry for each slot."""

    keys: Hashes  # 0 in a free slot
    # (slots, SIGNATURE_WORDS): the signature of what the part last stood beside
    besides: Matrix[UInt64s]
    repeats: Int32s
    unrelated: Int32s  # the repeats that had nothing to do with the one before


class Furniture:
    """What has been learnt of titles so far, in a table of fixed size."""

    def __init__(self) -> None:
        self._table = _PartTable(
            keys=np.zeros(_SLOTS, np.uint64),
            besides=np.zeros((_SLOTS, SIGNATURE_WORDS), np.uint64),
            repeats=np.zeros(_SLOTS, np.int32),
            unrelated=np.zeros(_SLOTS, np.int32),
        )
        self._title_counts = np.zeros(_SLOTS, np.int32)  # of each outlet, by its hash
        self._endings = SharedEndings()

    def stripped(
        self,
        titles: Sequence[str],
        bodies: Sequence[str],
        outlets: Sequence[str],
        languages: Int64s,
    ) -> list[str]:
        """Learn from these articles, and give their titles without furniture."""
        leads = [body[:_LEAD] for body in bodies]
        short_titles = [title if len(title) <= LONGEST_TITLE else "" for title in titles]
        outlet_hashes = hash_strings(outlets)
        own_words = self._endings.own_words(short_titles)
        parts = parts_of(short_titles, leads, outlet_hashes, own_words)
        title_counts = self._count_titles(outlet_hashes)
        is_furniture = self._learn(parts, title_counts[parts.rows])
        doubtful = np.flatnonzero(is_furniture & (parts.places != END))
        if len(doubtful):
            is_furniture[doubtful] = ~_are_subjects(parts, doubtful, short_titles, leads, languages)
        return _without_parts(titles, parts, is_furniture, own_words)

    def _count_titles(self, outlets: Hashes) -> Int32s:
        """Count a title for each outlet given, and say how many each has now had."""
        slots = (outlets % np.uint64(_SLOTS)).astype(np.int64)
        np.add.at(self._title_counts, slots, 1)
        return self._title_counts[slots]

    def _learn(self, parts: TitleParts, title_counts: Int32s) -> Bools:
        """Marks the parts that have repeated as furniture does, given each one's outlet's titles."""
        slots = np.empty(len(parts.keys), np.int64)
        _record(parts.keys, parts.besides, self._table, slots)
        has_slot = self._table.keys[slots] == parts.keys
        repeats = self._table.repeats[slots]
        unrelated = np.where(has_slot, self._table.unrelated[slots], 0)
        is_astray = (unrelated >= _LEAST_UNRELATED) & (3 * unrelated >= 2 * repeats)
        is_usual = repeats + 1 >= _USUAL_START * title_counts
        is_long = parts.lengths >= LONG_START
        may_name_event = parts.is_kicker & (repeats < _KICKER_REPEATS)
        is_no_subject = (is_usual | is_long) & ~may_name_event
        return np.asarray(is_astray & ((parts.places != START) | is_no_subject))


def _are_subjects(
    parts: TitleParts,
    chosen: Int64s,
    titles: Sequence[str],
    leads: Sequence[str],
    languages: Int64s,
) -> Bools:
    """Whether the chosen starts and whole titles are what articles are about.

    They are if other texts have their words. What holds for a part holds wherever it stands.
    """
    rows = parts.rows[chosen]
    part_texts = []
    rests = list(titles)
    for row, cut in zip(rows.tolist(), parts.cuts[chosen].tolist(), strict=True):
        part_texts.append(titles[row][:cut] if cut else titles[row])
        rests[row] = titles[row][cut:]
    words = content_words(part_texts, languages[rows])
    lead_words = content_words([leads[row] for row in rows.tolist()], languages[rows])
    rest_words = content_words(rests, languages)
    in_titles = words.where(is_among(words.values, rest_words.values)).sizes
    in_lead = words.where(is_in_same_row(words, lead_words)).sizes
    is_own_title = in_lead > _MOSTLY * words.sizes
    is_all_elsewhere = (np.maximum(in_titles, in_lead) == words.sizes) & (words.sizes > 0)
    is_subject = np.where(parts.places[chosen] == WHOLE, is_own_title, is_all_elsewhere)
    keys = parts.keys[chosen]
    return np.isin(keys, keys[is_subject])


def _without_parts(
    titles: Sequence[str], parts: TitleParts, is_furniture: Bools, own_words: OwnWords
) -> list[str]:
    """Cut each title to what stands between its longest start and end that are furniture."""
    at_start = is_furniture & (parts.places == START)
    starts = np.zeros(len(titles), np.int64)
    np.maximum.at(starts, parts.rows[at_start], parts.cuts[at_start])
    at_end = is_furniture & (parts.places != START)
    stops = np.full(len(titles), LONGEST_TITLE)
    np.minimum.at(stops, parts.rows[at_end], parts.cuts[at_end])
    # Where a shared ending goes, so does the start that the same titles share.
    starts = np.where(stops <= own_words.stops, np.maximum(starts, own_words.starts), starts)
    cleaned = list(titles)
    for row in np.unique(parts.rows[is_furniture]).tolist():
        start = starts[row] if starts[row] < stops[row] else 0
        cleaned[row] = titles[row][start : stops[row]].strip()
    return cleaned


@kernel
def _record(
    part_keys: Hashes, part_besides: Matrix[UInt64s], table: Lookup[_PartTable], slots: Int64s
) -> None:
    """Learn from the parts, and fill in each one's slot, which a later one may take."""
    keys, besides, repeats, unrelated = table
    for at in range(len(slots)):
        key = part_keys[at]
        # Its own slot, or else a free one, or else the one least worth keeping.
        first = int(np.int64(key) & (len(keys) - _PROBES))
        slot = first
        for other in range(first, first + _PROBES):
            is_worth_less = keys[slot] != 0 and repeats[other] < repeats[slot]
            if keys[slot] != key and (keys[other] == key or keys[other] == 0 or is_worth_less):
                slot = other
        ours = theirs = shared = 0
        for word in range(SIGNATURE_WORDS):
            new, old = part_besides[at, word], besides[slot, word]
            besides[slot, word] = new
            if keys[slot] == key:
                ours += bit_count(new)
                theirs += bit_count(old)
                shared += bit_count(new & old)
        if keys[slot] != key:
            keys[slot], repeats[slot], unrelated[slot] = key, 0, 0
        elif not ours == theirs == shared:
            repeats[slot] += 1
            unrelated[slot] += shared == 0 or shared < _RELATED * min(ours, theirs)
        slots[at] = slot
