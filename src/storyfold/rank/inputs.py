"""What callers give a board, checked and put in the form that stores keep."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import Enum
from numbers import Integral
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, TypeVar
from uuid import UUID

from storyfold.errors import InputError, number, whole_number
from storyfold.rank.changes import AddItem, BlockWords, CastVote, WithdrawVote
from storyfold.rank.settings import BoardSettings
from storyfold.text.unicode import normalize, single_spaced

_ITEM_BYTES = 1000
VOTER_BYTES = 255
BOARD_BYTES = 100
_TAG_BYTES = 255
_MOST_TAGS = 32
_WORD_BYTES = 100
MOST_WORDS = 10_000
MOST_COUNT = 10**9
EARLIEST = 365 * 86400  # 1971
_LATEST = 7_258_118_400  # 2200
_MOST_BYTES_A_CHARACTER = 4
_INVISIBLE = re.compile("[\x00-\x08\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_ESCAPED = re.compile("\x01([\x01\x02])")

_Given = TypeVar("_Given")
Name: TypeAlias = str | int | UUID  # of an item, voter, key or tag; it is stored as its text


@dataclass(frozen=True, slots=True, kw_only=True)
class Vote:
    """One vote, as `Board.vote_many` takes it and `Board.votes` gives it.

    Attributes:
        item: What the vote is for.
        voter: Who voted; None if the vote is anonymous.
        action: One of the board's weighted actions.
        at: When it was cast, with a time zone; None for now.
        key: Makes an anonymous vote safe to send again. With a voter it is ignored.
        count: How many anonymous votes this one stands for.
    """

    item: str
    voter: str | None = None
    action: str = "click"
    at: datetime | None = None
    key: str | None = None
    count: int = 1

    if TYPE_CHECKING:
        # It takes any name that `Board.vote` does. The fields are typed as `Board.votes` fills them.
        def __init__(
            self,
            *,
            item: Name,
            voter: Name | None = None,
            action: str = "click",
            at: datetime | None = None,
            key: Name | None = None,
            count: int = 1,
        ) -> None: ...


class SearchTerm(NamedTuple):
    name: str  # the form that is counted
    spelling: str  # the form that is shown


class ChangeBuilder:
    """Checks the arguments of one board's calls against its settings, and makes changes of them.

    Attributes:
        settings: The board's, as they were when last read.
    """

    def __init__(
        self, board_name: str, settings: BoardSettings, read_settings: Callable[[], BoardSettings]
    ) -> None:
        self.settings = settings
        self._board_name = board_name
        self._read_settings = read_settings

    def refresh_settings(self) -> BoardSettings:
        self.settings = self._read_settings()
        return self.settings

    def vote(
        self,
        now: float,
        item: Name,
        voter: Name | None,
        action: str,
        at: datetime | None,
        key: Name | None,
        count: int,
    ) -> CastVote:
        # For speed, the usual count and a known action skip their checks.
        if count != 1 or type(count) is not int:
            count = whole_number("count", count, 1, MOST_COUNT)
            if voter is not None and count > 1:
                raise InputError(
                    f"count is {count}, but a voter counts once. Leave one of them out."
                )
        if self.settings.normalize:
            name, spelling = self._stored_term(item)
        else:
            name = to_stored("item", item)
            spelling = ""
        time = now if at is None else min(epoch_seconds("at", at), now)
        if type(action) is not str or action not in self.settings.weights:
            self._check_action(action)
        if voter is not None:
            stored_voter = to_stored("voter", voter, VOTER_BYTES)
            return CastVote(name, action, stored_voter, "", time, count, spelling)
        return CastVote(name, action, "", _stored_key(key), time, count, spelling)

    def withdrawal(
        self, item: Name, voter: Name | None, action: str, key: Name | None
    ) -> WithdrawVote:
        if voter is None and key is None:
            raise InputError("withdraw needs to know whose vote it is. Give voter or key.")
        name = self.item_name(item)
        self._check_action(action)
        if voter is not None:
            return WithdrawVote(name, action, to_stored("voter", voter, VOTER_BYTES), key="")
        return WithdrawVote(name, action, voter="", key=_stored_key(key))

    def addition(
        self,
        now: float,
        item: Name,
        created: datetime | None = None,
        base_points: float | None = None,
        penalty: float | None = None,
        tags: Iterable[Name] | None = None,
    ) -> AddItem:
        born = None if created is None else epoch_seconds("created", created)
        if born is not None and born > now:
            # As if not given, so that sending a future time again does not keep the item young.
            born = None
        name = self.item_name(item)
        if base_points is not None:
            base_points = number("base_points", base_points, 0, 1e9)
        if penalty is not None:
            penalty = number("penalty", penalty, 0, 1e3)
        stored_tags = None if tags is None else _stored_tags(tags)
        return AddItem(name, now, born, base_points, penalty, stored_tags)

    def word_block(self, words: Iterable[str], *, blocked: bool) -> BlockWords:
        if not self.settings.normalize:
            raise InputError(
                f'Board "{self._board_name}" is no board of search terms, so it cannot block by '
                "word. Block the item itself, or make the board with normalize=True (--normalize)."
            )
        stored = set()
        for position, word in enumerate(several("words", words)):
            what = f"words[{position}]"
            to_stored(what, word, _WORD_BYTES)
            stored.add(to_stored(what, self.term(str(word)).name, _WORD_BYTES))
        return BlockWords(sorted(stored), blocked)

    def item_name(self, item: Name) -> str:
        """The name that the item is stored under."""
        return self._stored_term(item).name if self.settings.normalize else to_stored("item", item)

    def term(self, text: str) -> SearchTerm:
        return normalized(text, ignore_spaces=self.settings.ignore_spaces)

    def _stored_term(self, item: Name) -> SearchTerm:
        """An item of a board that normalises. The spelling is "" if it is the same as the name."""
        to_stored("item", item)  # refuses what any board would
        name, spelling = self.term(str(item))
        stored_name = to_stored("The normalised item", name)
        return SearchTerm(stored_name, "" if spelling == name else to_stored("item", spelling))

    def _check_action(self, action: object) -> None:
        # Another process may have added the action since this one opened the board.
        if isinstance(action, str) and (
            action in self.settings.weights or action in self.refresh_settings().weights
        ):
            return
        raise InputError(
            f'Board "{self._board_name}" has no action {action!r:.40}. Use one of '
            f"{', '.join(self.settings.weights)}, or add it to the board's weights."
        )


def to_stored(what: str, text: object, most_bytes: int = _ITEM_BYTES) -> str:
    """The text without NUL, which PostgreSQL cannot hold. The escape keeps the order of names."""
    if type(text) is not str:
        if isinstance(text, bool) or not isinstance(text, str | Integral | UUID):
            raise InputError(f"{what} is {text!r:.40}. Give a string, a whole number or a UUID.")
        text = str(text)
    if text.isprintable() and 0 < len(text) <= most_bytes // _MOST_BYTES_A_CHARACTER:
        return text
    text = text.replace("\x01", "\x01\x02").replace("\x00", "\x01\x01")
    try:
        size = len(text.encode())
    except UnicodeEncodeError:
        raise InputError(
            f"{what} {text!a:.40} holds half a surrogate pair. Give whole characters."
        ) from None
    if not size:
        raise InputError(f"{what} is empty (0 bytes). Give at least one character.")
    if size > most_bytes:
        raise InputError(
            f"{what} has {size:,} bytes. Give at most {most_bytes:,}; hash it if it is longer."
        )
    return text


def from_stored(text: str) -> str:
    """The inverse of `to_stored`."""
    if "\x01" not in text:
        return text
    return _ESCAPED.sub(lambda escape: chr(ord(escape[1]) - 1), text)


def normalized(text: str, *, ignore_spaces: bool = False) -> SearchTerm:
    """Fold a search term's width and spacing, and for its name also its case."""
    spelling = single_spaced(normalize("NFKC", _INVISIBLE.sub("", text)))
    name = normalize("NFKC", spelling.casefold())
    return SearchTerm(name.replace(" ", "") if ignore_spaces else name, spelling)


def several(what: str, names: Iterable[_Given]) -> Iterable[_Given]:
    """Refuses one name in place of a list of them, which would be read letter by letter."""
    if isinstance(names, str | bytes | Mapping) or not isinstance(names, Iterable):
        raise InputError(f"{what} is {names!r:.40}. Give a list, even if it has only one entry.")
    return names


def epoch_seconds(what: str, time: object) -> float:
    """A caller's time, which must have a zone and be from 1971 to 2199."""
    if not isinstance(time, datetime) or time.tzinfo is None:
        raise InputError(
            f"{what} is {time!r:.60}. Give a datetime with a time zone, such as datetime.now(UTC)."
        )
    timestamp = time.timestamp()
    if not EARLIEST <= timestamp < _LATEST:
        raise InputError(f"{what} is {time.isoformat()}. Give a time from 1971 to 2199.")
    return timestamp


def stored_tag(tag: Name) -> str:
    """Categories are often an Enum, whose members' own text is not their value."""
    return to_stored("A tag", tag.value if isinstance(tag, Enum) else tag, _TAG_BYTES)


def _stored_tags(tags: Iterable[Name]) -> list[str]:
    stored = sorted({stored_tag(tag) for tag in several("tags", tags)})
    if len(stored) > _MOST_TAGS:
        raise InputError(f"There are {len(stored):,} tags. Give an item at most {_MOST_TAGS}.")
    return stored


def _stored_key(key: Name | None) -> str:
    """Without a key it is random, so that sending a vote again after a lost reply cannot double it."""
    return os.urandom(10).hex() if key is None else to_stored("key", key, VOTER_BYTES)
