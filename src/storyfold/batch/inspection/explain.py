"""Why two rows are, or are not, copies or one story."""

from collections.abc import Iterator, Sequence

from storyfold.batch.inspection.explain_stories import on_stories
from storyfold.copies.reprints import BODY, HEADLINE_SECONDS, RULE, SHINGLER
from storyfold.errors import InputError
from storyfold.model import Article
from storyfold.sketch.shingles import shared_count
from storyfold.sketch.simhash import hamming, simhash
from storyfold.stories.engine import Engine
from storyfold.stories.settings import GroupingSettings
from storyfold.text.languages.spelling import respelled
from storyfold.text.news import readable
from storyfold.text.unicode import single_spaced

_NO_TITLE = "the title, which stands over unrelated bodies"


def explained(
    articles: Sequence[Article], first: str, second: str, settings: GroupingSettings
) -> list[tuple[str, str]]:
    """Labelled findings on two articles, each named by its id or else its row number."""
    rows = [_row_of(articles, name) for name in (first, second)]
    if rows[0] == rows[1]:
        raise InputError(f'"{first}" and "{second}" are the same row. Name two different ones.')
    engine = Engine(settings)
    engine.add(articles)
    each = [finding for row in rows for finding in _on_article(engine, articles[row], row)]
    return [*each, *_on_copies(engine, rows), *on_stories(engine, articles, rows)]


def _on_article(engine: Engine, article: Article, row: int) -> Iterator[tuple[str, str]]:
    texts, label = engine.rows.texts, "  Ignored"
    yield article.id, article.title or article.body[:80]
    kept = texts.titles[row]
    if kept != respelled(single_spaced(readable(article.title))):
        yield (
            label,
            f'labels or repeated parts of the title; "{kept}" is left' if kept else _NO_TITLE,
        )
    if article.body.strip() and not texts.bodies[row]:
        yield label, "the body, which only repeats the title or stands under other titles too"
    elif texts.stock[row] > 0.1:
        yield label, f"{texts.stock[row]:.0%} of the body, which stands under other titles too"


def _row_of(articles: Sequence[Article], name: str) -> int:
    for row, article in enumerate(articles):
        if article.id == name:
            return row
    if name.isdecimal() and 1 <= int(name) <= len(articles):
        return int(name) - 1
    raise InputError(
        f'No row has the id "{name}". Give an id, or a row number up to {len(articles):,}.'
    )


def _on_copies(engine: Engine, rows: list[int]) -> Iterator[tuple[str, str]]:
    texts, originals = engine.rows.texts, engine.rows.original_rows()[rows]
    bare = texts.samples.sizes[rows] < BODY
    compared = (texts.titles if bare.any() else texts.bodies)[rows].tolist()
    sets = SHINGLER.sets(compared)
    shared = shared_count(sets.row(0), sets.row(1))
    jaccard = shared / max(len(sets.values) - shared, 1)
    containment = shared / max(sets.sizes.min(), 1)
    seconds = abs(texts.times[rows[0]] - texts.times[rows[1]])
    if originals[0] == originals[1]:
        verdict = f"yes; the original is {texts.ids[originals[0]]}"
        earlier, original = min(rows), originals[0]
        if earlier < original and not texts.times[original] < texts.times[earlier]:
            verdict += ", by a credit or an exclusive tag"
    elif bare.any():
        hours = HEADLINE_SECONDS // 3600
        verdict = f"no: a bare headline copies only an equal bare headline within {hours} hours"
    elif jaccard < RULE.jaccard and containment < RULE.containment:
        verdict = "no: they share too little text"
    elif seconds > engine.settings.horizon:
        verdict = "no: they are more than three windows apart"
    elif sets.sizes.min() < RULE.long_enough and jaccard < RULE.containment:
        verdict = f"no: so short a text needs a Jaccard similarity of {RULE.containment}"
    elif (originals != rows).any():
        verdict = "no: one already copies another article, and copies do not chain"
    else:
        verdict = "no: the wording is alike, but they name other subjects or numbers"
    part = "titles" if bare.any() else "bodies"
    yield "Copies", verdict
    yield "  Jaccard", f"{jaccard:.2f} of the cleaned {part} (a copy from {RULE.jaccard})"
    yield "  Containment", f"{containment:.2f} of the shorter (a copy from {RULE.containment})"
    yield "  Hamming distance", f"{hamming(*simhash(compared))} of 64 bits"
