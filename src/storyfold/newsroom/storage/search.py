"""Finding stories by words. Korean and Chinese have no spaces to go by, so those match anywhere."""

import re
from itertools import islice
from typing import Any

import sqlalchemy as sa

from storyfold.newsroom.storage.schema import articles, stories, texts
from storyfold.text.unicode import normalize

_CJK = "\u1100-\u11ff\u3041-\u30ff\u3400-\u9fff\uac00-\ud7a3"
_TERM = re.compile(f"[{_CJK}]+|[^\\W_{_CJK}]+")
_UNSPACED = re.compile(f"[{_CJK}]")
_MOST_TERMS, _MOST_FOUND = 64, 500
_LONGEST_TERM = (
    100  # characters that are compared; LIKE takes its pattern's length times the text's
)
BODIES = 20_000  # the latest articles, whose bodies are searched too


def searchable(text: str) -> str:
    """The distinct terms of a text, each between spaces."""
    return f" {' '.join(_terms(text))} "


def matching(connection: sa.Connection, query: str, shown: Any, enough: int) -> list[int]:
    """The `shown` stories with every term: those with them in a headline first, the weightier first."""
    if not (terms := _shortened(_terms(query))):
        return []
    listed = sa.select(stories.c.id, stories.c.size, stories.c.last_at).where(shown)
    found = _weightiest(
        connection, listed.where(*(stories.c.words.like(f"%{_pattern(term)}%") for term in terms))
    )
    if len(found) < enough:
        numbers = _in_bodies(connection, query) - set(found)
        found += _weightiest(connection, listed.where(stories.c.id.in_(numbers)))
    return found


def _in_bodies(connection: sa.Connection, query: str) -> set[int]:
    """LIKE narrows them down, and a pattern then minds the ends of words."""
    typed = _shortened(_TERM.findall(normalize("NFKC", query)))
    body = texts.c.body if connection.dialect.name == "sqlite" else sa.func.lower(texts.c.body)
    # SQLite ignores the case of ASCII letters only.
    spellings = (
        {term.lower()} if term.isascii() else {term, term.lower(), term.capitalize()}
        for term in typed
    )
    start = (connection.scalar(sa.select(sa.func.max(articles.c.id))) or 0) - BODIES
    candidates = (
        sa.select(articles.c.story_id, texts.c.body)
        .join(texts, texts.c.article_id == articles.c.id)
        .where(
            texts.c.article_id > start,
            *(sa.or_(*(body.like(f"%{each}%") for each in forms)) for forms in spellings),
        )
        .order_by(texts.c.article_id.desc())
    )
    edges = (
        _pattern(term).replace(" ", r"(?<![a-z0-9])", 1).replace(" ", "(?![a-z0-9])")
        for term in typed
    )
    whole = [re.compile(each, re.I) for each in edges]
    with connection.execute(candidates.execution_options(yield_per=200)) as rows:
        passing = (
            story for story, text in rows if story and all(each.search(text) for each in whole)
        )
        return set(islice(passing, _MOST_FOUND))


def _terms(text: str) -> list[str]:
    return list(dict.fromkeys(_TERM.findall(normalize("NFKC", text).casefold())))


def _shortened(terms: list[str]) -> list[str]:
    return [term[:_LONGEST_TERM] for term in terms[:_MOST_TERMS]]


def _pattern(term: str) -> str:
    """A word is found by its start, and a short one only whole: "ai" is not in "said" or "aid"."""
    return term if _UNSPACED.match(term) else f" {term}" if len(term) > 3 else f" {term} "


def _weightiest(connection: sa.Connection, query: Any) -> list[int]:
    rows = connection.execute(query.order_by(stories.c.last_at.desc()).limit(_MOST_FOUND)).all()
    rows = sorted(
        rows, key=lambda row: (-row.size / (1 + (rows[0].last_at - row.last_at) / 86400), -row.id)
    )
    return [row.id for row in rows]
