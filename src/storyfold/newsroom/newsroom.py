"""The door to the newsroom: its public methods. internal.py adds those that are not promised."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import datetime, timedelta, tzinfo
from os import PathLike
from typing import Any, Literal, Self

from storyfold.errors import InputError, number, warn, whole_number, without_secrets
from storyfold.meaning.encoders.encoder import checked_encoder
from storyfold.model import Story, Storyline
from storyfold.newsroom.editing import (
    deleting,
    describing,
    links,
    marking,
    moving,
    storylines,
)
from storyfold.newsroom.editing.corrections import correcting
from storyfold.newsroom.editing.undoing import undoing
from storyfold.newsroom.grouping.grouper import Grouper
from storyfold.newsroom.ingest.accepting import (
    ArrivalOutcome,
    accept,
    section_named,
    under_known_names,
)
from storyfold.newsroom.ingest.arrivals import Arrival, arrivals_of
from storyfold.newsroom.ingest.present import update_present, was_ended_by_guess
from storyfold.newsroom.linking.linker import Linker
from storyfold.newsroom.ranking.boards import BoardOpener
from storyfold.newsroom.ranking.lists import StoryLists, story_of
from storyfold.newsroom.ranking.search_board import SearchBoard
from storyfold.newsroom.ranking.story_board import StoryBoard
from storyfold.newsroom.ranking.whole_storylines import latest_storylines, storyline_named
from storyfold.newsroom.records import (
    Added,
    Edit,
    SearchResults,
    StoryEdit,
    StoryFilter,
    Watch,
    WatchEdit,
)
from storyfold.newsroom.search.indexing import complete_index
from storyfold.newsroom.search.searching import SearchOrder, search
from storyfold.newsroom.settings import SettingChanges
from storyfold.newsroom.storage.database import LockedTransaction, Storage
from storyfold.newsroom.storage.stories.stories import story_id_of
from storyfold.newsroom.watches.keeping import Watches
from storyfold.newsroom.watches.sending import Sender
from storyfold.query.parsing import is_only_words
from storyfold.rank.board import Ranked
from storyfold.rank.inputs import MOST_COUNT
from storyfold.rank.stores.opening import DEFAULT_STORE, is_redis
from storyfold.tables.columns.roles import table_options_of
from storyfold.tables.frames import table_of
from storyfold.tables.table import Table


class Newsroom:
    """Articles and their stories in a database, ranked by coverage and readers' votes.

    Safe to share between threads, and to use beside a running server. `tightness`, `window` and
    `retention` are stored, and apply from then on; one that is left out stays as it is. Any method
    raises StoreError if the database or Redis cannot be reached, or refuses the work.

    Args:
        db: A SQLite file, or a sqlite, mysql or postgresql URL. Its tables are made if need be.
        redis: A Redis URL. Votes then go there, and are backed up in `db`.
        tightness: From 0.25 to 4. Above 1 for narrower stories, and under 1 for broader ones.
        window: Articles this far apart count as half as similar. At first 2.5 days.
        retention: Stories this much older than the latest dated article are deleted. At first
            `timedelta(0)`, which keeps everything.
        clock: Gives the present time, with a time zone, in place of the machine's clock.
        encoder: A `Model`, or any object whose `encode(texts)` gives a vector for each text. `add`
            then finds the stories' counterparts. With another model than before, it finds all anew.

    Raises:
        InputError: A URL or a setting cannot be used.
        StoreError: The database or Redis cannot be reached, or a newer Storyfold wrote it.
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
        encoder: Any = None,
    ) -> None:
        encoder = checked_encoder(encoder)
        if redis is not None and not is_redis(redis):
            raise InputError(
                f"{without_secrets(str(redis))!r} is no Redis URL. Write it like redis://host:6379/0."
            )
        if not (clock is None or callable(clock)):
            raise InputError(f"clock is {clock!r:.40}. Give a function that returns a datetime.")
        settings = SettingChanges(tightness=tightness, window=window, retention=retention)
        self._storage = Storage(db, clock)
        self._board_opener = BoardOpener(self._storage, redis)
        self._story_board = StoryBoard(self._storage, self._board_opener)
        self._search_board = SearchBoard(self._storage, self._board_opener)
        self._grouper = Grouper(self._storage, self._story_board)
        self._linker = Linker(self._storage, self._story_board, encoder)
        self._lists = StoryLists(self._storage, self._story_board)
        self._watches = Watches(self._storage)
        self._sender = Sender(self._storage)
        complete_index(self._storage)
        self._mend_present()
        self._storage.configure(settings)

    def add(
        self,
        rows: Any,
        *,
        columns: Mapping[str, Any] | None = None,
        timezone: str | tzinfo = "UTC",
        date_order: str | None = None,
        section: str = "",
    ) -> Added:
        """Store articles, and return once they are in stories.

        An article is known by its id, or else its link, or else its text. Adding it again changes
        nothing, unless it was edited. A call that is refused stores nothing.

        With an encoder, it then links the stories that wait, while others can already read them and
        add more. If the model fails, a StoryfoldWarning says why, and they wait for the next call.

        Args:
            rows: Dicts, Articles, or a pandas or Polars frame, as `group` takes them.
            columns: The column for a role, where its name does not tell: `{"title": "head"}`.
            timezone: Of times that name none.
            date_order: "dmy", "mdy" or "ymd", for dates like 03/04/05.
            section: The section of the front page that the articles are in.

        Returns:
            Each row's id and story, and how many rows were new.

        Raises:
            InputError: The rows or an option cannot be used, or many of the ids already belong
                to quite other articles.
        """
        table_options = table_options_of(columns, timezone, date_order)
        arrivals = arrivals_of(table_of(rows), table_options, self._storage.now())
        added = self._accept(arrivals.rows, section)
        self._finish_linking()
        return added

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
        """List the stories, as the front page ranks them. Each of an event's is listed.

        Args:
            count: How many to give.
            offset: How many to skip.
            sort: "heat", "newest", "size" or "outlets". Heat and outlets count counterparts too.
            section: Only stories with an article in this section.
            language: Only stories in this language, such as "fr", or in one of several: "ko,en".
            min_size: Only stories with this many articles.
            hidden: The hidden stories instead of the others.
            now: Rank as of this time, or of the "latest" article or vote. By default it is the
                clock's time; but the latest, if there is no article from the last three days.

        Returns:
            The stories with their members. Their `heat` is 0 unless they are sorted by it.

        Raises:
            InputError: An argument cannot be used.
        """
        for name, value in (("section", section), ("language", language)):
            if not isinstance(value, str | None):
                raise InputError(f"{name} is {value!r:.40}. Give one string.")
        # Any number can be a lower bound, such as a mean size.
        min_size = math.ceil(number("min_size", min_size, -MOST_COUNT, MOST_COUNT))
        offset = whole_number("offset", offset, 0, MOST_COUNT)
        wanted = StoryFilter(section=section, language=language, min_size=min_size, hidden=hidden)
        cards = self._lists.cards(sort, wanted, count, offset, self._story_board.time_for(now))
        return [_with_ordinary_strings(story) for story in self._lists.stories_of(cards)]

    def story(self, id: str) -> Story:
        """Give one story, even if it is hidden.

        Args:
            id: The story's id.

        Returns:
            That story, or the one that it was merged into.

        Raises:
            NotFoundError: There is no such story, or the retention has deleted it.
        """
        details = self._lists.details(id)
        return _with_ordinary_strings(story_of(details.card, details.members))

    def storylines(self, count: int = 30, *, offset: int = 0) -> list[Storyline]:
        """List the storylines that have two stories or more. Hidden stories count for nothing.

        Args:
            count: How many to give.
            offset: How many to skip.

        Returns:
            The one with the latest article first, each with its stories and their members.

        Raises:
            InputError: `count` or `offset` is not a whole number from 0.
        """
        count = whole_number("count", count, 0, MOST_COUNT)
        offset = whole_number("offset", offset, 0, MOST_COUNT)
        self._grouper.finish_storylines()
        with self._storage.reading() as db:
            latest = latest_storylines(db, count, offset)
        return list(map(_ordinary_storyline, self._lists.with_heat(latest)))

    def storyline(self, id: str) -> Storyline | None:
        """Give one storyline, less its hidden stories.

        Args:
            id: The storyline's id, such as "t3", or that of one of its stories.

        Returns:
            That storyline, or the one that it was merged into. None only for a story that is
            hidden, or in no storyline with another.

        Raises:
            NotFoundError: There is no such storyline or story, or the retention has deleted it.
        """
        self._grouper.finish_storylines()
        with self._storage.reading() as db:
            storyline = storyline_named(db, id)
        return storyline and _ordinary_storyline(*self._lists.with_heat([storyline]))

    def search(
        self, query: str, count: int = 30, *, offset: int = 0, voter: str | None = None
    ) -> list[Story]:
        """Find the stories that have an article which matches a query.

        Args:
            query: Words in any language, which are all needed; with `OR`, `-word`, parentheses,
                `"a phrase"`, and `title:`, `outlet:`, `language:`, `section:`, `since:` and
                `until:`. Stray punctuation is ignored.
            count: How many stories to give.
            offset: How many to skip.
            voter: Who searches. A first page that has any story counts for `trending`, unless the
                query has an operator or a field.

        Returns:
            Those with the words in a headline, then in a body, then in an outlet's name; in each
            part, the larger and newer first. Hidden stories are left out.

        Raises:
            InputError: The query is no string or is past a limit, or `count`, `offset` or `voter`
                cannot be used.
        """
        if not isinstance(query, str):
            raise InputError(f"query is {query!r:.40}. Give a string.")
        offset = whole_number("offset", offset, 0, MOST_COUNT)
        cards = self._search_and_record(SearchOrder(query, count, offset), voter).cards
        return [_with_ordinary_strings(story) for story in self._lists.stories_of(cards)]

    def trending(self, count: int = 10) -> list[Ranked]:
        """List the search terms that at least two voters have used lately, as the front page does.

        Args:
            count: The most to give.

        Returns:
            The terms, the furthest above its own usual level first. One whose score has faded to
            0.25 is left out.

        Raises:
            InputError: `count` is not a whole number from 0.
        """
        return self._search_board.trending(count)

    def vote(self, story: str, *, voter: str | None = None, action: str = "click") -> bool:
        """Record a reader's vote.

        Args:
            story: The story's id.
            voter: Who votes. A voter counts once for each action; without one, every vote counts.
            action: "click", "list" or "collect", unless the board's weights were changed.

        Returns:
            Whether the vote counted.

        Raises:
            NotFoundError: There is no such story.
            InputError: The voter or the action cannot be used.
        """
        return self._story_board.vote(story, voter, action)

    def withdraw(self, story: str, *, voter: str, action: str = "click") -> bool:
        """Take back a vote.

        Args:
            story: The story's id.
            voter: Whose vote it is.
            action: Which of their votes.

        Returns:
            False if there was none.

        Raises:
            NotFoundError: There is no such story.
            InputError: The voter or the action cannot be used.
        """
        return self._story_board.withdraw(story, voter, action)

    def merge(self, story: str, *, into: str) -> None:
        """Make two stories one.

        Args:
            story: The id of the story that ends. Its articles, votes and id lead to the other.
            into: The id of the one that lives on. It stays hidden or shown, and keeps a title
                that an editor gave it; an automatic one is chosen afresh.

        Raises:
            NotFoundError: There is no such story.
        """
        with self._editing() as db:
            moving.merge(db, story, into, self._storage.now())

    def split(self, story: str, articles: Iterable[str]) -> str:
        """Move some of a story's articles to a new story. The votes stay with the old one.

        Args:
            story: The story's id.
            articles: The ids of the articles that leave. Their copies go with them.

        Returns:
            The new story's id.

        Raises:
            NotFoundError: There is no such story.
            InputError: An article is not the story's, or none or all of them would leave.
        """
        with self._editing() as db:
            return moving.split(db, story, articles, self._storage.now())

    def move(self, articles: Iterable[str], *, into: str) -> None:
        """Move articles to another story. A story that all its articles leave is merged into it.

        Args:
            articles: The articles' ids. Their copies go with them.
            into: The story's id.

        Raises:
            NotFoundError: There is no such story or article.
            InputError: An article still waits to be grouped, or was removed from view.
        """
        with self._editing() as db:
            moving.move(db, articles, into, self._storage.now())

    def correct(self, rows: Any) -> Edit | None:
        """Move each article to the story in its row's `story_id`, all as one edit.

        Rows that are left out are warned of: those of unknown articles, those with no story, and
        those of an export whose articles have moved since. A call that is refused changes nothing.

        Args:
            rows: Dicts or a frame, such as an export, with the articles' ids and `story_id`. Rows
                with the same word there, in place of an id, become one new story.

        Returns:
            The edit, or None if each article was already in its story.

        Raises:
            InputError: A column is missing, a story has expired, an article is given two stories,
                or the rows are of another grouping.
        """
        return self._correct(table_of(rows))

    def retitle(self, story: str, title: str | None) -> None:
        """Give a story a title that stays, whatever articles join it.

        Args:
            story: The story's id.
            title: Up to 400 characters. None gives the story its automatic title back.

        Raises:
            NotFoundError: There is no such story.
            InputError: The title is too long, or no string.
        """
        self._edit(story, StoryEdit(title="" if title is None else title))

    def hide(self, story: str) -> None:
        """Keep a story off lists and searches, along with the new articles that join it later.

        Args:
            story: The story's id.

        Raises:
            NotFoundError: There is no such story.
        """
        self._edit(story, StoryEdit(hidden=True))

    def unhide(self, story: str) -> None:
        """Show a hidden story again, with the votes that it had.

        Args:
            story: The story's id.

        Raises:
            NotFoundError: There is no such story.
        """
        self._edit(story, StoryEdit(hidden=False))

    def remove(self, article: str) -> None:
        """Take an article out of its story, and out of view. It stays stored, for `undo`.

        Args:
            article: The article's id. Its copies stay in view.

        Raises:
            NotFoundError: There is no such article.
            InputError: It still waits to be grouped.
        """
        with self._editing() as db:
            moving.remove(db, article, self._storage.now())

    def rename_storyline(self, id: str, title: str | None) -> None:
        """Give a storyline a title that stays, whatever stories join it.

        Args:
            id: The storyline's id.
            title: Up to 400 characters. None, or an empty one, gives the automatic title back.

        Raises:
            NotFoundError: There is no such storyline.
            InputError: The title is too long, or no string.
        """
        with self._editing() as db:
            storylines.rename(db, id, title, self._storage.now())

    def move_story(self, story: str, *, into: str | None) -> str | None:
        """Move a story into a storyline, or out of its own. Arrivals do not move it again.

        Args:
            story: The story's id.
            into: A storyline's id. Or another story's, for its storyline; if it has none, the two
                start one. None takes the story out.

        Returns:
            The id of the storyline that it is then in; None if it was taken out.

        Raises:
            NotFoundError: There is no such story or storyline.
            InputError: `into` is the story itself.
        """
        with self._editing() as db:
            return storylines.move_story(db, story, into, self._storage.now())

    def link(self, story: str, *, to: str) -> None:
        """Make a story the counterpart of one in another language, and of that one's counterparts.

        It takes the place of any that they had in its language. It needs no model, and none undoes it.

        Args:
            story: The story's id.
            to: The other story's.

        Raises:
            NotFoundError: There is no such story.
            InputError: The two are in one language, or one is hidden.
        """
        with self._editing() as db:
            links.link(db, story, to, self._storage.now())

    def unlink(self, story: str) -> None:
        """Part a story from its counterparts, which stay each other's. No model links them again.

        Args:
            story: The story's id.

        Raises:
            NotFoundError: There is no such story.
        """
        with self._editing() as db:
            links.unlink(db, story, self._storage.now())

    def edits(self, count: int = 30, *, offset: int = 0) -> list[Edit]:
        """List the edits that can be undone.

        Args:
            count: How many to give.
            offset: How many to skip.

        Returns:
            The latest first.

        Raises:
            InputError: `count` or `offset` is not a whole number from 0.
        """
        count = whole_number("count", count, 0, MOST_COUNT)
        offset = whole_number("offset", offset, 0, MOST_COUNT)
        with self._storage.reading() as db:
            return describing.as_edits(db, db.edits.latest(count, offset))

    def undo(self, id: int | None = None) -> Edit:
        """Put an edit's articles, stories, votes and ids back as they were. What came since is kept.

        Args:
            id: The edit's id; by default the latest's.

        Returns:
            The edit, which is no longer listed.

        Raises:
            NotFoundError: There is no such edit.
            InputError: A later edit builds on it, and has to be undone first.
        """
        with self._editing() as db:
            return undoing.undo(db, id)

    def delete(self, article: str) -> None:
        """Delete an article for good, from the log of edits too. This cannot be undone.

        Adding it again, or finding it in a feed, does not bring it back.

        Args:
            article: The article's id.

        Raises:
            NotFoundError: There is no such article.
        """
        with self._editing() as db:
            deleting.delete_article(db, article, self._storage.now())
        self._storage.database.empty_log()

    def add_watch(
        self,
        name: str,
        query: str,
        *,
        notify: Sequence[str] | None = None,
        alert_new: bool | None = None,
        alert_outlets: int | None = None,
        daily: str | None = None,
        timezone: str | None = None,
    ) -> Watch:
        """Keep a query under a name. A watch that has the name already takes what is given.

        Args:
            name: Up to 100 characters.
            query: As for `search`, but one that is broken is refused.
            notify: The Apprise URLs to send to, in place of any that it had.
            alert_new: Send an alert when a story newly matches. It is the default for a watch
                that would send nothing else.
            alert_outlets: Send one when a matching story reaches so many outlets; 0 for never.
            daily: Send a briefing each day at this time, such as "07:30"; "" for never.
            timezone: Of that time, and of those in messages. At first "UTC".

        Returns:
            The watch as it is now.

        Raises:
            InputError: The query is broken, another argument cannot be used, or there are 200
                watches.
        """
        edit = WatchEdit(
            name=name,
            query=query,
            notify=notify,
            alert_new=alert_new,
            alert_outlets=alert_outlets,
            daily=daily,
            timezone=timezone,
        )
        return self._watches.add(edit, may_exist=True)

    def watches(self) -> list[Watch]:
        """List the watches. `search(watch.query)` gives the stories of one.

        Returns:
            In the order in which they were added.
        """
        return self._watches.all()

    def remove_watch(self, name: str | int) -> None:
        """Remove a watch, with its addresses and the alerts that still wait.

        Args:
            name: Its name, in any letter case, or its id.

        Raises:
            NotFoundError: There is no such watch.
        """
        self._watches.remove(name)

    def send_alerts(self) -> int:
        """Send the alerts and daily briefings that are due, as a server does by itself.

        A StoryfoldWarning tells of each address that fails. Its messages wait for the next call.

        Returns:
            How many messages were sent; 0 if another process is sending.
        """
        sent = self._sender.send_due(failing_too=True)
        for failure in sent.failures:
            warn(failure)
        return sent.messages

    def close(self) -> None:
        """Record the votes that still wait for the store, and let go of the connections."""
        with ExitStack() as in_reverse_order:
            in_reverse_order.callback(self._storage.close)
            in_reverse_order.callback(self._search_board.close)
            in_reverse_order.callback(self._story_board.close)
            self._linker.stop()
            self._sender.stop()
            self._grouper.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Newsroom at {self._storage.database.shown}>"

    def _accept(
        self,
        arrivals: Sequence[Arrival],
        section: str,
        settings: SettingChanges | None = None,
        patience: float = math.inf,
    ) -> Added:
        section = section_named(section)
        with self._storage.locked() as db:
            ticket = db.state.ticket
            arrivals = under_known_names(db, arrivals)
            outcomes = Counter(accept(db, arrivals, section=section))
            if settings:
                db.state.configure(settings)
        self._grouper.wake()
        if patience:
            self._grouper.finish(ticket, patience)
        ids = [arrival.name for arrival in arrivals]
        with self._storage.reading() as db:
            stories = db.articles.stories_of_grouped(ids)
        return Added(
            ids=ids,
            story_ids=[story_id_of(stories[id_]) if id_ in stories else None for id_ in ids],
            new=outcomes[ArrivalOutcome.NEW],
            updated=outcomes[ArrivalOutcome.UPDATED],
            unchanged=outcomes[ArrivalOutcome.UNCHANGED],
            deleted=outcomes[ArrivalOutcome.DELETED],
        )

    def _finish_linking(self) -> None:
        if failure := self._linker.finish():
            warn(f"The articles are in their stories, which wait for their counterparts. {failure}")

    def _search_and_record(self, order: SearchOrder, voter: str | None) -> SearchResults:
        """A search counts for `trending` once, on its first page, and only if its words are found.

        With an operator, any text could be put on the front page.
        """
        results = search(self._storage, order)
        if results.found and not order.offset and is_only_words(order.query):
            self._search_board.record(order.query, voter)
        return results

    def _correct(self, table: Table) -> Edit | None:
        with self._editing() as db:
            return correcting.correct(db, table, self._storage.now())

    def _edit(self, story: str, edit: StoryEdit) -> None:
        with self._editing() as db:
            marking.mark(db, story, edit, self._storage.now())

    @contextmanager
    def _editing(self) -> Iterator[LockedTransaction]:
        """A transaction whose changes are on the lists when the block ends."""
        with self._storage.locked() as db:
            yield db
        self._storage.note_change()
        self._story_board.flush_outbox()

    def _mend_present(self) -> None:
        with self._storage.reading() as db:
            needs_mending = was_ended_by_guess(db)
        if needs_mending:
            with self._editing() as db:
                update_present(db)


def _ordinary_storyline(storyline: Storyline) -> Storyline:
    return replace(storyline, stories=tuple(map(_with_ordinary_strings, storyline.stories)))


def _with_ordinary_strings(story: Story) -> Story:
    """In place of `Plain`, since some serialisers refuse a subclass."""
    members = (replace(each, title=str(each.title), body=str(each.body)) for each in story.members)
    return replace(story, members=tuple(members))
