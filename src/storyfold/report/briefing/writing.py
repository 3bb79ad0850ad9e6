"""Writing a briefing in the format that each file's name asks for."""

from collections.abc import Sequence
from pathlib import Path

from storyfold.report.briefing.contents import Briefing


def check_briefing_targets(targets: Sequence[Path]) -> None:
    raise NotImplementedError


def write_briefing(targets: Sequence[Path], briefing: Briefing) -> None:
    raise NotImplementedError
