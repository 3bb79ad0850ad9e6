"""Reading articles for the engine, and what is learnt from reading them."""

from collections.abc import Sequence

import numpy as np

from storyfold import progress
from storyfold.copies.boilerplate import Boilerplate
from storyfold.copies.reprints import sampled
from storyfold.model import Article
from storyfold.sketch.spelling import all_respelled
from storyfold.stories.features.terms import IN_TITLE, OPENS_BODY, OPENS_TITLE, terms_of
from storyfold.stories.features.weights import TermWeights
from storyfold.stories.state import Profiles, Texts, strings
from storyfold.text.language import SAMPLE, Languages
from storyfold.text.news import clean_body, clean_title
from storyfold.text.spelling import respelled

# The similarity asked of a partner. Headlines share few terms even when they tell one event.
_HEADLINE_BAR, _ARTICLE_BAR = 0.178, 0.305
_HEADLINE_TERMS, _ARTICLE_TERMS = 12, 52
# How much of its similarity a filled-in form loses to a partner that is about another subject.
FORMULAIC, _SUSPECT = 0.9, 0.6


class Reader:
    """Turns articles into columns. It learns outlets' boilerplate and how rare terms are."""

    def __init__(self) -> None:
        self.boilerplate = Boilerplate()
        self.languages = Languages()
        self.rarity = TermWeights()

    def texts(self, articles: Sequence[Article]) -> Texts:
        titles, whole = [], []
        for number, article in enumerate(articles):
            if number % 1024 == 0:
                progress.report("Cleaning", number, len(articles))
            titles.append(clean_title(article.title, article.outlet, boldly=True))
            whole.append(clean_body(article.body, titles[-1]))
        outlets = [article.outlet for article in articles]
        openings = [f"{title} {body[:SAMPLE]}" for title, body in zip(titles, whole, strict=True)]
        languages = self.languages.of(openings, outlets)
        titles, whole = all_respelled(titles), all_respelled(whole)
        bodies = self.boilerplate.stripped(titles, whole, outlets)
        stock = [1 - (len(b) + 1) / (len(w) + 1) for b, w in zip(bodies, whole, strict=True)]
        times = [a.published.timestamp() if a.published else np.nan for a in articles]
        # Only a bare headline's own words decide whether it is a copy.
        headlines = [
            respelled(clean_title(a.title, a.outlet)) if len(b) < 200 else ""
            for a, b in zip(articles, bodies, strict=True)
        ]
        ids = [article.id for article in articles]
        columns = (
            *map(strings, (ids, titles, bodies, languages, outlets, [a.title for a in articles])),
            np.array(times),
            np.array(stock),
        )
        return Texts(*columns, sampled(headlines, bodies))  # type: ignore[call-arg, arg-type]

    def profiles(self, texts: Texts) -> Profiles:
        terms = terms_of(texts.titles.tolist(), texts.bodies.tolist())
        self.rarity.count(terms)
        bars = np.interp(
            terms.slots.sizes, (_HEADLINE_TERMS, _ARTICLE_TERMS), (_HEADLINE_BAR, _ARTICLE_BAR)
        )
        subjects, roles = self.rarity.subjects(terms)
        rare = np.log(max(self.rarity.articles, 1) / self.rarity.counts[subjects].clip(1))
        signs = [
            FORMULAIC * np.interp(terms.figures, (0.12, 0.2), (0, 1)),  # mostly figures
            _SUSPECT * (texts.stock > 0.5),
            # Title and body both open on a rare name, as a company's notice does.
            _SUSPECT
            * (roles == IN_TITLE | OPENS_TITLE | OPENS_BODY)
            * np.interp(rare, (2, 7), (0, 1)),
        ]
        formulaic = np.max(signs, axis=0) * (subjects >= 0)
        return Profiles(*self.rarity.best(terms), bars, subjects, formulaic)
