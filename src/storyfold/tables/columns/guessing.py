"""The columns for roles that no name tells, from the values in a table's first rows."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import date, timedelta

from storyfold.tables.cells import Cell, text_to_read
from storyfold.tables.columns import contents
from storyfold.tables.columns.by_name import bare_name, usual_columns
from storyfold.tables.columns.usual_names import ARTICLE_COLUMNS, DATE_PARTS, WRAPPERS, UsualNames
from storyfold.tables.derived import JoinedColumns, NestedColumn, chat_columns, nested_columns
from storyfold.tables.result_columns import COLUMNS, EXTRA_COLUMNS
from storyfold.tables.table import ColumnName, Guess, Table

_DATE_ROLES = ("published", "at")
_NEWS_ROLES = frozenset({"url", "published"})  # without them, texts may be no articles
_MOST_CANDIDATES = 200  # columns
_LEAST_OVERLAP = 0.12  # of titles to their bodies; a biography or a caption has less
_LEAST_HEADLINE_OVERLAP = 0.3  # where the rows can do without a title
_CRAWL_LAG = timedelta(days=2)


def guess_columns(
    table: Table, found: Mapping[str, ColumnName], known: UsualNames, settled: Collection[str]
) -> Guess:
    """Look among the columns that have no role, and the fields of objects, for the missing roles.

    Args:
        table: One file.
        found: The columns that their names tell. An empty one leaves its role open.
        known: The roles that are wanted, with their columns' usual names.
        settled: The roles for which the caller has chosen a column, or none.
    """
    sample = replace(table, rows=table.rows[: contents.SAMPLE_ROWS], filled=None)
    record = _record_column(sample) if "title" in known and "title" not in found else None
    filled = sample.with_values(found.values()) - {record}
    taken = {role: column for role, column in found.items() if column in filled}
    overruled = {
        role: column
        for role, column in taken.items()
        if role in _DATE_ROLES and role not in settled and not _holds_dates(table, column)
    }
    taken = {role: column for role, column in taken.items() if role not in overruled}
    open_roles = [role for role in known if role not in taken and role not in settled]
    guesser = _Guesser(sample, [*found.values(), *COLUMNS, *EXTRA_COLUMNS])
    for role in open_roles:
        guesser.take_by_nested_name(role, known[role], record)
    named = set(guesser.guessed)
    if "body" in open_roles and {"title", "body"}.isdisjoint([*taken, *named]):
        guesser.take_chats()
    for role in set(_DATE_ROLES).intersection(open_roles):
        guesser.take_dates(role)
    if "url" in open_roles:
        guesser.take_links()
    if "title" not in settled and "body" not in settled and "body" in known:
        columns = overruled | taken | guesser.guessed
        if "body" not in columns:
            guesser.take_texts(columns.get("title"))
        elif "title" not in columns and _NEWS_ROLES.intersection(columns):
            guesser.take_headlines_of(columns["body"])
    is_dated_by_name = "published" in taken and "published" not in settled
    return Guess(
        columns=guesser.guessed,
        by_values=frozenset(guesser.guessed.keys() - named),
        record=record if "title" in guesser.guessed else None,
        overruled=overruled,
        earlier_dates=guesser.earlier_than(taken["published"]) if is_dated_by_name else None,
    )


def _holds_dates(table: Table, column: ColumnName) -> bool:
    """Rows further down count too, since the latest may all say "5 minutes ago"."""
    step = len(table.rows) // contents.SAMPLE_ROWS + 1
    rows = [*table.rows[: contents.SAMPLE_ROWS], *table.rows[::-step]]
    return contents.has_a_date(replace(table, rows=rows, filled=None).cells(column))


def _record_column(sample: Table) -> ColumnName:
    """One whose objects have a title and a body, as a search engine's `_source` does."""
    for row in sample.rows[:1]:
        for column, cell in row.items():
            names = set(map(bare_name, cell)) if isinstance(cell, Mapping) else set()
            if all(names.intersection(ARTICLE_COLUMNS[role]) for role in ("title", "body")):
                is_outlet = str(column).lower() in ARTICLE_COLUMNS["outlet"]
                return None if is_outlet else column
    return None


class _Guesser:
    """Gives roles to a sample's free columns, each at most one."""

    def __init__(self, sample: Table, taken: Collection[ColumnName]) -> None:
        self.guessed: dict[str, ColumnName] = {}
        self._sample = sample
        uses: Counter[ColumnName] = Counter()
        for row in sample.rows:
            for column, cell in row.items():
                if column not in taken:
                    uses[column] += 1
                if not isinstance(cell, str | int | float):
                    uses.update(nested_columns(cell, (column,)))
        self._free: dict[ColumnName, list[Cell]] = {}  # with their cells that have a value
        for column, _ in uses.most_common(_MOST_CANDIDATES):
            if cells := [cell for cell in sample.cells(column) if _is_plain_value(cell)]:
                self._free[column] = cells

    def take_by_nested_name(self, role: str, names: Collection[str], record: ColumnName) -> None:
        """Take `origin.title` by its whole name, and `fields.bodyText` by its last."""
        named: dict[str, ColumnName] = {}
        for column in self._free:
            if isinstance(column, NestedColumn):
                named.setdefault(bare_name(column), column)
                *parents, last = column.path
                is_own = all(each == record or bare_name(each) in WRAPPERS for each in parents)
                if is_own and role != "id":  # rows keep the numbers by which results know them
                    named.setdefault(bare_name(last), column)
        self._take(role, next((named[name] for name in names if name in named), None))

    def take_chats(self) -> None:
        """The keys of a chat's turns tell that it is the text, whatever its column is called."""
        self._take("body", next(chat_columns(self._sample.rows), None))

    def take_dates(self, role: str) -> None:
        """Of several, the earliest, since an article is published before it is edited or crawled."""
        days = self._middle_dates()
        variety = {column: len(set(map(str, self._free[column]))) for column in days}
        parts = [usual_columns(self._sample, names) for names in DATE_PARTS]
        if days:
            self._take(role, min(days, key=lambda column: (days[column], -variety[column])))
        elif all(parts):
            self._take(role, JoinedColumns(tuple(columns[0] for columns in parts), " "))

    def earlier_than(self, named: ColumnName) -> ColumnName:
        """A column of dates well before these, if these are all of one day, as a crawl's are."""
        day = contents.only_date(self._sample.cells(named))
        days = self._middle_dates() if day else {}
        return next((each for each in days if day and days[each] <= day - _CRAWL_LAG), None)

    def _middle_dates(self) -> dict[ColumnName, date]:
        return {
            column: day
            for column, cells in self._candidates().items()
            if (day := contents.middle_date(column, cells))
        }

    def take_links(self) -> None:
        candidates = self._candidates()
        links = (column for column in candidates if contents.are_links(column, candidates[column]))
        self._take("url", next(links, None))

    def take_texts(self, title: ColumnName) -> None:
        """The longest prose that tells of the titles; and if there are none, headlines too."""
        candidates = self._candidates()
        words = {column: contents.words_in(cells) for column, cells in candidates.items()}
        texts = sorted(filter(words.__getitem__, candidates), key=words.__getitem__, reverse=True)
        prose = [column for column in texts if contents.is_prose(candidates[column])]
        if title is not None:
            prose = [column for column in prose if self._overlap(title, column) >= _LEAST_OVERLAP]
        self._take("body", next(iter(prose), None))
        if title is None:
            body = self.guessed.get("body")
            headlines = [column for column in texts if column not in prose]
            best = max(headlines, key=lambda column: self._overlap(column, body), default=None)
            self._take("title", best)

    def take_headlines_of(self, body: ColumnName) -> None:
        """Short texts whose words the bodies beside them have."""
        overlaps = {
            column: self._overlap(column, body)
            for column, cells in self._candidates().items()
            if contents.words_in(cells) and not contents.is_prose(cells)
        }
        best = max(overlaps, key=overlaps.__getitem__, default=None)
        if best is not None and overlaps[best] >= _LEAST_HEADLINE_OVERLAP:
            self._take("title", best)

    def _overlap(self, title: ColumnName, body: ColumnName) -> float:
        return contents.overlap(self._sample.cells(title), self._sample.cells(body))

    def _candidates(self) -> dict[ColumnName, list[Cell]]:
        """The free columns that most rows fill, less the fields of objects about other things."""
        return {
            column: cells
            for column, cells in self._free.items()
            if 2 * len(cells) >= len(self._sample.rows) and not _is_about_another_thing(column)
        }

    def _take(self, role: str, column: ColumnName) -> None:
        if column is not None and role not in self.guessed:
            self.guessed[role] = column
            self._free.pop(column, None)


def _is_plain_value(cell: Cell) -> bool:
    is_object = isinstance(cell, Mapping) or (isinstance(cell, list) and not _are_texts(cell))
    return not is_object and not isinstance(cell, bytes) and bool(text_to_read(cell).strip())


def _are_texts(cells: list[Cell]) -> bool:
    return all(isinstance(cell, str) for cell in cells)


def _is_about_another_thing(column: ColumnName) -> bool:
    """As `author.url` and `feed.checked_at` are."""
    if not isinstance(column, NestedColumn):
        return False
    return bare_name(column.path[0]) not in WRAPPERS
