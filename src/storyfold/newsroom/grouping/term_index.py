"""Keeping the stored index of terms, and making it again when it was made in another way."""

from typing import TYPE_CHECKING

from storyfold import progress
from storyfold.newsroom.storage.database import LockedTransaction, Storage
from storyfold.newsroom.storage.state import NewsroomState

if TYPE_CHECKING:
    from storyfold.stories.live.index import Entries

# Raise it with any change to the terms that an article has, or to what stories/live/index.py stores.
_VERSION = 1
_STEP = 10_000  # articles


def is_complete(state: NewsroomState) -> bool:
    return state.index_basis == _basis(state) and not state.unindexed


def put_entries(db: LockedTransaction, entries: "Entries") -> None:
    db.terms.put(*(column.tolist() for column in entries))


def index_some(storage: Storage) -> None:
    """Take one step towards a complete index. The latest articles come first."""
    with storage.locked() as db:
        if db.state.index_basis != _basis(db.state):
            db.terms.clear()
            db.state.index_basis = _basis(db.state)
            db.state.unindexed = db.articles.last_grouped()
        state = db.state
    if state.unindexed:
        progress.report("Indexing", state.next_article - state.unindexed, state.next_article)
        _index_latest(storage, state)


def _index_latest(storage: Storage, state: NewsroomState) -> None:
    import numpy as np

    from storyfold.stories.columns import ReadArticles
    from storyfold.stories.features.reader import ArticleReader
    from storyfold.stories.live.index import entries_of

    with storage.reading() as db:
        articles = db.articles.latest_grouped(_STEP, until=state.unindexed)
    reader = ArticleReader()
    texts = reader.texts([article.member() for article in articles])
    numbers = np.array([article.stored.number for article in articles], np.int64)
    read = ReadArticles(texts, reader.profiles(texts))
    entries = entries_of(numbers, read, reader.weights, state.parsed_settings.window)
    with storage.locked() as db:
        if (db.state.index_basis, db.state.unindexed) == (state.index_basis, state.unindexed):
            put_entries(db, entries)
            db.state.unindexed = int(numbers.min()) - 1 if len(articles) == _STEP else 0


def _basis(state: NewsroomState) -> str:
    """All that the index depends on, besides the articles."""
    return f"{_VERSION} {state.parsed_settings.window}"
