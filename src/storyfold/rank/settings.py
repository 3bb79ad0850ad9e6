"""A board's settings, which are stored with it."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from datetime import timedelta
from functools import cached_property, lru_cache
from typing import Any

from storyfold.errors import InputError, length_of_time, number, one_of, whole_number
from storyfold.rank.formulas import DEFAULT_FORMULA, FORMULAS, HOUR, Formula, formulas_with

DURATIONS = (
    "time_offset",
    "time_unit",
    "window",
    "half_life",
    "short_half_life",
    "long_half_life",
    "period",
    "retention",
)
# These decide what an item is called, and so cannot change.
NAMING = ("normalize", "ignore_spaces")
# Points are summed in millionths, as whole numbers, so that withdrawing a vote leaves no crumbs.
POINT = 1_000_000

_OF_ALL_FORMULAS = ("formula", "weights", "retention", *NAMING, "min_voters")
_RANGES = {"gravity": (0, 10), "exponent": (0.01, 10), "points_offset": (0, 1e9)}
_MOST_ACTIONS = 64
_ACTION_BYTES = 64


@dataclass(frozen=True)
class BoardSettings:
    """The settings of every formula, as stored. Lengths of time are in seconds."""

    formula: str = DEFAULT_FORMULA
    weights: Mapping[str, float] = field(
        default_factory=lambda: {"click": 1.0, "list": 2.0, "collect": 10.0}
    )
    gravity: float = 1.8
    exponent: float = 1.0
    points_offset: float = 1.0
    time_offset: float = 2 * HOUR
    time_unit: float = HOUR
    window: float = 24 * HOUR
    half_life: float = 6 * HOUR
    period: float = HOUR
    retention: float = 90 * 24 * HOUR
    normalize: bool = False
    min_voters: int = 0
    short_half_life: float = HOUR
    long_half_life: float = 24 * HOUR
    ignore_spaces: bool = False
    # No setting: whether these were chosen in format 1, which had no rising formula.
    predates_rising: bool = field(default=False, compare=False)

    @cached_property
    def scoring(self) -> Formula:
        """The formula that `formula` names, with its own settings filled in."""
        formula = FORMULAS[self.formula]
        return formula(**{name: getattr(self, name) for name in formula.setting_names()})

    @cached_property
    def vote_lifetime(self) -> float:
        """How long a vote counts."""
        return self.scoring.vote_lifetime() or self.retention

    @cached_property
    def vote_half_life(self) -> float | None:
        """The formula's, kept at hand since every vote and every score asks for it."""
        return self.scoring.vote_half_life()

    @cached_property
    def long_vote_half_life(self) -> float | None:
        return self.scoring.long_vote_half_life()

    @cached_property
    def worths(self) -> dict[str, int]:
        """Each action's weight, in millionths of a point."""
        return {action: int(weight * POINT + 0.5) for action, weight in self.weights.items()}

    def changed(self, options: Mapping[str, Any]) -> "BoardSettings":
        """With a caller's options in place, after checking them. None leaves a setting as it is."""
        given = {
            name: _checked(name, value) for name, value in options.items() if value is not None
        }
        new = replace(self, predates_rising=False, **given)
        for name in given:
            if name not in new._names_that_apply():
                raise InputError(
                    f"{name} does not apply to the {new.formula} formula. Leave it out, or "
                    f"choose {formulas_with(name)[0]}."
                )
        if new.vote_lifetime > new.retention:
            raise InputError("The window is longer than the retention. Give a longer retention.")
        if new.long_half_life <= new.short_half_life:
            raise InputError(
                f"long_half_life ({new.long_half_life / HOUR:g} h) is no longer than "
                f"short_half_life ({new.short_half_life / HOUR:g} h). Make it several times as long."
            )
        if new.ignore_spaces and not new.normalize:
            raise InputError(
                "ignore_spaces is for a board of search terms. Give normalize=True (--normalize) too."
            )
        return new

    def options(self) -> dict[str, Any]:
        """The settings that apply, as a caller would give them."""
        values = asdict(self)
        return {
            name: timedelta(seconds=values[name]) if name in DURATIONS else values[name]
            for name in self._names_that_apply()
        }

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    def _names_that_apply(self) -> list[str]:
        return [*_OF_ALL_FORMULAS, *self.scoring.setting_names()]


@lru_cache(maxsize=256)
def settings_from_json(text: str | bytes) -> BoardSettings:
    stored = json.loads(text)
    stored.setdefault("predates_rising", True)
    return BoardSettings(**stored)


def _checked(name: str, value: object) -> Any:
    """A caller's value for a setting, in the form that is stored."""
    one_of("A setting's name", name, [each.name for each in fields(BoardSettings) if each.compare])
    if name == "formula":
        return one_of(name, value, FORMULAS)
    if name in _RANGES:
        return number(name, value, *_RANGES[name])
    if name == "min_voters":
        return whole_number(name, value, 0, 100)
    if name in NAMING:
        return bool(value)
    if name == "weights":
        return _checked_weights(value)
    assert name in DURATIONS, f"{name} needs a place in DURATIONS or _RANGES"
    return length_of_time(name, value, shortest=0 if name == "time_offset" else 1)


def _checked_weights(weights: object) -> dict[str, float]:
    if (
        not isinstance(weights, Mapping)
        or not all(map(_is_action_name, weights))
        or not 0 < len(weights) <= _MOST_ACTIONS
    ):
        raise InputError(
            f"weights is {weights!r:.60}. Give 1 to {_MOST_ACTIONS} actions with short names, such "
            "as {'click': 1, 'buy': 20}."
        )
    return {
        action: number(f"The weight of {action}", weight, 0, 1e6)
        for action, weight in weights.items()
    }


def _is_action_name(name: object) -> bool:
    return isinstance(name, str) and name.isprintable() and 0 < len(name.encode()) <= _ACTION_BYTES
