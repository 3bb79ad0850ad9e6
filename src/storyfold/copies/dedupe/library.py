"""The two public functions."""

import os
import re
from collections.abc import Collection, Generator, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from storyfold.copies.dedupe.job import deduped
from storyfold.copies.dedupe.keeping import ordered, priorities_of
from storyfold.copies.dedupe.method import DedupeMethod, method_of
from storyfold.copies.dedupe.pairs.finding import MOST_PAIRS, Pairs, pairs_among
from storyfold.copies.dedupe.reference.batches import ReferenceBatch
from storyfold.copies.originals import Copies, summarise
from storyfold.errors import InputError, share, warn, whole_number
from storyfold.sketch.inputs.checking import Text, checked_batches, stored_if_streamed
from storyfold.sketch.shingles import Shingler

Reference: TypeAlias = Iterable[Text] | os.PathLike[str] | str | Iterable[os.PathLike[str]]

_MOST_PATHS = 1000  # a longer list is of texts
_PATH_LIKE = re.compile(r"\w[./\\]\w")


def dedupe(
    texts: Iterable[Text],
    *,
    against: Reference | None = None,
    keep: str | Iterable[Any] = "first",
    fold: str = "standard",
    method: str = "minhash",
    threshold: float | None = None,
    distance: int | None = None,
    unit: str | None = None,
    shingle_size: int | None = None,
) -> Copies:
    """Point each text at the original that it copies.

    A copy always matches its own original: A like B and B like C never makes C a copy of an unlike
    A. Empty texts match nothing.

    Args:
        texts: All strings, or all lists of the caller's own tokens, the earliest first. It may be
            a list, a generator, or a column of Arrow, pandas, Polars or Hugging Face's datasets.
            None or NaN is an empty text.
        against: Reference texts, such as a test set: the same kinds as `texts`, or the path of a
            file, a folder or an index, or a list of `Path`s. It is read once, and is not held.
        keep: Which text of a family is its original: "first", "longest", or a number or date for
            each text, of which the highest wins. A missing one is the lowest. Ties go to the
            earliest.
        fold: Which differences between strings are ignored. "light": letter case, spacing and
            width. "standard": also punctuation and symbols. "spelling": also accents, vowel
            marks and the two scripts of Chinese.
        method: "minhash" compares shingles exactly, as `jaccard` does. "simhash" compares
            fingerprints, and suits only long texts.
        threshold: For "minhash", the least Jaccard similarity of a copy to its original, above 0
            and at most 1. By default 0.8.
        distance: For "simhash", the most bits in which a copy differs from its original, from 0 to
            31. By default 3.
        unit: For "minhash", what shingles are made of: "word", "char" or "auto", the default.
        shingle_size: For "minhash", the units in a shingle, from 1 to 64. By default 3.

    Returns:
        Each text's original, any reference text that it copies, and its similarity to them. With
        "simhash", that is the share of equal bits.

    Raises:
        InputError: An option is out of range or is the other method's, the texts are not all of
            one kind, a file cannot be read, or the temporary folder is full.

    Warns:
        StoryfoldWarning: Some texts had too many near misses to check them all, most are too
            short for "simhash", or the reference is empty.
    """
    chosen = method_of(
        method,
        threshold=threshold,
        distance=distance,
        unit=unit,
        shingle_size=shingle_size,
        fold=fold,
    )
    priorities = priorities_of(keep)
    reference = None if against is None else _batches_of(against, chosen)
    with stored_if_streamed(texts) as checked:
        order = ordered(priorities, checked.lengths, np.arange(len(checked)))
        found = deduped(checked, chosen.keys(checked), chosen, order, reference)
    copies = Copies(
        original=found.originals.original,
        similarity=found.originals.similarity,
        bounded=found.bounded,
        reference=found.matches.position,
        reference_similarity=found.matches.similarity,
    )
    summarise(copies, found.summary.by_positions)
    return copies


def similar_pairs(
    texts: Iterable[Text],
    *,
    threshold: float = 0.8,
    fold: str = "standard",
    unit: str = "auto",
    shingle_size: int = 3,
    max_pairs: int = MOST_PAIRS,
) -> Pairs:
    """Find every two texts that are at least `threshold` alike.

    Args:
        texts: As for `dedupe`. Empty ones match nothing.
        threshold: The least Jaccard similarity, above 0 and at most 1.
        fold: Which differences are ignored: "light", "standard" or "spelling", as for `dedupe`.
        unit: What shingles are made of: "word", "char" or "auto".
        shingle_size: The units in a shingle, from 1 to 64.
        max_pairs: More are refused, so that one huge family cannot fill the memory.

    Returns:
        The pairs by position, each checked exactly. Of those just at a threshold of 0.1 or more,
        about one in 10,000 is missed, and far fewer above it.

    Raises:
        InputError: An option is out of range, the texts are not all of one kind, or there are more
            pairs than `max_pairs`, or far more near misses.
    """
    method = DedupeMethod(share("threshold", threshold), Shingler(unit, shingle_size, fold))
    most = whole_number("max_pairs", max_pairs, 1, 10**12)
    with stored_if_streamed(texts) as checked:
        return pairs_among(checked, method, most)


def _batches_of(against: Any, method: DedupeMethod) -> Iterator[ReferenceBatch]:
    if isinstance(against, Generator | map):  # such as that of Path.glob
        first = list(islice(against, 1))
        against = chain(first, against)
        if first and isinstance(first[0], os.PathLike):
            against = sorted(against)
    paths = _paths_in(against)
    if paths is None:
        return _batches_of_texts(against)
    from storyfold.copies.dedupe.reference.files import ReferenceFiles  # it loads every format

    return ReferenceFiles(paths).batches(method)


def _batches_of_texts(against: Iterable[Text]) -> Iterator[ReferenceBatch]:
    has_text = False
    for texts in checked_batches(against, "against"):
        has_text |= bool(texts.lengths.any())
        yield ReferenceBatch(texts)
    if not has_text:
        warn("against has no text, so nothing copies it. A generator can be read only once.")


def _paths_in(against: Any) -> list[Path] | None:
    """None if it holds the texts themselves."""
    # Unlike Path's methods, os.path's take any text, however long, without an error.
    if isinstance(against, str) and not os.path.exists(against):  # noqa: PTH110
        raise InputError(
            f"against is the string {against!r:.60}, and there is no such file. Give a file's "
            "path, or a list of texts: [text] for just one."
        )
    if isinstance(against, str | os.PathLike):
        return [Path(against)]
    if not isinstance(against, list | tuple | set) or not against:
        return None
    if all(isinstance(each, os.PathLike) for each in against):
        return list(map(Path, sorted(against) if isinstance(against, set) else against))
    if len(against) <= _MOST_PATHS:
        _warn_if_paths(against)
    return None


def _warn_if_paths(against: Collection[Any]) -> None:
    for each in against:
        # Among several texts, a plain word may happen to be a folder's name.
        is_like_path = isinstance(each, str) and (len(against) == 1 or _PATH_LIKE.search(each))
        if is_like_path and os.path.exists(each):  # noqa: PTH110
            warn(
                f"against is a list of strings, which are taken as texts, though {each!r:.60} names "
                "a file or a folder. To read those, give a list of pathlib.Path."
            )
            return
