"""Each language's function words, for when there are too few articles to count them."""

import re
from functools import cache

import stopwordsiso

from storyfold.text.languages import noise
from storyfold.text.languages.spelling import respelled

_ALIASES = {"nn": "no", "bs": "hr", "sr": "hr", "mk": "bg", "be": "ru"}  # the nearest with a list
_SHORT = 3  # letters
_FULL_LIST = 100  # words


@cache
def stopwords(language: str) -> frozenset[str]:
    """In one spelling and in lower case. The lists are broad, and hold some words that do matter."""
    if language == "en":  # its list has "fire", "bill" and "Microsoft"
        return frozenset(noise.ENGLISH)
    listed = stopwordsiso.stopwords(_ALIASES.get(language, language))
    if language == "uk":  # its own list is short
        listed |= stopwordsiso.stopwords("ru")
    return frozenset(respelled(word).lower() for word in listed)


def lacks_list(language: str) -> bool:
    """Whether so few of its function words are listed that short words must stand for them."""
    return len(stopwords(language)) < _FULL_LIST


def without_thai_particles(text: str) -> str:
    return _thai_particle().sub(" ", text)


@cache
def _thai_particle() -> re.Pattern[str]:
    return re.compile("|".join(sorted(stopwords("th"), key=lambda word: (-len(word), word))))


@cache
def function_words(language: str) -> frozenset[str]:
    """The spaced words that never matter: a list's short ones, or else those of English."""
    if language == "vi":  # without its tone marks, each stands for several others
        return frozenset()
    if language in ("en", "ko", "ja", "zh") or not stopwords(language):
        return stopwords("en")
    return frozenset(word for word in stopwords(language) if len(word) <= _SHORT)


@cache
def weak_words(language: str) -> frozenset[str]:
    """The spaced words that seldom matter."""
    return frozenset() if language in ("ko", "ja", "zh") else stopwords(language)
