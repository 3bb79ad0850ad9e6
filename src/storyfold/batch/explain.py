"""Why two rows are, or are not, copies or one story."""

from collections.abc import Iterator, Sequence

import numpy as np

from storyfold.copies.reprints import BODY, HEADLINE_SECONDS, RULE, SHINGLER
from storyfold.errors import InputError
from storyfold.model import Article
from storyfold.sketch.shingles import shared_count
from storyfold.sketch.simhash import hamming, simhash
from storyfold.stories.engine import Engine
from storyfold.stories.features.terms import READ, terms_of
from storyfold.stories.linkage.neighbours import nearness
from storyfold.stories.linkage.space import Space
from storyfold.stories.settings import GroupingSettings
from storyfold.text.keywords import title_words, without_particle

_SHOWN_TERMS = 12


def explained(
    articles: Sequence[Article], first: str, second: str, settings: GroupingSettings
) -> list[tuple[str, str]]:
    """Labelled findings on two articles, each named by its id or else its row number."""
    rows = [_row_of(articles, name) for name in (first, second)]
    if rows[0] == rows[1]:
        raise InputError(f'"{first}" and "{second}" are the same row. Name two different ones.')
    engine = Engine(settings)
    engine.add(articles)
    titles = [(articles[row].id, articles[row].title or articles[row].body[:80]) for row in rows]
    return [*titles, *_on_copies(engine, rows), *_on_stories(engine, rows)]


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


def _on_stories(engine: Engine, rows: list[int]) -> Iterator[tuple[str, str]]:
    texts, profiles, places = engine.rows
    space = Space(profiles, texts.times, engine.reader.rarity, engine.settings)
    each = np.arange(len(engine))
    pair = space.closeness(each == rows[0], each == rows[1])
    one, two = (places.stories == places.stories[row] for row in rows)
    if one[rows[1]]:
        way = "they are alike" if pair >= 1 else "through the story's other articles or as copies"
        yield "One story", f"yes, of {one.sum():,} articles: {way}"
    else:
        yield "One story", f"no: they are in stories of {one.sum():,} and {two.sum():,} articles"
        yield "  Stories' score", f"{space.closeness(one, two):.2f} (stories merge from 1)"
    yield "  Articles' score", f"{pair:.2f} (alone, they would merge from 1)"
    if profiles.formulaic[rows].max() > 0.3:
        yield "  Template", "one reads like a filled-in form, so it scores less with other subjects"
    times = texts.times[rows]
    if np.isnan(times).any():
        yield "  Time apart", "unknown, so it does not count"
    else:
        hours, factor = abs(times[0] - times[1]) / 3600, nearness(times[0], times[1], space.window)
        apart = f"{hours:.1f} hours" if hours < 48 else f"{hours / 24:,.1f} days"
        yield "  Time apart", f"{apart}, which multiplies the score by {factor:.2f}"
    yield "  Shared terms", ", ".join(_shared_words(engine, rows)) or "none"


def _shared_words(engine: Engine, rows: list[int]) -> list[str]:
    """The words whose terms are all in both vectors, the weightiest first."""
    texts, profiles, _ = engine.rows
    rarity, slots = engine.reader.rarity, profiles.slots[rows]
    weights = profiles.weights[rows] * rarity.worth(rarity.counts[slots])
    one, two = (
        dict(zip(s.tolist(), w.tolist(), strict=True)) for s, w in zip(slots, weights, strict=True)
    )
    found = title_words(" ".join(f"{texts.titles[row]} {texts.bodies[row][:READ]}" for row in rows))
    words = list(dict.fromkeys(form for word in found for form in (word, without_particle(word))))
    terms = terms_of(words, [""] * len(words)).slots
    best: dict[frozenset[int], tuple[float, str]] = {}
    for place, word in enumerate(words):
        products = {term: one.get(term, 0) * two.get(term, 0) for term in terms.row(place).tolist()}
        if products and all(products.values()):
            best.setdefault(frozenset(products), (max(products.values()), word))
    whole = [pair for own, pair in best.items() if not any(own < other for other in best)]
    return [word for _, word in sorted(whole, key=lambda pair: -pair[0])[:_SHOWN_TERMS]]
