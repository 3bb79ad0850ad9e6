"""The words that two articles have in common, as far as grouping counts them."""

from typing import NamedTuple

import numpy as np

from storyfold.batch.inspection.findings import RowPair
from storyfold.sketch.arrays.dtypes import Float32s, Int32s
from storyfold.stories.features.terms import BODY_CHARACTERS, terms_of
from storyfold.text.languages.korean import without_particle
from storyfold.text.languages.spelling import respelled
from storyfold.text.languages.words import title_words
from storyfold.text.readable import readable

_MOST_SHOWN = 12


class _SharedWord(NamedTuple):
    word: str
    terms: frozenset[int]
    weight: float  # the most that one of its terms adds to the articles' likeness


class TermVectors(NamedTuple):
    """Both have two rows: for the two articles, or for their stories."""

    slots: Int32s
    weights: Float32s

    def weights_by_slot(self, row: int) -> dict[int, float]:
        terms = zip(self.slots[row].tolist(), self.weights[row].tolist(), strict=True)
        return {slot: weight for slot, weight in terms if weight}


def shared_words(pair: RowPair, vectors: TermVectors) -> list[str]:
    """Give the articles' words, as written, whose terms are all in both vectors; the weightiest first."""
    first_vector = vectors.weights_by_slot(0)
    second_vector = vectors.weights_by_slot(1)
    words = _words_in(pair)
    by_terms: dict[frozenset[int], _SharedWord] = {}  # the first word that has these terms
    for word, terms in zip(words, _terms_of_each(words, pair), strict=True):
        products = [first_vector.get(term, 0) * second_vector.get(term, 0) for term in terms]
        if products and all(products):
            by_terms.setdefault(terms, _SharedWord(word, terms, max(products)))

    whole = []
    for shared in by_terms.values():
        is_part_of_another = any(shared.terms < other for other in by_terms)
        if not is_part_of_another:
            whole.append(shared)
    whole.sort(key=lambda shared: -shared.weight)
    return [shared.word for shared in whole[:_MOST_SHOWN]]


def _words_in(pair: RowPair) -> list[str]:
    """The distinct words of both articles, each also without its Korean particle."""
    texts = []
    for row in pair.rows:
        article = pair.articles[row]
        texts += [
            readable(article.title[:BODY_CHARACTERS]),
            readable(article.body[:BODY_CHARACTERS]),
        ]
    language = pair.grouping.texts.languages[pair.first]
    words = []
    for word in title_words(" ".join(texts), language).values():
        words += [word, without_particle(word)]
    return list(dict.fromkeys(words))


def _terms_of_each(words: list[str], pair: RowPair) -> list[frozenset[int]]:
    """Read each word as if it were a title in the first article's language."""
    languages = np.full(len(words), pair.grouping.profiles.languages[pair.first])
    titles = [respelled(word) for word in words]
    slots = terms_of(titles, [""] * len(words), languages).slots
    terms = []
    for place in range(len(words)):
        # An odd slot is not needed: the other forms of a word share only its root.
        terms.append(frozenset(slot for slot in slots.row(place).tolist() if slot % 2 == 0))
    return terms
