"""Why two rows are, or are not, one story: the step of the grouping that decided."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from storyfold.batch.inspection.findings import Finding, RowPair
from storyfold.batch.inspection.shared_words import shared_words
from storyfold.stories.engine import Grouping
from storyfold.stories.linkage.linker import StoryLinker
from storyfold.stories.linkage.scoring import ScoreFactors
from storyfold.text.readable import readable

_MOST_LINKED = 300  # articles of each group among which the closest two are looked for
_TITLE_SHOWN = 100  # characters
_NOTABLE_FACTOR = 0.005  # from 1; one that is nearer would be shown as 1.00
_MOST_HOURS_SHOWN = 48  # a longer time is shown in days
_REASONS = {  # for each of the ScoreFactors but the wording
    "time": "the time between them",
    "size": "their sizes",
    "breadth": "how few or many words they share",
    "form": "a filled-in form about another subject",
    "language": "being in two languages",
    "outlet": "coming from one outlet",
}


class _TwoGroups(NamedTuple):
    """The articles that are with the first row and with the second, each marked among all rows."""

    first: NDArray[np.bool_]
    second: NDArray[np.bool_]

    @property
    def are_single_articles(self) -> bool:
        return bool(self.first.sum() == self.second.sum() == 1)


def on_stories(pair: RowPair) -> Iterator[Finding]:
    grouping = pair.grouping
    linker = grouping.linker
    every_row = np.arange(len(pair.articles))
    as_articles = linker.factors(every_row == pair.first, every_row == pair.second)
    story_of = grouping.places.stories
    stories = _TwoGroups(story_of == story_of[pair.first], story_of == story_of[pair.second])
    size = int(stories.first.sum())
    originals = grouping.places.originals

    if story_of[pair.first] != story_of[pair.second]:
        yield from _on_two_stories(linker, stories, as_articles)
    elif originals[pair.first] == originals[pair.second]:
        yield Finding("One story", f"yes, of {size:,} articles: copies are always in one story")
    else:
        yield from _on_one_story(pair, linker, size)
    yield Finding(
        "  Articles' score", f"{_as_product(as_articles)}; alone, they would merge from 1"
    )
    yield Finding("  Time apart", _time_apart(pair.seconds_apart, as_articles.time))
    yield Finding("  Shared terms", _shared_terms(shared_words(pair, linker), as_articles))


def _on_one_story(pair: RowPair, linker: StoryLinker, size: int) -> Iterator[Finding]:
    groups = _last_apart(pair, linker)
    if groups.are_single_articles:
        yield Finding("One story", f"yes, of {size:,} articles: they are alike")
        return
    texts = pair.grouping.texts
    first = _group_name(texts.ids[pair.first], groups.first)
    second = _group_name(texts.ids[pair.second], groups.second)
    yield Finding("One story", f"yes, of {size:,} articles: {first} merged with {second}")
    score = _as_product(linker.factors(groups.first, groups.second))
    yield Finding("  That merge's score", f"{score}; groups merge from 1")
    closest_rows = _closest_across(groups, pair.grouping, linker)
    for label, row in zip(("  Closest across it", "  and"), closest_rows, strict=True):
        title = readable(texts.given_titles[row][:_TITLE_SHOWN])
        yield Finding(label, f"{texts.ids[row]}: {title}")


def _group_name(article_id: str, group: NDArray[np.bool_]) -> str:
    size = group.sum()
    return article_id if size == 1 else f"the {size:,} articles that had {article_id}"


def _on_two_stories(
    linker: StoryLinker, stories: _TwoGroups, as_articles: ScoreFactors
) -> Iterator[Finding]:
    as_stories = linker.factors(stories.first, stories.second)
    if math.prod(as_stories) >= 1:
        why = "they would merge, but only each story's likeliest neighbours are compared"
    elif math.prod(as_articles) >= 1:
        why = "the two are alike, but their stories as wholes are not"
    else:
        why = _obstacle(as_stories)
    sizes = f"{stories.first.sum():,} and {stories.second.sum():,}"
    yield Finding("One story", f"no, they are in stories of {sizes} articles: {why}")
    if not stories.are_single_articles:
        yield Finding("  Stories' score", f"{_as_product(as_stories)}; stories merge from 1")


def _by_reason(factors: ScoreFactors) -> dict[str, float]:
    return {reason: getattr(factors, name) for name, reason in _REASONS.items()}


def _obstacle(factors: ScoreFactors) -> str:
    """Name the lowest factor, if the score would reach 1 without those under 1."""
    by_reason = _by_reason(factors)
    without_losses = factors.wording * math.prod(max(factor, 1) for factor in by_reason.values())
    if without_losses < 1:
        return "their words are too unlike"
    lowest = min(by_reason, key=lambda reason: by_reason[reason])
    return f"their words are alike, but they lose too much for {lowest}"


def _as_product(factors: ScoreFactors) -> str:
    """Write a score out, with the factors that make a difference to it."""
    # Rounded down, so that a score under the bar is not shown as 1.
    score = math.floor(math.prod(factors) * 100 + 1e-6) / 100
    notable = [
        f"{factor:.2f} for {reason}"
        for reason, factor in _by_reason(factors).items()
        if abs(factor - 1) >= _NOTABLE_FACTOR
    ]
    if not notable:
        return f"{score:.2f}"
    return f"{score:.2f} = {factors.wording:.2f} for their words × {' × '.join(notable)}"


def _last_apart(pair: RowPair, linker: StoryLinker) -> _TwoGroups:
    """Catch the two rows' groups just before the merge that joined them."""
    for labels, merges in linker.rounds:
        labels_in = {label: [label] for label in np.unique(labels).tolist()}
        first, second = labels[pair.rows].tolist()
        for survivor, absorbed in merges.tolist():
            if {survivor, absorbed} == {first, second}:
                return _TwoGroups(
                    np.isin(labels, labels_in[first]), np.isin(labels, labels_in[second])
                )
            labels_in[survivor] += labels_in.pop(absorbed)
            if first == absorbed:
                first = survivor
            if second == absorbed:
                second = survivor
    raise AssertionError("no merge joined two rows of one story")


def _closest_across(groups: _TwoGroups, grouping: Grouping, linker: StoryLinker) -> list[int]:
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
