"""How the result of tuning is shown."""

from typing import Any

from storyfold.cli import options, terminal
from storyfold.rank.settings import BoardSettings
from storyfold.rank.tuning.search import Tuning

_TUNED = ("gravity", "time-offset", "window", "half-life", "weight", "retention")


def show_tuning(start: BoardSettings, result: Tuning, count: int) -> None:
    now, best = (_flags(settings.options()) for settings in (start, result.settings))
    shown = [flag for flag in best if flag.removeprefix("--").split()[0] in _TUNED]
    terminal.show_table(
        ("setting", "now", "suggested"), ((f[2:], now.get(f, "none"), best[f]) for f in shown)
    )
    terminal.say()
    terminal.say(f"How well the top {count} predicts the next hour's votes (NDCG; 1 is perfect):")
    periods = zip(
        ("fitted", "later, not fitted"),
        result.moments,
        (result.fitted, result.held_out),
        strict=True,
    )
    terminal.show_table(
        ("period", "lists", "now", "suggested", "gain"),
        (
            (name, n, round(a, 3), round(b, 3), f"{b / max(a, 1e-9) - 1:+.1%}")
            for name, n, (a, b) in periods
        ),
    )
    terminal.say()
    if result.held_out[1] <= result.held_out[0]:
        terminal.say("The later period shows no gain: keep the formula's settings as they are.")
        shown = ["--retention"]
    flags = " ".join(f"{flag}{'=' if ' ' in flag else ' '}{best[flag]}" for flag in shown)
    terminal.say(
        f"To apply: storyfold board top BOARD --change-settings --formula {start.formula} {flags}"
    )


def _flags(settings: dict[str, Any]) -> dict[str, str]:
    weights = {
        f"--weight {action}": f"{weight:g}" for action, weight in settings.pop("weights").items()
    }
    return {
        f"--{name.replace('_', '-')}": options.shown(value) for name, value in settings.items()
    } | weights
