"""For each text, the most similar reference text that it copies. Only the texts' keys are held."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from storyfold import progress
from storyfold.copies import by_bits, by_shingles
from storyfold.copies.dedupe.method import DedupeMethod, TextKeys
from storyfold.copies.dedupe.reference.batches import ReferenceBatch
from storyfold.copies.dedupe.reference.key_table import KeyTable, Meeting
from storyfold.copies.dedupe.reference.likest import Likest, likest_by_bits, likest_by_shingles
from storyfold.copies.dedupe.stepwise import steps_of
from storyfold.copies.dedupe.summary.examples import Example, NearestExamples, name_by_id
from storyfold.copies.originals import exact_copies
from storyfold.errors import InputError
from storyfold.sketch.arrays.dtypes import Bools, Float64s, Int64s, Strings
from storyfold.sketch.arrays.ragged import concatenated
from storyfold.sketch.inputs.texts import Texts

# Where few texts meet a batch, each gets more than the usual bounds on its work.
_TEXTS_AT_USUAL_EFFORT = 2048
_MOST_EFFORT = 16
_WEAKEST_HELD = 32  # more than are shown, since a later reference may be more like their texts


@dataclass(frozen=True)
class ReferenceMatches:
    """What came of a reference. Each array has an entry for each text that was checked."""

    position: Int64s  # in the reference, of the likest text that it copies; else -1
    similarity: Float64s  # to that text; else 0
    bounded: Bools  # whether it had more near misses than were checked
    files: Strings  # where that text is from, and its id there, if the reference is in files
    ids: Strings
    weakest: NearestExamples = field(default_factory=lambda: NearestExamples.above(_WEAKEST_HELD))
    near_misses: NearestExamples = field(default_factory=NearestExamples.below)


def no_matches(count: int) -> ReferenceMatches:
    return ReferenceMatches(
        position=np.full(count, -1),
        similarity=np.zeros(count),
        bounded=np.zeros(count, np.bool_),
        files=np.empty(count, object),
        ids=np.empty(count, object),
    )


def matches_in(
    reference: Iterable[ReferenceBatch], texts: Texts, keys: TextKeys, method: DedupeMethod
) -> ReferenceMatches:
    """Go through the reference once. A text that has found its equal takes no further part.

    Raises:
        InputError: One side is strings and the other tokens.
    """
    exact = exact_copies(keys.contents, keys.sizes)
    matcher = _Matcher(texts, keys, exact.distinct, method)
    for batch in reference:
        matcher.check(batch)
    found = matcher.found
    for column in (found.position, found.similarity, found.bounded, found.files, found.ids):
        column[:] = column[exact.first]
    return found


class _Matcher:
    """Holds each batch of a reference against the texts at some rows."""

    def __init__(self, texts: Texts, keys: TextKeys, rows: Int64s, method: DedupeMethod) -> None:
        self.found = no_matches(len(texts))
        self._texts = texts
        self._keys = keys
        self._method = method
        most_mates = by_shingles.MOST_MATES if method.distance is None else by_bits.MOST_MATES
        self._table = KeyTable(keys, rows, most_mates)
        self._lacks_equal = np.ones(len(texts), np.bool_)
        self._are_strings = isinstance(texts.one(rows[0]), str) if len(rows) else None
        self._start = 0  # the position in the reference of the batch that is being checked

    def check(self, batch: ReferenceBatch) -> None:
        with progress.quietly():  # the reference's reader knows how far it is
            keys = batch.keys or self._method.keys(batch.texts)
            rows = exact_copies(keys.contents, keys.sizes).distinct
            if len(rows):
                self._check_kind(batch.texts, rows[0])
                self._check_rows(batch, keys, rows)
        self._start += len(batch.texts)

    def _check_rows(self, batch: ReferenceBatch, keys: TextKeys, rows: Int64s) -> None:
        meeting = self._table.meet(keys, rows, self._lacks_equal)
        self.found.bounded[meeting.shut_out] = True
        if not len(meeting.texts.rows):
            return
        for step in steps_of(self._keys.sizes[meeting.texts.rows]):
            likest = self._likest(batch.texts, keys, meeting, step)
            self._enter(batch, meeting.references.rows, meeting.texts.rows[step], likest)
        # Among a crowd of near misses, even an equal reference may not have been checked.
        left = meeting.texts.rows[self._lacks_equal[meeting.texts.rows]]
        _, own, theirs = np.intersect1d(
            self._keys.contents[left], keys.contents[rows], assume_unique=True, return_indices=True
        )
        self._mark(batch, left[own], rows[theirs], np.ones(len(own)))

    def _mark(
        self, batch: ReferenceBatch, copies: Int64s, places: Int64s, similarity: Float64s
    ) -> None:
        """These texts copy the references at these places in the batch."""
        self._lacks_equal[copies] = similarity < 1
        self.found.weakest.withdraw(copies)
        self.found.position[copies] = self._start + places
        self.found.similarity[copies] = similarity
        if batch.id_at:
            self.found.files[copies] = batch.file
            self.found.ids[copies] = list(map(batch.id_at, places.tolist()))

    def _check_kind(self, references: Texts, row: int) -> None:
        if self._are_strings not in (None, isinstance(references.one(row), str)):
            raise InputError(
                "One of texts and against has strings, and the other token lists, so nothing could "
                "match. Pass both as one kind."
            )

    def _likest(self, references: Texts, keys: TextKeys, meeting: Meeting, step: Int64s) -> Likest:
        """Compare a step of the texts with the references that were met."""
        known = meeting.references.rows
        rows = meeting.texts.rows[step]
        buckets = concatenated([meeting.references.buckets, meeting.texts.buckets.take(step)])
        if self._method.distance is not None:
            fingerprints = np.append(keys.contents[known], self._keys.contents[rows])
            return likest_by_bits(buckets, fingerprints, len(known))
        effort = min(_TEXTS_AT_USUAL_EFFORT // len(meeting.texts.rows) + 1, _MOST_EFFORT)
        signed = self._method.signed([references.part(known), self._texts.part(rows)])
        least_estimate = self._method.rule.least_estimate
        return likest_by_shingles(buckets, signed, len(known), least_estimate, effort)

    def _enter(self, batch: ReferenceBatch, known: Int64s, rows: Int64s, likest: Likest) -> None:
        """Keep what `_likest` gave for the references at `known` and the texts at `rows`."""
        places, similarity = known[likest.reference], likest.similarity
        is_liker = similarity > self.found.similarity[rows]  # than any in an earlier batch
        is_copy = is_liker & (similarity >= self._method.least_similarity)
        self._mark(batch, rows[is_copy], places[is_copy], similarity[is_copy])
        self.found.bounded[rows[likest.bounded]] = True

        def example(row: int, place: int, likeness: float) -> Example:
            name = f"{name_by_id(batch.id_at(place))} of {batch.file}" if batch.id_at else None
            return Example(
                position=row,
                other=name or f"reference {self._start + place}",
                similarity=likeness,
                text=self._texts.one(row),
                other_text=batch.texts.one(place),
            )

        self.found.weakest.offer(rows[is_copy], places[is_copy], similarity[is_copy], example)
        if self._method.distance is None:
            missed = is_liker & ~is_copy
            self.found.near_misses.offer(rows[missed], places[missed], similarity[missed], example)
