"""A reference in files, which are read as a command's input is."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from storyfold import progress
from storyfold.copies.dedupe.method import DedupeMethod
from storyfold.copies.dedupe.reference.batches import ReferenceBatch
from storyfold.copies.dedupe.reference.index import batches_in_index, is_index
from storyfold.errors import InputError, warn
from storyfold.files import source
from storyfold.files.read_options import ReadOptions
from storyfold.files.reading import stored_tables
from storyfold.sketch.inputs.texts import listed
from storyfold.tables.columns.by_name import column_named, columns_named, quoted_names
from storyfold.tables.columns.roles import RoleReader, TableOptions, within
from storyfold.tables.columns.usual_names import ARTICLE_COLUMNS
from storyfold.tables.table import ColumnName, Table
from storyfold.tables.texts import text_batches

_WITH_A_FLAG = "with --against-column (in Python, pass that column itself as against)"

ColumnsByRole = Mapping[str, Sequence[ColumnName]]
# Is told a file's name, how many rows it has, and its columns by role.
Reporter = Callable[[str, int, ColumnsByRole], None]


@dataclass(frozen=True)
class ReferenceFiles:
    """Files, folders and indexes, and how to read them.

    Attributes:
        paths: In the order in which their texts are counted.
        text_columns: Their columns of text, if the caller names them. Each must have at least one.
        table_options: What the caller says about the texts that are checked. Those of its columns
            that a reference has are used there too.
        read_options: Likewise, and for the references whose suffix is among `suffixes`. On a file of
            another kind, a format or an encoding would silently keep all from matching.
        on_reading: Hears how each was understood.

    Raises:
        InputError: A path does not exist.
    """

    paths: Sequence[Path]
    text_columns: Sequence[str] = ()
    table_options: TableOptions = field(default_factory=TableOptions)
    read_options: ReadOptions = field(default_factory=ReadOptions)
    suffixes: Collection[str] = ()
    on_reading: Reporter | None = None

    def __post_init__(self) -> None:
        for path in self.paths:
            if path != source.STANDARD_STREAM:
                with source.read_errors(str(path)):
                    path.stat()

    def batches(
        self, method: DedupeMethod, checked: ColumnsByRole | None = None
    ) -> Iterator[ReferenceBatch]:
        """Read each path once, and only when those before it are done.

        `checked` has the columns of the texts that are checked, if those come from a table.
        """
        used: set[str] = set()
        for path in self.paths:
            if is_index(path):
                yield from batches_in_index(path, method)
                continue
            with stored_tables([path], self._read_options_for(path)) as table:
                columns = [name for name in self.text_columns if columns_named(table, name)]
                used.update(columns)
                roles = self._roles_in(table, columns or self.text_columns)
                yield from self._batches_in(source.name_of(path), len(table.rows), roles)
                if checked and len(columns) <= 1:  # several may be a title and a body
                    _warn_if_unlike(source.name_of(path), roles.mapping, checked)
        if unused := [name for name in self.text_columns if name not in used]:
            warn(f"No reference has {quoted_names(unused)}. Check --against-column.")

    def _batches_in(self, name: str, count: int, roles: RoleReader) -> Iterator[ReferenceBatch]:
        roles.warn_of_guesses(f"name the column of texts {_WITH_A_FLAG}")
        if self.on_reading:
            self.on_reading(name, count, roles.mapping)
        done = 0
        has_text = False
        for texts, ids in text_batches(roles):
            progress.report("Checking the reference", done, count)
            has_text = has_text or any(text.strip() for text in texts)
            yield ReferenceBatch(listed(texts), name, ids.__getitem__)
            done += len(texts)
        if not has_text:
            warn(f"{name}: its texts are all empty, so nothing copies them. Check its columns.")

    def _read_options_for(self, path: Path) -> ReadOptions:
        is_alike = source.suffix_of(path) in self.suffixes
        options = self.read_options if is_alike else ReadOptions()
        if not self.text_columns:
            return options
        return replace(options, named={"body": list(self.text_columns)})

    def _roles_in(self, table: Table, text_columns: Sequence[str]) -> RoleReader:
        options = within(self.table_options, table)
        # Dates and links are not read, so a guess about them is not worth a note.
        options = replace(options, unguessed=options.unguessed | {"published", "url"})
        if not text_columns:
            roles = RoleReader(table, ARTICLE_COLUMNS, options)
            for part in roles.parts:
                if part.table.rows and not part.columns.keys() & {"title", "body"}:
                    raise InputError(
                        f"{part.table.name}: no column of texts among "
                        f"{quoted_names(part.table.columns)}. Name one {_WITH_A_FLAG}."
                    )
            return roles
        for column in text_columns:
            column_named(table, column, "--against-column")
        chosen = {role: name for role, name in options.columns.items() if role == "id"}
        known = {role: ARTICLE_COLUMNS[role] for role in ("id", "body")}
        return RoleReader(table, known, TableOptions({**chosen, "body": list(text_columns)}))


def _warn_if_unlike(name: str, reference: ColumnsByRole, checked: ColumnsByRole) -> None:
    """Say so if only one side's texts are a title and a body joined."""
    theirs, own = (side.keys() & {"title", "body"} for side in (reference, checked))
    if own and own < theirs:
        (shared,), (extra,) = own, theirs - own
        warn(
            f"{name}: its texts include {quoted_names(reference[extra])} as a {extra}, and the "
            "input's have none, so copies may be missed. To compare like with like, give "
            f'--against-column "{reference[shared][0]}".'
        )
    elif theirs and theirs < own:
        (extra,) = own - theirs
        warn(
            f"The input's texts include {quoted_names(checked[extra])} as a {extra}, and those of "
            f"{name} have none, so copies may be missed. To compare like with like, give "
            f'--{extra}-column "".'
        )
