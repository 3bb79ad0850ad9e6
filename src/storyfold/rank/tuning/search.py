"""Replay votes, and find the settings whose top list best predicts the following hour's votes.

A list is scored by NDCG: the next hour's votes for its items, discounted by place, over those of
the best possible list. A formula that lists what is unusual is scored only by the votes beyond an
item's usual ones. Settings are fitted on the first 70% of the time and judged on the rest.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from storyfold import progress
from storyfold.rank.inputs import Vote
from storyfold.rank.settings import BoardSettings
from storyfold.rank.tuning.replay import Floats, Replay, least_retention

_FITTED_SHARE = 0.7
_MOST_ROUNDS = 6
_WEIGHT_RATIOS = [0, 0.1, 0.25, 0.5, 1, 1.5, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 100]
_WORTH_CHANGING = 2e-4  # the least gain in NDCG


class PeriodQuality(NamedTuple):
    """The mean NDCG of a period's lists, before and after tuning."""

    lists: int
    before: float
    after: float


class TuningResult(NamedTuple):
    settings: BoardSettings
    retention_if_kept: float  # safe for the settings that tuning began with
    fitted: PeriodQuality
    held_out: PeriodQuality


def tune_settings(
    votes: Sequence[Vote], births: Mapping[str, datetime], start: BoardSettings, places: int
) -> TuningResult:
    """Find the best settings for a list of `places` items, beginning with `start`."""
    replay = Replay(votes, births, start, places)
    start = replace(start, weights={**dict.fromkeys(replay.actions, 1.0), **start.weights})
    fitted = round(_FITTED_SHARE * len(replay.moments))
    best = _best_settings(replay, start, fitted)
    before = replay.quality(start)
    after = replay.quality(best)
    return TuningResult(
        settings=replace(best, retention=replay.safe_retention(best)),
        retention_if_kept=replay.safe_retention(start),
        fitted=_period_quality(before[:fitted], after[:fitted]),
        held_out=_period_quality(before[fitted:], after[fitted:]),
    )


def _best_settings(replay: Replay, start: BoardSettings, fitted: int) -> BoardSettings:
    """Change one setting at a time, until none helps the first `fitted` lists."""
    # The commonest action keeps its weight: only the ratios matter.
    commonest, *other_actions = replay.actions
    best = start
    best_quality = replay.quality(start)[:fitted].mean()
    for round_number in range(_MOST_ROUNDS):
        progress.report("Tuning", round_number, _MOST_ROUNDS)
        round_start = best
        for name in (*start.scoring.tuning_grid, *other_actions):
            for trial in _trials(best, name, unit_weight=best.weights[commonest] or 1):
                if name == "long_half_life" and not replay.can_judge(trial):
                    continue
                quality = replay.quality(trial)[:fitted].mean()
                if quality > best_quality + _WORTH_CHANGING:
                    best = trial
                    best_quality = quality
        if best == round_start:
            break
    return best


def _trials(settings: BoardSettings, name: str, unit_weight: float) -> Iterator[BoardSettings]:
    """The settings with each value to try for `name`, which is a setting or an action."""
    grid = settings.scoring.tuning_grid
    if name in grid:
        for value in grid[name]:
            change: dict[str, Any] = {name: value}
            trial = replace(settings, **change)
            if trial.short_half_life < trial.long_half_life:
                # A long half-life is judged with a retention that it could be suggested with.
                yield replace(trial, retention=max(trial.retention, least_retention(trial)))
    else:
        for ratio in _WEIGHT_RATIOS:
            yield replace(settings, weights={**settings.weights, name: unit_weight * ratio})


def _period_quality(before: Floats, after: Floats) -> PeriodQuality:
    return PeriodQuality(len(before), float(before.mean()), float(after.mean()))
