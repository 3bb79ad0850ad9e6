"""Whether an article, or a story, matches a query. An index only proposes; this decides."""

from collections.abc import Collection, Sequence
from functools import cached_property

from storyfold.model import Article, offset_of
from storyfold.query.folding import folded
from storyfold.query.tree import (
    EVERY_FIELD,
    AllOf,
    AnyOf,
    Field,
    Language,
    Node,
    Not,
    Section,
    TimeLimit,
    Words,
    leaves,
    plain_words,
)
from storyfold.query.values import section_key
from storyfold.text.furniture.bodies import only_repeats
from storyfold.text.furniture.titles import without_own_outlet
from storyfold.text.languages.detection import NOT_OTHER, UNKNOWN
from storyfold.text.markup.plain import from_undeclared

HEADING = Field.TITLE | Field.OUTLET  # in which a story's articles can hold words between them


class SearchedArticle:
    """An article as queries read it. Each text is folded once, when it is first needed."""

    def __init__(
        self, article: Article, language: str = "", sections: Collection[str] = ()
    ) -> None:
        self.article = article
        self.language = language
        self.sections = sections
        self._folded: dict[Field, str] = {}

    @cached_property
    def _title(self) -> str:
        return from_undeclared(self.article.title)

    def text(self, field: Field) -> str:
        """Without markup. The outlet's name counts as such, also where a feed repeats it."""
        outlet = self.article.outlet
        if field is Field.OUTLET:
            return outlet
        if field is Field.TITLE:
            return without_own_outlet(self._title, outlet)
        body = from_undeclared(self.article.body)
        return "" if only_repeats(body, self._title, outlet) else body

    def folded(self, field: Field) -> str:
        if field not in self._folded:
            self._folded[field] = folded(self.text(field))
        return self._folded[field]

    def has(self, words: Words, fields: Field) -> bool:
        return any(words.pattern.search(self.folded(field)) for field in words.field or fields)


def matches(query: Node, article: SearchedArticle, fields: Field = EVERY_FIELD) -> bool:
    """`fields` are those in which the wanted words must be. An unwanted one counts anywhere."""
    match query:
        case Words():
            return article.has(query, fields)
        case AllOf(parts):
            return all(matches(part, article, fields) for part in parts)
        case AnyOf(parts):
            return any(matches(part, article, fields) for part in parts)
        case Not(part):
            return not matches(part, article)
        case Language(codes):
            is_other = article.language not in NOT_OTHER
            return article.language in codes or (is_other and UNKNOWN in codes)
        case Section(name):
            return any(section_key(each).startswith(name) for each in article.sections)
        case TimeLimit():
            return _is_in_time(query, article.article)


def excludes(query: Node, article: SearchedArticle) -> bool:
    """Whether the article fails to match and has something that the query puts under a minus."""
    if matches(query, article):
        return False
    if isinstance(query, AllOf | AnyOf):
        return any(excludes(part, article) for part in query.parts)
    return isinstance(query, Not)


def needs_bodies(query: Node, fields: Field) -> bool:
    """Whether `matches` may look at a body."""
    read = leaves(query, negated=None if Field.BODY in fields else True)
    return any(isinstance(leaf, Words) and not leaf.field for leaf in read)


def matching_in_story(
    query: Node, articles: Sequence[SearchedArticle], own_title: str = ""
) -> list[int]:
    """The positions of the articles for which a story is found.

    They are those that match; or if none does, those that hold the query's words between them.
    """
    matching = [at for at, article in enumerate(articles) if matches(query, article)]
    return matching or holding_between_them(query, articles, HEADING, own_title)


def holding_between_them(
    query: Node, articles: Sequence[SearchedArticle], fields: Field, own_title: str = ""
) -> list[int]:
    """The positions of those with one of a plain query's words, if together they have all.

    `own_title` is an editor's for the story, and counts as a title of each.
    """
    holders: set[int] = set()
    for words in plain_words(query):
        in_own_title = words.pattern.search(folded(own_title))
        having = {at for at, each in enumerate(articles) if in_own_title or each.has(words, fields)}
        if not having:
            return []
        holders |= having
    return sorted(holders)


def _is_in_time(limit: TimeLimit, article: Article) -> bool:
    if not article.published:
        return False
    time = article.published.timestamp() + (offset_of(article.published) if limit.is_day else 0)
    return time < limit.time if limit.is_until else time >= limit.time
