"""Fold copies of news articles, group them into stories and rank what is hot.

Only the names in `__all__` are public. Each is imported when first used, so that a program pays
only for the part that it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from storyfold.batch.group import Grouping as Grouping
    from storyfold.batch.group import group as group
    from storyfold.copies.dedupe.library import dedupe as dedupe
    from storyfold.copies.dedupe.library import similar_pairs as similar_pairs
    from storyfold.copies.dedupe.pairs.finding import Pairs as Pairs
    from storyfold.copies.originals import Copies as Copies
    from storyfold.errors import InputError as InputError
    from storyfold.errors import NotFoundError as NotFoundError
    from storyfold.errors import StoreError as StoreError
    from storyfold.errors import StoryfoldError as StoryfoldError
    from storyfold.errors import StoryfoldWarning as StoryfoldWarning
    from storyfold.errors import UnknownError as UnknownError
    from storyfold.meaning.encoders.model import Model as Model
    from storyfold.model import Article as Article
    from storyfold.model import Member as Member
    from storyfold.model import Story as Story
    from storyfold.model import Storyline as Storyline
    from storyfold.newsroom.newsroom import Newsroom as Newsroom
    from storyfold.newsroom.records import Added as Added
    from storyfold.newsroom.records import Edit as Edit
    from storyfold.newsroom.records import Watch as Watch
    from storyfold.rank.asynchronous.async_board import AsyncBoard as AsyncBoard
    from storyfold.rank.board import Board as Board
    from storyfold.rank.board import Ranked as Ranked
    from storyfold.rank.inputs import Vote as Vote
    from storyfold.rank.scores.explanation import Explanation as Explanation
    from storyfold.sketch.indexes.minhash_index import MinHashIndex as MinHashIndex
    from storyfold.sketch.indexes.simhash_index import SimHashIndex as SimHashIndex
    from storyfold.sketch.minhash import estimate_jaccard as estimate_jaccard
    from storyfold.sketch.minhash import minhash as minhash
    from storyfold.sketch.shingles import jaccard as jaccard
    from storyfold.sketch.simhash import hamming as hamming
    from storyfold.sketch.simhash import simhash as simhash

_HOMES = {
    "Added": "newsroom.records",
    "Article": "model",
    "AsyncBoard": "rank.asynchronous.async_board",
    "Board": "rank.board",
    "Copies": "copies.originals",
    "Edit": "newsroom.records",
    "Explanation": "rank.scores.explanation",
    "Grouping": "batch.group",
    "InputError": "errors",
    "Member": "model",
    "MinHashIndex": "sketch.indexes.minhash_index",
    "Model": "meaning.encoders.model",
    "Newsroom": "newsroom.newsroom",
    "NotFoundError": "errors",
    "Pairs": "copies.dedupe.pairs.finding",
    "Ranked": "rank.board",
    "SimHashIndex": "sketch.indexes.simhash_index",
    "StoreError": "errors",
    "Story": "model",
    "StoryfoldError": "errors",
    "StoryfoldWarning": "errors",
    "Storyline": "model",
    "UnknownError": "errors",
    "Vote": "rank.inputs",
    "Watch": "newsroom.records",
    "dedupe": "copies.dedupe.library",
    "estimate_jaccard": "sketch.minhash",
    "group": "batch.group",
    "hamming": "sketch.simhash",
    "jaccard": "sketch.shingles",
    "minhash": "sketch.minhash",
    "simhash": "sketch.simhash",
    "similar_pairs": "copies.dedupe.library",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _HOMES:
        raise AttributeError(f"module 'storyfold' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"storyfold.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
