"""The newsroom's parts, joined. The server and the commands work here; `Newsroom` is its public face."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from os import PathLike
from typing import Any, TypeVar

import sqlalchemy as sa

from storyfold.db.bulk import rows_where
from storyfold.errors import InputError, NotFoundError, without_secrets
from storyfold.model import Member, Story
from storyfold.newsroom.feeds.subscriptions import Subscriptions, section_named
from storyfold.newsroom.grouping.grouper import Grouper
from storyfold.newsroom.ingest.accepting import (
    DELETED,
    NEW,
    UNCHANGED,
    UPDATED,
    Added,
    accept,
    recognised,
)
from storyfold.newsroom.ingest.arrivals import Arrival
from storyfold.newsroom.ingest.present import update_present, was_ended_by_guess
from storyfold.newsroom.ranking.boards import Heat
from storyfold.newsroom.ranking.lists import Listing, card_in, story_of
from storyfold.newsroom.storage.articles import member_of, members_of, with_bodies
from storyfold.newsroom.storage.database import (
    ARCHIVE,
    Record,
    Turn,
    moment_of,
    storable,
    story_name,
    story_row,
)
from storyfold.newsroom.storage.schema import articles
from storyfold.newsroom.storage.sign_outs import SignOuts
from storyfold.rank.explanation import Explanation
from storyfold.rank.inputs import normalized, seconds
from storyfold.rank.stores.contract import Change
from storyfold.rank.stores.opening import is_redis
from storyfold.stories.summary.cards import Card

Result = TypeVar("Result")
_LONGEST_TERM = 60


class Desk:
    def __init__(
        self,
        db: str | PathLike[str],
        redis: str | None = None,
        clock: Callable[[], datetime] | None = None,
    ) -> None:
        if redis is not None and not is_redis(redis):
            raise InputError(
                f"{without_secrets(str(redis))!r} is no Redis URL. Write it like redis://host:6379/0."
            )
        self.record = Record(db, clock)
        self.heat = Heat(self.record, redis)
        self.grouper = Grouper(self.record, self.heat)
        self.listing = Listing(self.record, self.heat)
        self.subscriptions = Subscriptions(self.record)
        self.sign_outs = SignOuts(self.record)
        row = self.record.row()
        with self.record.database.reading() as connection:
            needs_mending = was_ended_by_guess(connection, row)
        if needs_mending:
            self.edit(update_present)

    def add(
        self,
        arrivals: Sequence[Arrival],
        section: str = "",
        patience: float = float("inf"),
        settings: Mapping[str, float] | None = None,
    ) -> Added:
        """Accept the articles and the settings, all or none, and wait so many seconds for grouping."""
        section = section_named(section)
        with self.record.turn() as turn:
            ticket, known = turn.row.ticket, recognised(turn.connection, arrivals)
            outcomes = Counter(accept(turn, known, section=section))
            if settings:
                turn.configure(settings)
        names = [arrival.name for arrival in known]
        self.grouper.nudge()
        if patience:
            self.grouper.finish(ticket, patience)
        placed = sa.select(articles.c.name, articles.c.story_id, articles.c.waiting)
        with self.record.database.reading() as connection:
            found = {
                r.name: story_name(r.story_id)
                for r in rows_where(connection, placed, articles.c.name, names)
                if not r.waiting
            }
        counts: dict[str, Any] = {
            outcome: outcomes[outcome] for outcome in (NEW, UPDATED, UNCHANGED, DELETED)
        }
        return Added(ids=names, story_ids=list(map(found.get, names)), **counts)

    def article_count(self) -> int:
        with self.record.database.reading() as connection:
            return connection.execute(sa.select(sa.func.count()).select_from(articles)).scalar_one()

    def settle(self) -> None:
        """Return once everything accepted so far is grouped and ranked."""
        self.grouper.finish(self.record.row().ticket)

    def edit(self, change: Callable[[Turn], Result]) -> Result:
        with self.record.turn() as turn:
            result = change(turn)
        self.record.changes += 1
        self.heat.flush()
        return result

    def moment(self, now: datetime | str | None) -> datetime:
        """By default the clock's time; but an archive's is that of its latest article or vote."""
        if now not in (None, "latest"):
            return moment_of(seconds("now", now))
        latest, clock = self.record.row().latest, self.record.now()
        if not latest or (now is None and latest >= clock - ARCHIVE):
            return moment_of(max(clock, latest))
        return max(moment_of(latest), self.heat.stories.latest() or moment_of(latest))

    def story(self, name: str) -> tuple[Card, list[Member], Explanation | None]:
        with self.record.database.reading() as connection:
            row = story_row(connection, name)
            members = members_of(connection, [row.id])[row.id]
        why = self.heat.stories.explain(story_name(row.id), now=self.moment(None))
        return card_in(row, why.score if why else 0.0), members, why

    def stories(self, cards: Sequence[Card]) -> list[Story]:
        with self.record.database.reading() as connection:
            members = members_of(connection, [int(card.id[1:]) for card in cards])
        return [story_of(card, members[int(card.id[1:])]) for card in cards]

    def article(self, name: str) -> tuple[Member, str | None]:
        """With its story's id."""
        with self.record.database.reading() as connection:
            row = connection.execute(with_bodies().where(articles.c.name == storable(name))).first()
        if row is None:
            raise NotFoundError(
                f"There is no article {name!r:.40}. A story lists the ids of its articles."
            )
        return member_of(row), story_name(row.story_id) if row.story_id else None

    def is_hidden(self, story: str) -> bool:
        with self.record.database.reading() as connection:
            return bool(story_row(connection, story).hidden)

    def vote(self, story: str, *, undo: bool = False, **vote: Any) -> bool:
        if undo:
            change = self.heat.stories.withdrawal_change(self._present_name(story), **vote)
            return self.heat.story_votes.cast(change)
        return self.heat.story_votes.cast(self._vote_for(story, **vote))

    def vote_soon(self, story: str, *, voter: str, action: str) -> None:
        """For a reader, who must not be kept waiting if the store is busy."""
        self.heat.story_votes.cast_soon(self._vote_for(story, voter=voter, action=action))

    def count_search(self, query: str, voter: str | None) -> None:
        """Never waits for the store."""
        term, shown = normalized(query)
        if 0 < len(term) <= _LONGEST_TERM:
            change = self.heat.searches.vote_change(storable(shown), voter=voter)
            self.heat.search_votes.cast_soon(change)

    def close(self) -> None:
        try:
            self.grouper.stop()
            self.heat.close()
        finally:
            self.record.database.close()

    def _vote_for(self, story: str, **vote: Any) -> Change:
        """A vote on an archive is cast at the archive's time, so that it stays one."""
        return self.heat.stories.vote_change(
            self._present_name(story), at=self.moment(None), **vote
        )

    def _present_name(self, story: str) -> str:
        with self.record.database.reading() as connection:
            return story_name(story_row(connection, story).id)
