"""The full-text index, in each database's own form. `query/tokens.py` says what it holds.

PostgreSQL and MariaDB index a column of tokens. SQLite's FTS5 keeps no copy of them, so it must be
told an article's tokens again to take them out.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

import sqlalchemy as sa

from storyfold.db.batches import statement_batches
from storyfold.db.bulk import change_where, insert_rows
from storyfold.model import Article
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import articles, search_tokens, texts
from storyfold.query.clauses import Clause, Token
from storyfold.query.matching import SearchedArticle
from storyfold.query.tokens import tokens_of
from storyfold.text.markup.plain import Plain
from storyfold.text.outlets.links import outlet_of

_TEXTS = sa.select(*articles.c["id", "title", "outlet", "url", "is_plain"], texts.c.body).join(
    texts, texts.c.article_id == articles.c.id
)
_FTS5_ADD = "INSERT INTO storyfold_search (rowid, tokens) VALUES (?, ?)"
_FTS5_REMOVE = (
    "INSERT INTO storyfold_search (storyfold_search, rowid, tokens) VALUES ('delete', ?, ?)"
)
_CLEAR = {
    "sqlite": "INSERT INTO storyfold_search (storyfold_search) VALUES ('delete-all')",
    "postgresql": "DELETE FROM storyfold_search",
    "mysql": "DELETE FROM storyfold_search",
}
_LOOK_UP = {
    "sqlite": "SELECT rowid FROM storyfold_search WHERE storyfold_search MATCH :tokens",
    "postgresql": "SELECT article_id FROM storyfold_search WHERE tokens @@ CAST(:tokens AS tsquery)",
    "mysql": "SELECT article_id FROM storyfold_search WHERE MATCH (tokens) AGAINST (:tokens IN BOOLEAN MODE)",
}
# MariaDB reads every matching row to see its number, so there a token tells that to within so many.
_BLOCK = 8192


class SearchIndex(Rows):
    def add(self, numbers: Iterable[int]) -> None:
        """Index these articles as they are stored now."""
        rows = self._tokens_of(numbers)
        if self._dialect == "mysql":
            rows = [(number, f"{_block_token(number // _BLOCK)} {own}") for number, own in rows]
        if self._dialect != "sqlite":
            insert_rows(self._connection, search_tokens, rows, replace=True)
        elif rows:
            self._connection.exec_driver_sql(_FTS5_ADD, rows)

    def remove(self, numbers: Collection[int]) -> None:
        """Call it before the articles change or go."""
        if self._dialect != "sqlite":
            deleting = search_tokens.delete()
            change_where(self._connection, deleting, search_tokens.c.article_id, numbers)
        elif rows := self._tokens_of(numbers):
            self._connection.exec_driver_sql(_FTS5_REMOVE, rows)

    def clear(self) -> None:
        self._connection.exec_driver_sql(_CLEAR[self._dialect])

    def numbers_with(
        self, clauses: Sequence[Clause], *, most: int | None = None, among: range | None = None
    ) -> list[int]:
        """The articles that have a token of each clause, in no order."""
        query = _LOOK_UP[self._dialect]
        if among and self._dialect == "mysql":
            blocks = range(among[0] // _BLOCK, among[-1] // _BLOCK + 1)
            clauses = [tuple(Token(_block_token(block)) for block in blocks), *clauses]
        if among is not None:
            number = "rowid" if self._dialect == "sqlite" else "article_id"
            query += f" AND {number} BETWEEN {among.start:d} AND {among.stop - 1:d}"
        if most is not None:
            query += f" LIMIT {most:d}"
        self._allow_bitmap_scans("on")
        tokens = {"tokens": _as_query(clauses, self._dialect)}
        numbers = self._connection.scalars(sa.text(query), tokens).all()
        self._allow_bitmap_scans("off")
        return list(numbers)

    @property
    def _dialect(self) -> str:
        return self._connection.dialect.name

    def _allow_bitmap_scans(self, setting: str) -> None:
        """PostgreSQL reads such an index in no other way, and `Database` turns them off."""
        if self._dialect == "postgresql":
            self._connection.exec_driver_sql(f"SET LOCAL enable_bitmapscan = {setting}")

    def _tokens_of(self, numbers: Iterable[int]) -> list[tuple[int, str]]:
        """In order of number, since FTS5 writes out all that it holds when a number falls."""
        found: list[tuple[int, str]] = []
        for some in statement_batches(sorted(numbers)):
            rows = self._connection.execute(_TEXTS.where(articles.c.id.in_(some))).all()
            tokens = tokens_of([_as_searched(row) for row in rows])
            found += sorted(zip((row.id for row in rows), tokens, strict=True))
        return found


def _block_token(block: int) -> str:
    return f"4{block:07}"


def _as_searched(row: Any) -> SearchedArticle:
    as_text = Plain if row.is_plain else str
    outlet = outlet_of(row.outlet, row.url)
    return SearchedArticle(Article(title=as_text(row.title), body=as_text(row.body), outlet=outlet))


def _as_query(clauses: Sequence[Clause], dialect: str) -> str:
    """Tokens are only letters and digits, so nothing needs escaping."""

    def written(token: Token) -> str:
        any_ending = ":*" if dialect == "postgresql" else "*"
        return token.text + any_ending if token.is_start else token.text

    if dialect == "mysql":
        return " ".join(f"+({' '.join(map(written, clause))})" for clause in clauses)
    either, both = (" OR ", " AND ") if dialect == "sqlite" else (" | ", " & ")
    return both.join(f"({either.join(map(written, clause))})" for clause in clauses)
