"""Splitting a story that has two events, where other languages tell those apart.

Words alone often run together a strike and the answer to it. Such a story can be a counterpart of
only one of them.
"""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from storyfold.meaning.encoders.encoder import unit_rows
from storyfold.meaning.gists import GistMaker
from storyfold.meaning.likeness import Likeness
from storyfold.meaning.samples import StorySample, shortest_text
from storyfold.model import Member
from storyfold.sketch.arrays.dtypes import Bools, Float32s

_FEWEST_TEXTS = 2  # different ones, in each part
_SMALLEST_LONE_RIVAL = 3  # articles of a story that has no counterpart
_LEAST_FIT = 0.66  # the cosine of each part and its event...
_LEAST_MARGIN = 0.05  # ...and by how much that is above its cosine with the other event


class TwoEvents(NamedTuple):
    """The centred vectors of the event that a story is in, less the story, and of another."""

    row: int
    own: Float32s
    rival: Float32s


class Parts(NamedTuple):
    staying: list[Member]
    leaving: list[Member]


def mixed_stories(
    likeness: Likeness,
    events: Sequence[list[int]],
    samples: Sequence[StorySample],
    maker: GistMaker,
) -> Iterator[TwoEvents]:
    """Those whose encoded texts fall into two parts, each of which is clearly another event's."""
    event_of = {row: event for event in events for row in event}
    for row, neighbours in likeness.neighbours(event_of).items():
        texts = [samples[row].headline, *(each.text for each in samples[row].more)]
        if len(texts) < 2 * _FEWEST_TEXTS or not likeness.gists[row].is_thorough:
            continue
        vectors = likeness.centred(np.array(maker.vectors(texts)), row)
        own = _centre_of(likeness, [other for other in event_of[row] if other != row])
        rivals = (event_of.get(other, [other]) for other in neighbours)
        choices = [
            TwoEvents(row, own, _centre_of(likeness, rival))
            for rival in rivals
            if _could_take_part_of(likeness, rival, row)
        ]
        best = max(choices, key=lambda each: _clarity(likeness, vectors, each), default=None)
        if best and _clarity(likeness, vectors, best):
            yield best


def parts_of(
    members: Sequence[Member], events: TwoEvents, likeness: Likeness, maker: GistMaker
) -> Parts | None:
    """With each copy beside its original. None if the whole story is less clear than its sample."""
    texts = {each.id: shortest_text(each) for each in members if each.duplicate_of is None}
    differing = list(filter(None, dict.fromkeys(texts.values())))
    vectors = likeness.centred(np.array(maker.vectors(differing)), events.row)
    if not _clarity(likeness, vectors, events):
        return None
    leaving_texts = set(compress(differing, _nearer_to_rival(vectors, events)))
    parts = Parts([], [])
    for member in members:
        is_leaving = texts.get(member.duplicate_of or member.id) in leaving_texts
        (parts.leaving if is_leaving else parts.staying).append(member)
    return parts


def _could_take_part_of(likeness: Likeness, rival: list[int], row: int) -> bool:
    gists = likeness.gists
    if len(rival) == 1:
        return gists[rival[0]].size >= _SMALLEST_LONE_RIVAL
    return all(gists[other].language != gists[row].language for other in rival)


def _centre_of(likeness: Likeness, rows: list[int]) -> Float32s:
    weights = np.sqrt([likeness.gists[row].size for row in rows], dtype=np.float32)
    return unit_rows(weights @ likeness.vectors[rows])


def _nearer_to_rival(vectors: Float32s, events: TwoEvents) -> Bools:
    return vectors @ events.rival > vectors @ events.own


def _clarity(likeness: Likeness, vectors: Float32s, events: TwoEvents) -> float:
    """How well these texts fall to the two events; 0 if that is not well enough."""
    is_leaving = _nearer_to_rival(vectors, events)
    if not _FEWEST_TEXTS <= is_leaving.sum() <= len(vectors) - _FEWEST_TEXTS:
        return 0
    fits, margins = [], []
    for is_in_part, near, far in (
        (is_leaving, events.rival, events.own),
        (~is_leaving, events.own, events.rival),
    ):
        part = unit_rows(vectors[is_in_part].mean(axis=0))
        fits.append(likeness.cosine(part, near))
        margins.append(fits[-1] - likeness.cosine(part, far))
    fit, margin = min(fits), min(margins)
    return fit + margin if fit > _LEAST_FIT and margin > _LEAST_MARGIN else 0
