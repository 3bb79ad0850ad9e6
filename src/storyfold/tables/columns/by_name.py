"""Which column holds what, told by its usual names or by the caller."""

import re
from collections.abc import Iterable, Mapping, Sequence

from storyfold.errors import InputError
from storyfold.tables.columns.usual_names import UsualNames
from storyfold.tables.derived import JoinedColumns, NestedColumn, chat_columns
from storyfold.tables.table import ColumnName, Table
from storyfold.text.unicode import normalize

_LONGEST_NAME = 1000  # characters of a column's name that are looked at
_NOTE_OR_PUNCTUATION = re.compile(r"(?<=\w)\s*\([^()]*\)\s*$|[\W_]")
_MOST_LISTED = 20


def bare_name(name: object) -> str:
    """A column's name without its letter case, spacing, punctuation or a note in brackets."""
    folded = normalize("NFKC", str(name)[:_LONGEST_NAME]).casefold()
    return _NOTE_OR_PUNCTUATION.sub("", folded)


def find_columns(
    table: Table, known: UsualNames, named: Mapping[str, ColumnName]
) -> dict[str, ColumnName]:
    """Find the column for each role that the table has.

    Args:
        table: Where to look.
        known: The roles that are wanted, with their columns' usual names.
        named: The column that the caller has chosen for some roles, or a list of those to join.

    Returns:
        Each role's column, in the order of `known`.

    Raises:
        InputError: `named` has an unknown role, or a column that the table lacks.
    """
    check_roles(named, known)
    found = {}
    for role, name in named.items():
        columns = tuple(column_named(table, each, f"--{role}-column") for each in listed(name))
        separator = "\n" if role == "body" else " "
        found[role] = columns[0] if len(columns) == 1 else JoinedColumns(columns, separator)
    for role, usual_names in known.items():
        if role in found:
            continue
        candidates = usual_columns(table, usual_names)
        if free := [column for column in candidates if column not in found.values()]:
            found[role] = _first_with_values(table, free)
    return {role: found[role] for role in known if role in found}


def check_roles(roles: Iterable[str], known: UsualNames) -> None:
    """Raise InputError unless the caller's roles are all known."""
    for role in roles:
        if role not in known:
            raise InputError(
                f"columns has the key {role!r}. Map roles to your columns' names, as in "
                f"{{'title': 'head'}}. The roles are: {', '.join(known)}."
            )


def listed(choice: ColumnName) -> list[ColumnName]:
    """The columns in a caller's choice for a role, which is one or a list."""
    return choice if isinstance(choice, list) else [choice]


def _first_with_values(table: Table, columns: list[ColumnName]) -> ColumnName:
    """The first of these columns that is not empty, or the very first if all are."""
    # The first mostly has a value at once, while an empty one would be looked for in every row.
    if len(columns) == 1 or table.with_values(columns[:1]):
        return columns[0]
    filled = table.with_values(columns[1:])
    return next((column for column in columns if column in filled), columns[0])


def usual_columns(table: Table, usual_names: Sequence[str]) -> list[ColumnName]:
    """The table's columns that have one of these names, the surest first.

    A folder's name comes last, since `date=2026-03-02/` is often the day of the crawl.
    """
    matching = [column for column in table.columns if bare_name(column) in usual_names]
    matching.sort(key=lambda column: usual_names.index(bare_name(column)))
    return sorted(matching, key=lambda column: column in table.from_folders)


def column_named(table: Table, name: ColumnName, flag: str = "") -> ColumnName:
    """The column that the caller means by a name.

    Raises:
        InputError: There is no such column. The message names `flag` as the remedy.
    """
    if columns := columns_named(table, name):
        return columns[0]
    remedy = f"Give {flag} one of" if flag else "Choose among"
    raise InputError(f'{table.name}: no column "{name}". {remedy} {quoted_names(table.columns)}.')


def columns_named(table: Table, name: ColumnName) -> list[ColumnName]:
    """The one of that name, or the only one spelt alike, or the field that "a.b" means; or none.

    A chat's field, such as "content", needs no column's name before it.
    """
    if name in table.columns:
        return [name]
    alike = [column for column in table.columns if bare_name(column) == bare_name(name)]
    if len(alike) == 1:
        return alike
    field = NestedColumn(tuple(str(name).split(".")))
    if field.path[0] in table.columns:
        return [field] if table.with_values([field]) else []
    for part in table.parts or [table]:
        for row in part.rows[:1]:
            for column in chat_columns([row]):
                if (field := NestedColumn((column, name))).cell_in(row):
                    return [field]
    return []


def quoted_names(names: Sequence[object]) -> str:
    """The first few names in quotes, for a message."""
    shown = ", ".join(f'"{name!s:.40}"' for name in names[:_MOST_LISTED])
    if len(names) > _MOST_LISTED:
        return f"{shown} and {len(names) - _MOST_LISTED} more"
    return shown
