"""Why two rows are, or are not, one story: the step of the grouping that decided."""

import math
from collections.abc import Iterator

import numpy as np

from storyfold.batch.inspection.findings import Finding, RowPair
from storyfold.batch.inspection.merge_scores import TwoGroups, as_product, last_apart, obstacle
from storyfold.batch.inspection.shared_words import TermVectors, shared_words
from storyfold.plurals import counted
from storyfold.sketch.arrays.dtypes import Bools
from storyfold.stories.engine import GroupedColumns
from storyfold.stories.linkage.scoring import ScoreFactors
from storyfold.stories.linkage.story_linker import StoryLinker
from storyfold.text.readable import readable

_MOST_LINKED = 300  # articles of each group among which the closest two are looked for
_TITLE_SHOWN = 100  # characters
_MOST_HOURS_SHOWN = 48  # a longer time is shown in days


def on_stories(pair: RowPair) -> Iterator[Finding]:
    grouping = pair.grouping
    linker = grouping.linker
    every_row = np.arange(len(pair.articles))
    as_articles = linker.factors(every_row == pair.first, every_row == pair.second)
    story_of = grouping.places.stories
    stories = TwoGroups(story_of == story_of[pair.first], story_of == story_of[pair.second])
    size = int(stories.first.sum())
    originals = grouping.places.originals

    if story_of[pair.first] != story_of[pair.second]:
        yield from _on_two_stories(linker, stories, as_articles)
    elif originals[pair.first] == originals[pair.second]:
        yield Finding("One story", f"yes, of {size:,} articles: copies are always in one story")
    else:
        yield from _on_one_story(pair, linker, size)
    yield Finding("  Articles' score", f"{as_product(as_articles)}; alone, they would merge from 1")
    yield Finding("  Time apart", _time_apart(pair.seconds_apart, as_articles.time))
    vectors = TermVectors(grouping.profiles.slots[pair.rows], linker.weights[pair.rows])
    yield Finding("  Shared terms", _shared_terms(shared_words(pair, vectors), as_articles))


def _on_one_story(pair: RowPair, linker: StoryLinker, size: int) -> Iterator[Finding]:
    groups = last_apart(pair.rows, linker)
    if groups.are_single_rows:
        yield Finding("One story", f"yes, of {size:,} articles: they are alike")
        return
    texts = pair.grouping.texts
    first = _group_name(texts.ids[pair.first], groups.first)
    second = _group_name(texts.ids[pair.second], groups.second)
    yield Finding("One story", f"yes, of {size:,} articles: {first} merged with {second}")
    score = as_product(linker.factors(groups.first, groups.second))
    yield Finding("  That merge's score", f"{score}; groups merge from 1")
    closest_rows = _closest_across(groups, pair.grouping, linker)
    for label, row in zip(("  Closest across it", "  and"), closest_rows, strict=True):
        title = readable(texts.given_titles[row][:_TITLE_SHOWN])
        yield Finding(label, f"{texts.ids[row]}: {title}")


def _group_name(article_id: str, group: Bools) -> str:
    size = group.sum()
    return article_id if size == 1 else f"the {size:,} articles that had {article_id}"


def _on_two_stories(
    linker: StoryLinker, stories: TwoGroups, as_articles: ScoreFactors
) -> Iterator[Finding]:
    as_stories = linker.factors(stories.first, stories.second)
    if math.prod(as_stories) >= 1:
        why = "they would merge, but only each story's likeliest neighbours are compared"
    elif math.prod(as_articles) >= 1:
        why = "the two are alike, but their stories as wholes are not"
    else:
        why = obstacle(as_stories)
    sizes = " and ".join(
        counted(int(each.sum()), "article") for each in (stories.first, stories.second)
    )
    yield Finding("One story", f"no, they are in stories of {sizes}: {why}")
    if not stories.are_single_rows:
        yield Finding("  Stories' score", f"{as_product(as_stories)}; stories merge from 1")


def _closest_across(groups: TwoGroups, grouping: GroupedColumns, linker: StoryLinker) -> list[int]:
    """Find the rows of the most alike two articles, one from each group."""
    ours = np.flatnonzero(groups.first)[:_MOST_LINKED]
    theirs = np.flatnonzero(groups.second)[:_MOST_LINKED]
    both = np.append(ours, theirs)
    _, terms = np.unique(grouping.profiles.slots[both], return_inverse=True)
    vectors = np.zeros((len(both), terms.max() + 1), np.float32)
    np.add.at(vectors, (np.arange(len(both))[:, None], terms), linker.weights[both])
    likeness = vectors[: len(ours)] @ vectors[len(ours) :].T
    our_place, their_place = np.unravel_index(likeness.argmax(), likeness.shape)
    return [int(ours[our_place]), int(theirs[their_place])]


def _time_apart(seconds: float, factor: float) -> str:
    if math.isnan(seconds):
        return "unknown, so it does not count"
    hours = seconds / 3600
    apart = f"{hours:.1f} hours" if hours < _MOST_HOURS_SHOWN else f"{hours / 24:,.1f} days"
    return f"{apart}, which multiplies the score by {factor:.2f}"


def _shared_terms(words: list[str], factors: ScoreFactors) -> str:
    if words:
        return ", ".join(words)
    return "none, but for numbers or parts of words" if factors.wording else "none"
