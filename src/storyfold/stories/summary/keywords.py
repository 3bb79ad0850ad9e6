"""The few words that name a story's event."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from statistics import mode

from storyfold.stories.summary.titles import StoryTitles

_MOST = 5
_FEWEST = 3
_UNSEEN_STORIES = 9  # added to those given, since a few stories show little of what is common
_STEM = 4  # letters; shorter words may hold each other by chance
_FIRST_EAST_ASIAN = "\u3041"


class KeywordChooser:
    """Chooses among some stories of one language. A word that many of them use says less."""

    def __init__(self, stories: Sequence[StoryTitles]) -> None:
        stories_with = Counter(chain.from_iterable(story.uses for story in stories))
        total = len(stories) + _UNSEEN_STORIES
        self._rarity = {word: math.log(1 + total / count) for word, count in stories_with.items()}

    def keywords_of(self, titles: StoryTitles) -> tuple[str, ...]:
        """The keywords of one of those stories, as its titles write them, the best first."""
        uses = titles.uses
        rarity = self._rarity
        shared = [word for word, count in uses.items() if count > 1]
        shared.sort(key=lambda word: uses[word] * rarity[word], reverse=True)
        chosen = _with_new([], shared, _MOST)
        if len(chosen) < _FEWEST:  # beside shared words, one that a single title has is a stopgap
            rarest_first = sorted(uses, key=rarity.__getitem__, reverse=True)
            chosen = _with_new(chosen, rarest_first, _FEWEST if shared else _MOST)
        if len(titles.words) == 1:
            (written,) = titles.words.values()
            return tuple(written[word] for word in chosen)
        return tuple(_commonest_spelling(word, titles) for word in chosen)


def _with_new(chosen: list[str], words: list[str], most: int) -> list[str]:
    """Add words that are no form of one already chosen."""
    for word in words:
        if len(chosen) == most:
            break
        if not any(is_form_of(word, other) for other in chosen):
            chosen.append(word)
    return chosen


def is_form_of(word: str, other: str) -> bool:
    is_like = word in other or other in word or word[:-1] == other[:-1]
    return is_like and _are_forms(word, other)


def _are_forms(one: str, two: str) -> bool:
    """Whether two words that differ by an ending, a prefix or a last letter are forms of one.

    Short words are so alike by chance.
    """
    shorter, longer = sorted((one, two), key=len)
    if shorter == longer or len(shorter) > _STEM:
        return True
    if one[0] >= _FIRST_EAST_ASIAN:
        return shorter in longer
    return len(shorter) == _STEM and longer.startswith(shorter)


def _commonest_spelling(key: str, titles: StoryTitles) -> str:
    return mode(words[key] for words in titles.words.values() if key in words)
