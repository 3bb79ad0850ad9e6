"""Learn from repetition what stands in titles without being news: slogans, datelines, forms.

A part of a title is furniture if it keeps coming back beside text that has nothing to do with what it
stood beside before.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

_BAR = r" [-–—·•/»] | ?[|｜丨_] ?|[:：](?!\d) ?"
_BEFORE_END = re.compile(rf"{_BAR}|(?<=[\u4e00-\u9fff]) ?[-–—]+ ?")
_AFTER_START = re.compile(rf"{_BAR}|[，,](?!\d) ?|[》】)）] ?")
_DIGITS = re.compile(r"\d+")
# The start of a word, or two touching characters of a script without spaces.
_PIECE = re.compile(r"(?=([\u0e00-\u0eff]{4}|[\u3041-\ud7a3]{2}|(?<!\w)[^\W\d_\u0e00-\ud7a3]{4}))")
_WORD = re.compile(r"[\u3041-\u9fff]{1,2}|\d+|[^\W\d\u3041-\u9fff]+")

_LONGEST_TITLE, _LEAD, _SHORTEST_LEAD = 400, 300, 30  # characters
_MOST_CUTS = 3  # tried at each end of a title
_MOST_PARTS = 200_000  # remembered
_RELATED = 0.25  # the share of the shorter text's pieces that the other has
# A start is often the subject ("Bank of Korea: ..."), so it must also be long, or on most titles.
_LONG_START, _USUAL_START = 4, 0.5  # words; a share of the outlet's titles
_START, _END, _WHOLE = "start", "end", "whole"


class _Part(NamedTuple):
    place: str
    outlet: str  # empty for an end, which outlets may share: ": match report and highlights"
    text: str  # without digits in a start, since a dateline's change


@dataclass(slots=True)
class _History:
    beside: str  # what the part last stood beside
    repeats: int = 0
    unrelated: int = 0  # the repeats that had nothing to do with the one before

    def is_furniture(self, least: int) -> bool:
        return self.unrelated >= least and 3 * self.unrelated >= 2 * self.repeats


class _Sighting(NamedTuple):
    row: int
    part: _Part
    cut: int  # where the part ends or starts in the title


class Furniture:
    """What has been learnt so far, in bounded memory."""

    def __init__(self) -> None:
        self._parts: dict[_Part, _History] = {}
        self._titles: Counter[str] = Counter()  # seen of each outlet

    def stripped(
        self, titles: Sequence[str], bodies: Sequence[str], outlets: Sequence[str]
    ) -> list[str]:
        """Learn from these articles, and give their titles without furniture."""
        self._make_room()
        self._titles.update(outlets)
        sightings = []
        for row, (title, body, outlet) in enumerate(zip(titles, bodies, outlets, strict=True)):
            for part, cut, beside in _parts_of(title, body, outlet):
                self._record(part, beside)
                sightings.append(_Sighting(row, part, cut))
        found = [each for each in sightings if self._is_furniture(each.part)]
        subjects = _subjects([each for each in found if each.part.place == _START], titles, bodies)
        starts: dict[int, int] = {}
        stops: dict[int, int] = {}
        for row, part, cut in found:
            if part.place != _START:
                stops[row] = min(cut, stops.get(row, cut))
            elif part not in subjects:
                starts[row] = cut
        return [
            title[starts.get(row, 0) : stops.get(row)] or title[: stops.get(row)]
            for row, title in enumerate(titles)
        ]

    def _record(self, part: _Part, beside: str) -> None:
        if not (history := self._parts.get(part)):
            self._parts[part] = _History(beside)
        elif history.beside != beside:
            history.repeats += 1
            history.unrelated += not _are_related(history.beside, beside)
            history.beside = beside

    def _is_furniture(self, part: _Part) -> bool:
        history = self._parts[part]
        if not history.is_furniture(1 if part.place == _WHOLE else 2):
            return False
        if part.place != _START or history.repeats + 1 >= _USUAL_START * self._titles[part.outlet]:
            return True
        return len(_WORD.findall(part.text)) >= _LONG_START

    def _make_room(self) -> None:
        """When it is full, forget all but the furniture."""
        if len(self._parts) + len(self._titles) > _MOST_PARTS:
            known = (item for item in self._parts.items() if self._is_furniture(item[0]))
            self._parts = dict(islice(known, _MOST_PARTS // 8))
            self._titles = Counter({part.outlet: self._titles[part.outlet] for part in self._parts})


def _parts_of(title: str, body: str, outlet: str) -> Iterator[tuple[_Part, int, str]]:
    """Each part that may be furniture, where it would be cut, and what stands beside it."""
    if not 0 < len(title) <= _LONGEST_TITLE:
        return
    if len(body) >= _SHORTEST_LEAD:
        yield _Part(_WHOLE, outlet, title), 0, body[:_LEAD]
    for bar in islice(_AFTER_START.finditer(title, 1), _MOST_CUTS):
        if rest := title[bar.end() :]:
            yield _Part(_START, outlet, _DIGITS.sub("0", title[: bar.start()])), bar.end(), rest
    for bar in list(_BEFORE_END.finditer(title, 1))[-_MOST_CUTS:]:
        yield _Part(_END, "", title[bar.end() :].lower()), bar.start(), title[: bar.start()]


def _pieces(text: str) -> set[str]:
    return set(_PIECE.findall(text.lower()))


def _are_related(one: str, two: str) -> bool:
    ours, theirs = _pieces(one), _pieces(two)
    return len(ours & theirs) >= max(_RELATED * min(len(ours), len(theirs)), 1)


def _subjects(starts: list[_Sighting], titles: Sequence[str], bodies: Sequence[str]) -> set[_Part]:
    """The starts that are what their articles are about: bodies or other titles have all their words."""
    if not starts:
        return set()
    cuts = {start.row: start.cut for start in starts}
    elsewhere = _pieces(" ".join(title[cuts.get(row, 0) :] for row, title in enumerate(titles)))
    subjects = set()
    for row, part, _ in starts:
        own = _pieces(part.text)
        if own and (own <= elsewhere or own <= _pieces(bodies[row][:_LEAD])):
            subjects.add(part)
    return subjects
