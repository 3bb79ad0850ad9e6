"""Whether a page's text is an item's article, and no notice that stands in its place.

A wall may repeat the headline and the summary, and show a first paragraph. Only the article goes
on about the same things in other sentences.
"""

import re
from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

from storyfold.feeds.full_text.walls import may_be_wall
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

_LEAST_SHARE_AT_START = 0.3  # of the title's terms, or of the title's and the summary's
_LEAST_BESIDE_SUMMARY = 0.16  # the same, where the text has the summary itself
_LEAST_IN_HEADINGS = 0.4  # of the title's terms
_LEAST_QUOTED = 0.5  # of the summary's passages
_LEAST_PAST_TEASER = 2  # different terms
_SHARE_PAST_TEASER = 0.06  # of a long summary's, since any text has a few by chance

_PAIRED = "\u3400-\u9fff가-힣\u30a1-\u30fc"  # Han, Hangul and katakana
_HIRAGANA = "\u3041-\u3096"
_WITH_VOWEL_SIGNS = "\u0900-\u0eff"  # scripts whose signs are no letters to `re`
_TERM = re.compile(
    rf"(?=([{_PAIRED}]{{2}}))|((?:[^\W\d_{_PAIRED}{_HIRAGANA}]|[{_WITH_VOWEL_SIGNS}]){{3,}}+)"
)


class Page(NamedTuple):
    """What an item's link leads to."""

    text: str  # its main text
    headings: str = ""  # its <title> and <h1>, and the title that it gives to other sites


def articles_among(pages: Mapping[Article, Page]) -> dict[Article, str]:
    """Of one poll's pages, by their items, the texts of those that are the items' articles."""
    stock_lines = _stock_lines(pages)
    return {item: page.text for item, page in pages.items() if _is_article(item, page, stock_lines)}


def _stock_lines(pages: Mapping[Article, Page]) -> set[str]:
    """Those that are on the pages of unrelated items."""
    first_titles: dict[str, str] = {}
    stock = set()
    for item, page in pages.items():
        lines = set(_lines(page.text))
        others = {first_titles.setdefault(line, item.title) for line in lines}
        unrelated = {title for title in others if are_unlike(title, item.title)}
        stock |= {line for line in lines if first_titles[line] in unrelated}
    return stock


def _lines(text: str) -> list[str]:
    return text[:_READ_CHARACTERS].splitlines()


def _is_article(item: Article, page: Page, stock_lines: set[str]) -> bool:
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
        for line in _lines(page.text)
        for term in _terms(line, ignored)
    ]
    scale = 2 if is_east_asian(told) else 1
    has_summary = _share(_passages(summary), _passages(terms[: scale * _START])) >= _LEAST_QUOTED
    is_headed_otherwise = bool(page.headings and title_subject) and (
        _share(title_subject, set(_terms(page.headings, ignored))) < _LEAST_IN_HEADINGS
    )
    if is_headed_otherwise and not has_summary and may_be_wall(page.text):
        return False
    terms = _without_quotations(terms, [title, summary])

    start = set(terms[: scale * _START])
    share_at_start = max(_share(title_subject, start), _share(subject, start))
    is_about_it = share_at_start >= (
        _LEAST_BESIDE_SUMMARY if has_summary else _LEAST_SHARE_AT_START
    )
    past_teaser = terms[min(scale * _TEASER, int(_TEASER_SHARE * len(terms))) :]
    needed = min(max(_LEAST_PAST_TEASER, _SHARE_PAST_TEASER * len(subject)), len(subject))
    goes_on = len(subject.intersection(past_teaser)) >= needed
    return is_about_it and goes_on


def _terms(text: str, ignored: frozenset[str]) -> list[str]:
    """In order: the stems of words, and pairs of characters where there are no spaces."""
    folded = respelled(without_thai_particles(composed(text[:_READ_CHARACTERS]))).lower()
    found = (pair or word for pair, word in _TERM.findall(folded))
    return [term[:_STEM] for term in found if term not in ignored]


def _without_quotations(terms: Sequence[str], sources: Sequence[Sequence[str]]) -> list[str]:
    kept = list(terms)
    for source in sources:
        length = max(min(_QUOTATION, len(source)), 2)
        passages = _passages(source, length)
        for at in range(len(terms)):
            if tuple(terms[at : at + length]) in passages:
                kept[at : at + length] = [""] * length
    return kept


def _passages(terms: Sequence[str], length: int = _QUOTATION) -> set[tuple[str, ...]]:
    return {tuple(terms[at : at + length]) for at in range(len(terms) - length + 1)}


def _share(wanted: Set[object], found: Set[object]) -> float:
    return len(wanted & found) / len(wanted) if wanted else 0
