"""A trending list of anything: the public face of the stores."""

import logging
import time
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any, NamedTuple, Self, TypeVar

from storyfold import progress
from storyfold.errors import InputError, StoreError, warn, whole_number
from storyfold.model import utc_time
from storyfold.plurals import counted
from storyfold.rank.changes import BlockItem, Change, MergeItem, Outcome, RemoveItem
from storyfold.rank.inputs import (
    BOARD_BYTES,
    MOST_COUNT,
    MOST_WORDS,
    VOTER_BYTES,
    ChangeBuilder,
    Name,
    Vote,
    epoch_seconds,
    from_stored,
    several,
    stored_tag,
    to_stored,
)
from storyfold.rank.scores.explanation import Explanation, explain_item
from storyfold.rank.scores.moment import Moment
from storyfold.rank.scores.top_list import place_of, top_standings
from storyfold.rank.stores.contract import BoardStore
from storyfold.rank.stores.forgetting import forget_voter
from storyfold.rank.stores.opening import DEFAULT_STORE, Address, is_redis, open_board, store_at

_log = logging.getLogger("storyfold")
_Given = TypeVar("_Given")
_GivenName = TypeVar("_GivenName", bound=Name)

# Changes to a script, which blocks Redis, and to a transaction.
_REDIS_BATCH = 250
_SQL_BATCH = 5000


class Ranked(NamedTuple):
    """An item on a board's list.

    Attributes:
        item: Its name; on a board with `normalize`, its commonest spelling.
        score: What the board's formula gives it, and the list is ordered by.
        points: The weights of the votes that count, and its base points, before any fading.
    """

    item: str
    score: float
    points: float


class Board:
    """Items ranked by votes that fade with time. Safe to share between threads and processes.

    The settings, from `formula` to `min_voters`, are stored with the board. Those left out keep
    their stored values, or on a new board take the defaults in brackets. Those given must agree
    with the stored ones, unless `change_settings` is true.

    Items, voters, keys and tags are text. A whole number or a UUID is taken as its text.

    Args:
        name: The board's name, of up to 100 bytes. A store holds any number of boards.
        store: A SQLite file, or a sqlite, mysql, postgresql or redis URL.
        backup: For a Redis store, an SQL database that every change is copied to, and that Redis
            is refilled from when it loses the board.
        formula: "gravity", "window", "decay", "reddit" or "rising" ("gravity").
        weights: The actions, and each one's points (click 1, list 2, collect 10).
        gravity: For gravity, the power of the age that divides the points (1.8).
        exponent: For gravity, the power of the points (1).
        points_offset: For gravity, what is taken off the points (1).
        time_offset: For gravity, what is added to the age (2 hours).
        time_unit: For gravity, what the age is measured in (1 hour).
        window: For window, how long a vote counts (24 hours).
        half_life: For decay, the time in which a vote loses half its points (6 hours).
        short_half_life: For rising, the half-life of the recent points (1 hour).
        long_half_life: For rising, that of the points which give the usual level (24 hours).
        period: For window, decay and rising, how long until a voter counts again (1 hour).
        retention: How long until a vote, or an item with no activity, expires (90 days). A
            shorter one deletes older votes for good.
        normalize: Fold the case, width and spacing of items, as for search terms (False). It
            cannot be changed later.
        ignore_spaces: With `normalize`, terms that differ only in their spaces are one (False). It
            cannot be changed later.
        min_voters: List only items with so many named voters among the votes that count (0).
        change_settings: Store the settings that are given, and count all votes again.
        create: Make the board if the store does not have it.
        clock: Gives the present time, with a time zone, in place of the system's clock.
        timeout: The seconds to wait for a store that cannot be reached.
        prefix: What the board's keys in Redis start with.

    Raises:
        InputError: An argument cannot be used, or a setting disagrees with the stored one.
        NotFoundError: There is no such board, and `create` is false.
        StoreError: The store cannot be reached, or was written by a newer Storyfold.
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
        short_half_life: timedelta | None = None,
        long_half_life: timedelta | None = None,
        period: timedelta | None = None,
        retention: timedelta | None = None,
        normalize: bool | None = None,
        ignore_spaces: bool | None = None,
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
            "short_half_life": short_half_life,
            "long_half_life": long_half_life,
            "period": period,
            "retention": retention,
            "normalize": normalize,
            "ignore_spaces": ignore_spaces,
            "min_voters": min_voters,
        }
        self.name = name
        self._clock = clock
        stored_name = to_stored("The board's name", name, BOARD_BYTES)
        self._store = connected = store_at(stored_name, store, backup, timeout, prefix)
        self._batch_size = _REDIS_BATCH if is_redis(store) else _SQL_BATCH
        # Also at exit, so that a backup has the last votes of a program that forgot to close.
        self._finalizer = weakref.finalize(self, _close_unattended, connected)
        try:
            settings = open_board(connected, name, options, change=change_settings, create=create)
        except BaseException:
            with suppress(StoreError):
                self.close()
            raise
        # Not through `self`: a cycle would keep a board open after its last use.
        self._builder = ChangeBuilder(name, settings, lambda: connected.state().settings)

    @property
    def settings(self) -> dict[str, Any]:
        """The stored settings that apply to the board's formula.

        Returns:
            Their values by name, as the constructor takes them.

        Raises:
            StoreError: The store cannot be reached.
        """
        return self._builder.refresh_settings().options()

    def vote(
        self,
        item: Name,
        *,
        voter: Name | None = None,
        action: str = "click",
        at: datetime | None = None,
        key: Name | None = None,
        count: int = 1,
    ) -> bool:
        """Record a vote. One that is older than the retention is left out, with a warning.

        Args:
            item: What the vote is for, in up to 1,000 bytes. A new item is born at this vote.
            voter: Who votes, in up to 255 bytes. A voter counts once for each item and action, or
                once a period on boards that have one. Without one every vote counts.
            action: One of the board's weighted actions.
            at: When, with a time zone. None or a future time is taken as now.
            key: For a vote with no voter, up to 255 bytes that make it safe to send again: a key
                counts once for each item and action. With a voter it is ignored, and not stored.
            count: How many votes this one stands for. With a voter it must be 1.

        Returns:
            Whether the vote counted.

        Raises:
            InputError: An argument cannot be used, or the board has no such action.
            StoreError: The store cannot be reached. The vote may or may not have counted.
        """
        change = self._builder.vote(self._now(), item, voter, action, at, key, count)
        return self._apply([change]) > 0

    def vote_many(self, votes: Iterable[Vote | Mapping[str, Any]]) -> int:
        """Record many votes, far faster than one by one. All are checked before any is recorded.

        Args:
            votes: Votes, or dicts of their fields.

        Returns:
            How many counted.

        Raises:
            InputError: A vote cannot be used. The message gives its position.
            StoreError: The store cannot be reached, perhaps after some votes were recorded. Votes
                with a voter or a key are safe to send again.
        """
        now = self._now()

        def change_of(given: Vote | Mapping[str, Any]) -> Change:
            vote = given if isinstance(given, Vote) else Vote(**given)
            return self._builder.vote(
                now, vote.item, vote.voter, vote.action, vote.at, vote.key, vote.count
            )

        expected = "a Vote, or a dict of vote's arguments"
        return self._apply(_changes_of("votes", votes, change_of, expected))

    def withdraw(
        self,
        item: Name,
        *,
        voter: Name | None = None,
        action: str = "click",
        key: Name | None = None,
    ) -> bool:
        """Take back a voter's votes of one action, or the anonymous vote with a key.

        Args:
            item: What was voted for.
            voter: Who voted.
            action: The action that was voted with.
            key: The key of an anonymous vote. It is not used if there is a `voter`.

        Returns:
            Whether there was such a vote.

        Raises:
            InputError: An argument cannot be used, or neither `voter` nor `key` is given.
            StoreError: The store cannot be reached.
        """
        return self._apply([self._builder.withdrawal(item, voter, action, key)]) > 0

    def forget(self, voter: Name) -> int:
        """Erase a voter, from the backup too. The board ends as if they had never voted.

        An item that was born at their vote is born at the next, and one that had nothing else is
        gone. They can vote again.

        Args:
            voter: Who is to be erased.

        Returns:
            How many votes they had.

        Raises:
            InputError: The name cannot be used.
            StoreError: The store or its backup cannot be reached, perhaps after some votes were
                erased. It is safe to call again.
        """
        return forget_voter(self._store, to_stored("voter", voter, VOTER_BYTES))

    def add(
        self,
        item: Name,
        *,
        created: datetime | None = None,
        base_points: float | None = None,
        penalty: float | None = None,
        tags: Iterable[Name] | None = None,
    ) -> None:
        """Make an item, or change it. What is left out stays as it is.

        Args:
            item: Its name, of up to 1,000 bytes.
            created: Its birth, with a time zone. A future time is as if left out, and a new item
                is then born now.
            base_points: Added to its votes' points; from 0 to a billion.
            penalty: Multiplies its score, or on a reddit board its points; from 0 to 1,000.
            tags: The lists that it is on besides the whole one, in place of those it had: up to 32,
                each of up to 255 bytes.

        Raises:
            InputError: An argument cannot be used.
            StoreError: The store cannot be reached.
        """
        change = self._builder.addition(self._now(), item, created, base_points, penalty, tags)
        self._apply([change])

    def add_many(self, items: Iterable[Mapping[str, Any]]) -> None:
        """Make or change many items. All are checked before any is added.

        Args:
            items: A dict of `add`'s arguments for each.

        Raises:
            InputError: An item cannot be used. The message gives its position.
            StoreError: The store cannot be reached, perhaps after some items were added.
        """

        def change_of(arguments: Mapping[str, Any]) -> Change:
            return self._builder.addition(self._now(), **arguments)

        self._apply(_changes_of("items", items, change_of, "a dict of add's arguments"))

    def merge(self, item: Name, *, into: Name) -> None:
        """Give an item's votes, present and future, to another.

        A voter still counts once, base points add up, and the earlier birth stays.

        Args:
            item: The item that leaves the list.
            into: The item that takes its votes, and whose block, penalty and tags apply.

        Raises:
            InputError: A name cannot be used.
            StoreError: The store cannot be reached.
        """
        name_of = self._builder.item_name
        self._apply([MergeItem(name_of(item), self._now(), name_of(into))])

    def remove(self, item: Name) -> bool:
        """Forget an item, its votes and any block on it. A later vote starts it afresh.

        Args:
            item: Its name.

        Returns:
            Whether the board had the item.

        Raises:
            InputError: The name cannot be used.
            StoreError: The store cannot be reached.
        """
        return self._apply([RemoveItem(self._builder.item_name(item))]) > 0

    def block(self, item: Name) -> None:
        """Keep an item off the list until `unblock`. Its votes are still recorded.

        Args:
            item: Its name. The board need not have it yet.

        Raises:
            InputError: The name cannot be used.
            StoreError: The store cannot be reached.
        """
        self._apply([BlockItem(self._builder.item_name(item), self._now(), blocked=True)])

    def unblock(self, item: Name) -> None:
        """Let a blocked item back on the list, with all its votes.

        Args:
            item: Its name.

        Raises:
            InputError: The name cannot be used.
            StoreError: The store cannot be reached.
        """
        self._apply([BlockItem(self._builder.item_name(item), self._now(), blocked=False)])

    def block_words(self, words: Iterable[str]) -> None:
        """On a board with `normalize`, keep every term that has one of these words off the list.

        Args:
            words: Words or phrases of up to 100 bytes. They match whole words, except in scripts
                that run words together, such as Korean and Chinese, where they match anywhere.

        Raises:
            InputError: A word cannot be used, the board would have over 10,000, or it is no board
                of terms.
            StoreError: The store cannot be reached.
        """
        change = self._builder.word_block(words, blocked=True)
        if (count := len(self._store.state().blocked_words.union(change.words))) > MOST_WORDS:
            raise InputError(
                f'Board "{self.name}" would have {count:,} blocked words. Keep at most '
                f"{MOST_WORDS:,}."
            )
        self._apply([change])

    def unblock_words(self, words: Iterable[str]) -> None:
        """Take words off the blocked ones. Their terms come back with all their votes.

        Args:
            words: Words or phrases, as they were blocked.

        Raises:
            InputError: A word cannot be used, or the board is no board of terms.
            StoreError: The store cannot be reached.
        """
        self._apply([self._builder.word_block(words, blocked=False)])

    def blocked_words(self) -> list[str]:
        """The words that `block_words` was given.

        Returns:
            The words, folded as the board's terms are, in order.

        Raises:
            StoreError: The store cannot be reached.
        """
        return sorted(map(from_stored, self._store.state().blocked_words))

    def top(
        self,
        count: int = 10,
        *,
        offset: int = 0,
        tag: Name | None = None,
        now: datetime | None = None,
    ) -> list[Ranked]:
        """The list as it stands at a time.

        Args:
            count: The most items to give.
            offset: How many to skip from the top.
            tag: Give only the items that have this tag.
            now: The time, with a time zone; None for the present. A time in the past leaves out
                later votes and items, and has to read the whole board.

        Returns:
            The items, highest score first. Ties go to the newer item, then by name.

        Raises:
            InputError: An argument cannot be used.
            StoreError: The store cannot be reached.
        """
        count = whole_number("count", count, 0, MOST_COUNT)
        offset = whole_number("offset", offset, 0, MOST_COUNT)
        moment = self._moment(now)
        wanted_tag = _stored_tag(tag)
        if not count:
            return []
        best = top_standings(moment, offset + count, wanted_tag)
        return [
            Ranked(from_stored(standing.item.label), standing.score, standing.item.points)
            for standing in best[offset:]
        ]

    def rank(
        self, item: Name, *, tag: Name | None = None, now: datetime | None = None
    ) -> int | None:
        """An item's exact place. It takes about as long as `top` down to that place.

        Args:
            item: Its name. A merged item has the place of the one that took its votes.
            tag: Count only the items that have this tag.
            now: The time, as for `top`.

        Returns:
            The place, from 1, or None if the item is not on that list.

        Raises:
            InputError: An argument cannot be used.
            StoreError: The store cannot be reached.
        """
        return place_of(self._moment(now), self._builder.item_name(item), _stored_tag(tag))

    def scores(
        self, items: Iterable[_GivenName], *, now: datetime | None = None
    ) -> dict[_GivenName, float]:
        """The scores of some items, such as those of a page, wherever they are on the list.

        Args:
            items: Their names. A merged item has the score of the one that took its votes.
            now: The time, with a time zone; None for the present.

        Returns:
            The scores under the names as they were given, and in that order. Items that are not
            listed are left out.

        Raises:
            InputError: An argument cannot be used.
            StoreError: The store cannot be reached.
        """
        names = {item: self._builder.item_name(item) for item in several("items", items)}
        found = self._moment(now).survivors(names.values())
        standings = {item: found[name].standing() for item, name in names.items() if name in found}
        return {item: standing.score for item, standing in standings.items() if standing}

    def explain(self, item: Name, *, now: datetime | None = None) -> Explanation | None:
        """How an item comes by its score.

        Args:
            item: Its name. For a merged item, the one that took its votes is explained.
            now: The time, with a time zone; None for the present.

        Returns:
            The parts of its score, or None if the board does not know the item.

        Raises:
            InputError: An argument cannot be used.
            StoreError: The store cannot be reached.
        """
        name = self._builder.item_name(item)
        found = self._moment(now).survivors([name]).get(name)
        return explain_item(found) if found else None

    def votes(self) -> Iterator[Vote]:
        """Read every vote that has not expired.

        Yields:
            The votes, in no set order. `vote_many` takes them back.

        Raises:
            StoreError: The store cannot be reached.
        """
        for vote in self._store.read_votes():
            # After a merge, a spelling is another term's.
            is_own_spelling = vote.spelling and self._builder.term(vote.spelling).name == vote.item
            yield Vote(
                item=vote.spelling if is_own_spelling else from_stored(vote.item),
                voter=from_stored(vote.voter) or None,
                action=vote.action,
                at=utc_time(vote.at),
                key=from_stored(vote.key) or None,
                count=vote.times,
            )

    def close(self) -> None:
        """Bring the backup up to date, and let go of the connections.

        Raises:
            StoreError: This board has made changes, and its backup cannot be brought up to date.
        """
        if self._finalizer.detach():
            self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Board {self.name!r}: {self._builder.settings.formula}>"

    def _now(self) -> float:
        if self._clock:
            return epoch_seconds("The clock's time", self._clock())
        return round(time.time(), 6)  # to the microsecond, as a datetime is

    def _moment(self, now: datetime | None) -> Moment:
        present = self._now()
        time = present if now is None else epoch_seconds("now", now)
        return Moment(self._store, time, is_given=now is not None, is_future=time > present)

    def _apply(self, changes: Sequence[Change]) -> int:
        """Make the changes in order and in batches. Gives how many had an effect."""
        outcomes: list[Outcome] = []
        for start in range(0, len(changes), self._batch_size):
            outcomes += self._store.apply(changes[start : start + self._batch_size])
            if start:
                progress.report("Voting", len(outcomes), len(changes))
        if too_old := outcomes.count(Outcome.TOO_OLD):
            votes_are = counted(too_old, "vote is", "votes are")
            warn(
                f'Board "{self.name}": {votes_are} older than its retention, counted back from '
                "its latest vote, and so left out. Set a longer retention to keep such votes."
            )
        return outcomes.count(Outcome.DONE)


def _close_unattended(store: BoardStore) -> None:
    """There is no caller to raise an error to."""
    try:
        store.close()
    except StoreError as error:
        _log.warning("A board was closed before its backup was up to date. %s", error)


def _stored_tag(tag: Name | None) -> str | None:
    return None if tag is None else stored_tag(tag)


def _changes_of(
    argument: str, values: Iterable[_Given], change_of: Callable[[_Given], Change], expected: str
) -> list[Change]:
    """A change for each of an argument's values. An error names the position of its value."""
    changes = []
    for position, value in enumerate(values):
        try:
            changes.append(change_of(value))
        except TypeError:
            raise InputError(f"{argument}[{position}] is {value!r:.60}. Give {expected}.") from None
        except InputError as error:
            raise InputError(f"{argument}[{position}]: {error}") from None
    return changes
