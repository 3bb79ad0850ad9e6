"""Warnings about boards whose backups fall behind: each board is told of, in few lines."""

import logging
import time
from collections import defaultdict
from typing import NamedTuple

from storyfold.errors import StoreError

_log = logging.getLogger("storyfold")
_MOST_NAMES = 5  # in a warning
_LONGEST_GAP = 300  # seconds between warnings


class _Kind(NamedTuple):
    error: type
    cause: type


class _Failure(NamedTuple):
    board: str
    kind: _Kind


class FailureLog:
    """Warns once of a board's failure, however long it lasts.

    Boards that fail alike share a line. While failures last, the gap between lines doubles, since
    a full disk strikes each board only at its next change.
    """

    def __init__(self, shortest_gap: float) -> None:
        self._shortest_gap = shortest_gap
        self._gap = shortest_gap
        self._quiet_until = 0.0
        self._of_round: dict[_Failure, Exception] = {}
        self._reported: set[_Failure] = set()

    def note(self, board: str, error: Exception) -> None:
        kind = _Kind(type(error), type(error.__cause__))
        self._of_round[_Failure(board, kind)] = error

    def end_round(self) -> None:
        errors, self._of_round = self._of_round, {}
        self._reported.intersection_update(errors)
        if not errors:
            self._gap = self._shortest_gap
            self._quiet_until = 0.0
        elif errors.keys() - self._reported and time.monotonic() >= self._quiet_until:
            self._report_new(errors)
            self._quiet_until = time.monotonic() + self._gap
            self._gap = min(2 * self._gap, _LONGEST_GAP)

    def _report_new(self, errors: dict[_Failure, Exception]) -> None:
        boards_by_kind = defaultdict(list)
        for failure in errors.keys() - self._reported:
            boards_by_kind[failure.kind].append(failure.board)
        self._reported.update(errors)
        for kind, boards in boards_by_kind.items():
            error = errors[_Failure(min(boards), kind)]
            _log.warning(
                "The backup of %s is falling behind, and will catch up when it can. %s",
                _listed(sorted(boards)),
                str(error),
                exc_info=None if isinstance(error, StoreError) else error,
            )


def _listed(boards: list[str]) -> str:
    names = ", ".join(f'"{board}"' for board in boards[:_MOST_NAMES])
    if len(boards) > _MOST_NAMES:
        names += f" and {len(boards) - _MOST_NAMES} more"
    return f"board {names}" if len(boards) == 1 else f"boards {names}"
