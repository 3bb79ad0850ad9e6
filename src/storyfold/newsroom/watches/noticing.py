"""Looking at what has arrived, and queueing the alerts that it sets off."""

from collections.abc import Iterator, Sequence

from storyfold.db.database import statement_batches
from storyfold.newsroom.search.reading import ReadArticle, read_stories
from storyfold.newsroom.storage.database import Storage, Transaction
from storyfold.newsroom.storage.stories import StoredStory
from storyfold.newsroom.storage.watches.addresses import WaitingAlert
from storyfold.newsroom.storage.watches.watches import StoredWatch
from storyfold.newsroom.watches import audiences
from storyfold.query.matching import matching_in_story
from storyfold.query.parsing import parse
from storyfold.query.tree import Node

_FRESH_FOR = 2 * 86_400  # seconds; an article with an earlier date sets off nothing
_IMPORT = 100  # articles; while more wait, an import is under way, and is looked at as a whole
_STEP = 200  # stories


def queue_alerts(storage: Storage) -> None:
    """The alerts and how far each watch has looked are committed together."""
    now = storage.now()
    with storage.reading() as db:
        watches = [watch for watch in db.watches.all() if watch.has_alerts]
        if not watches or db.articles.count_waiting() > _IMPORT:
            return
        moment, last_edit = db.arrivals.moment(), db.state_row.read().next_edit - 1
        behind = [
            watch
            for watch in watches
            if watch.checked_article < moment or watch.checked_edit < last_edit
        ]
        if not behind:
            return
        alerts = list(_alerts_of(db, behind, moment, now))
    with storage.locked() as db:
        # One that was changed meanwhile, or that another process has looked at, is left as it is.
        unchanged = {watch.id: watch for watch in db.watches.all() if watch in behind}
        db.alerts.add([alert for alert in alerts if alert.watch_id in unchanged])
        for watch in unchanged.values():
            checked = max(moment, watch.checked_article)
            db.watches.put(watch._replace(checked_article=checked, checked_edit=last_edit))


def _alerts_of(
    db: Transaction, watches: Sequence[StoredWatch], moment: int, now: float
) -> Iterator[WaitingAlert]:
    fresh_from = now - _FRESH_FOR
    arrivals = db.candidates.after(min(watch.checked_article for watch in watches), moment)
    last_arrival = {each.story_number: each.number for each in arrivals if each.time >= fresh_from}
    edited = db.edits.stories_after(min(watch.checked_edit for watch in watches))
    queries = {watch.id: parse(watch.query, now) for watch in watches}
    for some in statement_batches(sorted(last_arrival.keys() | edited), _STEP):
        stories = {
            number: story
            for number, story in db.stories.numbered(some).items()
            if story.size and not story.hidden and story.last_at >= fresh_from
        }
        articles = read_stories(db, stories)
        for watch in watches:
            for number, story in stories.items():
                has_arrival = last_arrival.get(number, 0) > watch.checked_article
                if not (has_arrival or number in edited):
                    continue
                occasions = _occasions(
                    watch, queries[watch.id], story, articles[number], fresh_from
                )
                for occasion in occasions:
                    if has_arrival or occasion == "spread":
                        yield from _for_untold(db, watch, number, occasion, now)


def _occasions(
    watch: StoredWatch,
    query: Node,
    story: StoredStory,
    articles: Sequence[ReadArticle],
    fresh_from: float,
) -> list[str]:
    """What was so before the watch was set is no occasion."""
    known = [each for each in articles if each.place.number <= watch.known_article]
    outlets_then = {each.member.outlet for each in known} - {""}
    has_spread = story.outlets >= watch.alert_outlets > len(outlets_then)
    if not (has_spread or watch.alert_new):
        return []
    matching = [articles[at] for at in matching_in_story(query, articles, story.retitled or "")]
    occasions = ["spread"] if matching and has_spread else []
    is_fresh = any(each.place.time >= fresh_from for each in matching)
    if watch.alert_new and is_fresh and not matching_in_story(query, known):
        occasions.append("new")
    return occasions


def _for_untold(
    db: Transaction, watch: StoredWatch, story: int, occasion: str, now: float
) -> Iterator[WaitingAlert]:
    for address in watch.address_ids:
        if not audiences.already_told(db, audiences.of_alerts(occasion, address), [story]):
            yield WaitingAlert(address, story, occasion, watch.id, now)
