"""Why the stories of two rows are, or are not, one storyline."""

import math
from collections.abc import Iterator

import numpy as np

from storyfold.batch.inspection.findings import Finding, RowPair
from storyfold.batch.inspection.merge_scores import TwoGroups, as_product, last_apart, obstacle
from storyfold.batch.inspection.shared_words import TermVectors, shared_words
from storyfold.plurals import counted
from storyfold.sketch.arrays.dtypes import Bools
from storyfold.stories.linkage.scoring import ScoreFactors
from storyfold.storylines.engine import JoinedStories


def on_storylines(pair: RowPair, found: JoinedStories) -> Iterator[Finding]:
    stories = found.stories[pair.rows].tolist()
    first, second = stories
    storylines = TwoGroups(*(found.storylines == found.storylines[story] for story in stories))
    if first == second:
        yield Finding("One storyline", f"yes, of {_count(storylines.first)}: they are one story")
        return

    every_story = np.arange(len(found.storylines))
    as_stories = found.linker.factors(every_story == first, every_story == second)
    if storylines.first[second]:
        yield from _on_one_storyline(pair, found, _count(storylines.first))
    else:
        yield from _on_two_storylines(found, storylines, as_stories)
    yield Finding("  Stories alone", f"{as_product(as_stories)}; alone, they would join from 1")
    vectors = TermVectors(found.profiles.slots[stories], found.linker.weights[stories])
    if words := shared_words(pair, vectors):
        yield Finding("  Stories share", ", ".join(words))


def _on_one_storyline(pair: RowPair, found: JoinedStories, size: str) -> Iterator[Finding]:
    groups = last_apart(found.stories[pair.rows].tolist(), found.linker)
    if groups.are_single_rows:
        yield Finding("One storyline", f"yes, of {size}: their two stories are alike")
        return
    first, second = map(_group_name, pair.grouping.texts.ids[pair.rows], groups)
    yield Finding("One storyline", f"yes, of {size}: {first} joined {second}")
    score = as_product(found.linker.factors(*groups))
    yield Finding("  That join's score", f"{score}; groups join from 1")


def _on_two_storylines(
    found: JoinedStories, storylines: TwoGroups, as_stories: ScoreFactors
) -> Iterator[Finding]:
    as_storylines = found.linker.factors(*storylines)
    if math.prod(as_storylines) >= 1:
        why = "they would join, but only each storyline's likeliest neighbours are compared"
    elif math.prod(as_stories) >= 1:
        why = "their two stories are alike, but the storylines as wholes are not"
    else:
        why = obstacle(as_storylines)
    sizes = f"{_count(storylines.first)} and {_count(storylines.second)}"
    yield Finding("One storyline", f"no, they are in storylines of {sizes}: {why}")
    if not storylines.are_single_rows:
        yield Finding("  Storylines' score", f"{as_product(as_storylines)}; storylines join from 1")


def _group_name(article_id: str, stories: Bools) -> str:
    if stories.sum() == 1:
        return f"the story of {article_id}"
    return f"the {_count(stories)} that had {article_id}"


def _count(stories: Bools) -> str:
    return counted(int(stories.sum()), "story", "stories")
