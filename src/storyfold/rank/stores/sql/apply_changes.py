"""What each change does to a board in SQL. redis/ledger.lua is the twin of this file."""

from collections.abc import Sequence
from typing import Any

from storyfold.rank.stores.contract import DONE, NO_EFFECT, TOO_OLD, Change, State
from storyfold.rank.stores.sql.rows import Shelf
from storyfold.rank.tally import NEVER, Ballot, Item


class Ledger:
    """Lives for one transaction, or for one slice of a long one."""

    def __init__(self, shelf: Shelf, state: State) -> None:
        self._shelf = shelf
        self.settings, self.latest, self.mark = state
        self._changed: dict[str, Item] = {}

    @property
    def horizon(self) -> float:
        """Votes and items up to this time have expired, whether or not they are deleted yet."""
        return self.latest - self.settings.retention

    def apply(self, changes: Sequence[Change]) -> list[int]:
        self._shelf.read_ahead(
            (change[1] for change in changes if change[0] != "reach"),
            (tuple(change[1:5]) for change in changes if change[0] == "vote"),
        )
        return [_CHANGES[kind](self, *arguments) for kind, *arguments in changes]

    def write(self) -> None:
        """Write each changed item with a fresh bound."""
        bounds = []
        for item in self._changed.values():
            self.settle(item, self.mark)
            if not item.blocked:
                item.due = min(item.due, item.touched)
            listed = item.is_listed(self.settings, self.mark)
            bounds.append((item, item.score(self.settings, self.mark) if listed else None))
        self._shelf.write(bounds)
        self._changed = {}

    def settle(self, item: Item, time: float) -> None:
        """Take out of the sums the votes that have stopped counting by `time`."""
        edge = time - self.settings.vote_lifetime
        if item.oldest <= edge:
            if item.touched <= edge:
                item.total, item.mass, item.spellings, item.oldest = 0.0, 0.0, {}, NEVER
            else:
                for ballot in self._shelf.between(item.name, item.cut, edge):
                    item.count(ballot, self.settings, -1)
                item.oldest = self._shelf.first_after(item.name, edge)
        item.cut = max(item.cut, edge)

    def tighten(self, names: Sequence[str]) -> list[Item]:
        self._shelf.read_ahead(names)
        return [item for name in names if (item := self._take(name))]

    def sweep(self, names: Sequence[str]) -> None:
        """Delete what has expired of these items."""
        for item in self.tighten(names):
            self.settle(item, self.mark)
            self._shelf.drop_ballots_until(item.name, self.horizon)
            item.due = self._shelf.first_after(item.name, self.horizon)

    def recount(self, names: Sequence[str]) -> None:
        for old in self.tighten(names):
            item = self._new(
                Item(*old.facts(), cut=self.mark - self.settings.vote_lifetime, due=old.due)
            )
            for ballot in self._shelf.between(item.name, item.cut):
                item.count(ballot, self.settings)

    def _vote(self, *fields: Any) -> int:
        ballot = Ballot._make(fields)
        if ballot.at <= self.horizon:
            return TOO_OLD
        self._reach(ballot.at)
        return self._cast(self._home(ballot.item), ballot)

    def _cast(self, item: Item, ballot: Ballot) -> int:
        if ballot.item != item.name:
            spelling = ballot.spelling or ballot.item * self.settings.normalize
            ballot = ballot._replace(item=item.name, spelling=spelling)
        apart = self.settings.scoring.repeat_after() if ballot.voter else NEVER
        for earlier in self._shelf.ballots_by(ballot[:4]):
            if earlier.at > self.horizon and abs(earlier.at - ballot.at) < apart:
                return NO_EFFECT
        if not item.fixed:
            item.created = min(item.created or NEVER, ballot.at)
        return self._record(item, ballot)

    def _record(self, item: Item, ballot: Ballot) -> int:
        self._shelf.keep(ballot)
        item.count(ballot, self.settings)
        item.touched, item.due = max(item.touched, ballot.at), min(item.due, ballot.at)
        return DONE

    def _withdraw(self, name: str, action: str, voter: str, key: str) -> int:
        name, item = self._follow(name)
        who = (name, action, voter, key)
        ballots = self._shelf.ballots_by(who)
        if not item or not any(ballot.at > self.horizon for ballot in ballots):
            return NO_EFFECT
        for ballot in ballots:
            item.count(ballot, self.settings, -1)
        self._shelf.drop_ballots_by(who)
        if voter in item.voters:
            self.recount([name])
        return DONE

    def _add(
        self,
        name: str,
        clock: float,
        created: float | None,
        base: float | None,
        penalty: float | None,
    ) -> int:
        self._reach(created or 0.0)
        item = self._home(name, clock)
        if created or not item.created:
            item.created, item.fixed = created or clock, True
            self._reach(item.created)
        item.base = item.base if base is None else base
        item.penalty = item.penalty if penalty is None else penalty
        return DONE

    def _block(self, name: str, clock: float, blocked: bool) -> int:
        self._home(name, clock).blocked = blocked
        return DONE

    def _merge(self, name: str, clock: float, into: str) -> int:
        source, target = self._home(name, clock), self._home(into, clock)
        if source is target:
            return NO_EFFECT
        if births := [item.created for item in (source, target) if item.created]:
            target.created, target.fixed = min(births), target.fixed or source.fixed
        target.base += source.base
        ballots = self._shelf.between(source.name, self.horizon)
        self._shelf.read_ahead([], ((target.name, *ballot[1:4]) for ballot in ballots))
        for ballot in sorted(ballots, key=lambda ballot: ballot.at):
            self._cast(target, ballot)
        self._drop(source.name)
        self._new(Item(source.name, touched=source.touched, merged_into=target.name))
        return DONE

    def _remove(self, name: str) -> int:
        if not self._take(name):
            return NO_EFFECT
        self._drop(name)
        return DONE

    def _put(self, *facts: Any) -> int:
        self._new(Item(*facts))
        return DONE

    def _keep(self, *fields: Any) -> int:
        return self._record(
            self._take(fields[0]) or self._new(Item(fields[0])), Ballot._make(fields)
        )

    def _reach(self, time: float) -> int:
        if time > self.latest:
            self.latest, self.mark = time, max(self.mark, time)
        return DONE

    def _take(self, name: str) -> Item | None:
        """The item, to be changed, unless there is none or it has expired."""
        if item := self._shelf.item(name):
            if item.touched > self.horizon or item.blocked:
                self._changed[name] = item
                return item
            self._drop(name)
        return None

    def _follow(self, name: str) -> tuple[str, Item | None]:
        while (item := self._take(name)) and item.merged_into is not None:
            item.touched, name = max(item.touched, self.latest), item.merged_into
        return name, item

    def _home(self, name: str, clock: float = 0.0) -> Item:
        """The item that has this name's votes, made if need be."""
        name, item = self._follow(name)
        item = item or self._new(Item(name))
        if clock:
            item.touched = max(item.touched, clock, self.latest)
        return item

    def _new(self, item: Item) -> Item:
        self._changed[item.name] = item
        return self._shelf.put(item)

    def _drop(self, name: str) -> None:
        self._shelf.drop(name)
        self._changed.pop(name, None)


_KINDS = ("vote", "withdraw", "add", "block", "merge", "remove", "put", "keep", "reach")
_CHANGES = {kind: getattr(Ledger, f"_{kind}") for kind in _KINDS}
