"""Accepting articles: one committed insert, after which they wait to be grouped."""

from collections.abc import Mapping, Sequence
from enum import Enum, auto

from storyfold import progress
from storyfold.db.batches import statement_batches
from storyfold.db.storable import storable
from storyfold.errors import InputError, RowTooLargeError
from storyfold.feeds.opml import LONGEST_SECTION
from storyfold.model import Article
from storyfold.newsroom.ingest.arrivals import Arrival
from storyfold.newsroom.ingest.present import update_present
from storyfold.newsroom.storage.articles.articles import StoredArticle, StoredText
from storyfold.newsroom.storage.articles.sources import NO_FEED
from storyfold.newsroom.storage.database import LockedTransaction, Transaction
from storyfold.text.markup.plain import Plain
from storyfold.text.unicode import single_spaced

_STEP = 5000  # rows
_FEWEST_REUSED_IDS = 5  # fewer may be articles that were rewritten


class ArrivalOutcome(Enum):
    NEW = auto()
    UPDATED = auto()
    UNCHANGED = auto()
    DELETED = auto()  # by an editor, before


def section_named(text: str) -> str:
    """A section's name, checked and as it is stored."""
    if not isinstance(text, str) or len(text) > LONGEST_SECTION:
        raise InputError(
            f"section is {text!r:.40}. Give a name of up to {LONGEST_SECTION} characters."
        )
    return single_spaced(storable(text))


def under_known_names(db: Transaction, arrivals: Sequence[Arrival]) -> list[Arrival]:
    """Each under its alias, if that is the name that it was stored or deleted by."""
    aliases = [arrival.alias for arrival in arrivals]
    titles = db.articles.titles(aliases)
    deleted = db.deletions.among(aliases)

    def is_known_by_alias(arrival: Arrival) -> bool:
        if len(arrival.alias) > len(arrival.name):  # then the alias is of this very title
            return arrival.alias in titles or arrival.alias in deleted
        title = arrival.article.title
        return bool(title) and titles.get(arrival.alias) == storable(title)

    return [
        arrival._replace(name=arrival.alias) if is_known_by_alias(arrival) else arrival
        for arrival in arrivals
    ]


def accept(
    db: LockedTransaction, arrivals: Sequence[Arrival], *, feed: int = NO_FEED, section: str = ""
) -> list[ArrivalOutcome]:
    """Store what is new or edited, and give each arrival's outcome. Call it once a transaction."""
    names = [arrival.name for arrival in arrivals]
    known = db.articles.named(names)
    deleted = db.deletions.among(names)
    # A part at a time, or the known rows of a large call would hide them.
    for some in statement_batches(arrivals, _STEP):
        _refuse_reused_ids(some, known)

    numbers = {name: article.number for name, article in known.items()}
    changed: dict[str, Arrival] = {}
    outcomes = []
    for arrival in arrivals:
        old = known.get(arrival.name)
        if arrival.name in deleted:
            outcomes.append(ArrivalOutcome.DELETED)
        elif arrival.name in changed or (old and old.digest == arrival.digest):
            outcomes.append(ArrivalOutcome.UNCHANGED)
        else:
            outcomes.append(ArrivalOutcome.UPDATED if old else ArrivalOutcome.NEW)
            numbers[arrival.name] = old.number if old else db.state.take_article_number()
            changed[arrival.name] = arrival

    ticket = db.state.take_ticket()
    for step, some in enumerate(statement_batches(list(changed.values()), _STEP)):
        progress.report("Storing", step * _STEP, len(changed))
        rows = [_row(each, numbers[each.name], ticket, known.get(each.name)) for each in some]
        texts = [_text(each, numbers[each.name]) for each in some]
        try:
            db.articles.put(rows, texts)
        except RowTooLargeError as error:
            large = some[error.position]
            raise InputError(
                f"Row {arrivals.index(large) + 1:,}, {large.article.title[:40]!r}, {error.reason}"
            ) from None
    edited = (numbers[name] for name in changed if name in known)
    db.arrivals.note_rewritten(edited, db.state.next_article, ticket)
    if changed:
        update_present(db, (each.time for each in changed.values() if each.guessed_at is None))
    if feed != NO_FEED or section:
        db.lists.update(db.sources.add(numbers.values(), feed, section))
    return outcomes


def _row(arrival: Arrival, number: int, ticket: int, old: StoredArticle | None) -> StoredArticle:
    """An edit keeps the article's place, and its time too unless it brings a date."""
    article = arrival.article
    timed = old if old and arrival.guessed_at is not None else arrival
    row = StoredArticle(
        number=number,
        name=arrival.name,
        title=storable(article.title),
        outlet=storable(article.outlet),
        url=storable(article.url),
        time=timed.time,
        guessed_at=timed.guessed_at,
        utc_offset=timed.utc_offset,
        digest=arrival.digest,
        waiting=ticket,
        is_plain=isinstance(article.title, Plain),
    )
    if not old:
        return row
    return row._replace(
        story_number=old.story_number,
        original=old.original,
        similarity=old.similarity,
        language=old.language,
        removed=old.removed,
        left_stories=old.left_stories,
        merged_from=old.merged_from,
        waiting=None if old.removed else ticket,
    )


def _text(arrival: Arrival, number: int) -> StoredText:
    return StoredText(number, arrival.cells, storable(arrival.article.body))


def _refuse_reused_ids(arrivals: Sequence[Arrival], known: Mapping[str, StoredArticle]) -> None:
    """Two crawls that each number their rows from 1 must not overwrite one another."""
    with_known_ids = [each for each in arrivals if each.article.id and each.name in known]
    reused = [
        each.article.id for each in with_known_ids if _is_another(each.article, known[each.name])
    ]
    if len(reused) >= max(_FEWEST_REUSED_IDS, len(with_known_ids) / 2):
        raise InputError(
            f'{len(reused):,} ids, such as "{reused[0]:.40}", already belong to quite '
            "other articles, so nothing was stored. Give ids that differ between files, or none "
            "(on the command line, --no-ids)."
        )


def _is_another(new: Article, old: StoredArticle) -> bool:
    """Whether it is quite another article, and no edit of the old one."""
    if new.title == old.title or (new.url and new.url == old.url):
        return False
    shares_no_word = set(new.title.split()).isdisjoint(old.title.split())
    return shares_no_word or new.url != old.url or new.outlet != old.outlet
