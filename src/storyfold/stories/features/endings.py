"""Long endings that titles share with no separator to mark them. Each may turn out to be furniture."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.dtypes import Int64s

_KEY = 12  # characters at a title's end by which its like are found
_MOST_REMEMBERED = 20_000
_LEAST_WORDS = 3  # of any ending
_SLOGAN_WORDS = 5  # the least of an ending after a headline
_FIXTURE_WORDS = 7  # the most of a fixture, such as "Leeds v Hull"
_HEADLINE_WORDS = 5  # the least of a headline
_FIRST_UNSPACED = "\u0e00"  # Thai; the scripts before it put spaces between words
_MOST_NAMES = 0.4  # with this share of words in capitals, an ending may be an event's name
_WORD = re.compile(r"[\u3041-\u9fff]{1,2}|[\u0e00-\u0eff]{1,5}|[^\s\u0e00-\u0eff\u3041-\u9fff]+")
_FIXTURE = re.compile(r"\w(?: (?:vs?\.?|x|대|\d+[-–:]\d+) | ?[-–—对対] ?)\w", re.I)


class OwnWords(NamedTuple):
    """For each title, where its own words stand within what it shares; 0 and 0 if nothing."""

    starts: Int64s
    stops: Int64s


class _Frame(NamedTuple):
    """How many characters of whole words some titles share."""

    start: int
    ending: int


class SharedEndings:
    """Finds the endings that titles share. It remembers the latest title with each."""

    def __init__(self) -> None:
        self._latest: dict[str, str] = {}

    def own_words(self, titles: Sequence[str]) -> OwnWords:
        """Compare the titles with each other and with earlier ones, and then remember them."""
        keys = [title[-_KEY:] for title in titles]
        counts = Counter(keys)
        rows_by_key = defaultdict(list)
        for row, key in enumerate(keys):
            if counts[key] > 1 or key in self._latest:
                rows_by_key[key].append(row)
        own = OwnWords(np.zeros(len(titles), np.int64), np.zeros(len(titles), np.int64))
        for key, rows in rows_by_key.items():
            alike = {titles[row] for row in rows}
            if key in self._latest:
                alike.add(self._latest[key])
            frame = _frame_of(list(alike))
            if frame is None:
                continue
            for row in rows:
                title = titles[row]
                stop = len(title) - frame.ending
                if _stands_alone(title[frame.start : stop], title[stop:]):
                    own.starts[row] = frame.start
                    own.stops[row] = stop
        self._remember(keys, titles)
        return own

    def _remember(self, keys: list[str], titles: Sequence[str]) -> None:
        if len(self._latest) > _MOST_REMEMBERED:
            self._latest.clear()
        self._latest.update(zip(keys[-_MOST_REMEMBERED:], titles[-_MOST_REMEMBERED:], strict=True))


def _frame_of(titles: list[str]) -> _Frame | None:
    """What distinct titles share; None unless they share an ending that may be furniture."""
    if len(titles) < 2:
        return None
    ending = _shared_start([title[::-1] for title in titles])[::-1]
    if ending[:1] < _FIRST_UNSPACED and " " in ending:  # it may open within a word
        ending = ending[ending.index(" ") :]
    words = _WORD.findall(ending)
    names = sum(word[0].isupper() for word in words)
    if len(words) < _LEAST_WORDS or names >= _MOST_NAMES * len(words):
        return None
    return _Frame(start=_shared_start(titles).rfind(" ") + 1, ending=len(ending))


def _shared_start(texts: list[str]) -> str:
    # What the first and the last in sorted order share, all those between share too.
    first = min(texts)
    last = max(texts)
    differing = (at for at, char in enumerate(first) if char != last[at])
    return first[: next(differing, len(first))]


def _stands_alone(own: str, ending: str) -> bool:
    """Whether a title's own words are a fixture or a headline without the ending.

    A lone subject is not: "Fed" and "US central bank" may both go on "cuts rates by half a point".
    """
    words = len(_WORD.findall(own))
    if words <= _FIXTURE_WORDS and _FIXTURE.search(own):
        return True
    return words >= _HEADLINE_WORDS and len(_WORD.findall(ending)) >= _SLOGAN_WORDS
