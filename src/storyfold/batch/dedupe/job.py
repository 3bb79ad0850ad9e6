"""From files to files, with the rows and their texts on disk in between."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain, product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from storyfold import progress
from storyfold.batch.dedupe.columns import warn_of_compared_columns
from storyfold.batch.dedupe.priorities import priorities_in
from storyfold.batch.dedupe.results import added_columns, marked_table, originals_table, pairs_table
from storyfold.copies.dedupe.job import deduped
from storyfold.copies.dedupe.keeping import RULES, ordered
from storyfold.copies.dedupe.method import DedupeMethod
from storyfold.copies.dedupe.pairs.finding import pairs_among
from storyfold.copies.dedupe.reference.batches import ReferenceBatch
from storyfold.copies.dedupe.reference.files import ReferenceFiles, Reporter
from storyfold.copies.dedupe.reference.index import (
    Index,
    LockedIndex,
    RunDigest,
    locked_index,
    unlocked_index,
)
from storyfold.copies.dedupe.reference.index_file import Run
from storyfold.copies.dedupe.summary.summary import Summary
from storyfold.errors import InputError
from storyfold.files import source
from storyfold.files.output import Output, is_standard_output
from storyfold.files.read_options import ReadOptions
from storyfold.files.reading import stored_tables
from storyfold.files.writing import check_targets, write_all
from storyfold.sketch.inputs.stored import StoredTexts, text_store
from storyfold.sketch.inputs.texts import Texts
from storyfold.tables.columns.roles import TableOptions
from storyfold.tables.texts import TextTable, text_table_of


@dataclass(frozen=True, kw_only=True)
class DedupeRequest:
    """What to read, how to compare it, and what to write."""

    files: Sequence[Path]
    read_options: ReadOptions
    table_options: TableOptions
    method: DedupeMethod
    keep: str  # one of RULES, or the name of a column
    against: Sequence[Path]
    against_columns: Sequence[str]
    index: Path | None
    targets: Sequence[Path]
    only_originals: bool
    adds_columns: bool
    verbatim: bool
    pairs_target: Path | None
    most_pairs: int


class DedupeOutcome(NamedTuple):
    """What a finished run has to tell."""

    summary: Summary
    ids: Sequence[str]
    pairs: int | None  # how many were written
    index_file: Path | None  # as which the originals were added to an index


def run_dedupe(request: DedupeRequest, on_reading: Reporter) -> DedupeOutcome:
    """Mark the copies. The index is added to last, so a run that fails can simply be repeated.

    `on_reading` hears how the input was understood, and then each reference. The input has the
    name "", unless a reference might have been taken for a part of it.
    """
    _check(request)
    method = request.method
    references = ReferenceFiles(
        paths=request.against,
        text_columns=request.against_columns,
        table_options=request.table_options,
        read_options=request.read_options,
        suffixes=set(map(source.suffix_of, request.files)),
        on_reading=on_reading,
    )
    has_reference = bool(request.against or request.index)
    with ExitStack() as stack:
        index = _opened_index(request, stack)
        table = stack.enter_context(stored_tables(request.files, request.read_options))
        replacing = added_columns(has_reference=has_reference) if request.adds_columns else ()
        rows = text_table_of(table, request.table_options, replacing=replacing)
        may_be_mistaken = request.against and len(request.files) > 1
        on_reading(table.name if may_be_mistaken else "", len(rows.ids), rows.mapping)
        warn_of_compared_columns(rows.roles)
        keep = request.keep
        priorities = keep if keep in RULES else priorities_in(table, keep, request.table_options)

        digest = RunDigest(request.files) if index else None
        texts = _stored(rows, stack.enter_context(text_store()), digest)
        pairs = pairs_among(texts, method, request.most_pairs) if request.pairs_target else None
        run = Run(table.name, str(digest), method, rows.ids, texts, method.keys(texts))
        reference: Iterable[ReferenceBatch] = references.batches(method, rows.mapping)
        if index:
            reference = chain(reference, index.before(run))
        order = ordered(priorities, texts.lengths, np.argsort(rows.times, kind="stable"))
        found = deduped(texts, run.keys, method, order, reference if has_reference else None)

        if request.targets:
            if request.adds_columns:
                marked = marked_table(rows, found, only_originals=request.only_originals)
            else:
                marked = originals_table(table, found)
            write_all(request.targets, Output(marked, verbatim=request.verbatim))
        if request.pairs_target and pairs is not None:
            listed = Output(pairs_table(pairs, rows.ids), verbatim=request.verbatim, title="pairs")
            write_all([request.pairs_target], listed)
        index_file = None
        if isinstance(index, LockedIndex):
            index_file = index.add(run, np.flatnonzero(~found.is_copy), found.matches.files)
    return DedupeOutcome(found.summary, rows.ids, None if pairs is None else len(pairs), index_file)


def _opened_index(request: DedupeRequest, stack: ExitStack) -> Index | None:
    """A run that writes no rows only looks, or the index would hold rows that were kept nowhere."""
    if request.index is None:
        return None
    if not request.targets:
        return unlocked_index(request.index)
    return stack.enter_context(locked_index(request.index))


def _stored(rows: TextTable, stored: StoredTexts, digest: RunDigest | None) -> Texts:
    done = 0
    for texts, _ in rows.batches():
        progress.report("Collecting texts", done, len(rows.ids))
        stored.extend(texts)
        if digest:
            digest.update(texts)
        done += len(texts)
    return stored.finished()


def _check(request: DedupeRequest) -> None:
    """Refuse what cannot work before anything is read."""
    index = [request.index] if request.index else []
    pairs = [request.pairs_target] if request.pairs_target else []
    check_targets([*request.targets, *pairs], [*request.files, *request.against, *index])
    if not request.adds_columns and not request.only_originals:
        raise InputError("--no-new-columns would leave the copies unmarked. Add --only-originals.")
    if request.against_columns and not request.against:
        raise InputError("--against-column names a column of --against. Give that too.")
    if pairs and request.method.distance is not None:
        raise InputError("--pairs does not apply to the simhash method. Leave one of them out.")
    if pairs and _place_of_target(pairs[0]) in map(_place_of_target, request.targets):
        raise InputError(f"{pairs[0]}: -o goes there too. Give --pairs a file of its own.")
    if overlap := _first_overlap([*request.against, *index], request.files):
        reference, file = overlap
        raise InputError(
            f"{reference} and {file} overlap, so texts would be copies of themselves. Keep the "
            "reference and the index apart from the input."
        )
    if overlap := _first_overlap(request.against, index):
        reference, _ = overlap
        raise InputError(f"{reference}: --index checks against it already. Leave out --against.")


def _place_of_target(target: Path) -> Path:
    return source.STANDARD_STREAM if is_standard_output(target) else target.resolve()


def _first_overlap(ones: Sequence[Path], others: Sequence[Path]) -> tuple[Path, Path] | None:
    """Two that are one path, or of which one is within the other."""
    places = {path: _place_of_input(path) for path in (*ones, *others)}
    for one, other in product(ones, others):
        if places[one].is_relative_to(places[other]) or places[other].is_relative_to(places[one]):
            return one, other
    return None


def _place_of_input(path: Path) -> Path:
    return path if path == source.STANDARD_STREAM else path.resolve()
