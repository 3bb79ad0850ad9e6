"""From chosen stories to the parts of a briefing or an alert, with one entry a story."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from storyfold.newsroom.search.reading import read_articles, read_stories
from storyfold.newsroom.storage.database import Transaction
from storyfold.newsroom.storage.storylines.storylines import storyline_id_of
from storyfold.newsroom.storylines.of_stories import storylines_of
from storyfold.query.matching import excludes, matching_in_story
from storyfold.query.passages import passage_of
from storyfold.query.tree import Node
from storyfold.report.briefing.contents import BriefedStory, BriefedStoryline, BriefingPart
from storyfold.stories.summary.cards import Card, Headline, led_by


class Choice(NamedTuple):
    """A story that is worth telling of."""

    story_number: int
    article_number: int | None = None  # one that matches
    gained: int = 0  # articles, if it is an update
    news: Sequence[Headline] = ()  # of those, to show in place of the headlines it was told with


class Chosen(NamedTuple):
    """What one watch has to tell, or the list of top stories."""

    watch: str | None
    query: Node | None
    choices: list[Choice]  # in their order
    left_out: int = 0


class _SideMatch(NamedTuple):
    """How a story matches whose lead article does not."""

    outlets: int  # that have a matching article
    is_headline_excluded: bool


def parts_of(db: Transaction, all_chosen: Sequence[Chosen], site_url: str) -> list[BriefingPart]:
    """A story stands in the first part that has it, and names all its watches."""
    watches_of: dict[int, list[str]] = {}
    for chosen in all_chosen:
        for choice in chosen.choices:
            watches_of.setdefault(choice.story_number, []).extend(filter(None, [chosen.watch]))
    storylines = _briefed_storylines(db, watches_of, site_url)
    parts = []
    for chosen in all_chosen:
        choices = [each for each in chosen.choices if each.story_number in watches_of]
        cards = db.stories.cards([choice.story_number for choice in choices])
        stories = [
            replace(
                _entry(db, card, choice, chosen.query, watches_of, site_url),
                storyline=storylines.get(choice.story_number),
            )
            for card, choice in zip(cards, choices, strict=True)
        ]
        parts.append(BriefingPart(watch=chosen.watch, stories=stories, left_out=chosen.left_out))
        for choice in choices:
            del watches_of[choice.story_number]
    return parts


def articles_of(db: Transaction, choices: Sequence[Choice]) -> dict[int, int]:
    """What there is to remember of these stories: the story of each of their articles."""
    places = db.articles.places_in(choice.story_number for choice in choices)
    return {place.number: place.story_number or 0 for place in places}


def _briefed_storylines(
    db: Transaction, stories: Iterable[int], site_url: str
) -> dict[int, BriefedStoryline]:
    briefed = {}
    for story, stored in storylines_of(db, stories).items():
        id = storyline_id_of(stored.number)
        url = _page_url(site_url, f"/storylines/{id}")
        briefed[story] = BriefedStoryline(
            id=id, title=stored.shown_title, stories=stored.stories, url=url
        )
    return briefed


def _page_url(site_url: str, path: str) -> str:
    return site_url and site_url.rstrip("/") + path


def _entry(
    db: Transaction,
    card: Card,
    choice: Choice,
    query: Node | None,
    watches_of: Mapping[int, list[str]],
    site_url: str,
) -> BriefedStory:
    if choice.news:
        card = replace(card, others=list(choice.news))
    match, passage, side = None, None, None
    if query and choice.article_number:
        (article,) = read_articles(db, [choice.article_number]).values()
        match, passage = article.headline, passage_of(query, article)
        if match.article != card.lead.article:
            side = _side_match(db, card, choice.story_number, query)
        if side and side.is_headline_excluded:
            card = led_by(card, article.member)
    runs = passage.runs if passage and passage.field == "body" else []
    return BriefedStory(
        card=card,
        watches=tuple(watches_of[choice.story_number]),
        gained=choice.gained,
        match=match,
        matching_outlets=side.outlets if side else 0,
        passage="".join(run.text for run in runs),
        matched=tuple(run.text for run in runs if run.is_marked),
        url=_page_url(site_url, f"/stories/{card.id}"),
    )


def _side_match(db: Transaction, card: Card, story: int, query: Node) -> _SideMatch | None:
    """None if the story's lead article matches."""
    articles = read_stories(db, [story])[story]
    own_title = db.stories.numbered([story])[story].retitled or ""
    matching = [articles[at].member for at in matching_in_story(query, articles, own_title)]
    if any(member.id == card.lead.article for member in matching):
        return None
    leads = (each for each in articles if each.member.id == card.lead.article)
    return _SideMatch(
        outlets=len({member.outlet for member in matching} & set(card.outlets)),
        # An editor's title is no article's, and so stands.
        is_headline_excluded=not own_title and any(excludes(query, each) for each in leads),
    )
