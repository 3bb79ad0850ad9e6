"""Reading a board from Redis: the script's replies as states, items and votes."""

import struct
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, Protocol

from storyfold.rank.items import CountedItem, StoredItem, StoredVote
from storyfold.rank.settings import settings_from_json
from storyfold.rank.stores.contract import BoardState, Cursor, ItemPage, NamedItems, RedisCursor
from storyfold.rank.stores.redis.connection import Argument

SCAN_START = SCAN_END = b"0"  # Redis' cursor at both ends of a scan
_ITEMS_A_CALL = 200
# As script/reading_calls.lua packs them.
_BRIEF_NUMBERS = struct.Struct("<d?dd?ddddddId")
_OTHER_NUMBERS = struct.Struct("<dd")


class RunCall(Protocol):
    """Runs one of the script's calls, and gives its reply."""

    def __call__(self, call: str, /, *arguments: Argument) -> Any: ...


class RedisReader:
    """Reads a board in slices, so that Redis is never blocked for long."""

    def __init__(self, run: RunCall) -> None:
        self._run = run

    def state(self) -> BoardState:
        return _state(self._run("state"))

    def page(self, now: float, size: int, after: Cursor | None, tag: str | None) -> ItemPage:
        start = after if isinstance(after, RedisCursor) else ()
        state_reply, members_and_scores, item_replies = self._run(
            "page", now, size, tag or "", *start
        )
        state = _state(state_reply)
        bounds = [-float(minus_bound) for minus_bound in members_and_scores[1::2]]
        cursor = None
        if len(item_replies) == size:
            member, minus_bound = members_and_scores[-2:]
            cursor = RedisCursor(minus_bound, member)
        items = list(map(_brief_item, item_replies))
        return ItemPage(state, max(now, state.bounds_time), bounds, items, cursor)

    def named(self, now: float, names: Sequence[str]) -> NamedItems:
        state_reply, item_replies = self._run("named", now, *names)
        state = _state(state_reply)
        return NamedItems(state, max(now, state.bounds_time), list(map(_item, item_replies)))

    def traces_of(self, voter: str) -> dict[str, int]:
        return {name.decode(): votes for name, votes in self._scan("traces", voter)}

    def read_items(self) -> Iterator[StoredItem]:
        seen = set()  # a scan may give an entry twice
        for item in map(_item, self._scan("items")):
            if item.name not in seen:
                seen.add(item.name)
                yield item.without_sums()

    def read_votes(self, name: str | None = None) -> Iterator[StoredVote]:
        all_names = (item.name for item in self.read_items()) if name is None else iter([name])
        while names := list(islice(all_names, _ITEMS_A_CALL)):
            yield from self._votes_of(names)

    def _scan(self, call: str, *arguments: Argument) -> Iterator[Any]:
        """The entries from a call that takes a cursor, and gives the next with a slice of them."""
        cursor = SCAN_START
        while True:
            cursor, entries = self._run(call, cursor, *arguments)
            yield from entries
            if cursor == SCAN_END:
                return

    def _votes_of(self, names: list[str]) -> Iterator[StoredVote]:
        seen = set()
        cursor = SCAN_START
        while names:
            cursor, items_finished, replies = self._run("votes", cursor, *names)
            names = names[items_finished:]
            for item, source, at, times, spelling in replies:
                if (item, source, at) not in seen:
                    seen.add((item, source, at))
                    action, voter, key = source.decode().split("\0")
                    yield StoredVote(
                        item.decode(), action, voter, key, float(at), times, spelling.decode()
                    )


def _state(reply: list[bytes]) -> BoardState:
    settings, latest, bounds_time, words = reply
    return BoardState(
        settings_from_json(settings), float(latest), float(bounds_time), words.decode()
    )


def _item(reply: list[Any]) -> CountedItem:
    brief_reply, merged_into, founder, numbers, tags, actions = reply
    item = _brief_item(brief_reply)
    item.merged_into = merged_into.decode() or None
    item.founder = founder.decode()
    added, item.edited = _OTHER_NUMBERS.unpack(numbers)
    item.added = added or None
    item.tags = tuple(map(bytes.decode, tags))
    item.actions = {action: int(votes) for action, votes in _pairs(actions)}
    return item


def _brief_item(reply: list[Any]) -> CountedItem:
    """Enough to score and show a listed item."""
    name, numbers, spellings, voters = reply
    item = CountedItem(name.decode())
    (
        created,
        item.created_given,
        item.base_points,
        item.penalty,
        item.blocked,
        item.last_active,
        item.total,
        item.faded_total,
        item.long_total,
        item.newest,
        item.oldest,
        item.lagging_votes,
        item.lagging_from,
    ) = _BRIEF_NUMBERS.unpack(numbers)
    item.created = created or None
    if spellings:
        item.spellings = {spelling: int(uses) for spelling, uses in _pairs(spellings)}
    if voters:
        item.voters = {voter: float(at) for voter, at in _pairs(voters)}
    return item


def _pairs(keys_and_values: list[bytes]) -> Iterator[tuple[str, bytes]]:
    return zip(map(bytes.decode, keys_and_values[::2]), keys_and_values[1::2], strict=True)
