"""The log of edits: what each changed, and so how to undo it. It holds no text of any article."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from storyfold.db.bulk import change_where, insert_rows, rows_where
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import (
    articles,
    edited_articles,
    edited_links,
    edited_stories,
    edited_storylines,
    edits,
)

NO_STORY = 0
_HIGHEST_NUMBER = 2**63 - 1  # a database refuses to compare with a higher one
_MOVED = edited_articles.c.old_story.is_distinct_from(edited_articles.c.new_story)


class StoredEdit(NamedTuple):
    number: int
    kind: str
    time: float
    next_article: int  # articles from this number on came since


class EditedStory(NamedTuple):
    """A story that an edit touched."""

    edit_number: int
    story_number: int
    was_pinned: bool = False  # by something that is not in the log
    is_new: bool = False  # the edit made it
    ended_in: int | None = None  # the edit merged it into this one
    followers: str = "[]"  # JSON: the stories that had been merged into it by then
    was_hidden: bool | None = None  # None unless the edit hid or showed it
    old_title: str | None = None  # both None unless the edit retitled it; empty for no editor's
    new_title: str | None = None


class EditedArticle(NamedTuple):
    """An article that an edit moved or, if its two stories are one, parted from its original."""

    edit_number: int
    article_number: int
    old_story: int
    new_story: int | None  # None if it was removed from view
    original_number: int | None  # these two are as they were
    similarity: float | None


class EditedStoryline(NamedTuple):
    """A story that an edit moved between storylines or, with NO_STORY, a storyline that it renamed."""

    edit_number: int
    story_number: int
    old_storyline: int | None  # both are that storyline, if it was renamed
    new_storyline: int | None
    was_pinned: bool = False  # the story's place
    is_partner: bool = False  # another story was moved to this one, and they began the storyline
    old_title: str | None = None  # both None unless it was renamed; empty for no editor's
    new_title: str | None = None

    @property
    def is_renaming(self) -> bool:
        return self.story_number == NO_STORY

    @property
    def touched(self) -> list[int]:
        return [number for number in (self.old_storyline, self.new_storyline) if number]


class EditedLink(NamedTuple):
    """A story that an edit linked with another, or unlinked from it."""

    edit_number: int
    place: int  # within the edit. The first has the story that the editor named
    story_number: int
    other_number: int
    is_link: bool

    @property
    def both(self) -> set[int]:
        return {self.story_number, self.other_number}

    def among(self, present: Mapping[int, int]) -> "EditedLink":
        """Given the story that each stands for today."""
        return self._replace(
            story_number=present.get(self.story_number, self.story_number),
            other_number=present.get(self.other_number, self.other_number),
        )


class LoggedEdit(NamedTuple):
    """One of storylines has only `storylines`, and one of counterparts only `links`."""

    edit: StoredEdit
    stories: list[EditedStory]
    articles: list[EditedArticle]
    storylines: Sequence[EditedStoryline] = ()  # a partner comes last
    links: Sequence[EditedLink] = ()

    @property
    def linked_stories(self) -> list[int]:
        """The one that was linked, and then the other; or that was unlinked, and then those it left."""
        named = [link for link in self.links if link.place == 0 or not link.is_link]
        return [link.story_number for link in named[:1]] + [link.other_number for link in named]

    @property
    def story_moves(self) -> list[EditedStoryline]:
        return [each for each in self.storylines if not each.is_renaming]

    @property
    def touched_storylines(self) -> list[int]:
        """One that a story left comes first."""
        return list(dict.fromkeys(number for each in self.storylines for number in each.touched))

    @property
    def moves(self) -> list[EditedArticle]:
        return [each for each in self.articles if each.old_story != each.new_story]


class EditRows(Rows):
    def add(self, logged: LoggedEdit) -> None:
        insert_rows(self._connection, edits, [logged.edit])
        insert_rows(self._connection, edited_stories, logged.stories)
        insert_rows(self._connection, edited_articles, logged.articles)
        insert_rows(self._connection, edited_storylines, logged.storylines)
        self.put_links(logged.links)

    def put_links(self, links: Sequence[EditedLink]) -> None:
        insert_rows(self._connection, edited_links, links, replace=True)

    def latest(self, count: int, offset: int = 0) -> list[LoggedEdit]:
        """The latest first."""
        return self._logged(edits.select().order_by(edits.c.id.desc()).limit(count).offset(offset))

    def numbered(self, number: int) -> LoggedEdit | None:
        if not 0 < number <= _HIGHEST_NUMBER:
            return None
        return next(iter(self._logged(edits.select().filter_by(id=number))), None)

    def of_stories(self, numbers: Iterable[int]) -> list[EditedStory]:
        """What every edit that stands did to these stories."""
        column = edited_stories.c.story_id
        rows = rows_where(self._connection, edited_stories.select(), column, numbers)
        return [EditedStory._make(row) for row in rows]

    def of_moved_stories(self, numbers: Iterable[int]) -> list[EditedStoryline]:
        """Every move of these stories between storylines that stands."""
        column = edited_storylines.c.story_id
        rows = rows_where(self._connection, edited_storylines.select(), column, numbers)
        return [EditedStoryline._make(row) for row in rows]

    def of_storylines(self, numbers: Collection[int]) -> set[EditedStoryline]:
        """What every edit that stands did to these storylines."""
        return {
            EditedStoryline._make(row)
            for column in (edited_storylines.c.old_storyline, edited_storylines.c.new_storyline)
            for row in rows_where(self._connection, edited_storylines.select(), column, numbers)
        }

    def links_of(self, numbers: Collection[int]) -> set[EditedLink]:
        """What every edit that stands did to the counterparts of these stories."""
        return {
            EditedLink._make(row)
            for column in (edited_links.c.story_id, edited_links.c.other_id)
            for row in rows_where(self._connection, edited_links.select(), column, numbers)
        }

    def delete_links_of(self, numbers: Collection[int]) -> None:
        """Take stories out of the edits of counterparts. One goes whole with a story that it named."""
        deleted = set(numbers)
        links = self.links_of(deleted)
        self.delete(
            {
                link.edit_number
                for link in links
                if link.place == 0 and (link.is_link or link.story_number in deleted)
            }
        )
        for column in (edited_links.c.story_id, edited_links.c.other_id):
            change_where(self._connection, edited_links.delete(), column, deleted)
        unlinks = {link.edit_number for link in links if not link.is_link}
        left = self._rows_by_edit(edited_links, unlinks)
        self.delete(
            [edit for edit in unlinks if all(EditedLink._make(row).is_link for row in left[edit])]
        )

    def stories_after(self, article_number: int) -> set[int]:
        """Those that were edited once that article had come."""
        query = sa.select(edited_stories.c.story_id).where(
            edits.c.next_article > article_number, edited_stories.c.edit_id == edits.c.id
        )
        return set(self._connection.scalars(query))

    def that_touched(self, numbers: Iterable[int]) -> set[int]:
        """The edits that moved any of these articles, or parted one from its original."""
        query = sa.select(edited_articles.c.edit_id)
        rows = rows_where(self._connection, query, edited_articles.c.article_id, numbers)
        return {row.edit_id for row in rows}

    def removed_by(self, numbers: Iterable[int]) -> dict[int, str]:
        """The names, by number, of the articles that these edits removed from view."""
        query = sa.select(articles.c.id, articles.c.name).where(
            articles.c.id == edited_articles.c.article_id, edited_articles.c.new_story.is_(None)
        )
        rows = rows_where(self._connection, query, edited_articles.c.edit_id, numbers)
        return {row.id: row.name for row in rows}

    def delete(self, numbers: Collection[int]) -> None:
        for table in (edited_articles, edited_stories, edited_storylines, edited_links):
            change_where(self._connection, table.delete(), table.c.edit_id, numbers)
        change_where(self._connection, edits.delete(), edits.c.id, numbers)

    def make_final(self, numbers: Collection[int]) -> None:
        """Take edits out of the log that still stand. No later undo then unpins their stories."""
        rows = rows_where(
            self._connection, edited_stories.select(), edited_stories.c.edit_id, numbers
        )
        self.delete(numbers)
        pinning = edited_stories.update().values(was_pinned=True)
        their_stories = {row.story_id for row in rows}
        change_where(self._connection, pinning, edited_stories.c.story_id, their_stories)

    def delete_articles(self, numbers: Collection[int]) -> None:
        """Take articles out of the log. An edit that moved no other becomes final."""
        touching = self.that_touched(numbers)
        of_copies = edited_articles.update().values(original_id=None, similarity=None)
        change_where(self._connection, of_copies, edited_articles.c.original_id, numbers)
        change_where(
            self._connection, edited_articles.delete(), edited_articles.c.article_id, numbers
        )
        query = sa.select(edited_articles.c.edit_id).where(_MOVED).distinct()
        with_others = rows_where(self._connection, query, edited_articles.c.edit_id, touching)
        self.make_final(touching - {row.edit_id for row in with_others})

    def storyline_changes(self, numbers: Iterable[int]) -> list[EditedStoryline]:
        """What these edits did to storylines."""
        column = edited_storylines.c.edit_id
        rows = rows_where(self._connection, edited_storylines.select(), column, numbers)
        return [EditedStoryline._make(row) for row in rows]

    def _logged(self, query: sa.Select[Any]) -> list[LoggedEdit]:
        found = [StoredEdit._make(row) for row in self._connection.execute(query)]
        numbers = [edit.number for edit in found]
        their_stories = self._rows_by_edit(edited_stories, numbers)
        their_articles = self._rows_by_edit(edited_articles, numbers)
        their_storylines = self._rows_by_edit(edited_storylines, numbers)
        their_links = self._rows_by_edit(edited_links, numbers)
        return [
            LoggedEdit(
                edit,
                sorted(map(EditedStory._make, their_stories[edit.number])),
                sorted(map(EditedArticle._make, their_articles[edit.number])),
                sorted(
                    map(EditedStoryline._make, their_storylines[edit.number]),
                    key=lambda each: each.is_partner,
                ),
                sorted(map(EditedLink._make, their_links[edit.number])),
            )
            for edit in found
        ]

    def _rows_by_edit(
        self, table: sa.Table, numbers: Iterable[int]
    ) -> dict[int, list[Sequence[object]]]:
        by_edit: dict[int, list[Sequence[object]]] = defaultdict(list)
        for row in rows_where(self._connection, table.select(), table.c.edit_id, numbers):
            by_edit[row.edit_id].append(row)
        return by_edit
