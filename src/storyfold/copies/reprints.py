"""Copies among cleaned news articles, shortened reprints and bare headlines included."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from storyfold.copies import originals
from storyfold.copies.buckets import Buckets, empty_buckets, enter, mates, shared_keys
from storyfold.copies.originals import SAMPLES, Copies, Facts, Rule, sampled_overlap
from storyfold.sketch.hash_sets import among, digests, distinct, found_in
from storyfold.sketch.kernel import Array, in_chunks, kernel, mix
from storyfold.sketch.ragged import Ragged, row_of, stacked, zipped
from storyfold.sketch.shingles import Shingler
from storyfold.sketch.words import numbers, words

SHINGLER = Shingler("auto", 4)
RULE = Rule(jaccard=0.5, promise=0.35, containment=0.8, long_enough=20, lookalike=0.12, form=600)
BODY = 5  # with fewer shingles than this, an article is a bare headline
# Under a day, so that a daily column's unchanged headline is no copy of yesterday's.
HEADLINE_SECONDS = 20 * 3600
_NUMBER = re.compile(r"\d+")
_OPENING = 16  # characters


class Samples(NamedTuple):
    """What is kept of each article to find its copies by."""

    keys: Ragged  # some of the body's shingles; for a bare headline, one hash of all its text
    sizes: Array  # the number of the body's shingles


def sampled(titles: Sequence[str], bodies: Sequence[str]) -> Samples:
    def chunk(texts: Sequence[str]) -> tuple[Ragged, Array]:
        shingles = SHINGLER.runs(texts)
        return distinct(Ragged(*_sample(shingles))), shingles.sizes

    keys, sizes = zip(*in_chunks(chunk, bodies, "Sampling"), strict=True)
    samples = Samples(stacked(keys), np.concatenate(sizes))
    bare = np.flatnonzero(samples.sizes < BODY)
    whole = Shingler("char", 8).runs([f"{titles[row]} {bodies[row]}" for row in bare.tolist()])
    headlines = Ragged(digests(*whole), np.arange(len(bare) + 1)).where(whole.sizes > 0)
    rows = np.arange(len(bodies))
    rows[bare] = len(bodies) + np.arange(len(bare))
    return Samples(stacked([samples.keys, headlines]).take(rows), samples.sizes)


def sharing_samples(samples: Samples, marked: Array) -> Array:
    """Which articles share enough samples with the marked ones to be their copies or originals."""
    if marked.all():
        return marked
    wanted = samples.keys.values[marked[samples.keys.owners]]
    hits = samples.keys.where(among(samples.keys.values, wanted)).sizes
    return np.asarray(hits >= np.where(samples.sizes < BODY, 1, 2))


def find_reprints(
    titles: Sequence[str], bodies: Sequence[str], times: Array, samples: Samples, horizon: float
) -> tuple[Copies, Array]:
    """The copies among articles given earliest first, and which have a lookalike."""
    found, lookalike = originals.all_original(len(times)), np.zeros(len(times), np.bool_)
    keys = shared_keys(samples.keys)
    bare = samples.sizes < BODY
    _match_headlines(keys.where(bare[keys.owners]), times, found.original)

    keys = keys.where(~bare[keys.owners])
    rows = np.flatnonzero(_promising(empty_buckets(keys), samples.sizes, RULE.promise))
    titles, bodies = ([texts[row] for row in rows.tolist()] for texts in (titles, bodies))
    inner, alike = originals.by_shingles(
        keys.take(rows),
        np.empty((len(rows), 0), np.uint32),
        SHINGLER.sets(bodies),
        RULE._replace(horizon=horizon),
        _facts(titles, bodies, times[rows]),
    )
    found.original[rows], found.similarity[rows] = rows[inner.original], inner.similarity
    lookalike[rows] = alike
    return found, lookalike


def _facts(titles: Sequence[str], bodies: Sequence[str], times: Array) -> Facts:
    def sets(texts: Sequence[str], read: Callable[[Sequence[str]], Ragged] = words) -> Ragged:
        return stacked(in_chunks(lambda chunk: distinct(read(chunk)), texts, "Comparing"))

    each = np.arange(len(times))
    in_body, in_title = sets(bodies), sets([_NUMBER.sub(" ", title) for title in titles])
    told = found_in(in_title, each, in_body)
    # A title's word is the subject if the body has it too. But a few lines of figures may never
    # name their subject, and then only the title does.
    untold = (in_title.where(told).sizes < in_title.sizes / 3) & (in_body.sizes < 60)
    subjects = in_title.where(told | untold[in_title.owners])
    openers = in_title.where(found_in(in_title, each, sets([body[:_OPENING] for body in bodies])))
    return Facts(times, zipped(in_title, in_body), subjects, openers, sets(bodies, numbers))


@kernel
def _sample(shingles: Ragged) -> tuple[Array, Array]:
    """The lowest hashes of each row, so that a part of a text has the samples that fall in it."""
    keys, ends = np.empty(len(shingles.values) + 1, np.uint64), np.zeros_like(shingles.bounds)
    count = 0
    for text in range(len(ends) - 1):
        own = row_of(shingles, text)
        limit = np.uint64(2.0**32 * SAMPLES / max(len(own), 1))
        for shingle in own:
            if shingle >> np.uint64(32) < limit:
                keys[count] = mix(shingle)
                count += 1
        ends[text + 1] = count
    return keys[:count], ends


@kernel
def _match_headlines(keys: Ragged, times: Array, original: Array) -> None:
    latest = np.full(keys.values.max() + 1 if len(keys.values) else 0, -1)
    for text in range(len(times)):
        for key in row_of(keys, text):
            if latest[key] < 0 or times[text] - times[latest[key]] > HEADLINE_SECONDS:
                latest[key] = text
            original[text] = latest[key]


@kernel
def _promising(buckets: Buckets, sizes: Array, promise: float) -> Array:
    """The articles that share enough samples with some other to be worth an exact check."""
    worth = np.zeros(len(sizes), np.bool_)
    hits, found = np.zeros(len(sizes), np.int32), np.empty(len(sizes) + 1, np.int64)
    for text in range(len(sizes)):
        count, _ = mates(buckets, text, originals.MOST_MATES, hits, found)
        for other in found[:count]:
            if sampled_overlap(hits[other], sizes[text], sizes[other]) >= promise:
                worth[text] = worth[other] = True
            hits[other] = 0
        enter(buckets, text)
    return worth
