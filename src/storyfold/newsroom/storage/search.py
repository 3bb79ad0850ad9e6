"""Finding stories by words. Korean and Chinese have no spaces to go by, so those match anywhere."""

import re
from itertools import islice

import sqlalchemy as sa

from storyfold.newsroom.records import ANY_STORY, StoryFilter
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import articles, stories, texts
from storyfold.newsroom.storage.stories import condition_of
from storyfold.text.unicode import normalize

_CJK = "\u1100-\u11ff\u3041-\u30ff\u3400-\u9fff\uac00-\ud7a3"
_TERM = re.compile(f"[{_CJK}]+|[^\\W_{_CJK}]+")
_UNSPACED = re.compile(f"[{_CJK}]")
_MOST_TERMS = 64
_MOST_FOUND = 500
# Characters that are compared; LIKE takes its pattern's length times the text's.
_LONGEST_TERM = 100
_SHORT_WORD = 3  # letters
_SEARCHED_BODIES = 20_000  # of the latest articles
_DAY = 86_400


class StorySearch(Rows):
    def matching(self, query: str, wanted: StoryFilter, enough: int) -> list[int]:
        """The stories with every term: those with them in a headline, then those in a body.

        Bodies are not searched if headlines give `enough`. Within each part, the weightier is first.
        """
        terms = _shortened(_distinct_terms(query))
        if not terms:
            return []
        shown = condition_of(wanted)
        found = self._weightiest(shown, *map(_in_headlines, terms))
        if len(found) < enough:
            in_bodies = self._in_bodies(query) - set(found)
            found += self._weightiest(shown, stories.c.id.in_(in_bodies))
        return found

    def in_headlines_between(self, query: str, start: float, stop: float) -> list[int]:
        """As the first part of `matching`, among the stories whose last article is of a time."""
        if not (terms := _shortened(_distinct_terms(query))):
            return []
        in_time = stories.c.last_at.between(start, stop)
        return self._weightiest(condition_of(ANY_STORY), in_time, *map(_in_headlines, terms))

    def _weightiest(self, *conditions: sa.ColumnElement[bool]) -> list[int]:
        """The latest stories that meet the conditions, by their size over their age in days."""
        query = sa.select(stories.c.id, stories.c.size, stories.c.last_at).where(*conditions)
        newest_first = query.order_by(stories.c.last_at.desc()).limit(_MOST_FOUND)
        rows = self._connection.execute(newest_first).all()
        weights = {}
        for row in rows:
            days_older = (rows[0].last_at - row.last_at) / _DAY
            weights[row.id] = row.size / (1 + days_older)
        return sorted(weights, key=lambda number: (weights[number], number), reverse=True)

    def _in_bodies(self, query: str) -> set[int]:
        """LIKE narrows them down, and a pattern then minds the ends of words."""
        terms = _shortened(_TERM.findall(normalize("NFKC", query)))
        last_article = self._connection.scalar(sa.select(sa.func.max(articles.c.id))) or 0
        candidates = (
            sa.select(articles.c.story_id, texts.c.body)
            .join(texts, texts.c.article_id == articles.c.id)
            .where(texts.c.article_id > last_article - _SEARCHED_BODIES)
            .where(*map(self._body_has, terms))
            .order_by(texts.c.article_id.desc())
        )
        patterns = [_pattern_for(term) for term in terms]
        with self._connection.execute(candidates.execution_options(yield_per=200)) as rows:
            passing = (
                row.story_id
                for row in rows
                if row.story_id and all(pattern.search(row.body) for pattern in patterns)
            )
            return set(islice(passing, _MOST_FOUND))

    def _body_has(self, term: str) -> sa.ColumnElement[bool]:
        is_sqlite = self._connection.dialect.name == "sqlite"
        body = texts.c.body if is_sqlite else sa.func.lower(texts.c.body)
        # SQLite ignores the case of ASCII letters only.
        spellings = {term.lower()} if term.isascii() else {term, term.lower(), term.capitalize()}
        return sa.or_(*(body.like(f"%{spelling}%") for spelling in spellings))


def searchable(text: str) -> str:
    """For the column `words`: the distinct terms of a text, each between spaces."""
    return f" {' '.join(_distinct_terms(text))} "


def _in_headlines(term: str) -> sa.ColumnElement[bool]:
    return stories.c.words.like(f"%{_with_edges(term)}%")


def _distinct_terms(text: str) -> list[str]:
    return list(dict.fromkeys(_TERM.findall(normalize("NFKC", text).casefold())))


def _shortened(terms: list[str]) -> list[str]:
    return [term[:_LONGEST_TERM] for term in terms[:_MOST_TERMS]]


def _with_edges(term: str, start: str = " ", end: str = " ") -> str:
    """A word is found by its start, and a short one only whole: "ai" is not in "said" or "aid"."""
    if _UNSPACED.match(term):
        return term
    if len(term) > _SHORT_WORD:
        return start + term
    return start + term + end


def _pattern_for(term: str) -> re.Pattern[str]:
    return re.compile(_with_edges(term, "(?<![a-z0-9])", "(?![a-z0-9])"), re.I)
