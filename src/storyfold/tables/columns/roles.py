"""A table's cells by what they are for. Each file of several has its own columns."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from functools import cache
from typing import NamedTuple, TypeVar

from storyfold import dates
from storyfold.errors import InputError, as_dict, one_of, warn
from storyfold.tables.columns.by_name import check_roles, columns_named, find_columns, listed
from storyfold.tables.columns.guessing import guess_columns
from storyfold.tables.columns.times import times_of
from storyfold.tables.columns.usual_names import UsualNames
from storyfold.tables.table import ColumnName, Guess, Table, joint_name

Value = TypeVar("Value")


@dataclass(frozen=True)
class TableOptions:
    """What the caller says about a table, where it cannot be told from the table itself.

    Attributes:
        columns: The column that the caller has chosen for a role, or a list of those to join.
        dialect: The zone of its times, and the order of day and month.
        unguessed: The roles for which no column is to be chosen by its values.
        ignored: Those for which none is to be chosen by its name either.
    """

    columns: Mapping[str, ColumnName] = field(default_factory=dict)
    dialect: dates.Dialect = field(default_factory=dates.Dialect)
    unguessed: frozenset[str] = frozenset()
    ignored: frozenset[str] = frozenset()


def table_options_of(
    columns: Mapping[str, ColumnName] | None, timezone: str | tzinfo, date_order: str | None
) -> TableOptions:
    """The options from the arguments that the library, the command and the API all take.

    Raises:
        InputError: The zone or the order is unknown, or `columns` is no mapping.
    """
    if date_order is not None:
        one_of("date_order", date_order, dates.ORDERS)
    dialect = dates.Dialect(zone=dates.zone_named(timezone), order=date_order)
    choices = as_dict("columns", columns, "{'title': 'head'}")
    named = {role: name for role, name in choices.items() if name is not None and name != []}
    return TableOptions(named, dialect, unguessed=frozenset(choices.keys() - named.keys()))


class FileRoles(NamedTuple):
    """One file of a table, and its column for each role that it has, by name or by `guess`."""

    table: Table
    columns: dict[str, ColumnName]
    guess: Guess

    def texts_in(self, some: Table, role: str) -> list[str]:
        """The role's text in some or all of the file's rows, which is empty where it has none."""
        return some.texts(self.columns[role]) if role in self.columns else [""] * len(some.rows)


class RoleReader:
    """Reads a table by role, such as "title", whatever each of its files calls that column.

    Args:
        table: One file, or several end to end.
        known: The roles that are wanted, with their columns' usual names.
        table_options: What the caller says about the table.

    Attributes:
        table_options: As given.
        parts: The table itself if it is one file; else each of its files that has rows.
        mapping: For each role that some file has, the names that its column goes by.

    Raises:
        InputError: The options have an unknown role, or a column that no file has.
    """

    def __init__(self, table: Table, known: UsualNames, table_options: TableOptions) -> None:
        self._table = table
        self.table_options = table_options
        self.parts = _roles_by_file(table, known, table_options)
        self.mapping: dict[str, list[ColumnName]] = {}
        for role in known:
            if columns := [part.columns[role] for part in self.parts if role in part.columns]:
                self.mapping[role] = list(dict.fromkeys(columns))

    def read(
        self, role: str, cells: Callable[[Table, ColumnName], list[Value]], missing: Value
    ) -> list[Value]:
        """A value for each row: what `cells` makes of its file's column, or else `missing`."""
        values: list[Value] = []
        for part in self.parts:
            if role in part.columns:
                values += cells(part.table, part.columns[role])
            else:
                values += [missing] * len(part.table.rows)
        return values

    def texts(self, role: str) -> list[str]:
        """The role's text in each row, which is empty where it has none."""
        return self.read(role, Table.texts, "")

    def times(self, role: str, *, languages: tuple[str, ...] = ()) -> list[datetime | None]:
        """The role's time in each row, as `times_of` reads it. `languages` are those of the text."""
        dialect = replace(self.table_options.dialect, languages=languages)
        times: list[datetime | None] = []
        in_all_files = cache(self._table.cells)
        for table, columns, guess in self.parts:
            own: list[datetime | None] = [None] * len(table.rows)
            try:
                if role in columns:
                    own = times_of(table, columns[role], dialect=dialect, in_all_files=in_all_files)
            except InputError as error:
                if role not in guess.by_values:
                    raise
                warn(f"{error} Until then, the rows count as undated.")  # nobody asked for these
            times += own
        return times

    def warn_of_guesses(self, remedy: str = "") -> None:
        """Say which columns were chosen by their values, once for all files that are alike.

        `remedy` takes the place of the usual advice.
        """
        files_by_note: dict[str, list[Table]] = {}
        for part in self.parts:
            for note in _notes_on_guess(part, remedy):
                files_by_note.setdefault(note, []).append(part.table)
        for note, files in files_by_note.items():
            warn(f"{joint_name(files)}: {note}")


def _notes_on_guess(part: FileRoles, remedy: str) -> Iterator[str]:
    for role in part.guess.columns:
        if choice := _choice_by_values(role, part.guess):
            usual = f'give --{role}-column another, or "" for none (in Python, columns=)'
            yield f"{choice}. If that is wrong, {remedy or usual}."
    if part.guess.earlier_dates is not None:
        yield (
            f'the first dates in "{part.columns["published"]}" are all of one day, as a crawl\'s '
            f'are, and "{part.guess.earlier_dates}" has earlier ones. Name the right column with '
            "--published-column (in Python, columns=)."
        )


def _choice_by_values(role: str, guess: Guess) -> str | None:
    """In words, for a warning. None if a field's name told the role."""
    column = guess.columns[role]
    if role in guess.overruled:
        return f'"{guess.overruled[role]}" holds no dates, so "{column}" is taken instead'
    if role in guess.by_values:
        return f'no column\'s name tells "{role}", so "{column}" is taken for it by its values'
    return None


def _roles_by_file(table: Table, known: UsualNames, options: TableOptions) -> list[FileRoles]:
    if not table.parts:
        return [_file_roles(table, known, options)]
    find_columns(table, known, options.columns)  # refuses a named column that no file has
    return [_file_roles(part, known, within(options, part)) for part in table.parts if part.rows]


def _file_roles(table: Table, known: UsualNames, options: TableOptions) -> FileRoles:
    check_roles(options.unguessed, known)
    found = find_columns(table, known, options.columns)
    settled = options.unguessed.union(options.columns)
    guess = table.guess or guess_columns(table, found, known, settled)
    if guess.record is not None:
        found = {role: column for role, column in found.items() if column != guess.record}
    # A column that is empty in the first rows may have values further down.
    guessed = {
        role: column
        for role, column in guess.columns.items()
        if role not in found or role in guess.overruled or not table.with_values([found[role]])
    }
    columns = found | guessed
    in_order = {role: columns[role] for role in known if role in columns.keys() - options.ignored}
    by_values = guess.by_values.intersection(guessed)
    return FileRoles(table, in_order, guess._replace(columns=guessed, by_values=by_values))


def within(options: TableOptions, table: Table) -> TableOptions:
    """The options with only those of the caller's columns that this table has, in any spelling."""
    named = {}
    for role, choice in options.columns.items():
        if present := [name for name in listed(choice) if columns_named(table, name)]:
            named[role] = present
    return replace(options, columns=named)
