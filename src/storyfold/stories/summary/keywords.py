"""The few words that name a story's event."""

import math
from collections import Counter
from collections.abc import Iterable

from storyfold.stories.summary.titles import Titles

_MOST, _FEWEST = 5, 3
_STEM = 4  # letters; shorter words may hold each other by chance


class Keywords:
    """Chooses among some stories of one language. A word that many of them use says less."""

    def __init__(self, stories: Iterable[Titles]) -> None:
        votes = [story.votes for story in stories]
        self._stories = len(votes)
        self._uses = Counter(word for words in votes for word in words)

    def of(self, titles: Titles) -> tuple[str, ...]:
        votes = titles.votes
        # A word that only one title has is a stopgap.
        needed = min(2, max(votes.values(), default=0))
        chosen: list[str] = []
        for word in sorted(votes, key=lambda word: self._rank(word, votes[word], needed)):
            if len(chosen) >= (_MOST if votes[word] >= needed else _FEWEST):
                break
            if not any(_are_forms(word, other) for other in chosen):
                chosen.append(word)
        return tuple(_commonest_spelling(word, titles) for word in chosen)

    def _rank(self, word: str, votes: int, needed: int) -> tuple[bool, float]:
        return votes < needed, -votes * math.log(1 + (self._stories + 9) / self._uses[word])


def _are_forms(one: str, two: str) -> bool:
    """Whether one word is the other with an ending, a prefix or another last letter."""
    if one[0] >= "\u3041" or min(len(one), len(two)) > _STEM:
        return one in two or two in one or (len(one) > _STEM and one[:-1] == two[:-1])
    return min(len(one), len(two)) == _STEM and one[:_STEM] == two[:_STEM]


def _commonest_spelling(key: str, titles: Titles) -> str:
    spellings = [words[key] for words in titles.words.values() if key in words]
    return max(dict.fromkeys(spellings), key=spellings.count)
