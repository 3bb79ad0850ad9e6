"""Filling the full-text index of a newsroom that was stored without it, or with another version.

Articles that come later are indexed as they are stored.
"""

from storyfold import progress
from storyfold.newsroom.storage.database import Storage
from storyfold.query import tokens

_STEP = 2000  # articles; others can write between steps
_WORTH_A_NOTICE = 10 * _STEP


def complete_index(storage: Storage) -> None:
    """Return once every article can be found. Several processes share the work."""
    state = storage.state()
    while state.search_version != tokens.VERSION or state.unsearchable:
        with storage.locked() as db:
            state = db.state
            if state.search_version != tokens.VERSION:
                db.search_index.clear()
                state.search_version = tokens.VERSION
                state.unsearchable = db.articles.last_number()
            numbers = db.articles.numbers_up_to(state.unsearchable, _STEP)
            db.search_index.add(numbers)
            state.unsearchable = min(numbers) - 1 if len(numbers) == _STEP else 0
        if state.unsearchable > _WORTH_A_NOTICE:
            progress.say_once("Indexing the stored articles for search. This is done once.")
        progress.report("Indexing", state.next_article - state.unsearchable, state.next_article)
