"""One page of any list of stories, with what stands beside it."""

from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import Query, Response

from storyfold.newsroom import Card, Place, RankingTime, ReaderList, StoryFilter
from storyfold.web.pages.context import PageContext
from storyfold.web.pages.reader.visits import last_opened, unseen_reports

PageNumber = Annotated[int, Query(ge=1, le=300)]

PER_PAGE = 30
ASKED_FOR = PER_PAGE + 1  # the one more tells whether there is another page
MOST_MUTED_SKIPPED = 200  # stories, for the count of new ones and for Just in
_JUST_IN = 8
_TRENDS = 10
EVERY_LANGUAGE = "all"  # for a reader who has chosen some


def offset_of(page: int) -> int:
    return (page - 1) * PER_PAGE


def filter_for(context: PageContext, section: str, language: str) -> StoryFilter:
    """Languages in the address take the place of the reader's own."""
    if language == EVERY_LANGUAGE:
        return StoryFilter(section=section)
    if language:
        return StoryFilter(section=section, language=language)
    return StoryFilter(section=section, languages=context.preferences.languages)


def one_place_each(context: PageContext, cards: Sequence[Card]) -> list[Place]:
    """No story is folded under another, and each names its storyline."""
    storylines = context.newsroom.storylines_by_story(cards)
    return [Place(card, storylines.get(card.id)) for card in cards]


def list_page(
    context: PageContext,
    cards: Sequence[Card],
    page: int,
    now: RankingTime,
    *,
    view: str,
    template: str = "list.html",
    section: str = "",
    language: str = "",
    places: Sequence[Place] = (),
    **values: Any,
) -> Response:
    """`view` is a sort, "search", "watches", or a bookmark's action.

    `places` are those of the cards, if they are not simply `one_place_each`.
    """
    newsroom = context.newsroom
    shown = cards[:PER_PAGE]
    just_in = []
    if view != "newest":
        wanted = filter_for(context, section, language)
        newest = ReaderList(
            sort="newest",
            wanted=wanted,
            mutes=context.mutes,
            now=now.time,
            most_skipped=MOST_MUTED_SKIPPED,
            languages=context.preferred_languages,
        )
        just_in = newsroom.cards_for(newest, _JUST_IN)
    places = places[:PER_PAGE] or one_place_each(context, shown)
    unseen = unseen_reports(context, [*shown, *(card for each in places for card in each.folded)])
    grown = {
        card.id: new for card in shown if (new := unseen.get(card.id)) and not new.is_whole_story
    }
    trends = newsroom.trends(_TRENDS)
    return context.render(
        template,
        view=view,
        section=section,
        language=language,
        every_language=EVERY_LANGUAGE,
        cards=shown,
        places=places,
        page=page,
        start=offset_of(page),
        has_more=len(cards) > PER_PAGE,
        is_archive=now.is_past,
        archive_ends=newsroom.latest_as_written(now.time) if now.is_past else None,
        waiting=0 if cards else newsroom.count_waiting(),
        is_empty=not newsroom.counters().latest,
        bookmarks=newsroom.bookmarks_among(context.reader, shown),
        unseen=unseen,
        new_headlines=newsroom.new_headlines(grown, context.mutes),
        opened=last_opened(context),
        sections=newsroom.sections(),
        story_languages=newsroom.languages(),
        latest=just_in,
        trends=[trend for trend in trends if not context.mutes.has_word_of(trend.term)],
        **values,
    )
