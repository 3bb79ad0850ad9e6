"""Replay votes, and find the settings whose top list best predicts the following hour's votes.

A list is scored by NDCG: the next hour's votes for its items, discounted by place, over those of
the best possible list. Settings are fitted on the first 70% of the time and judged on the rest.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from storyfold import progress
from storyfold.rank.inputs import Vote
from storyfold.rank.settings import BoardSettings
from storyfold.rank.tuning.replay import Replay

_FITTED = 0.7
_SPANS = [hours * 3600.0 for hours in (0.25, 0.5, 1, 2, 3, 4, 6, 9, 12, 18, 24, 48, 72, 168)]
_GRIDS: dict[str, dict[str, list[float]]] = {
    "gravity": {
        "gravity": [0.5, 0.8, 1.0, 1.2, 1.5, 1.8, 2.1, 2.5, 3.0, 3.5, 4.0, 5.0],
        "time_offset": _SPANS[:11],
    },
    "window": {"window": _SPANS},
    "decay": {"half_life": _SPANS},
    "reddit": {},
}
_WEIGHTS = [0, 0.1, 0.25, 0.5, 1, 1.5, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 100]
_WORTH_CHANGING = 2e-4


class Tuning(NamedTuple):
    settings: BoardSettings
    fitted: tuple[float, float]  # NDCG before and after, on the period that was fitted
    held_out: tuple[float, float]
    moments: tuple[int, int]  # how many lists each period has


def tuned(
    votes: Sequence[Vote], births: Mapping[str, datetime], start: BoardSettings, places: int
) -> Tuning:
    """Change one setting at a time, from `start`, until none helps."""
    replay = Replay(votes, births, start, places)
    start = replace(start, weights={**dict.fromkeys(replay.actions, 1.0), **start.weights})
    cut = round(_FITTED * len(replay.moments))
    best, before = start, replay.quality(start)
    after, grids = before, _GRIDS[start.formula]
    for turn in range(6):
        progress.report("Tuning", turn, 6)
        last = best
        # The commonest action keeps its weight: only the ratios matter.
        for name in (*grids, *replay.actions[1:]):
            for trial in _trials(best, name, grids, best.weights[replay.actions[0]] or 1):
                if (quality := replay.quality(trial))[:cut].mean() > after[
                    :cut
                ].mean() + _WORTH_CHANGING:
                    best, after = trial, quality
        if best == last:
            break
    fitted, held_out = (
        (float(before[part].mean()), float(after[part].mean()))
        for part in (slice(cut), slice(cut, None))
    )
    return Tuning(
        replace(best, retention=replay.safe_retention(best)),
        fitted,
        held_out,
        (cut, len(before) - cut),
    )


def _trials(
    best: BoardSettings, name: str, grids: Mapping[str, list[float]], unit: float
) -> list[BoardSettings]:
    if name in grids:
        changes: list[dict[str, Any]] = [{name: value} for value in grids[name]]
        return [replace(best, **change) for change in changes]
    return [replace(best, weights={**best.weights, name: unit * weight}) for weight in _WEIGHTS]
