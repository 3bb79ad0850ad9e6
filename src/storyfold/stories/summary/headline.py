"""The title that stands for a story."""

import math

from storyfold.stories.summary.titles import Titles


def headline_of(titles: Titles) -> str:
    """The title that has the most of what the others say, and the least else; the earliest of equals."""

    def fit(title: str) -> float:
        words, is_cut_off = titles.words[title], title.endswith(("...", "…"))
        shared = sum(titles.votes[word] for word in words)
        return shared / math.sqrt(len(words) + 2) / (1 + is_cut_off)

    return max(titles.words, key=fit) if len(titles.words) > 1 else next(iter(titles.words))
