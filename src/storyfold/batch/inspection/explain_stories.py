"""Why two rows are, or are not, one story: the step of the grouping that decided."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from storyfold.model import Article
from storyfold.sketch.kernel import Array
from storyfold.stories.engine import Engine
from storyfold.stories.features.terms import READ, terms_of
from storyfold.stories.linkage.scoring import Factors
from storyfold.stories.linkage.space import Holds, Space
from storyfold.text.languages.korean import without_particle
from storyfold.text.languages.spelling import respelled
from storyfold.text.languages.words import title_words
from storyfold.text.news import readable

_SHOWN_TERMS = 12
_MOST_LINKED = 300  # articles of each group among which the closest two are looked for
_REASONS = {
    "time": "the time between them",
    "size": "their sizes",
    "breadth": "how few or many words they share",
    "form": "a filled-in form about another subject",
    "language": "being in two languages",
    "outlet": "coming from one outlet",
}

Findings = Iterator[tuple[str, str]]


def on_stories(engine: Engine, articles: Sequence[Article], rows: list[int]) -> Findings:
    """The engine has grouped the articles in one batch, which is done again here and watched."""
    texts, profiles, places = engine.rows
    space = Space(profiles, texts.times, engine.reader.weights, engine.settings)
    originals, each = engine.rows.original_rows(), np.arange(len(engine))
    pair = space.factors(each == rows[0], each == rows[1])
    one, two = (places.stories == places.stories[row] for row in rows)
    if not one[rows[1]]:
        yield from _on_two_stories(space, one, two, pair)
    elif originals[rows[0]] == originals[rows[1]]:
        yield "One story", f"yes, of {one.sum():,} articles: copies are always in one story"
    else:
        space.grouped(originals, np.ones(len(each), np.bool_), Holds.none(len(each)))
        yield from _on_one_story(engine, space, rows, int(one.sum()))
    yield "  Articles' score", f"{_shown(pair)}; alone, they would merge from 1"
    seconds = abs(texts.times[rows[0]] - texts.times[rows[1]])
    yield "  Time apart", _time_apart(seconds, pair.time)
    words = ", ".join(_shared_words(engine, space, articles, rows))
    yield (
        "  Shared terms",
        words or ("none, but for numbers or parts of words" if pair.wording else "none"),
    )


def _on_one_story(engine: Engine, space: Space, rows: list[int], size: int) -> Findings:
    one, two = _last_apart(space, rows)
    if one.sum() == two.sum() == 1:
        yield "One story", f"yes, of {size:,} articles: they are alike"
        return
    ids = engine.rows.texts.ids
    sides = [
        ids[row] if side.sum() == 1 else f"the {side.sum():,} articles that had {ids[row]}"
        for row, side in zip(rows, (one, two), strict=True)
    ]
    yield "One story", f"yes, of {size:,} articles: {sides[0]} merged with {sides[1]}"
    yield "  That merge's score", f"{_shown(space.factors(one, two))}; groups merge from 1"
    link = _closest(engine, space, one, two)
    for label, row in zip(("  Closest across it", "  and"), link, strict=True):
        yield label, f"{ids[row]}: {readable(engine.rows.texts.given_titles[row][:100])}"


def _on_two_stories(space: Space, one: Array, two: Array, pair: Factors) -> Findings:
    stories = space.factors(one, two)
    if math.prod(stories) >= 1:
        why = "they would merge, but only each story's likeliest neighbours are compared"
    elif math.prod(pair) >= 1:
        why = "the two are alike, but their stories as wholes are not"
    else:
        why = _obstacle(stories)
    yield "One story", f"no, they are in stories of {one.sum():,} and {two.sum():,} articles: {why}"
    if one.sum() + two.sum() > 2:
        yield "  Stories' score", f"{_shown(stories)}; stories merge from 1"


def _obstacle(factors: Factors) -> str:
    """The lowest factor, if the score would reach 1 without those under 1."""
    named = {name: getattr(factors, name) for name in _REASONS}
    if factors.wording * math.prod(max(factor, 1) for factor in named.values()) < 1:
        return "their words are too unlike"
    return f"their words are alike, but they lose too much for {_REASONS[min(named, key=named.__getitem__)]}"


def _shown(factors: Factors) -> str:
    parts = [f"{factors.wording:.2f} for their words"]
    for name, reason in _REASONS.items():
        if abs((factor := getattr(factors, name)) - 1) >= 0.005:
            parts.append(f"{factor:.2f} for {reason}")
    # Rounded down, so that a score under the bar is not shown as 1.
    total = f"{math.floor(math.prod(factors) * 100 + 1e-6) / 100:.2f}"
    return f"{total} = {' × '.join(parts)}" if parts[1:] else total


def _last_apart(space: Space, rows: list[int]) -> tuple[Array, Array]:
    """The two rows' groups just before the merge that joined them."""
    for labels, pairs in space.looks:
        members = {int(label): [int(label)] for label in np.unique(labels)}
        homes = [int(labels[row]) for row in rows]
        for group, taken in pairs.tolist():
            if {group, taken} == set(homes):
                return np.isin(labels, members[homes[0]]), np.isin(labels, members[homes[1]])
            members[group] += members.pop(taken)
            homes = [group if home == taken else home for home in homes]
    raise AssertionError("the same grouping gave other stories")


def _closest(engine: Engine, space: Space, one: Array, two: Array) -> tuple[int, int]:
    """The most alike two articles, one from each group."""
    ours, theirs = (np.flatnonzero(side)[:_MOST_LINKED] for side in (one, two))
    both = np.append(ours, theirs)
    _, terms = np.unique(engine.rows.profiles.slots[both], return_inverse=True)
    dense = np.zeros((len(both), terms.max() + 1), np.float32)
    np.add.at(dense, (np.arange(len(both))[:, None], terms), space.weights[both])
    first, second = divmod(int((dense[: len(ours)] @ dense[len(ours) :].T).argmax()), len(theirs))
    return int(ours[first]), int(theirs[second])


def _time_apart(seconds: float, factor: float) -> str:
    if math.isnan(seconds):
        return "unknown, so it does not count"
    hours = seconds / 3600
    apart = f"{hours:.1f} hours" if hours < 48 else f"{hours / 24:,.1f} days"
    return f"{apart}, which multiplies the score by {factor:.2f}"


def _shared_words(
    engine: Engine, space: Space, articles: Sequence[Article], rows: list[int]
) -> list[str]:
    """The words, as written, whose terms are all in both vectors; the weightiest first."""
    texts, profiles, _ = engine.rows
    one, two = (
        {slot: weight for slot, weight in zip(slots, weights, strict=True) if weight}
        for slots, weights in zip(profiles.slots[rows], space.weights[rows], strict=True)
    )
    written = (text[:READ] for row in rows for text in (articles[row].title, articles[row].body))
    found = title_words(" ".join(map(readable, written)), texts.languages[rows[0]]).values()
    words = list(dict.fromkeys(form for word in found for form in (word, without_particle(word))))
    languages = np.full(len(words), profiles.languages[rows[0]])
    terms = terms_of(list(map(respelled, words)), [""] * len(words), languages).slots
    best: dict[frozenset[int], tuple[float, str]] = {}
    for place, word in enumerate(words):
        # An odd slot is not needed: the other forms of a word share only its root.
        own = [term for term in terms.row(place).tolist() if term % 2 == 0]
        products = {term: one.get(term, 0) * two.get(term, 0) for term in own}
        if products and all(products.values()):
            best.setdefault(frozenset(products), (max(products.values()), word))
    whole = [pair for own, pair in best.items() if not any(own < other for other in best)]
    return [word for _, word in sorted(whole, key=lambda pair: -pair[0])[:_SHOWN_TERMS]]
