"""The articles that may match a query, the latest first."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from storyfold.newsroom.settings import DAY
from storyfold.newsroom.storage.database import Transaction
from storyfold.newsroom.storage.search.candidates import Candidate, Sieve
from storyfold.query.clauses import Clause
from storyfold.query.tree import Language, Node, Section, TimeLimit, needed_parts
from storyfold.query.values import section_key
from storyfold.text.languages.detection import UNKNOWN

# So many articles are simply sorted. With more, the archive is gone through from its end, in
# stretches of so many articles and then ever more, since the first often has enough.
FEW = 10_000
_GROWTH = 4
_LONGEST_UNINDEXED = 50_000  # articles in a stretch, if all of them are read
_WIDEST_OFFSET = DAY  # seconds; of any zone
_EVER = 1e15  # seconds; MariaDB has no infinity


class Span(NamedTuple):
    """Which articles are looked at."""

    start: float = -_EVER
    stop: float = _EVER  # those of just this time are left out
    after_article: int = 0  # only those with a higher number,
    renewed: Collection[int] = ()  # and these

    def holds(self, article: Candidate) -> bool:
        is_new = article.number > self.after_article or article.number in self.renewed
        return is_new and self.start <= article.time < self.stop

    def narrowed_by(self, query: Node) -> "Span":
        span = self
        for limit in needed_parts(query):
            if isinstance(limit, TimeLimit):
                slack = _WIDEST_OFFSET if limit.is_day else 0
                if limit.is_until:
                    span = span._replace(stop=min(span.stop, limit.time + slack))
                else:
                    span = span._replace(start=max(span.start, limit.time - slack))
        return span


ALL_TIME = Span()


def sieve_for(db: Transaction, query: Node) -> Sieve:
    """The query's filters that the database can apply, since the index knows nothing of them."""
    sieve = Sieve()
    for part in needed_parts(query):
        if isinstance(part, Language) and UNKNOWN not in part.codes:
            sieve = sieve._replace(languages=part.codes)
        elif isinstance(part, Section):
            names = [
                each for each in db.sources.sections() if section_key(each).startswith(part.name)
            ]
            sieve = sieve._replace(sections=names)
    return sieve


def latest_first(
    db: Transaction, clauses: Sequence[Clause], span: Span, sieve: Sieve
) -> Iterator[Candidate]:
    """Those that have a token of each clause. The order is the same on every database."""
    if clauses and len(numbers := db.search_index.numbers_with(clauses, most=FEW)) < FEW:
        yield from _in_order(db.candidates.numbered(numbers, sieve), span)
        return
    stop, size = span.stop, FEW
    while stop > span.start:
        earlier = db.candidates.time_of_earlier(stop, size)
        start = span.start if earlier is None else max(earlier, span.start)
        if clauses:
            among = db.candidates.numbers_between(start, stop)
            numbers = db.search_index.numbers_with(clauses, among=among)
            found = db.candidates.numbered(numbers, sieve)
            size *= _GROWTH
        else:
            found = db.candidates.between(start, stop, sieve)
            size = min(size * _GROWTH, _LONGEST_UNINDEXED)
        yield from _in_order(found, span._replace(start=start, stop=stop))
        stop = start


def _in_order(candidates: list[Candidate], span: Span) -> list[Candidate]:
    return sorted(filter(span.holds, candidates), reverse=True)
