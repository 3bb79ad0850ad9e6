"""Looking at what has arrived, and queueing the alerts that it sets off."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from storyfold.db.batches import statement_batches
from storyfold.newsroom.search.reading import ReadArticle, read_articles, read_stories
from storyfold.newsroom.settings import DAY
from storyfold.newsroom.storage.database import Storage, Transaction
from storyfold.newsroom.storage.search.candidates import Sieve
from storyfold.newsroom.storage.stories.stories import StoredStory
from storyfold.newsroom.storage.watches.addresses import WaitingAlert
from storyfold.newsroom.storage.watches.watches import AlertStart, StoredWatch
from storyfold.newsroom.watches import audiences
from storyfold.query.matching import HEADING, matches, matching_in_story
from storyfold.query.parsing import parse
from storyfold.query.tree import Node, plain_words

_FRESH_FOR = 2 * DAY  # seconds; an article with an earlier date sets off nothing
_IMPORT = 100  # articles; while more wait, an import is under way, and is looked at as a whole
_STEP = 200  # stories


def queue_alerts(storage: Storage) -> None:
    """The alerts and how far each watch has looked are committed together."""
    now = storage.now()
    with storage.reading() as db:
        version = db.state_row.read().version
        behind = [
            watch
            for watch in db.watches.all()
            if watch.has_alerts and watch.checked_version != version
        ]
        if not behind or db.articles.count_waiting() > _IMPORT:
            return
        moment = db.arrivals.moment()
        alerts: list[WaitingAlert] = []
        for start in {watch.checked_article for watch in behind}:
            alike = [watch for watch in behind if watch.checked_article == start]
            alerts += _alerts_of(db, alike, range(start + 1, moment + 1), now)
    with storage.locked() as db:
        # One that was changed meanwhile, or that another process has looked at, is left as it is.
        unchanged = {watch.id: watch for watch in db.watches.all() if watch in behind}
        db.alerts.add([alert for alert in alerts if alert.watch_id in unchanged])
        for watch in unchanged.values():
            checked = max(moment, watch.checked_article)
            db.watches.put(watch._replace(checked_article=checked, checked_version=version))


class _ChangedStory:
    """A story with fresh articles to look at. Its others are read only if those call for it."""

    def __init__(self, db: Transaction, stored: StoredStory, fresh: Sequence[ReadArticle]) -> None:
        self._db = db
        self.stored = stored
        self.fresh = fresh

    @cached_property
    def articles(self) -> list[ReadArticle]:
        return read_stories(self._db, [self.stored.number])[self.stored.number]

    def match(self, query: Node) -> ReadArticle | None:
        """An article for which it is found."""
        found = matching_in_story(query, self.articles, self.stored.retitled or "")
        return self.articles[found[0]] if found else None

    def fresh_match(self, query: Node) -> ReadArticle | None:
        if found := next((article for article in self.fresh if matches(query, article)), None):
            return found
        words = plain_words(query)
        has_one = any(article.has(each, HEADING) for article in self.fresh for each in words)
        return self.match(query) if has_one else None

    def was_known(self, query: Node, start: AlertStart, outlets: int) -> bool:
        """Whether it matched by then, with so many outlets. What was rewritten since may not have."""
        known = {a.place.number: a for a in self.articles if a.place.number <= start.last_article}
        had = {each.member.outlet for each in known.values()} - {""}
        for number in self._db.arrivals.rewritten_among(known, start.next_ticket):
            del known[number]
        return len(had) >= outlets and bool(matching_in_story(query, list(known.values())))


def _alerts_of(
    db: Transaction, watches: Sequence[StoredWatch], arrived: range, now: float
) -> Iterator[WaitingAlert]:
    queries = [parse(watch.query, now) for watch in watches]
    for story in _changed_stories(db, arrived, now - _FRESH_FOR):
        for watch, query in zip(watches, queries, strict=True):
            yield from _alerts_of_story(db, story, watch, query, now)


def _alerts_of_story(
    db: Transaction, story: _ChangedStory, watch: StoredWatch, query: Node, now: float
) -> Iterator[WaitingAlert]:
    number = story.stored.number
    if watch.alert_new and (match := story.fresh_match(query)):
        for address in _untold(db, watch, "new", number):
            if not story.was_known(query, watch.starts[address], outlets=0):
                yield WaitingAlert(address, number, "new", watch.id, now, match.place.number)
    has_spread = 0 < watch.alert_outlets <= story.stored.outlets
    untold = _untold(db, watch, "spread", number) if has_spread else []
    if untold and (match := story.match(query)):
        for address in untold:
            if not story.was_known(query, watch.starts[address], watch.alert_outlets):
                yield WaitingAlert(address, number, "spread", watch.id, now, match.place.number)


def _changed_stories(db: Transaction, arrived: range, fresh_from: float) -> Iterator[_ChangedStory]:
    before = arrived.start - 1
    renewed = db.candidates.numbered(db.arrivals.renewed_after(before), Sieve())
    fresh: dict[int, list[int]] = {story: [] for story in db.edits.stories_after(before)}
    for each in {*db.candidates.after(before, arrived.stop - 1), *renewed}:
        if each.time >= fresh_from:
            fresh.setdefault(each.story_number, []).append(each.number)
    for some in statement_batches(sorted(fresh), _STEP):
        read = read_articles(db, [number for story in some for number in fresh[story]])
        for number, story in db.stories.numbered(some).items():
            if story.size and not story.hidden and story.last_at >= fresh_from:
                yield _ChangedStory(db, story, [read[each] for each in fresh[number]])


def _untold(db: Transaction, watch: StoredWatch, occasion: str, story: int) -> list[int]:
    return [
        address
        for address in watch.address_ids
        if not audiences.already_told(db, audiences.of_alerts(occasion, address), [story])
    ]
