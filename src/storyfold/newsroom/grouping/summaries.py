"""Summarising stories afresh, once articles have moved."""

from collections.abc import Iterable
from dataclasses import replace

from storyfold.model import Story
from storyfold.newsroom.counterparts.renewing import follow_changed
from storyfold.newsroom.storage.articles.articles import ArticleWithBody
from storyfold.newsroom.storage.database import LockedTransaction
from storyfold.newsroom.storage.stories.stories import StoredStory, card_as_text, story_id_of
from storyfold.newsroom.storylines.summaries import follow_stories
from storyfold.rank.scores.coverage import coverage_of_members
from storyfold.sketch.compiling.kernel import never_waiting
from storyfold.stories.summary.cards import OPENING_CHARACTERS, Card, Headline, card_of
from storyfold.stories.summary.origins import first_outlet
from storyfold.stories.summary.story import summarised

# In characters.
_LONGEST_TEXT = 2000
_LONGEST_URL = 20_000


def summarise(db: LockedTransaction, stories: Iterable[int]) -> None:
    """Work out these stories' rows from their articles, and put them in the outbox for the board."""
    numbers = sorted(stories)
    stored = db.stories.numbered(numbers)
    articles = db.articles.in_stories(numbers, body_characters=OPENING_CHARACTERS)
    members = {
        number: [each.member(own_zone=True) for each in own] for number, own in articles.items()
    }
    with never_waiting():
        summaries = summarised({story_id_of(number): own for number, own in members.items()})
    summary_of = dict(zip(members, summaries, strict=True))
    rows = []
    for number in numbers:
        old = stored.get(number) or StoredStory(number)
        summary = summary_of.get(number)
        rows.append(_with_summary(old, summary, articles[number]) if summary else _emptied(old))
    db.stories.put(rows)
    follow_stories(db, rows)
    relinked = follow_changed(db, rows)
    db.lists.update(sorted(relinked.union(numbers)))
    db.outbox.add(numbers, db.state.take_version())


def _with_summary(old: StoredStory, story: Story, articles: list[ArticleWithBody]) -> StoredStory:
    card = card_of(story)
    if guessed := {each.stored.name for each in articles if each.stored.guessed_at is not None}:
        # When an article was first seen does not tell who published first.
        dated = [
            replace(member, published=None) if member.id in guessed else member
            for member in story.members
        ]
        card = replace(
            card,
            first_outlet=first_outlet(dated),
            is_first_guessed=not dated[0].published,
            is_last_guessed=not dated[-1].published,
        )
    card = _bounded(card)
    if old.retitled:
        card = replace(card, title=old.retitled)
    covered = coverage_of_members(story.members)
    return old._replace(
        size=card.size,
        outlets=len(card.outlets),
        first_at=card.first or 0,
        last_at=card.last or 0,
        born=covered.born,
        coverage=covered.points,
        language=card.language,
        card=card_as_text(card),
    )


def _emptied(old: StoredStory) -> StoredStory:
    """It keeps its marks, and the time by which the retention deletes it."""
    return StoredStory(
        number=old.number,
        merged_into=old.merged_into,
        hidden=old.hidden,
        pinned=old.pinned,
        edited=old.edited,
        revived=old.revived,
        retitled=old.retitled,
        first_at=old.last_at,
        last_at=old.last_at,
        born=old.last_at,
    )


def _bounded(card: Card) -> Card:
    """A card repeats its articles' fields. Were it too large to store, all grouping would stop."""
    return replace(
        card,
        title=card.title[:_LONGEST_TEXT],
        outlets=[outlet[:_LONGEST_TEXT] for outlet in card.outlets],
        first_outlet=card.first_outlet and card.first_outlet[:_LONGEST_TEXT],
        lead=_bounded_headline(card.lead),
        others=[_bounded_headline(other) for other in card.others],
    )


def _bounded_headline(headline: Headline) -> Headline:
    return headline._replace(
        outlet=headline.outlet[:_LONGEST_TEXT],
        title=headline.title[:_LONGEST_TEXT],
        url=headline.url if len(headline.url) <= _LONGEST_URL else "",
    )
