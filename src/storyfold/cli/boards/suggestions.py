"""How the result of tuning is shown."""

from dataclasses import replace
from typing import NamedTuple

from storyfold.cli import options, terminal
from storyfold.rank.formulas import FORMULAS
from storyfold.rank.settings import BoardSettings
from storyfold.rank.tuning.search import PeriodQuality, TuningResult

_LEAST_GAIN = 0.02  # a smaller one is too likely to be chance


class _Suggestion(NamedTuple):
    """A setting with its values as they would be typed."""

    name: str  # such as "half-life" or "weight click"
    now: str
    suggested: str

    def flag(self) -> str:
        separator = "=" if " " in self.name else " "
        return f"--{self.name}{separator}{self.suggested}"


def show_tuning(start: BoardSettings, result: TuningResult, count: int) -> None:
    suggestions = [
        *(_setting(name, start, result.settings) for name in start.scoring.tuning_grid),
        *(_weight(action, start, result.settings) for action in result.settings.weights),
    ]
    terminal.show_table(("setting", "now", "suggested"), suggestions)
    terminal.say()
    coming = "surges" if start.long_vote_half_life else "votes"
    terminal.say(
        f"How well the top {count} predicts the next hour's {coming} (NDCG; 1 is perfect):"
    )
    terminal.show_table(
        ("period", "lists", "now", "suggested", "gain"),
        [_period_row("fitted", result.fitted), _period_row("later, not fitted", result.held_out)],
    )
    terminal.say()
    if _gain(result.held_out) < _LEAST_GAIN:
        terminal.say(
            f"The later period gains less than {_LEAST_GAIN:.0%}: keep the formula's settings as "
            "they are."
        )
        advised = replace(start, retention=result.retention_if_kept)
    else:
        flags = " ".join(suggestion.flag() for suggestion in suggestions)
        terminal.say(
            "To apply: storyfold board top BOARD --change-settings "
            f"--formula {start.formula} {flags}"
        )
        advised = result.settings
    _advise_on_retention(start, advised)
    _advise_on_formulas(start)


def _advise_on_retention(start: BoardSettings, advised: BoardSettings) -> None:
    """Apart from the command to paste, since a retention below the board's own deletes votes."""
    retention = _setting("retention", start, advised)
    if advised.retention < start.retention:
        terminal.say()
        terminal.say(
            f"To save space, {retention.flag()} would give about the same lists. But it deletes "
            "older votes for good."
        )
    elif advised.retention > start.retention:
        terminal.say()
        terminal.say(
            f"These settings need a longer retention than {retention.now}. Give "
            f"{retention.flag()}, unless the board's is longer already."
        )


def _advise_on_formulas(start: BoardSettings) -> None:
    # A formula with a long half-life is judged on surges, so its NDCG compares with no other's.
    comparable = [name for name in FORMULAS if not BoardSettings(name).long_vote_half_life]
    if start.formula in comparable:
        *others, last = (name for name in comparable if name != start.formula)
        terminal.say()
        terminal.say(
            f"Only {start.formula} was tried. Tune with --formula {', '.join(others)} or {last} "
            "too, and compare the later period."
        )


def _setting(name: str, start: BoardSettings, best: BoardSettings) -> _Suggestion:
    now = options.as_typed(start.options()[name])
    suggested = options.as_typed(best.options()[name])
    return _Suggestion(name.replace("_", "-"), now, suggested)


def _weight(action: str, start: BoardSettings, best: BoardSettings) -> _Suggestion:
    now = f"{start.weights[action]:g}" if action in start.weights else "none"
    return _Suggestion(f"weight {action}", now, f"{best.weights[action]:g}")


def _period_row(name: str, period: PeriodQuality) -> list[object]:
    gain = f"{_gain(period):+.1%}"
    return [name, period.lists, round(period.before, 3), round(period.after, 3), gain]


def _gain(period: PeriodQuality) -> float:
    return (period.after - period.before) / max(period.before, 1e-9)
