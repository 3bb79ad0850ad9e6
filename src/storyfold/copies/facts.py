"""What tells two articles from one template apart: their times, subjects and numbers."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.dtypes import Float64s, Hashes
from storyfold.sketch.arrays.hash_sets import (
    count_in,
    distinct,
    fill_table,
    is_in_same_row,
    table_for,
)
from storyfold.sketch.arrays.hashing import table_size
from storyfold.sketch.arrays.ragged import HashRows, Ragged, concatenated, row_of, side_by_side
from storyfold.sketch.arrays.threads import in_chunks
from storyfold.sketch.compiling.source import kernel_part
from storyfold.sketch.words import number_hashes, word_hashes

_NUMBER = re.compile(r"\d+")
_OPENING = 16  # characters of a body
_FEW_LINES = 60  # distinct words of a body


class ArticleFacts(NamedTuple):
    """An entry or a row for each text. All rows are sets."""

    times: Float64s  # seconds since the epoch; NaN if unknown
    words: HashRows
    subjects: HashRows  # the words that say what the text is about
    openers: HashRows  # the words of its title with which it opens
    numbers: HashRows


class Conflicts(NamedTuple):
    """What each of two texts has and the other lacks."""

    subjects: bool  # whether each has such a subject
    openers: bool  # and such an opener
    numbers: float  # the lesser of their shares of such numbers


def no_facts(count: int) -> ArticleFacts:
    """Facts that tell none of so many texts apart."""
    none = Ragged(np.empty(0, np.uint64), np.zeros(count + 1, np.int64))
    return ArticleFacts(np.full(count, np.nan), none, none, none, none)


def facts_of(titles: Sequence[str], bodies: Sequence[str], times: Float64s) -> ArticleFacts:
    """Read the facts of cleaned articles."""
    body_words = _sets_of(bodies, word_hashes)
    title_words = _sets_of([_NUMBER.sub(" ", title) for title in titles], word_hashes)
    opening_words = _sets_of([body[:_OPENING] for body in bodies], word_hashes)
    return ArticleFacts(
        times=times,
        words=side_by_side(title_words, body_words),
        subjects=_subjects(title_words, body_words),
        openers=title_words.where(is_in_same_row(title_words, opening_words)),
        numbers=_sets_of(bodies, number_hashes),
    )


def _subjects(title_words: HashRows, body_words: HashRows) -> HashRows:
    # A title's word is the subject if the body has it too. But a few lines of figures may never
    # name their subject, and then only the title does.
    is_in_body = is_in_same_row(title_words, body_words)
    names_little = title_words.where(is_in_body).sizes < title_words.sizes / 3
    only_title_tells = names_little & (body_words.sizes < _FEW_LINES)
    return title_words.where(is_in_body | only_title_tells[title_words.value_rows])


def _sets_of(texts: Sequence[str], hashes_of: Callable[[Sequence[str]], HashRows]) -> HashRows:
    return concatenated(in_chunks(lambda chunk: distinct(hashes_of(chunk)), texts, "Comparing"))


def table_for_conflicts(facts: ArticleFacts) -> Hashes:
    """The room that `conflicts_between` needs."""
    return max(table_for(facts.words), table_for(facts.numbers), key=len)


@kernel_part
def conflicts_between(facts: ArticleFacts, one: int, two: int, room: Hashes) -> Conflicts:
    """Compare two texts. A reprint adds or cuts; only a template has something else in its place."""
    subjects, openers, numbers = True, True, 1.0
    for own, other in ((one, two), (two, one)):
        words = row_of(facts.words, other)
        subjects &= _count_missing(row_of(facts.subjects, own), words, room) > 0
        openers &= _count_missing(row_of(facts.openers, own), words, room) > 0
        figures = row_of(facts.numbers, own)
        missing = _count_missing(figures, row_of(facts.numbers, other), room)
        numbers = min(numbers, missing / max(len(figures), 1))
    return Conflicts(subjects, openers, numbers)


@kernel_part
def _count_missing(wanted: Hashes, known: Hashes, room: Hashes) -> int:
    """How many of the wanted hashes are not known."""
    if not len(wanted):
        return 0
    table = room[: table_size(len(known))]
    fill_table(table, known)
    return len(wanted) - count_in(table, wanted)
