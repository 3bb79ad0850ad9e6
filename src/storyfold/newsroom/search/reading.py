"""Stored articles, read so that a query can be matched against them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from storyfold.newsroom.storage.articles.articles import ArticleWithBody
from storyfold.newsroom.storage.database import Transaction
from storyfold.newsroom.storage.search.candidates import Candidate
from storyfold.query.matching import SearchedArticle
from storyfold.stories.summary.cards import Headline, headline_of


class ReadArticle(SearchedArticle):
    def __init__(self, row: ArticleWithBody, sections: Iterable[str]) -> None:
        self.member = row.member(own_zone=True)
        self.place = Candidate(row.stored.time, row.stored.number, row.stored.story_number or 0)
        super().__init__(self.member, self.member.language, tuple(sections))

    @property
    def headline(self) -> Headline:
        return headline_of(self.member)


def read_articles(
    db: Transaction, numbers: Iterable[int], *, with_bodies: bool = True, with_sections: bool = True
) -> dict[int, ReadArticle]:
    rows = db.candidates.read(numbers, with_bodies=with_bodies)
    articles = _with_sections(db, rows) if with_sections else [ReadArticle(row, ()) for row in rows]
    return {article.place.number: article for article in articles}


def read_stories(
    db: Transaction, numbers: Iterable[int], *, with_bodies: bool = True
) -> dict[int, list[ReadArticle]]:
    """Each one's articles, the latest first."""
    articles = _with_sections(db, db.candidates.read_stories(numbers, with_bodies=with_bodies))
    by_story = defaultdict(list)
    for article in sorted(articles, key=lambda each: each.place, reverse=True):
        by_story[article.place.story_number].append(article)
    return by_story


def _with_sections(db: Transaction, rows: Sequence[ArticleWithBody]) -> list[ReadArticle]:
    sections = db.candidates.sections_of([row.stored.number for row in rows])
    return [ReadArticle(row, sections.get(row.stored.number, ())) for row in rows]
