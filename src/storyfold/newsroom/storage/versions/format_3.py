"""The newsroom, format 3: each article's language, and on each card who was first and reprints.

No story's coverage or birth is touched, so each keeps its heat until it next changes.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

import sqlalchemy as sa
from alembic import op

from storyfold import progress
from storyfold.db.types import LongText, exact
from storyfold.model import Member
from storyfold.stories.summary.origins import first_outlet, reprints_in
from storyfold.text.languages.detection import UNKNOWN, LanguageDetector
from storyfold.text.markup.plain import Plain
from storyfold.text.outlets.links import outlet_of
from storyfold.text.readable import readable

revision = "3"
down_revision = "2"

_STEP = 2000  # articles, or stories
_LEAD = 800  # characters of a body that are read
_EPOCH = datetime.fromtimestamp(0, UTC)

_articles = sa.table(
    "storyfold_articles",
    *map(sa.column, ("id", "time", "story_id", "is_plain")),
    *(sa.column(name, LongText) for name in ("title", "outlet", "url")),
    *(sa.column(name, exact(1100)) for name in ("name", "original", "language")),
)
_texts = sa.table("storyfold_texts", sa.column("article_id"), sa.column("body", LongText))
_stories = sa.table(
    "storyfold_stories",
    *map(sa.column, ("id", "size")),
    sa.column("language", exact(8)),
    sa.column("card", LongText),
)
_WITH_LEADS = sa.select(_articles, sa.func.substr(_texts.c.body, 1, _LEAD).label("lead")).join(
    _texts, _texts.c.article_id == _articles.c.id
)


def upgrade() -> None:
    # MariaDB commits each step, so a migration that was cut short must be able to run again.
    connection = op.get_bind()
    columns = {column["name"] for column in sa.inspect(connection).get_columns(_articles.name)}
    if "language" not in columns:
        language = sa.Column("language", exact(8), nullable=False, server_default="")
        op.add_column(_articles.name, language)
    languages = LanguageDetector()
    for start in _steps(connection, _articles, "Detecting languages"):
        _detect(connection, languages, start)
    for start in _steps(connection, _stories, "Updating stories"):
        _describe(connection, start)


def _steps(connection: sa.Connection, table: sa.TableClause, stage: str) -> Iterator[int]:
    last = connection.scalar(sa.select(sa.func.max(table.c.id))) or 0
    for start in range(0, last + 1, _STEP):
        progress.report(stage, start, last)
        yield start


def _detect(connection: sa.Connection, languages: LanguageDetector, start: int) -> None:
    query = _WITH_LEADS.where(_articles.c.id.between(start, start + _STEP - 1))
    if members := list(map(_member_of, connection.execute(query.order_by(_articles.c.id)))):
        openings = [f"{readable(member.title)} {readable(member.body)}" for member in members]
        found = languages.of(openings, [member.outlet for member in members])
        update = _articles.update().where(_articles.c.id == sa.bindparam("article"))
        connection.execute(
            update.values(language=sa.bindparam("code")),
            [{"article": m.row, "code": code} for m, code in zip(members, found, strict=True)],
        )


def _describe(connection: sa.Connection, start: int) -> None:
    stop = start + _STEP - 1
    members = defaultdict(list)
    query = _WITH_LEADS.where(_articles.c.story_id.between(start, stop))
    for row in connection.execute(query.order_by(_articles.c.time, _articles.c.id)):
        members[row.story_id].append(_member_of(row))
    changes = []
    listed = sa.select(_stories).where(_stories.c.id.between(start, stop), _stories.c.size > 0)
    for story in connection.execute(listed).all():
        own = members[story.id]
        counts = Counter(member.language for member in own if member.language != UNKNOWN)
        language = max(counts, key=counts.__getitem__, default=UNKNOWN)
        first = first_outlet(own)
        card = json.loads(story.card) | {
            "language": language,
            "first_outlet": first and first[:2000],
            "reprints": len(reprints_in(own)),
        }
        text = json.dumps(card, ensure_ascii=False)
        changes.append({"story": story.id, "code": language, "text": text})
    if changes:
        update = _stories.update().where(_stories.c.id == sa.bindparam("story"))
        update = update.values(language=sa.bindparam("code"), card=sa.bindparam("text"))
        connection.execute(update, changes)


def _member_of(row: sa.Row[Any]) -> Member:
    text = Plain if row.is_plain else str
    return Member(
        id=row.name,
        title=text(row.title[:_LEAD]),
        body=text(row.lead),
        outlet=outlet_of(row.outlet, row.url),
        url=row.url,
        published=_EPOCH + timedelta(seconds=row.time),
        row=row.id,
        duplicate_of=row.original,
        language=row.language,
    )
