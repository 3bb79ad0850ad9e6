"""The title that stands for a story."""

import math

from storyfold.stories.summary.titles import StoryTitles


def headline_of(titles: StoryTitles) -> str:
    """The title that has the most of what the others say, and the least else; the earliest of equals."""
    if len(titles.words) == 1:
        return next(iter(titles.words))

    def fit(title: str) -> float:
        words = titles.words[title]
        shared = sum(titles.uses[word] for word in words)
        score = shared / math.sqrt(len(words) + 2)
        is_cut_off = title.endswith(("...", "…"))
        return score / 2 if is_cut_off else score

    return max(titles.words, key=fit)
