"""Reading articles for the engine, and what is learnt from reading them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from storyfold.copies.reprints import samples_of
from storyfold.model import Article, published_seconds
from storyfold.sketch.arrays.dtypes import Float32s, Float64s, Int64s
from storyfold.sketch.arrays.ragged import concatenated, lengths_of
from storyfold.sketch.arrays.threads import in_spans, size_cuts
from storyfold.sketch.compiling.kernel import foresee
from storyfold.sketch.spelling import all_respelled
from storyfold.sketch.tokens import hash_strings
from storyfold.stories.columns import NO_OUTLET, CleanedTexts, GroupingProfiles, strings
from storyfold.stories.features.boilerplate import Boilerplate
from storyfold.stories.features.cleaning import PartlyCleaned, cleaned_by_rule
from storyfold.stories.features.forms import formulaic, tabular
from storyfold.stories.features.furniture import Furniture
from storyfold.stories.features.terms import BODY_CHARACTERS, Terms, terms_of
from storyfold.stories.features.weights import BestTerms, Subjects, TermWeights, room_for_best
from storyfold.text.languages.detection import (
    LANGUAGE_NUMBERS,
    LANGUAGE_SAMPLE,
    LanguageDetector,
    Verdict,
    first_guess,
)

# By an article's length in words, from a headline to a full report:
_LENGTHS = (10, 35, 100, 350)
# the similarity that it asks of a partner. Headlines share few terms even when they tell one event.
_BARS = (0.174, 0.25, 0.257, 0.28)
# the power to which IDF is taken. A full one makes a large story's own names count for little.
_POWERS = (0.8, 0.86, 0.7, 0.41)
_HEADLINE_AND_ARTICLE = (15, 200)  # words
_KOREAN_BAR = 1.15  # a factor: pairs of syllables match by chance more than words do
_MOSTLY_BOILERPLATE = 0.5  # a share of a body
_BARE = 200  # characters; with a longer body, a title has no say in what is a copy
# Terms take more memory than their text. With more text, they are found again once all are counted.
_KEPT_CHARACTERS = 32_000_000
# About what all the kernels of grouping are given.
_VALUES_PER_ARTICLE = 7000
_VALUES_PER_CHARACTER = 35


class CountedChunks(NamedTuple):
    """Some articles whose terms have been counted."""

    cuts: list[int]
    kept: dict[int, Terms]  # by the row at which their chunk starts


class _Traits(NamedTuple):
    """What is kept of some articles' `Terms` besides the best, with an entry for each article."""

    languages: Int64s
    lengths: Float32s
    number_shares: Float32s
    subjects: Subjects


class ArticleReader:
    """Turns articles into columns. It learns languages, furniture and how rare terms are."""

    def __init__(self) -> None:
        self.languages = LanguageDetector()
        self.furniture = Furniture()
        self.boilerplate = Boilerplate()
        self.weights = TermWeights()

    def texts(self, articles: Sequence[Article]) -> CleanedTexts:
        """Clean the articles, and learn from them what is furniture and which language is usual."""
        given_titles = [article.title for article in articles]
        given_bodies = [article.body for article in articles]
        outlets = [article.outlet for article in articles]
        characters = sum(map(len, given_titles)) + sum(map(len, given_bodies))
        foresee(_VALUES_PER_ARTICLE * len(articles) + _VALUES_PER_CHARACTER * characters)
        cleaned = cleaned_by_rule(given_titles, given_bodies, outlets)
        guessed = _language_numbers(cleaned.guesses)
        titles = self.furniture.stripped(cleaned.titles, cleaned.bodies, outlets, guessed)
        bodies = self.boilerplate.stripped(
            titles, cleaned.bodies, cleaned.passages, outlets, guessed
        )
        boilerplate_shares = 1 - (lengths_of(bodies) + 1) / (lengths_of(cleaned.bodies) + 1)
        verdicts = self._languages_of(cleaned, boilerplate_shares, outlets)
        bare_headlines = [
            headline if len(body) < _BARE else ""
            for headline, body in zip(cleaned.headlines, bodies, strict=True)
        ]
        return CleanedTexts(
            ids=strings([article.id for article in articles]),
            headlines=strings(cleaned.headlines),
            titles=strings(titles),
            bodies=strings(bodies),
            languages=strings([verdict.language for verdict in verdicts]),
            outlets=strings(outlets),
            given_titles=strings(given_titles),
            given_bodies=strings(given_bodies),
            outlet_hashes=_outlet_hashes(articles),
            is_sure=np.array([verdict.is_sure for verdict in verdicts], np.bool_),
            times=np.array([published_seconds(article) for article in articles]),
            boilerplate_shares=boilerplate_shares,
            samples=samples_of(all_respelled(bare_headlines), bodies),
        )

    def profiles(self, texts: CleanedTexts) -> GroupingProfiles:
        """Count the terms of cleaned articles, and give what grouping compares."""
        self.weights.fade()
        chunks = self.count_terms(texts)
        worths = self.weights.worths()
        best = room_for_best(len(texts.ids))

        def weigh_between(start: int, stop: int) -> _Traits:
            rows = slice(start, stop)
            terms = chunks.kept.pop(start, None) or _terms_in(texts, rows)
            self.weights.choose(terms, worths, BestTerms(best.slots[rows], best.weights[rows]))
            subjects = self.weights.subjects(terms)
            return _Traits(terms.languages, terms.lengths, terms.number_shares, subjects)

        traits = concatenated(in_spans(weigh_between, chunks.cuts, "Weighing"))
        return self._profiles_of(texts, best, traits)

    def count_terms(self, texts: CleanedTexts) -> CountedChunks:
        """Add cleaned articles to the counts of terms."""
        sizes = lengths_of(texts.titles) + lengths_of(texts.bodies).clip(max=BODY_CHARACTERS)
        chunks = CountedChunks(size_cuts(sizes), kept={})
        are_few = sizes.sum() <= _KEPT_CHARACTERS

        def count_between(start: int, stop: int) -> None:
            terms = _terms_in(texts, slice(start, stop))
            self.weights.count(terms)
            if are_few:
                chunks.kept[start] = terms

        in_spans(count_between, chunks.cuts, "Counting")
        return chunks

    def _profiles_of(
        self, texts: CleanedTexts, best: BestTerms, traits: _Traits
    ) -> GroupingProfiles:
        languages, lengths, number_shares, subjects = traits
        subject_shares = self.weights.shares(subjects.slots, languages)
        form_signs = formulaic(
            number_shares, texts.boilerplate_shares, subjects.roles, subject_shares
        )
        korean_factors = np.where(languages == LANGUAGE_NUMBERS["ko"], _KOREAN_BAR, 1)
        return GroupingProfiles(
            slots=best.slots,
            weights=best.weights,
            languages=languages,
            is_sure=texts.is_sure,
            outlets=texts.outlet_hashes,
            fullness=np.interp(np.log1p(lengths), np.log(_HEADLINE_AND_ARTICLE), (0, 1)),
            powers=_by_length(lengths, _POWERS),
            bars=_by_length(lengths, _BARS) * korean_factors,
            subjects=subjects.slots,
            formulaic=np.where(subjects.slots >= 0, form_signs, 0),
            lookalikes=np.zeros(len(languages)),
            tabular=tabular(number_shares),
        )

    def _languages_of(
        self, cleaned: PartlyCleaned, boilerplate_shares: Float64s, outlets: Sequence[str]
    ) -> list[Verdict]:
        openings = list(cleaned.openings)
        guesses = list(cleaned.guesses)
        # A notice has its own language, so where the body is mostly that, the headline must tell.
        for row in np.flatnonzero(boilerplate_shares > _MOSTLY_BOILERPLATE).tolist():
            if cleaned.headlines[row]:
                openings[row] = cleaned.headlines[row][:LANGUAGE_SAMPLE]
                guesses[row] = first_guess(openings[row])
        return self.languages.verdicts(openings, guesses, outlets)


def _terms_in(texts: CleanedTexts, rows: slice) -> Terms:
    languages = _language_numbers(texts.languages[rows])
    return terms_of(texts.titles[rows].tolist(), texts.bodies[rows].tolist(), languages)


def _language_numbers(languages: Iterable[str]) -> Int64s:
    return np.array([LANGUAGE_NUMBERS[language] for language in languages], np.int64)


def _outlet_hashes(articles: Sequence[Article]) -> Int64s:
    """Hash each article's outlet with its link's host, since an aggregator's feed links to many.

    A hash is odd for a site known only from its links, which may be a portal, and never negative.
    An article with no outlet has NO_OUTLET.
    """
    outlets = [article.outlet for article in articles]
    hosts = [article.url.partition("//")[2].partition("/")[0] for article in articles]
    hashes = hash_strings(outlets) + hash_strings(hosts)
    even = 2 * (hashes >> np.uint64(2)).astype(np.int64)
    is_site = np.array(list(map(str.endswith, hosts, outlets)), np.bool_)
    return np.where(lengths_of(outlets) > 0, even + is_site, NO_OUTLET)


def _by_length(lengths: Float32s, values: Sequence[float]) -> Float64s:
    """For each article, a value between those given for the `_LENGTHS` around its own."""
    return np.interp(np.log1p(lengths), np.log1p(_LENGTHS), values)
