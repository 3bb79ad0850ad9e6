"""The formulas that turn an item's points and age into its score, one class each.

To add one, write its class here, list it in `_ALL`, and write its twin in
stores/redis/script/formulas.lua. Nothing else asks which formula a board has.

Times and lengths of time are in seconds.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, ClassVar, Generic, NamedTuple, TypeAlias, TypeVar

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

HOUR = 3600.0
_TUNED_HOURS = (0.25, 0.5, 1, 2, 3, 4, 6, 9, 12, 18, 24, 48, 72, 168)
_UP_TO_A_WEEK = [hours * HOUR for hours in _TUNED_HOURS]
_UP_TO_A_DAY = [seconds for seconds in _UP_TO_A_WEEK if seconds <= 24 * HOUR]

# A board scores one item at a time, and tuning scores all items at all moments at once.
Number = TypeVar("Number", float, "NDArray[np.float64]")
TuningGrid: TypeAlias = Mapping[str, Sequence[float]]


@dataclass(frozen=True, slots=True)
class Maths(Generic[Number]):
    """The functions that differ between single numbers and arrays. Operators work on both."""

    maximum: Callable[[Number, float], Number]
    log10: Callable[[Number], Number]


FLOAT_MATHS: Maths[float] = Maths(maximum=max, log10=math.log10)


class Tally(NamedTuple, Generic[Number]):
    """All that a formula may know of an item."""

    points: Number  # faded, if votes have a half-life
    long_points: Number  # the same points, faded by the long half-life if there is one
    age: Number
    created: Number
    penalty: float


@dataclass(frozen=True)
class Formula(ABC):
    """A formula with its own settings, which are its fields and are named as in BoardSettings."""

    name: ClassVar[str]
    # The values that tuning tries, by setting.
    tuning_grid: ClassVar[TuningGrid] = {}
    # Whether an item's birth weighs on all its votes, so that to expire and be born again lifts it.
    favours_new_items: ClassVar[bool] = False

    @classmethod
    def setting_names(cls) -> list[str]:
        return [field.name for field in fields(cls)]

    def vote_lifetime(self) -> float | None:
        """How long a vote counts. None if it counts until the board's retention ends."""
        return None

    def vote_half_life(self) -> float | None:
        """The time in which a vote loses half its points. None if it keeps them."""
        return None

    def long_vote_half_life(self) -> float | None:
        """A second half-life, for a sum that counts against the item."""
        return None

    def spent_after(self) -> float:
        """How long until an item that gets no more points scores 0, whichever votes expire."""
        return math.inf

    def repeat_after(self) -> float:
        """How long until a named voter counts again."""
        return math.inf

    @abstractmethod
    def score(self, tally: Tally[Number], maths: Maths[Number]) -> Number:
        """The score of an item, which is never negative.

        Nor may time alone raise it, since the stores keep an old score as a bound on all later ones.
        """

    @abstractmethod
    def explain(self, tally: Tally[float], points: float) -> str:
        """The formula with the numbers filled in. These `points`, unlike the tally's, have not faded."""


@dataclass(frozen=True)
class Gravity(Formula):
    """As on Hacker News: the points over a power of the age."""

    gravity: float
    exponent: float
    points_offset: float
    time_offset: float
    time_unit: float

    name = "gravity"
    tuning_grid: ClassVar[TuningGrid] = {
        "gravity": [0.5, 0.8, 1.0, 1.2, 1.5, 1.8, 2.1, 2.5, 3.0, 3.5, 4.0, 5.0],
        "time_offset": _UP_TO_A_DAY,
    }
    favours_new_items = True
    # With no time offset, a newborn item would divide by zero.
    _LEAST_AGE = 60.0

    def score(self, tally: Tally[Number], maths: Maths[Number]) -> Number:
        lift = maths.maximum(tally.points - self.points_offset, 0.0)
        units = maths.maximum(tally.age + self.time_offset, self._LEAST_AGE) / self.time_unit
        score: Number = tally.penalty * lift**self.exponent / units**self.gravity
        return score

    def explain(self, tally: Tally[float], points: float) -> str:
        lift = f"({points:g} − {min(self.points_offset, points):g})"
        if self.exponent != 1:
            lift += f"^{self.exponent:g}"
        units = (
            f"({round(tally.age / self.time_unit, 2):g} + {self.time_offset / self.time_unit:g})"
        )
        return f"{_penalty_factor(tally.penalty)}{lift} / {units}^{self.gravity:g}"


@dataclass(frozen=True)
class Window(Formula):
    """The points of the votes in a sliding window."""

    window: float
    period: float

    name = "window"
    tuning_grid: ClassVar[TuningGrid] = {"window": _UP_TO_A_WEEK}

    def vote_lifetime(self) -> float:
        return self.window

    def repeat_after(self) -> float:
        return self.period

    def score(self, tally: Tally[Number], maths: Maths[Number]) -> Number:
        return tally.penalty * tally.points

    def explain(self, tally: Tally[float], points: float) -> str:
        return f"{_penalty_factor(tally.penalty)}{points:g} points in the last {self.window / HOUR:g} h"


@dataclass(frozen=True)
class Decay(Formula):
    """The points of the votes, each of which fades from its own time."""

    half_life: float
    period: float

    name = "decay"
    tuning_grid: ClassVar[TuningGrid] = {"half_life": _UP_TO_A_WEEK}

    def vote_half_life(self) -> float:
        return self.half_life

    def repeat_after(self) -> float:
        return self.period

    def score(self, tally: Tally[Number], maths: Maths[Number]) -> Number:
        return tally.penalty * tally.points

    def explain(self, tally: Tally[float], points: float) -> str:
        return f"{_penalty_factor(tally.penalty)}{points:g} points, each halved every {self.half_life / HOUR:g} h"


@dataclass(frozen=True)
class Reddit(Formula):
    """As on Reddit: ten times the points make up for being born 12.5 hours earlier."""

    name = "reddit"
    favours_new_items = True
    _TENFOLD = 45_000

    def score(self, tally: Tally[Number], maths: Maths[Number]) -> Number:
        # The penalty is on the points: on the whole score it would count in decades.
        points = maths.maximum(tally.penalty * tally.points, 1.0)
        return maths.log10(points) + tally.created / self._TENFOLD

    def explain(self, tally: Tally[float], points: float) -> str:
        return f"log10({_penalty_factor(tally.penalty)}{points:g}) + {tally.created:.0f} / {self._TENFOLD}"


@dataclass(frozen=True)
class Rising(Formula):
    """How far the recent points are above what the item's own past would predict."""

    short_half_life: float
    long_half_life: float
    period: float

    name = "rising"
    tuning_grid: ClassVar[TuningGrid] = {
        "short_half_life": _UP_TO_A_DAY,
        "long_half_life": _UP_TO_A_WEEK,
    }

    def vote_half_life(self) -> float:
        return self.short_half_life

    def long_vote_half_life(self) -> float:
        return self.long_half_life

    def spent_after(self) -> float:
        """The age from which a vote adds more to the usual level than to the recent points."""
        fading_faster_by = 1 / self.short_half_life - 1 / self.long_half_life
        return math.log2(self.long_half_life / self.short_half_life) / fading_faster_by

    def repeat_after(self) -> float:
        return self.period

    def score(self, tally: Tally[Number], maths: Maths[Number]) -> Number:
        usual = self._usual(tally)
        excess = maths.maximum(tally.points - usual, 0.0)
        return tally.penalty * excess * excess / (usual + 1)

    def explain(self, tally: Tally[float], points: float) -> str:
        usual = self._usual(tally)
        excess = f"{round(tally.points, 2):g} recent − {round(usual, 2):g} usual"
        squared = f"({excess})^2" if tally.points > usual else f"max({excess}, 0)^2"
        return f"{_penalty_factor(tally.penalty)}{squared} / ({round(usual, 2):g} + 1)"

    def _usual(self, tally: Tally[Number]) -> Number:
        """The recent points of an item that gets its long-term points at a steady rate."""
        return tally.long_points * (self.short_half_life / self.long_half_life)


_ALL: list[type[Formula]] = [Gravity, Window, Decay, Reddit, Rising]
FORMULAS: Mapping[str, type[Formula]] = {formula.name: formula for formula in _ALL}
DEFAULT_FORMULA = Gravity.name


def formulas_with(setting: str) -> list[str]:
    """The names of the formulas that have a setting as their own."""
    return [name for name, formula in FORMULAS.items() if setting in formula.setting_names()]


def _penalty_factor(penalty: float) -> str:
    return "" if penalty == 1 else f"{penalty:g} × "
