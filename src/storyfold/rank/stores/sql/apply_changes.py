"""What each change does to a board in SQL. Its twin is in ../redis/script."""

from collections.abc import Sequence
from operator import attrgetter

from storyfold.rank.changes import (
    AddItem,
    AdvanceTime,
    BlockItem,
    BlockWords,
    CastVote,
    Change,
    CopyItem,
    CopyVote,
    ForgetVoter,
    MergeItem,
    Outcome,
    RemoveItem,
    WithdrawVote,
)
from storyfold.rank.items import NEVER, CountedItem, StoredVote, VoteSource
from storyfold.rank.stores.sql.changed_items import ChangedItems


class ChangeApplier:
    def __init__(self, items: ChangedItems) -> None:
        self._items = items
        self._rows = items.rows
        self._settings = items.state().settings
        self._repeat_after = self._settings.scoring.repeat_after()

    def apply(self, changes: Sequence[Change]) -> list[Outcome]:
        self._rows.prefetch_items(
            change.name if isinstance(change, CopyItem) else change.item
            for change in changes
            if not isinstance(change, (AdvanceTime, BlockWords, ForgetVoter))
        )
        self._rows.prefetch_votes(
            change.source() for change in changes if isinstance(change, CastVote)
        )
        return [self._apply_one(change) for change in changes]

    def _apply_one(self, change: Change) -> Outcome:
        match change:
            case CastVote():
                return self._vote(change)
            case WithdrawVote():
                return self._withdraw(change)
            case AddItem():
                return self._add(change)
            case BlockItem():
                self._touch(change.item, change.clock).blocked = change.blocked
                return Outcome.DONE
            case MergeItem():
                return self._merge(change)
            case RemoveItem():
                return self._remove(change)
            case ForgetVoter():
                return self._forget(change)
            case BlockWords():
                return self._block_words(change)
            case CopyItem():
                self._items.put(CountedItem(*change))
                return Outcome.DONE
            case CopyVote():
                item = self._items.find(change.item) or self._items.put(CountedItem(change.item))
                self._record(item, change.source(), change)
                return Outcome.DONE
            case AdvanceTime():
                self._items.advance_time(change.latest)
                return Outcome.DONE

    def _vote(self, vote: CastVote) -> Outcome:
        if vote.at <= self._items.expired_until:
            return Outcome.TOO_OLD
        self._items.advance_time(vote.at)
        return self._record_unless_repeated(self._find_or_make(vote.item), vote)

    def _record_unless_repeated(self, item: CountedItem, vote: StoredVote) -> Outcome:
        if vote.item != item.name:
            # The vote is for a merged item. Among search terms, that name is one more spelling.
            if self._settings.normalize and not vote.spelling:
                vote = vote._replace(spelling=vote.item)
            vote = vote._replace(item=item.name)
        source = vote.source()
        repeat_after = self._repeat_after if vote.voter else NEVER
        for earlier in self._rows.votes_around(source, vote.at):
            if earlier.at > self._items.expired_until and abs(earlier.at - vote.at) < repeat_after:
                return Outcome.NO_EFFECT
        if not item.created_given and vote.at < (item.created or NEVER):
            item.created = vote.at
            item.founder = vote.voter
        self._record(item, source, vote)
        return Outcome.DONE

    def _record(self, item: CountedItem, source: VoteSource, vote: StoredVote) -> None:
        self._rows.add_vote(source, vote)
        item.count(vote, self._settings)
        # Not max and min, whose calls would slow every vote.
        if vote.at > item.last_active:
            item.last_active = vote.at
        if vote.at < item.cleanup_due:
            item.cleanup_due = vote.at

    def _withdraw(self, change: WithdrawVote) -> Outcome:
        _, item = self._follow_merges(change.item)
        if not item:
            return Outcome.NO_EFFECT
        source = change._replace(item=item.name)
        votes = self._rows.votes_of(source)
        if not any(vote.at > self._items.expired_until for vote in votes):
            return Outcome.NO_EFFECT
        self._erase(item, change.voter, votes)
        return Outcome.DONE

    def _erase(self, item: CountedItem, voter: str, votes: Sequence[StoredVote]) -> None:
        """Take out one voter's votes, which are all those of their sources."""
        for vote in votes:
            item.count(vote, self._settings, sign=-1)
        for source in {vote.source() for vote in votes}:
            self._rows.delete_votes_of(source)
        if voter in item.voters:
            # Only the latest voters are remembered, and an earlier one may now be among them.
            most = self._settings.min_voters
            item.voters = self._rows.latest_voters(item.name, item.counted_after, most)

    def _forget(self, change: ForgetVoter) -> Outcome:
        self._rows.prefetch_items(change.items)
        followed = (self._follow_merges(name) for name in change.items)
        items = {name: item for name, item in followed if item}
        for name, votes in self._rows.votes_by(change.voter, list(items)).items():
            self._forget_on(items[name], change.voter, votes)
        return Outcome.DONE

    def _forget_on(self, item: CountedItem, voter: str, votes: Sequence[StoredVote]) -> None:
        self._erase(item, voter, votes)
        times = [vote.at for vote in votes if vote.at > self._items.expired_until]
        voted_at_birth = item.created in times and item.created != item.added
        gave_birth = item.founder == voter if item.founder else voted_at_birth
        if gave_birth:
            item.founder = ""
        if gave_birth and item.created and item.created > self._items.expired_until:
            self._take_next_birth(item, item.created)
        elif not times:
            return
        last_vote = self._rows.last_vote_after(item.name, self._items.expired_until)
        item.last_active = max(item.edited, last_vote, item.created or 0.0)
        self._items.find(item.name)  # deletes it, if only those votes kept it from expiring

    def _take_next_birth(self, item: CountedItem, former: float) -> None:
        first_vote = self._rows.first_vote_after(item.name, self._items.expired_until)
        if item.added and item.added <= first_vote:
            item.created = item.added
            item.created_given = True
        elif first_vote < NEVER:
            # A merged item may have been given a birth that is later than its own votes.
            item.created = max(first_vote, former)
        else:
            item.created = None

    def _block_words(self, change: BlockWords) -> Outcome:
        before = self._items.state().blocked_words
        words = before.union(change.words) if change.blocked else before.difference(change.words)
        self._items.word_lines = "\n".join(sorted(words))
        return Outcome.DONE

    def _add(self, change: AddItem) -> Outcome:
        self._items.advance_time(change.created or 0.0)
        item = self._touch(change.item, change.clock)
        if change.created or not item.created:
            item.created = change.created or change.clock
            item.created_given = True
            item.added = item.created
            item.founder = ""
            self._items.advance_time(item.created)
        item.added = item.added or change.clock
        if change.tags is not None and tuple(change.tags) != item.tags:
            self._rows.delete_tags(item)
            item.tags = tuple(change.tags)
        if change.base_points is not None:
            item.base_points = change.base_points
        if change.penalty is not None:
            item.penalty = change.penalty
        return Outcome.DONE

    def _merge(self, change: MergeItem) -> Outcome:
        merged = self._touch(change.item, change.clock)
        target = self._touch(change.into, change.clock)
        if merged is target:
            return Outcome.NO_EFFECT
        if merged.created and merged.created < (target.created or NEVER):
            target.created = merged.created
            target.founder = merged.founder
        if merged.added and merged.added < (target.added or NEVER):
            target.added = merged.added
        target.created_given = target.created_given or merged.created_given
        target.base_points += merged.base_points
        votes = self._rows.votes_between(merged.name, self._items.expired_until)
        self._rows.prefetch_votes(
            VoteSource(target.name, vote.action, vote.voter, vote.key) for vote in votes
        )
        for vote in sorted(votes, key=attrgetter("at")):
            self._record_unless_repeated(target, vote)
        self._items.delete(merged.name)
        self._items.put(
            CountedItem(merged.name, last_active=merged.last_active, merged_into=target.name)
        )
        return Outcome.DONE

    def _remove(self, change: RemoveItem) -> Outcome:
        if not self._items.find(change.item):
            return Outcome.NO_EFFECT
        self._items.delete(change.item)
        return Outcome.DONE

    def _follow_merges(self, name: str) -> tuple[str, CountedItem | None]:
        """The name that has this one's votes, and its item. Using a merged name keeps it alive."""
        item = self._items.find(name)
        while item and item.merged_into is not None:
            item.last_active = max(item.last_active, self._items.latest)
            name = item.merged_into
            item = self._items.find(name)
        return name, item

    def _find_or_make(self, name: str) -> CountedItem:
        """The item that has this name's votes, made if need be."""
        name, item = self._follow_merges(name)
        return item or self._items.put(CountedItem(name))

    def _touch(self, name: str, clock: float) -> CountedItem:
        """As `_find_or_make`, and count the change as activity, which puts off the item's expiry."""
        item = self._find_or_make(name)
        item.edited = max(item.edited, clock, self._items.latest)
        item.last_active = max(item.last_active, item.edited)
        return item
