"""A trending list of anything: the public face of the stores."""

import time
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple, Self

from storyfold import progress
from storyfold.errors import InputError, number, warn, whole_number
from storyfold.rank import top_list as ranking
from storyfold.rank.explanation import Explanation, explained
from storyfold.rank.inputs import (
    BOARD_BYTES,
    VOTER_BYTES,
    Vote,
    normalized,
    random_key,
    seconds,
    stored,
    written,
)
from storyfold.rank.stores.contract import DONE, TOO_OLD, Change
from storyfold.rank.stores.opening import DEFAULT_STORE, Address, is_redis, opened, store_at

# Changes to a script, which blocks Redis, and to a transaction.
_REDIS_BATCH = 250
_SQL_BATCH = 5000


class Ranked(NamedTuple):
    """An item on a board's list."""

    item: str
    score: float
    points: float


class Board:
    """Items ranked by votes that fade with time. Safe to share between threads and processes.

    `store` is a SQLite file or a sqlite, mysql, postgresql or redis URL; a Redis store may have an
    SQL `backup`. The settings, from `formula` to `min_voters`, are stored with the board: those left
    out keep their stored values, and others must agree with them unless `change_settings` is true.
    """

    def __init__(
        self,
        name: str,
        *,
        store: Address = DEFAULT_STORE,
        backup: "Address | None" = None,
        formula: str | None = None,
        weights: Mapping[str, float] | None = None,
        gravity: float | None = None,
        exponent: float | None = None,
        points_offset: float | None = None,
        time_offset: timedelta | None = None,
        time_unit: timedelta | None = None,
        window: timedelta | None = None,
        half_life: timedelta | None = None,
        period: timedelta | None = None,
        retention: timedelta | None = None,
        normalize: bool | None = None,
        min_voters: int | None = None,
        change_settings: bool = False,
        create: bool = True,
        clock: Callable[[], datetime] | None = None,
        timeout: float = 5.0,
        prefix: str = "storyfold",
    ) -> None:
        options = {
            "formula": formula,
            "weights": weights,
            "gravity": gravity,
            "exponent": exponent,
            "points_offset": points_offset,
            "time_offset": time_offset,
            "time_unit": time_unit,
            "window": window,
            "half_life": half_life,
            "period": period,
            "retention": retention,
            "normalize": normalize,
            "min_voters": min_voters,
        }
        self.name, self._clock = name, clock
        self._store = store_at(
            stored("The board's name", name, BOARD_BYTES), store, backup, timeout, prefix
        )
        self._batch = _REDIS_BATCH if is_redis(store) else _SQL_BATCH
        # Also at exit, so that a backup has the last votes of a program that forgot to close.
        self._close = weakref.finalize(self, self._store.close)
        self._settings = opened(self._store, name, options, change=change_settings, create=create)

    @property
    def settings(self) -> dict[str, Any]:
        """The stored settings that apply to the board's formula."""
        self._settings = self._store.state().settings
        return self._settings.options()

    def vote(
        self,
        item: str,
        *,
        voter: str | None = None,
        action: str = "click",
        at: datetime | None = None,
        key: str | None = None,
        count: int = 1,
    ) -> bool:
        """Record a vote, and say whether it counted. A future time is taken as now.

        A `voter` counts once for each item and action, or once a period on window and decay
        boards. Without one every vote counts, unless it repeats a `key`, and may stand for `count`.
        """
        return self._cast([self._ballot(self._now(), item, voter, action, at, key, count)]) > 0

    def vote_many(self, votes: Iterable[Vote | Mapping[str, Any]]) -> int:
        """Record Votes, or dicts of their fields, and give how many counted.

        All are checked before any is recorded. Votes with a voter or a key are safe to send again.
        """
        now = self._now()

        def ballot(vote: Vote | Mapping[str, Any]) -> Change:
            v = vote if isinstance(vote, Vote) else Vote(**vote)
            return self._ballot(now, v.item, v.voter, v.action, v.at, v.key, v.count)

        return self._cast(_each("votes", votes, ballot, "a Vote, or a dict of vote's arguments"))

    def withdraw(
        self, item: str, *, voter: str | None = None, action: str = "click", key: str | None = None
    ) -> bool:
        """Take back a voter's votes of one action, or the vote with a key. False if there was none."""
        return self._change(*self._withdrawal(item, voter, action, key))

    def add(
        self,
        item: str,
        *,
        created: datetime | None = None,
        base_points: float | None = None,
        penalty: float | None = None,
    ) -> None:
        """Make an item, or change it. What is left out stays as it is; a new item is born now.

        `base_points` are added to its votes' points, and its score is multiplied by `penalty`.
        """
        self._change(*self._addition(item, created, base_points, penalty))

    def add_many(self, items: Iterable[Mapping[str, Any]]) -> None:
        """`add` for each dict of its arguments. All are checked before any is added."""
        self._cast(
            _each("items", items, lambda i: self._addition(**i), "a dict of add's arguments")
        )

    def merge(self, item: str, *, into: str) -> None:
        """Give an item's votes, present and future, to another. A voter still counts once."""
        self._change("merge", self._name(item), self._now(), self._name(into))

    def remove(self, item: str) -> bool:
        """Forget an item and its votes. A later vote starts it afresh; `block` keeps it out."""
        return self._change("remove", self._name(item))

    def block(self, item: str) -> None:
        """Keep an item off the list until `unblock`. Its votes are still recorded."""
        self._change("block", self._name(item), self._now(), True)

    def unblock(self, item: str) -> None:
        """Let a blocked item back on the list, with all its votes."""
        self._change("block", self._name(item), self._now(), False)

    def top(self, count: int = 10, *, offset: int = 0, now: datetime | None = None) -> list[Ranked]:
        """The list as it stands at `now`. Ties go to the newer item, then by name.

        A `now` in the past leaves out later votes and items, and has to read the whole board.
        """
        wanted = whole_number("count", count, 0, 10**9) + whole_number("offset", offset, 0, 10**9)
        time = self._now() if now is None else seconds("now", now)
        best = ranking.top(self._store, wanted, time, given=now is not None) if count else []
        return [Ranked(written(s.item.label), -s.minus_score, s.item.points) for s in best[offset:]]

    def explain(self, item: str, *, now: datetime | None = None) -> Explanation | None:
        """How an item comes by its score; None if the board does not know it."""
        facts = next(self._store.facts(self._name(item)), None)
        while facts and facts.merged_into is not None:
            facts = next(self._store.facts(facts.merged_into), None)
        if facts is None:
            return None
        settings, latest, _ = self._store.state()
        time = (
            max(self._now(), latest) if now is None else ranking.moment(seconds("now", now), latest)
        )
        return explained(facts, list(self._store.ballots(facts.name)), settings, time)

    def votes(self) -> Iterator[Vote]:
        """Every vote that has not expired, in no set order. `vote_many` takes them back."""
        for item, action, voter, key, at, times, spelling in self._store.ballots():
            # After a merge, a spelling is another term's.
            own = spelling and normalized(spelling)[0] == item
            yield Vote(
                item=spelling if own else written(item),
                voter=written(voter) or None,
                action=action,
                at=datetime.fromtimestamp(at, UTC),
                key=written(key) or None,
                count=times,
            )

    def close(self) -> None:
        """Bring the backup up to date, and let go of the connections."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Board {self.name!r}: {self._settings.formula}>"

    def _now(self) -> float:
        return seconds("The clock's time", self._clock()) if self._clock else round(time.time(), 6)

    def _change(self, *change: Any) -> bool:
        return self._store.apply([change])[0] == DONE

    def _cast(self, changes: list[Change]) -> int:
        outcomes: list[int] = []
        for start in range(0, len(changes), self._batch):
            outcomes += self._store.apply(changes[start : start + self._batch])
            if start:
                progress.report("Voting", len(outcomes), len(changes))
        if late := outcomes.count(TOO_OLD):
            warn(
                f'Board "{self.name}": {late:,} votes are older than its retention, counted back from '
                "its latest vote, and were left out. Set a longer retention to keep such votes."
            )
        return outcomes.count(DONE)

    def _ballot(
        self,
        now: float,
        item: str,
        voter: str | None,
        action: str,
        at: datetime | None,
        key: str | None,
        count: int,
    ) -> Change:
        if count != 1 or type(count) is not int:
            count = whole_number("count", count, 1, 10**9)
            if voter is not None and count > 1:
                raise InputError(
                    f"count is {count}, but a voter counts once. Leave one of them out."
                )
        name, spelling = self._spelt(item)
        time = now if at is None else min(seconds("at", at), now)
        return "vote", name, self._action(action), *_who(voter, key), time, count, spelling

    def _withdrawal(self, item: str, voter: str | None, action: str, key: str | None) -> Change:
        if voter is None and key is None:
            raise InputError("withdraw needs to know whose vote it is. Give voter or key.")
        return "withdraw", self._name(item), self._action(action), *_who(voter, key)

    def _addition(
        self,
        item: str,
        created: datetime | None = None,
        base_points: float | None = None,
        penalty: float | None = None,
    ) -> Change:
        now, born = self._now(), None if created is None else seconds("created", created)
        return (
            "add",
            self._name(item),
            now,
            # As if not given, so that sending a future time again does not keep the item young.
            None if born is None or born > now else born,
            None if base_points is None else number("base_points", base_points, 0, 1e9),
            None if penalty is None else number("penalty", penalty, 0, 1e3),
        )

    def _name(self, item: str) -> str:
        return self._spelt(item)[0]

    def _spelt(self, item: str) -> tuple[str, str]:
        name = stored("item", item)
        if not self._settings.normalize:
            return name, ""
        name, shown = normalized(str(item))
        return stored("The normalised item", name), "" if shown == name else stored("item", shown)

    def _action(self, action: str) -> str:
        # Another process may have added the action since this one opened the board.
        if not isinstance(action, str) or (
            action not in self._settings.weights and action not in self.settings["weights"]
        ):
            raise InputError(
                f'Board "{self.name}" has no action {action!r:.40}. Use one of '
                f"{', '.join(self._settings.weights)}, or add it to the board's weights."
            )
        return action


def _each(
    name: str, values: Iterable[Any], change: Callable[[Any], Change], kind: str
) -> list[Change]:
    changes = []
    for place, value in enumerate(values):
        try:
            changes.append(change(value))
        except TypeError:
            raise InputError(f"{name}[{place}] is {value!r:.60}. Give {kind}.") from None
        except InputError as error:
            raise InputError(f"{name}[{place}]: {error}") from None
    return changes


def _who(voter: str | None, key: str | None) -> tuple[str, str]:
    if voter is not None:
        return stored("voter", voter, VOTER_BYTES), ""
    return "", random_key() if key is None else stored("key", key, VOTER_BYTES)
