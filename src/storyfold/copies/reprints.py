"""Copies among cleaned news articles, shortened reprints and bare headlines included."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from storyfold.copies.buckets import (
    Buckets,
    MatesRoom,
    bucket_mates,
    empty_buckets,
    enter,
    room_for_mates,
    shared_keys,
)
from storyfold.copies.by_shingles import (
    MOST_MATES,
    SAMPLES,
    CopyRule,
    matches_by_shingles,
    sampled_overlap,
)
from storyfold.copies.components import connect, point_at_roots
from storyfold.copies.facts import facts_of
from storyfold.copies.originals import Originals, all_original
from storyfold.sketch.arrays.dtypes import Bools, Float64s, Int64s
from storyfold.sketch.arrays.hash_sets import distinct, is_among, row_digests
from storyfold.sketch.arrays.hashing import GOLDEN, mix
from storyfold.sketch.arrays.ragged import (
    HashRows,
    Ragged,
    concatenated,
    lengths_of,
    room_for,
    row_of,
)
from storyfold.sketch.arrays.threads import in_chunks, in_spans, size_cuts
from storyfold.sketch.compiling.kernel import kernel
from storyfold.sketch.shingles import Shingler

REPRINT_SHINGLER = Shingler("auto", 4)
REPRINT_RULE = CopyRule(
    jaccard=0.5,
    least_estimate=0.35,
    containment=0.8,
    long_enough=20,
    lookalike_jaccard=0.12,
    longest_form=600,
)
FEWEST_BODY_SHINGLES = 5  # with fewer shingles than this, an article is a bare headline
# Under a day, so that a daily column's unchanged headline is no copy of yesterday's.
HEADLINE_SECONDS = 20 * 3600
_HEADLINE_SHINGLER = Shingler("char", 8)


class CopySamples(NamedTuple):
    """What is kept of each article to find its copies by."""

    keys: HashRows  # some of the body's shingles; for a bare headline, one hash of all its text
    sizes: Int64s  # the number of the body's shingles


class NewsCopies(NamedTuple):
    """The copies among some articles, and their lookalikes."""

    copies: Originals
    has_lookalike: Bools  # for each, whether another has the same wording with other facts


def samples_of(titles: Sequence[str], bodies: Sequence[str]) -> CopySamples:
    """Sample cleaned articles. A title counts only where there is next to no body."""
    samples = concatenated(in_chunks(_samples_of_bodies, bodies, "Sampling"))
    bare = np.flatnonzero(samples.sizes < FEWEST_BODY_SHINGLES)
    headline_keys = _headline_keys([f"{titles[row]} {bodies[row]}" for row in bare.tolist()])
    # The headlines' rows follow the bodies', and a bare article takes its row from among them.
    rows = np.arange(len(bodies))
    rows[bare] = len(bodies) + np.arange(len(bare))
    return CopySamples(concatenated([samples.keys, headline_keys]).take(rows), samples.sizes)


def sharing_samples(samples: CopySamples, marked: Bools) -> Bools:
    """Which articles share enough samples with the marked ones to be their copies or originals."""
    if marked.all():
        return marked
    keys = samples.keys
    wanted = keys.values[marked[keys.value_rows]]
    shared = keys.where(is_among(keys.values, wanted)).sizes
    needed = np.where(samples.sizes < FEWEST_BODY_SHINGLES, 1, 2)
    return np.asarray(shared >= needed)


def find_news_copies(
    titles: Sequence[str],
    bodies: Sequence[str],
    times: Float64s,
    samples: CopySamples,
    horizon: float,
) -> NewsCopies:
    """Find the copies and lookalikes among articles that are given earliest first.

    `times` and `horizon` are in seconds. Bodies further apart than the horizon are not compared.
    """
    copies = all_original(len(times))
    keys = shared_keys(samples.keys)
    is_headline_key = np.repeat(samples.sizes < FEWEST_BODY_SHINGLES, keys.sizes)
    latest = np.full(keys.values.max(initial=-1) + 1, -1)
    _match_headlines(keys.where(is_headline_key), times, latest, copies.original)

    rule = REPRINT_RULE._replace(horizon=horizon)
    families = np.arange(len(times))
    buckets = empty_buckets(keys.where(~is_headline_key))
    _link_likely(buckets, samples.sizes, times, rule, room_for_mates(len(times)), families)
    candidates, cuts = _in_chunks_of_families(families, bodies)
    has_lookalike = np.zeros(len(times), np.bool_)

    def check_between(start: int, stop: int) -> None:
        rows = candidates[start:stop]
        their_titles = [titles[row] for row in rows.tolist()]
        their_bodies = [bodies[row] for row in rows.tolist()]
        checked = matches_by_shingles(
            keys=_keys_within_families(samples.keys.take(rows), families[rows]),
            signatures=np.empty((len(rows), 0), np.uint32),
            sets=REPRINT_SHINGLER.sets(their_bodies),
            rule=rule,
            facts=facts_of(their_titles, their_bodies, times[rows]),
        )
        copies.original[rows] = rows[checked.copies.original]
        copies.similarity[rows] = checked.copies.similarity
        has_lookalike[rows] = checked.has_lookalike

    in_spans(check_between, cuts, "Comparing")
    return NewsCopies(copies, has_lookalike)


def _in_chunks_of_families(families: Int64s, bodies: Sequence[str]) -> tuple[Int64s, list[int]]:
    """The rows that are not alone in their family, family by family, and cuts that part no family.

    So only a few texts' shingles are in memory at a time.
    """
    rows = np.flatnonzero(np.bincount(families)[families] > 1)
    rows = rows[np.argsort(families[rows], kind="stable")]
    starts = np.flatnonzero(np.diff(families[rows], prepend=-1))
    sizes = lengths_of([bodies[row] for row in rows.tolist()])
    family_cuts = size_cuts(np.add.reduceat(sizes, starts))
    return rows, np.append(starts, len(rows))[family_cuts].tolist()


def _keys_within_families(keys: HashRows, families: Int64s) -> Ragged[np.int64]:
    """Number the keys, so that two rows share one only if they are of one family."""
    salts = families.astype(np.uint64) * GOLDEN
    return shared_keys(Ragged(keys.values + salts[keys.value_rows], keys.bounds))


def _samples_of_bodies(bodies: Sequence[str]) -> CopySamples:
    shingles = REPRINT_SHINGLER.runs(bodies)
    samples = room_for(len(bodies), len(shingles.values), np.uint64)
    _sample(shingles, samples)
    return CopySamples(distinct(samples.trimmed()), shingles.sizes)


def _headline_keys(headlines: Sequence[str]) -> HashRows:
    """A row for each headline, with one hash of all its text, or none if it is empty."""
    shingles = _HEADLINE_SHINGLER.runs(headlines)
    one_each = Ragged(row_digests(shingles), np.arange(len(headlines) + 1))
    return one_each.where(shingles.sizes > 0)


@kernel
def _sample(shingles: HashRows, out: HashRows) -> None:
    """The lowest hashes of each row, so that a part of a text has the samples that fall in it."""
    keys, ends = out
    count = 0
    for text in range(len(ends) - 1):
        own = row_of(shingles, text)
        limit = np.uint64(2.0**32 * SAMPLES / max(len(own), 1))
        for shingle in own:
            if shingle >> np.uint64(32) < limit:
                keys[count] = mix(shingle)
                count += 1
        ends[text + 1] = count


@kernel
def _match_headlines(
    keys: Ragged[np.int64], times: Float64s, latest: Int64s, original: Int64s
) -> None:
    """Fill in `original` for each article that has a key, from the recent first with that key.

    `latest` is for that first of each key, and all -1.
    """
    for text in range(len(times)):
        for key in row_of(keys, text):
            if latest[key] < 0 or times[text] - times[latest[key]] > HEADLINE_SECONDS:
                latest[key] = text
            original[text] = latest[key]


@kernel
def _link_likely(
    buckets: Buckets,
    sizes: Int64s,
    times: Float64s,
    rule: CopyRule,
    room: MatesRoom,
    families: Int64s,
) -> None:
    """Link the articles that share enough samples. `sizes` counts their shingles.

    `families` counts from 0, and gets for each article the first that it is linked with.
    """
    hits, found = room
    for text in range(len(sizes)):
        count, _ = bucket_mates(buckets, text, MOST_MATES, room)
        for other in found[:count]:
            is_likely = (
                sampled_overlap(hits[other], sizes[text], sizes[other]) >= rule.least_estimate
            )
            if is_likely and not times[text] - times[other] > rule.horizon:
                connect(families, text, other)
            hits[other] = 0
        enter(buckets, text)
    point_at_roots(families)
