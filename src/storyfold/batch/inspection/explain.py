"""Why two rows are, or are not, copies, one story or one storyline."""

from collections.abc import Iterator, Sequence

from storyfold.batch.inspection.explain_copies import on_copies
from storyfold.batch.inspection.explain_stories import on_stories
from storyfold.batch.inspection.explain_storylines import on_storylines
from storyfold.batch.inspection.findings import Finding, RowPair
from storyfold.errors import InputError
from storyfold.model import Article
from storyfold.stories.engine import GroupedColumns, grouped
from storyfold.stories.settings import GroupingSettings
from storyfold.storylines.engine import grouped_terms, joined
from storyfold.text.languages.spelling import respelled
from storyfold.text.readable import readable
from storyfold.text.unicode import single_spaced

_IGNORED = "  Ignored"
_BODY_SHOWN = 80  # characters, of an article without a title
_NOTABLE_BOILERPLATE = 0.1  # a share of the body


def explained(
    articles: Sequence[Article], first: str, second: str, settings: GroupingSettings
) -> list[Finding]:
    """Give the findings on two articles, each named by its id or else its row number."""
    first_row = _row_of(articles, first)
    second_row = _row_of(articles, second)
    if first_row == second_row:
        raise InputError(f'"{first}" and "{second}" are the same row. Name two different ones.')
    grouping = grouped(articles, settings, keep_bodies=True)
    pair = RowPair(grouping, settings, articles, first_row, second_row)
    return [
        *_on_article(grouping, articles[first_row], first_row),
        *_on_article(grouping, articles[second_row], second_row),
        *on_copies(pair),
        *on_stories(pair),
        *on_storylines(pair, joined(grouped_terms(grouping, settings))),
    ]


def caption_of(article: Article) -> str:
    """Its title, or else the start of its body."""
    return article.title or article.body[:_BODY_SHOWN]


def _row_of(articles: Sequence[Article], name: str) -> int:
    for row, article in enumerate(articles):
        if article.id == name:
            return row
    if name.isdecimal() and 1 <= int(name) <= len(articles):
        return int(name) - 1
    raise InputError(
        f'No row has the id "{name}". Give an id, or a row number up to {len(articles):,}.'
    )


def _on_article(grouping: GroupedColumns, article: Article, row: int) -> Iterator[Finding]:
    """Name the article, and say what cleaning took out of it."""
    texts = grouping.texts
    yield Finding(article.id, caption_of(article))

    whole_title = respelled(single_spaced(readable(article.title)))
    kept_title = texts.titles[row]
    if kept_title and kept_title != whole_title:
        yield Finding(_IGNORED, f'labels or repeated parts of the title; "{kept_title}" is left')
    elif whole_title and not kept_title:
        yield Finding(_IGNORED, "the title, which stands over unrelated bodies")

    boilerplate = texts.boilerplate_shares[row]
    if article.body.strip() and not texts.bodies[row]:
        yield Finding(
            _IGNORED, "the body, which only repeats the title or stands under other titles too"
        )
    elif boilerplate > _NOTABLE_BOILERPLATE:
        yield Finding(
            _IGNORED, f"{boilerplate:.0%} of the body, which stands under other titles too"
        )
