"""How the result of tuning is shown."""

from dataclasses import replace
from typing import NamedTuple

from storyfold.cli import options, terminal
from storyfold.rank.settings import BoardSettings
from storyfold.rank.tuning.search import PeriodQuality, TuningResult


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
        _setting("retention", start, result.settings),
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
    if result.held_out.after <= result.held_out.before:
        terminal.say("The later period shows no gain: keep the formula's settings as they are.")
        kept = replace(start, retention=result.retention_if_kept)
        suggestions = [_setting("retention", start, kept)]
    flags = " ".join(suggestion.flag() for suggestion in suggestions)
    terminal.say(
        f"To apply: storyfold board top BOARD --change-settings --formula {start.formula} {flags}"
    )


def _setting(name: str, start: BoardSettings, best: BoardSettings) -> _Suggestion:
    now = options.as_typed(start.options()[name])
    suggested = options.as_typed(best.options()[name])
    return _Suggestion(name.replace("_", "-"), now, suggested)


def _weight(action: str, start: BoardSettings, best: BoardSettings) -> _Suggestion:
    now = f"{start.weights[action]:g}" if action in start.weights else "none"
    return _Suggestion(f"weight {action}", now, f"{best.weights[action]:g}")


def _period_row(name: str, period: PeriodQuality) -> list[object]:
    gain = period.after / max(period.before, 1e-9) - 1
    return [name, period.lists, round(period.before, 3), round(period.after, 3), f"{gain:+.1%}"]
