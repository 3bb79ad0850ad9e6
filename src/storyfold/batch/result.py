"""The result of grouping a set of rows."""

from collections import Counter
from functools import cached_property
from typing import Any

from storyfold.batch.columns import COLUMNS
from storyfold.batch.heat import Order
from storyfold.model import Member, Story
from storyfold.stories.engine import Changes
from storyfold.stories.summary import headline_for, summarised
from storyfold.tables.articles import Sheet
from storyfold.tables.frames import extended_like


class Grouping:
    """What `group` found. `story_ids` has one id for each row, in the rows' order."""

    def __init__(self, rows: Any, sheet: Sheet, found: Changes, order: Order | None = None) -> None:
        placements = [found.placed[article.id] for article in sheet.articles]
        self._rows, self._sheet, self._placements = rows, sheet, placements
        self._languages = found.languages
        self._order = order or Order()
        largest_first = Counter(place.story for place in placements).most_common()
        self._names = {story: f"s{rank}" for rank, (story, _) in enumerate(largest_first, 1)}
        self.story_ids: list[str] = [self._names[place.story] for place in placements]

    @cached_property
    def stories(self) -> list[Story]:
        """The stories with their members, largest first unless another order was asked for."""
        return self._order.sorted(summarised(self._members))

    @cached_property
    def _members(self) -> dict[str, list[Member]]:
        groups: dict[str, list[Member]] = {name: [] for name in self._names.values()}
        rows = zip(self._sheet.articles, self.story_ids, self._placements, strict=True)
        for row, (article, story, place) in enumerate(rows, 1):
            groups[story].append(
                Member(
                    id=article.id,
                    title=article.title,
                    body=article.body,
                    outlet=article.outlet,
                    url=article.url,
                    published=article.published,
                    row=row,
                    duplicate_of=place.original,
                    similarity=rounded(place.similarity),
                    language=self._languages[article.id],
                )
            )
        return groups

    def table(self) -> Any:
        """Every row and column that came in, with its story and its original added.

        A pandas or Polars frame if one came in, else a list of dicts.
        """
        return extended_like(
            self._rows, self._sheet.table, self._sheet.dropped, added_columns(self)
        )

    def __repr__(self) -> str:
        return f"<Grouping of {len(self.story_ids):,} rows into {len(self._names):,} stories>"


def added_columns(result: Grouping) -> dict[str, list[Any]]:
    groups = result._members
    if "stories" in vars(result):  # else keywords and heat are not worked out for a table's sake
        titles = {story.id: story.title for story in result.stories}
    else:
        titles = {story: headline_for(members) for story, members in groups.items()}
    cells = (
        result.story_ids,
        [titles[story] for story in result.story_ids],
        [len(groups[story]) for story in result.story_ids],
        [place.original for place in result._placements],
        [rounded(place.similarity) for place in result._placements],
    )
    return result._sheet.added(dict(zip(COLUMNS, cells, strict=True)))


def rounded(similarity: float | None) -> float | None:
    return None if similarity is None else round(similarity, 4)
