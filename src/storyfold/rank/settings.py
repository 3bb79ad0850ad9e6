"""A board's settings, which are stored with it."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from datetime import timedelta
from functools import cached_property, lru_cache
from typing import Any

from storyfold.errors import InputError, length_of_time, number, one_of, whole_number

_HOUR = 3600.0
# The settings that each formula has of its own.
FORMULAS = {
    "gravity": ("gravity", "exponent", "points_offset", "time_offset", "time_unit"),
    "window": ("window", "period"),
    "decay": ("half_life", "period"),
    "reddit": (),
}
_COMMON = ("formula", "weights", "retention", "normalize", "min_voters")
DURATIONS = ("time_offset", "time_unit", "window", "half_life", "period", "retention")
_RANGES = {"gravity": (0, 10), "exponent": (0.01, 10), "points_offset": (0, 1e9)}
# Points are summed in millionths, as whole numbers, so that withdrawing a vote leaves no crumbs.
POINT = 1_000_000


@dataclass(frozen=True)
class BoardSettings:
    """Lengths of time are in seconds."""

    formula: str = "gravity"
    weights: Mapping[str, float] = field(
        default_factory=lambda: {"click": 1.0, "list": 2.0, "collect": 10.0}
    )
    gravity: float = 1.8
    exponent: float = 1.0
    points_offset: float = 1.0
    time_offset: float = 2 * _HOUR
    time_unit: float = _HOUR
    window: float = 24 * _HOUR
    half_life: float = 6 * _HOUR
    period: float = _HOUR
    retention: float = 90 * 24 * _HOUR
    normalize: bool = False
    min_voters: int = 0

    @cached_property
    def span(self) -> float:
        """How long a vote counts."""
        return self.window if self.formula == "window" else self.retention

    @cached_property
    def repeat_after(self) -> float:
        """How long until a named voter counts again."""
        return self.period if "period" in FORMULAS[self.formula] else float("inf")

    @cached_property
    def worths(self) -> dict[str, int]:
        return {action: int(weight * POINT + 0.5) for action, weight in self.weights.items()}

    def changed(self, options: Mapping[str, Any]) -> "BoardSettings":
        """With a caller's options in place, after checking them. None leaves a setting as it is."""
        given = {name: _checked(name, v) for name, v in options.items() if v is not None}
        new = replace(self, **given)
        if foreign := [name for name in given if name not in (*_COMMON, *FORMULAS[new.formula])]:
            owner = next(formula for formula, own in FORMULAS.items() if foreign[0] in own)
            raise InputError(
                f"{foreign[0]} does not apply to the {new.formula} formula. Leave it out, or "
                f"choose {owner}."
            )
        if new.span > new.retention:
            raise InputError("The window is longer than the retention. Give a longer retention.")
        return new

    def options(self) -> dict[str, Any]:
        """Those that apply, as a caller would give them."""
        values = asdict(self)
        return {
            name: timedelta(seconds=values[name]) if name in DURATIONS else values[name]
            for name in (*_COMMON, *FORMULAS[self.formula])
        }

    def text(self) -> str:
        return json.dumps(asdict(self))


@lru_cache(maxsize=256)
def from_text(text: str | bytes) -> BoardSettings:
    return BoardSettings(**json.loads(text))


def _checked(name: str, value: Any) -> Any:
    one_of("A setting's name", name, [each.name for each in fields(BoardSettings)])
    if name == "formula":
        return one_of(name, value, FORMULAS)
    if name in _RANGES:
        return number(name, value, *_RANGES[name])
    if name == "min_voters":
        return whole_number(name, value, 0, 100)
    if name == "normalize":
        return bool(value)
    if name == "weights":
        return _weights(value)
    return length_of_time(name, value, 0 if name == "time_offset" else 1)


def _weights(weights: Any) -> dict[str, float]:
    named = isinstance(weights, Mapping) and all(
        isinstance(action, str) and action.isprintable() and 0 < len(action.encode()) <= 64
        for action in weights
    )
    if not named or not 0 < len(weights) <= 64:
        raise InputError(
            f"weights is {weights!r:.60}. Give 1 to 64 actions with short names, such as "
            f"{{'click': 1, 'buy': 20}}."
        )
    return {action: number(f"The weight of {action}", w, 0, 1e6) for action, w in weights.items()}
