"""Long endings that titles share with no separator to mark them. Each may turn out to be furniture."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from storyfold.sketch.kernel import Array

_KEY = 12  # characters at a title's end by which its like are found
_MOST_REMEMBERED = 20_000
_LEAST_WORDS, _SLOGAN_WORDS = 3, 5  # of an ending after a fixture, and after a headline
_FIXTURE_WORDS, _HEADLINE_WORDS = 7, 5  # at most, and at least
_MOST_NAMES = 0.4  # with this share of words in capitals, an ending may be an event's name
_WORD = re.compile(r"[\u3041-\u9fff]{1,2}|[\u0e00-\u0eff]{1,5}|[^\s\u0e00-\u0eff\u3041-\u9fff]+")
_FIXTURE = re.compile(r"\w(?: (?:vs?\.?|x|대|\d+[-–:]\d+) | ?[-–—对対] ?)\w", re.I)


class Endings:
    """Remembers the latest title with each ending."""

    def __init__(self) -> None:
        self._latest: dict[str, str] = {}

    def frames(self, titles: Sequence[str]) -> tuple[Array, Array]:
        """Where each title's own words start and stop within what it shares; 0 and 0 if nothing."""
        families = defaultdict(list)
        for row, title in enumerate(titles):
            families[title[-_KEY:]].append(row)
        starts, stops = np.zeros((2, len(titles)), np.int64)
        for key, rows in families.items():
            if len(rows) == 1 and key not in self._latest:
                continue
            family = {titles[row] for row in rows} | {self._latest.get(key, titles[rows[0]])}
            start, ending = _frame_of(list(family)) if len(family) > 1 else (0, 0)
            for row in rows if ending else ():
                stop = len(titles[row]) - ending
                if _stands_alone(titles[row][start:stop], titles[row][stop:]):
                    starts[row], stops[row] = start, stop
        if len(self._latest) > _MOST_REMEMBERED:
            self._latest.clear()
        self._latest.update((title[-_KEY:], title) for title in titles[-_MOST_REMEMBERED:])
        return starts, stops


def _frame_of(titles: list[str]) -> tuple[int, int]:
    """How many characters of whole words the titles share at the start, and at the end."""
    ending = _shared_start([title[::-1] for title in titles])[::-1]
    if ending[:1] < "\u0e00" and " " in ending:
        ending = ending[ending.index(" ") :]
    words = _WORD.findall(ending)
    names = sum(word[0].isupper() for word in words)
    if len(words) < _LEAST_WORDS or names >= _MOST_NAMES * len(words):
        return 0, 0
    return _shared_start(titles).rfind(" ") + 1, len(ending)


def _shared_start(texts: list[str]) -> str:
    first, last = min(texts), max(texts)
    differing = (at for at, char in enumerate(first) if char != last[at])
    return first[: next(differing, len(first))]


def _stands_alone(own: str, ending: str) -> bool:
    """A lone subject is not: "Fed" and "US central bank" may both go on "cuts rates by half a point"."""
    if len(words := _WORD.findall(own)) <= _FIXTURE_WORDS and _FIXTURE.search(own):
        return True
    return len(words) >= _HEADLINE_WORDS and len(_WORD.findall(ending)) >= _SLOGAN_WORDS
