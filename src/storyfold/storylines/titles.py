"""A storyline's title: the few names and phrases that most of its stories' headlines have.

One story's headline would name a single step of the matter, and be out of date with the next.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import mode
from typing import NamedTuple

from storyfold.stories.summary.keywords import is_form_of
from storyfold.stories.summary.titles import Words, words_of_titles

_SEPARATOR = " · "
_MOST_READ = 20  # of the largest stories
_FEWEST_STORIES = 3  # two headlines do not show what a matter is about
_MOST_PHRASES = 3
_FEWEST_WORDS = 2  # with fewer, the title would be a bare name
_FEW_STORIES = 5  # so many headlines or fewer may share two words by chance, and need a third
_LONGEST_PHRASE = 3  # words
_LEAST_SHARE = 0.15  # of the first word's weight, that a later phrase needs
# Readers know a title, so it stays while its words have this share of the best's weight.
_KEPT = 0.8
_TOGETHER = 0.5  # the share of a word's weight at which its neighbour is part of its phrase
_JOINT = re.compile(r"[ -]?| [a-z]{2,3} |의 |[的の]")  # within a phrase: "Secretary of State"


class TitledStory(NamedTuple):
    """What a storyline's title is made from."""

    title: str
    size: int
    language: str


class _Headline(NamedTuple):
    text: str
    words: Words
    weight: float


def title_of(stories: Sequence[TitledStory], earlier: str = "") -> str:
    """Given some stories of one storyline, earliest first, and the title that it has had so far.

    Where their headlines have too little in common, it is that of the largest.
    """
    largest = sorted(stories, key=lambda story: -story.size)[:_MOST_READ]
    if len(largest) < _FEWEST_STORIES:
        return largest[0].title
    language = mode(story.language for story in largest)
    words = words_of_titles([story.title for story in largest], language)
    headlines = [
        _Headline(story.title, words[story.title], 1 + math.log(story.size)) for story in largest
    ]
    weights = _shared_words(headlines)
    phrases = _phrases(weights, headlines)
    words_needed = _FEWEST_WORDS + 1 if len(largest) <= _FEW_STORIES else _FEWEST_WORDS
    if sum(map(len, phrases)) < words_needed:
        return largest[0].title
    if _SEPARATOR in earlier:
        old_keys = words_of_titles([earlier], language)[earlier].keys()
        best = sum(weights[key] for phrase in phrases for key in phrase)
        if old_keys <= weights.keys() and sum(map(weights.__getitem__, old_keys)) >= _KEPT * best:
            return earlier
    first, *others = (_as_written(phrase, headlines) for phrase in phrases)
    return _SEPARATOR.join([first.capitalize() if first.islower() else first, *others])


def _shared_words(headlines: Sequence[_Headline]) -> dict[str, float]:
    """The keys of those that several headlines have, each with the weight of those headlines."""
    uses = Counter(key for headline in headlines for key in headline.words)
    weights = {key: 0.0 for key, count in uses.items() if count > 1}
    for headline in headlines:
        for key in headline.words.keys() & weights.keys():
            weights[key] += headline.weight
    return weights


def _phrases(weights: dict[str, float], headlines: Sequence[_Headline]) -> list[list[str]]:
    """Each is the keys of its words. The one with the commonest word is first."""
    phrases: list[list[str]] = []
    taken: list[str] = []
    least = _LEAST_SHARE * max(weights.values(), default=0)
    for key in sorted(weights, key=weights.__getitem__, reverse=True):
        if len(phrases) == _MOST_PHRASES or (weights[key] < least and len(taken) >= _FEWEST_WORDS):
            break
        if not any(is_form_of(key, other) for other in taken):
            phrases.append(_grown([key], headlines, taken))
            taken += phrases[-1]
    return phrases


def _grown(phrase: list[str], headlines: Sequence[_Headline], taken: list[str]) -> list[str]:
    """With the words that mostly stand beside it."""
    least = _TOGETHER * sum(each.weight for each in headlines if phrase[0] in each.words)
    while len(phrase) < _LONGEST_PHRASE:
        having = [headline for headline in headlines if phrase[0] in headline.words]
        longer: dict[tuple[str, ...], list[float]] = {}
        for headline in having:
            for candidate in _extensions(phrase, list(headline.words), taken):
                if _span_in(headline, candidate):
                    longer.setdefault(candidate, []).append(headline.weight)
        repeated = {each: sum(weights) for each, weights in longer.items() if len(weights) > 1}
        best = max(repeated, key=repeated.__getitem__, default=None)
        if best is None or repeated[best] < least:
            break
        phrase = list(best)
    return phrase


def _extensions(phrase: list[str], keys: list[str], taken: list[str]) -> Iterator[tuple[str, ...]]:
    """The phrase with the word that a headline has before it, and with the one after."""
    start = keys.index(phrase[0])
    stop = start + len(phrase)
    if keys[start:stop] == phrase:
        if start and keys[start - 1] not in taken:
            yield tuple(keys[start - 1 : stop])
        if stop < len(keys) and keys[stop] not in taken:
            yield tuple(keys[start : stop + 1])


def _span_in(headline: _Headline, phrase: Sequence[str]) -> str:
    """The phrase as the headline writes it; empty if it does not have those words in a row."""
    first, *others = [headline.words.get(key, "") for key in phrase]
    if not (first and all(others)):
        return ""
    start = headline.text.find(first)
    if start < 0:
        return first if not others else ""
    stop = start + len(first)
    for word in others:
        place = headline.text.find(word, stop)
        if place < 0 or not _JOINT.fullmatch(headline.text, stop, place):
            return ""
        stop = place + len(word)
    return headline.text[start:stop]


def _as_written(phrase: Sequence[str], headlines: Sequence[_Headline]) -> str:
    return mode(span for headline in headlines if (span := _span_in(headline, phrase)))
