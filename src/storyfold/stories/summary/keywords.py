"""The few words that name a story's event."""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from statistics import mode

from storyfold.stories.summary.titles import Titles

_MOST, _FEWEST = 5, 3
_STEM = 4  # letters; shorter words may hold each other by chance


class Keywords:
    """Chooses among some stories of one language. A word that many of them use says less."""

    def __init__(self, stories: Iterable[Titles]) -> None:
        votes = [story.votes for story in stories]
        uses = Counter(chain.from_iterable(votes))
        self._worths = {word: math.log(1 + (len(votes) + 9) / n) for word, n in uses.items()}

    def of(self, titles: Titles) -> tuple[str, ...]:
        votes, worths = titles.votes, self._worths
        shared = [word for word, count in votes.items() if count > 1]
        shared.sort(key=lambda word: votes[word] * worths[word], reverse=True)
        chosen = _with_new([], shared, _MOST)
        if len(chosen) < _FEWEST:  # beside shared words, one that a single title has is a stopgap
            rest = sorted(votes, key=worths.__getitem__, reverse=True)
            chosen = _with_new(chosen, rest, _FEWEST if shared else _MOST)
        if len(titles.words) == 1:
            (words,) = titles.words.values()
            return tuple(map(words.__getitem__, chosen))
        return tuple(_commonest_spelling(word, titles) for word in chosen)


def _with_new(chosen: list[str], words: list[str], most: int) -> list[str]:
    """Add words that are no form of one already chosen."""
    for word in words:
        if len(chosen) == most:
            break
        for other in chosen:
            is_like = word in other or other in word or word[:-1] == other[:-1]
            if is_like and _are_forms(word, other):
                break
        else:
            chosen.append(word)
    return chosen


def _are_forms(one: str, two: str) -> bool:
    """Of two words that differ by an ending, a prefix or a last letter: short ones do so by chance."""
    shorter, longer = sorted((one, two), key=len)
    if shorter == longer or len(shorter) > _STEM:
        return True
    return (
        shorter in longer
        if one[0] >= "\u3041"
        else len(shorter) == _STEM and longer.startswith(shorter)
    )


def _commonest_spelling(key: str, titles: Titles) -> str:
    return mode(words[key] for words in titles.words.values() if key in words)
