"""Reading articles for the engine, and what is learnt from reading them."""

from collections.abc import Iterable, Sequence

import numpy as np

from storyfold.copies.reprints import sampled
from storyfold.model import Article
from storyfold.sketch.kernel import Array
from storyfold.sketch.spelling import all_respelled
from storyfold.sketch.tokens import hashed
from storyfold.stories.features.boilerplate import Boilerplate
from storyfold.stories.features.cleaning import cleaned
from storyfold.stories.features.forms import formulaic, tabular
from storyfold.stories.features.furniture import Furniture
from storyfold.stories.features.terms import Terms, terms_of
from storyfold.stories.features.weights import TermWeights
from storyfold.stories.state import Profiles, Texts, strings
from storyfold.text.languages.detection import (
    LANGUAGE_NUMBERS,
    LANGUAGE_SAMPLE,
    Languages,
    first_guess,
)
from storyfold.text.outlets.credits import CREDIT_REACH

# By an article's length in words, from a headline to a full report:
_LENGTHS = (10, 35, 100, 350)
# the similarity that it asks of a partner. Headlines share few terms even when they tell one event.
_BARS = (0.174, 0.25, 0.257, 0.28)
# the power to which IDF is taken. A full one makes a large story's own names count for little.
_POWERS = (0.8, 0.86, 0.7, 0.41)
_HEADLINE_AND_ARTICLE = (15, 200)  # words
_KOREAN_BAR = 1.15  # a factor: pairs of syllables match by chance more than words do
_BARE = 200  # characters; with a longer body, a title has no say in what is a copy


class Reader:
    """Turns articles into columns. It learns languages, furniture and how rare terms are."""

    def __init__(self) -> None:
        self.languages = Languages()
        self.furniture = Furniture()
        self.boilerplate = Boilerplate()
        self.weights = TermWeights()

    def texts(self, articles: Sequence[Article]) -> Texts:
        headlines, titles, whole, openings, guesses, passages = cleaned(articles)
        outlets = [article.outlet for article in articles]
        numbers = numbers_of(guesses)
        titles = self.furniture.stripped(titles, whole, outlets, numbers)
        bodies = self.boilerplate.stripped(titles, whole, passages, outlets, numbers)
        stock = [1 - (len(b) + 1) / (len(w) + 1) for b, w in zip(bodies, whole, strict=True)]
        for row in np.flatnonzero(np.array(stock) > 0.5).tolist():  # a notice has its own language
            if headlines[row]:
                openings[row] = headlines[row][:LANGUAGE_SAMPLE]
                guesses[row] = first_guess(openings[row])
        verdicts = self.languages.verdicts(openings, guesses, outlets)
        bare = [line if len(b) < _BARE else "" for line, b in zip(headlines, bodies, strict=True)]
        return Texts(
            ids=strings([article.id for article in articles]),
            titles=strings(titles),
            bodies=strings(bodies),
            languages=strings([verdict.language for verdict in verdicts]),
            outlets=strings(outlets),
            given_titles=strings([article.title for article in articles]),
            given_leads=strings([article.body[:CREDIT_REACH] for article in articles]),
            outlet_hashes=_outlet_hashes(articles),
            is_sure=np.array([verdict.is_sure for verdict in verdicts], np.bool_),
            times=np.array([a.published.timestamp() if a.published else np.nan for a in articles]),
            stock=np.array(stock),
            samples=sampled(all_respelled(bare), bodies),
        )

    def profiles(self, texts: Texts) -> Profiles:
        terms = terms_in(texts)
        self.weights.count(terms)
        slots, weights = self.weights.best(terms)
        subjects, roles = self.weights.subjects(terms)
        shares = self.weights.shares(subjects, terms.languages)
        return Profiles(
            slots=slots,
            weights=weights,
            languages=terms.languages,
            is_sure=texts.is_sure,
            outlets=texts.outlet_hashes,
            fullness=np.interp(np.log1p(terms.lengths), np.log(_HEADLINE_AND_ARTICLE), (0, 1)),
            powers=_by_length(terms, _POWERS),
            bars=_by_length(terms, _BARS) * np.where(texts.languages == "ko", _KOREAN_BAR, 1),
            subjects=subjects,
            formulaic=formulaic(terms.figures, texts.stock, roles, shares) * (subjects >= 0),
            lookalikes=np.zeros(len(subjects)),
            tabular=tabular(terms.figures),
        )


def terms_in(texts: Texts) -> Terms:
    return terms_of(texts.titles.tolist(), texts.bodies.tolist(), numbers_of(texts.languages))


def numbers_of(languages: Iterable[str]) -> Array:
    return np.array([LANGUAGE_NUMBERS[language] for language in languages], np.int64)


def _outlet_hashes(articles: Sequence[Article]) -> Array:
    """Equal for the articles of one outlet at one host, since an aggregator's feed links to many.

    It is odd for a site known only from its links, which may be a portal; and -1 for no outlet.
    """
    hosts = [article.url.partition("//")[2].partition("/")[0] for article in articles]
    outlets = [article.outlet for article in articles]
    hashes = hashed([outlets]).values + hashed([hosts]).values
    is_site = np.array(list(map(str.endswith, hosts, outlets)), np.bool_)
    numbers = 2 * (hashes >> np.uint64(2)).astype(np.int64) + is_site
    return np.where(np.array(list(map(bool, outlets)), np.bool_), numbers, -1)


def _by_length(terms: Terms, values: Sequence[float]) -> Array:
    return np.interp(np.log1p(terms.lengths), np.log1p(_LENGTHS), values)
