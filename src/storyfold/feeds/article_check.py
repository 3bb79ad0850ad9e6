"""Whether a page's text is an item's article, and no notice that stands in its place.

A wall may repeat the headline and the summary, and show a first paragraph. Only the article goes
on about the same things in other sentences.
"""

import re
from collections.abc import Mapping, Sequence

from storyfold.feeds.identity import are_unlike
from storyfold.model import Article
from storyfold.text.characters import composed
from storyfold.text.languages import noise
from storyfold.text.languages.detection import is_east_asian, language_of
from storyfold.text.languages.spelling import respelled
from storyfold.text.languages.stopwords import non_keywords, without_thai_particles

_READ_CHARACTERS = 6000  # of a text
_STEM = 5  # letters
# In terms. Korean, Japanese and Chinese have about twice as many for the same news.
_START = 200  # in which an article names its subject
_TEASER = 60  # that a paywall may show
_TEASER_SHARE = 0.7  # of a text that is too short for that
_QUOTATION = 4  # in a row, for a passage to be the title or the summary over again

_LEAST_SHARE_AT_START = 0.25  # of the title's terms, or of the title's and the summary's
_LEAST_PAST_TEASER = 2  # different terms

_PAIRED = "\u3400-\u9fff가-힣\u30a1-\u30fc"  # Han, Hangul and katakana
_HIRAGANA = "\u3041-\u3096"
_WITH_VOWEL_SIGNS = "\u0900-\u0eff"  # scripts whose signs are no letters to `re`
_TERM = re.compile(
    rf"(?=([{_PAIRED}]{{2}}))|((?:[^\W\d_{_PAIRED}{_HIRAGANA}]|[{_WITH_VOWEL_SIGNS}]){{3,}}+)"
)


def articles_among(texts: Mapping[Article, str]) -> dict[Article, str]:
    """Of the texts of one poll's pages, by their items, those that are the items' articles."""
    stock_lines = _stock_lines(texts)
    return {item: text for item, text in texts.items() if _is_article(item, text, stock_lines)}


def _stock_lines(texts: Mapping[Article, str]) -> set[str]:
    """Those that are on the pages of unrelated items."""
    first_titles: dict[str, str] = {}
    stock = set()
    for item, text in texts.items():
        lines = set(_lines(text))
        others = {first_titles.setdefault(line, item.title) for line in lines}
        unrelated = {title for title in others if are_unlike(title, item.title)}
        stock |= {line for line in lines if first_titles[line] in unrelated}
    return stock


def _lines(text: str) -> list[str]:
    return text[:_READ_CHARACTERS].splitlines()


def _is_article(item: Article, text: str, stock_lines: set[str]) -> bool:
    told = f"{item.title} {item.body}"
    ignored = non_keywords(language_of(told)).union(noise.KOREAN)
    title = _terms(item.title, ignored)
    summary = _terms(item.body, ignored)
    outlet = set(_terms(item.outlet, ignored))  # a wall names it, and so may a title
    title_subject = set(title) - outlet
    subject = {*title, *summary} - outlet

    # What proves nothing is blanked, and keeps its place.
    terms = [
        "" if line in stock_lines else term
        for line in _lines(text)
        for term in _terms(line, ignored)
    ]
    terms = _without_quotations(terms, [title, summary])

    scale = 2 if is_east_asian(told) else 1
    start = set(terms[: scale * _START])
    past_teaser = terms[min(scale * _TEASER, int(_TEASER_SHARE * len(terms))) :]
    share_at_start = max(_share(title_subject, start), _share(subject, start))
    goes_on = len(subject.intersection(past_teaser)) >= min(_LEAST_PAST_TEASER, len(subject))
    return share_at_start >= _LEAST_SHARE_AT_START and goes_on


def _terms(text: str, ignored: frozenset[str]) -> list[str]:
    """In order: the stems of words, and pairs of characters where there are no spaces."""
    folded = respelled(without_thai_particles(composed(text[:_READ_CHARACTERS]))).lower()
    found = (pair or word for pair, word in _TERM.findall(folded))
    return [term[:_STEM] for term in found if term not in ignored]


def _without_quotations(terms: Sequence[str], sources: Sequence[Sequence[str]]) -> list[str]:
    kept = list(terms)
    for source in sources:
        length = max(min(_QUOTATION, len(source)), 2)
        passages = {tuple(source[at : at + length]) for at in range(len(source) - length + 1)}
        for at in range(len(terms)):
            if tuple(terms[at : at + length]) in passages:
                kept[at : at + length] = [""] * length
    return kept


def _share(wanted: set[str], found: set[str]) -> float:
    return len(wanted & found) / len(wanted) if wanted else 0
