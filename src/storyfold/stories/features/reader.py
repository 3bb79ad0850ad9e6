"""Reading articles for the engine, and what is learnt from reading them."""

import zlib
from collections.abc import Iterable, Sequence

import numpy as np

from storyfold import progress
from storyfold.copies.reprints import sampled
from storyfold.model import Article
from storyfold.sketch.kernel import Array
from storyfold.sketch.spelling import all_respelled
from storyfold.stories.features.boilerplate import Boilerplate
from storyfold.stories.features.forms import formulaic
from storyfold.stories.features.furniture import Furniture
from storyfold.stories.features.terms import Terms, terms_of
from storyfold.stories.features.weights import TermWeights
from storyfold.stories.state import Profiles, Texts, strings
from storyfold.text.credits import REACH
from storyfold.text.language import NUMBERS, SAMPLE, Languages
from storyfold.text.news import clean_body, clean_title, only_repeats
from storyfold.text.spelling import respelled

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
        titles, whole = _cleaned(articles)
        outlets = [article.outlet for article in articles]
        openings = [f"{title} {body[:SAMPLE]}" for title, body in zip(titles, whole, strict=True)]
        guesses = self.languages.guesses(openings, outlets)
        languages = [guess.language for guess in guesses]
        titles, whole = all_respelled(titles), all_respelled(whole)
        titles = self.furniture.stripped(titles, whole, outlets)
        bodies = self.boilerplate.stripped(titles, whole, outlets, numbers_of(languages))
        stock = [1 - (len(b) + 1) / (len(w) + 1) for b, w in zip(bodies, whole, strict=True)]
        headlines = [
            respelled(clean_title(article.title, article.outlet)) if len(body) < _BARE else ""
            for article, body in zip(articles, bodies, strict=True)
        ]
        return Texts(
            ids=strings([article.id for article in articles]),
            titles=strings(titles),
            bodies=strings(bodies),
            languages=strings(languages),
            outlets=strings(outlets),
            given_titles=strings([article.title for article in articles]),
            given_leads=strings([article.body[:REACH] for article in articles]),
            is_sure=np.array([guess.is_sure for guess in guesses], np.bool_),
            times=np.array([a.published.timestamp() if a.published else np.nan for a in articles]),
            stock=np.array(stock),
            samples=sampled(headlines, bodies),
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
            outlets=np.array([_number_of(outlet) for outlet in texts.outlets], np.int64),
            fullness=np.interp(np.log1p(terms.lengths), np.log(_HEADLINE_AND_ARTICLE), (0, 1)),
            powers=_by_length(terms, _POWERS),
            bars=_by_length(terms, _BARS) * np.where(texts.languages == "ko", _KOREAN_BAR, 1),
            subjects=subjects,
            formulaic=formulaic(terms.figures, texts.stock, roles, shares) * (subjects >= 0),
            lookalikes=np.zeros(len(subjects)),
        )


def terms_in(texts: Texts) -> Terms:
    return terms_of(texts.titles.tolist(), texts.bodies.tolist(), numbers_of(texts.languages))


def numbers_of(languages: Iterable[str]) -> Array:
    return np.array([NUMBERS[language] for language in languages], np.int64)


def _cleaned(articles: Sequence[Article]) -> tuple[list[str], list[str]]:
    """The titles and bodies, less what can be told from each article alone."""
    titles, bodies = [], []
    for number, article in enumerate(articles):
        if number % 1024 == 0:
            progress.report("Cleaning", number, len(articles))
        title = clean_title(article.title, article.outlet, boldly=True)
        body = clean_body(article.body, title)
        titles.append(title)
        bodies.append("" if only_repeats(body, article.title, article.outlet) else body)
    return titles, bodies


def _number_of(outlet: str) -> int:
    return zlib.crc32(outlet.encode(errors="surrogatepass")) if outlet else -1


def _by_length(terms: Terms, values: Sequence[float]) -> Array:
    return np.interp(np.log1p(terms.lengths), np.log1p(_LENGTHS), values)
