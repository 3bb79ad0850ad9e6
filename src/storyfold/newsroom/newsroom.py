"""Stored stories, for Python programs."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import datetime, timedelta, tzinfo
from os import PathLike
from typing import Any, Literal, Self

from storyfold.batch.columns import COLUMNS
from storyfold.errors import InputError
from storyfold.model import Story
from storyfold.newsroom import editing
from storyfold.newsroom.desk import Desk
from storyfold.newsroom.ingest.accepting import Added
from storyfold.newsroom.ingest.arrivals import arrivals_of
from storyfold.newsroom.ranking.lists import Filter, story_of
from storyfold.rank.board import Ranked
from storyfold.rank.stores.opening import DEFAULT_STORE
from storyfold.tables.frames import table_of
from storyfold.tables.roles import layout_of


class Newsroom:
    """Articles and their stories in a database, ranked by coverage and readers' votes.

    `db` is a SQLite file or a sqlite, mysql or postgresql URL. With `redis`, votes go there and are
    backed up in `db`. `tightness`, `window` and `retention` are stored, and apply from then on; a
    retention of `timedelta(0)`, the default, keeps everything. Safe to share between threads, and
    to use beside a running server.
    """

    def __init__(
        self,
        db: str | PathLike[str] = DEFAULT_STORE,
        *,
        redis: str | None = None,
        tightness: float | None = None,
        window: timedelta | None = None,
        retention: timedelta | None = None,
        clock: Callable[[], datetime] | None = None,
    ) -> None:
        self._desk = Desk(db, redis, clock)
        self._desk.record.configure(tightness=tightness, window=window, retention=retention)

    def add(
        self,
        rows: Any,
        *,
        columns: Mapping[str, Any] | None = None,
        timezone: str | tzinfo = "UTC",
        date_order: str | None = None,
        section: str = "",
    ) -> Added:
        """Store rows, as `group` takes them, and return once they are in stories.

        An article is known by its id, or else its link. Adding it again changes nothing, unless it
        was edited. A call that is refused stores nothing.
        """
        layout = layout_of(columns, timezone, date_order)
        arrivals, _ = arrivals_of(table_of(rows).without(COLUMNS), layout, self._desk.record.now())
        return self._desk.add(arrivals, section)

    def stories(
        self,
        count: int = 30,
        *,
        offset: int = 0,
        sort: str = "heat",
        section: str | None = None,
        language: str | None = None,
        min_size: int = 1,
        hidden: bool = False,
        now: datetime | Literal["latest"] | None = None,
    ) -> list[Story]:
        """By "heat", "newest", "size" or "outlets". With `hidden`, the hidden ones instead.

        With no article from the last three days, `now` is by default the latest article's time.
        """
        wanted = Filter(section, language, min_size, hidden=hidden)
        stories = self._desk.stories(
            self._desk.listing.cards(sort, wanted, count, offset, self._desk.moment(now))
        )
        return list(map(_for_callers, stories))

    def story(self, id: str) -> Story:
        """The story with this id, or the one that it was merged into."""
        card, members, _ = self._desk.story(id)
        return _for_callers(story_of(card, members))

    def search(
        self, query: str, count: int = 30, *, offset: int = 0, voter: str | None = None
    ) -> list[Story]:
        """The stories with every word of the query. A search that finds any counts for `trending`."""
        if not isinstance(query, str):
            raise InputError(f"query is {query!r:.40}. Give a string.")
        cards = self._desk.listing.found(query, Filter(), count, offset)
        if cards and not offset:
            self._desk.count_search(query, voter)
        return list(map(_for_callers, self._desk.stories(cards)))

    def trending(self, count: int = 10) -> list[Ranked]:
        """The search terms that at least two voters have used lately."""
        return self._desk.heat.searches.top(count)

    def vote(self, story: str, *, voter: str | None = None, action: str = "click") -> bool:
        """As `Board.vote`."""
        return self._desk.vote(story, voter=voter, action=action)

    def withdraw(self, story: str, *, voter: str, action: str = "click") -> bool:
        """Take back a voter's vote of one action. False if there was none."""
        return self._desk.vote(story, voter=voter, action=action, undo=True)

    def merge(self, story: str, *, into: str) -> None:
        """Its articles, votes and id lead to the other story, which keeps its title and visibility."""
        self._desk.edit(lambda turn: editing.merge(turn, story, into))

    def split(self, story: str, articles: Iterable[str]) -> str:
        """Move these articles and their copies to a new story, and give its id. The votes stay."""
        return self._desk.edit(lambda turn: editing.split(turn, story, articles))

    def retitle(self, story: str, title: str | None) -> None:
        """None gives the story its automatic title back."""
        self._desk.edit(lambda turn: editing.mark(turn, story, retitled=editing.title_of(title)))

    def hide(self, story: str) -> None:
        """Keep a story off lists and searches, along with the new articles that join it later."""
        self._desk.edit(lambda turn: editing.mark(turn, story, hidden=True))

    def unhide(self, story: str) -> None:
        """Show a hidden story again, with the votes that it had."""
        self._desk.edit(lambda turn: editing.mark(turn, story, hidden=False))

    def delete(self, article: str) -> None:
        """Delete an article for good: adding it again, or finding it in a feed, does not bring it back."""
        self._desk.edit(lambda turn: editing.delete(turn, article, self._desk.record.now()))

    def close(self) -> None:
        """Record the votes that still wait for the store, and let go of the connections."""
        self._desk.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Newsroom at {self._desk.record.database.shown}>"


def _for_callers(story: Story) -> Story:
    """With ordinary strings in place of `Plain`, since some serialisers refuse a subclass."""
    members = (replace(each, title=str(each.title), body=str(each.body)) for each in story.members)
    return replace(story, members=tuple(members))
