"""The title that stands for each story: the one with the most of what the others say, and the least else."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from storyfold.model import Article
from storyfold.sketch.arrays.dtypes import Float64s, Hashes, Int64s
from storyfold.sketch.arrays.hash_sets import deduplicated, distinct
from storyfold.sketch.arrays.ragged import HashRows, Ragged, bounds_of
from storyfold.sketch.spelling import all_respelled
from storyfold.sketch.tokens import hash_strings
from storyfold.stories.features.occurrences import distinct_words
from storyfold.stories.summary.titles import FEW_OUTLETS, LONGEST_TITLE, excerpt_of
from storyfold.text.furniture.bylines import without_dateline
from storyfold.text.languages.detection import LANGUAGE_NUMBERS, UNKNOWN

_SPARE_WORDS = 2  # added to each title's, or one common word alone would be the best title
_LENGTH_POWER = 0.6  # with the cosine's 0.5, long titles on a side issue would win
_CUT_OFF = 0.5  # the factor on a title that ends in an ellipsis


class StoryRows(NamedTuple):
    """The articles of some stories, with an entry for each."""

    articles: Sequence[Article]
    titles: Sequence[str]  # as `clean_title` gives them
    languages: Sequence[str]
    stories: Int64s  # numbered from 0, with none left out
    times: Float64s  # NaN if unknown


def headlines_of(rows: StoryRows) -> list[str]:
    """Choose each story's headline: of equals, the earliest. A story with no title gets an excerpt."""
    in_order = np.lexsort((rows.times, rows.stories))
    members = Ragged(in_order, bounds_of(np.bincount(rows.stories)))
    is_titled = np.fromiter(map(bool, rows.titles), np.bool_, len(rows.titles))
    titled = members.where(is_titled[in_order])
    rivals = titled.where((titled.sizes > 1)[titled.value_rows])
    fits = np.zeros(len(rows.titles))
    fits[rivals.values] = _fits(rows, rivals)
    best_first = titled.values[np.lexsort((-fits[titled.values], titled.value_rows))].tolist()
    bounds = titled.bounds.tolist()
    return [
        rows.titles[best_first[bounds[story]]]
        if bounds[story] < bounds[story + 1]
        else excerpt_of([rows.articles[row] for row in members.row(story).tolist()])
        for story in range(members.row_count)
    ]


def _fits(rows: StoryRows, rivals: Ragged[np.int64]) -> Float64s:
    """Score the titles of `rivals`, which lists some rows for each story."""
    chosen = rivals.values.tolist()
    titles = [rows.titles[row] for row in chosen]
    outlets = hash_strings([rows.articles[row].outlet for row in chosen])
    words = _words_of(titles, [rows.languages[row] for row in chosen])
    # An outlet counts once for a word, so that its hundred photo captions do not name the story.
    has_many_outlets = distinct(Ragged(outlets, rivals.bounds)).sizes > FEW_OUTLETS
    users = np.where(has_many_outlets[rivals.value_rows], outlets, hash_strings(titles))
    shared = np.bincount(words.value_rows, _uses(words, users, rivals.bounds), len(titles))
    is_cut_off = [title.endswith(("...", "…")) for title in titles]
    fits = shared / (words.sizes + _SPARE_WORDS) ** _LENGTH_POWER
    return np.where(is_cut_off, _CUT_OFF * fits, fits)


def _words_of(titles: Sequence[str], languages: Sequence[str]) -> HashRows:
    texts = all_respelled([without_dateline(title[:LONGEST_TITLE]) for title in titles])
    unknown = LANGUAGE_NUMBERS[UNKNOWN]
    numbers = np.array([LANGUAGE_NUMBERS.get(code, unknown) for code in languages], np.int64)
    return distinct_words(texts, numbers)


def _uses(words: HashRows, users: Hashes, story_bounds: Int64s) -> Int64s:
    """For each word of each title, how many users in its story have it. Each title has one user."""
    bounds = words.bounds[story_bounds]
    story_words = deduplicated(Ragged(words.values, bounds)).places
    uses = deduplicated(Ragged(words.values + users[words.value_rows], bounds))
    word_of_use = np.empty(len(uses.rows.values), np.int64)
    word_of_use[uses.places] = story_words
    return np.bincount(word_of_use)[story_words]
