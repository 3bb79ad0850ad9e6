"""Editing storylines: renaming one, and choosing a story's storyline or a storyline's story."""

from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

from fastapi import APIRouter, Response

from storyfold.errors import InputError, NotFoundError
from storyfold.newsroom import Card, SearchOrder, StorylineCard
from storyfold.web.pages.context import FormText, OwnerFormContext, OwnerViewContext, PageContext
from storyfold.web.pages.notices import Notice
from storyfold.web.pages.owner.edits import just_made, notice_of, page_of
from storyfold.web.pages.owner.typed_ids import id_in, with_named
from storyfold.web.pages.queries import search_for_page

router = APIRouter(prefix="/owner")
_OFFERED = 10
_LOOKED_AT = 40  # stories, since many may be of one storyline
_LATEST_OFFERED = 5  # storylines
_TITLES_SEARCHED = 2000  # of the latest storylines
_COMPARED = 100  # of a storyline's latest stories, among which the largest is taken


class Offer(NamedTuple):
    """A storyline, a story, or a story with its storyline."""

    storyline: StorylineCard | None
    story: Card | None = None

    @property
    def id(self) -> str:
        """Of the storyline, if there is one."""
        return next(each.id for each in self if each)


@router.get("/stories/{id}/storyline")
def choose_storyline(context: OwnerViewContext, id: str, q: str = "") -> Response:
    """The storylines of the stories that are alike or are found, and those stories that have none."""
    newsroom = context.newsroom
    card = newsroom.details(id).card
    present = newsroom.storylines_by_story([card]).get(card.id)
    outcome = search_for_page(context, SearchOrder(q, _LOOKED_AT)) if q.strip() else None
    if outcome:
        offers = [Offer(storyline) for storyline in _storylines_named(context, q)]
        offers += _with_storylines(context, with_named(context, q, outcome.cards))
    else:
        offers = _with_storylines(context, newsroom.cards_like(card, _LOOKED_AT))
    taken = {card.id, present.id} if present else {card.id}
    offered = _each_once(offers, taken, _OFFERED)
    taken.update(offer.id for offer in offered)
    latest = [] if outcome else newsroom.storyline_cards(len(taken) + _LATEST_OFFERED)
    return context.render(
        "owner/storyline_choice.html",
        card=card,
        storyline=present,
        query=q.strip(),
        outcome=outcome,
        offered=offered,
        latest=_each_once([Offer(each) for each in latest], taken, _LATEST_OFFERED),
    )


@router.get("/storylines/{id}/stories")
def choose_story(context: OwnerViewContext, id: str, q: str = "") -> Response:
    """The stories that are most like its own; or those that words, an id or a link find.

    Another storyline's id finds its stories.
    """
    storyline = context.newsroom.storyline_card(id)
    outcome = None
    named = context.newsroom.storyline_cards_of([id_in(q)]).get(id_in(q))
    if named and named.stories:
        cards = context.newsroom.cards_in(named, _OFFERED, latest_first=True)
    elif q.strip():
        outcome = search_for_page(context, SearchOrder(q, _room_for(storyline)))
        cards = with_named(context, q, outcome.cards)
    else:
        cards = _like_its_stories(context, storyline)
    offers = [each for each in _with_storylines(context, cards) if each.id != storyline.id]
    return context.render(
        "owner/story_choice.html",
        storyline=storyline,
        query=q.strip(),
        outcome=outcome,
        named=named if named and named.stories else None,
        offered=offers[:_OFFERED],
    )


@router.post("/storyline-moves")
def move(
    context: OwnerFormContext,
    story: FormText = "",
    into: FormText = "",
    shown: FormText = "",
    back: FormText = "",
) -> Response:
    """Without `into`, the story is taken out. It leads `back`, to the storyline `shown`, or to the story."""
    try:
        with context.newsroom.edits_made() as made:
            context.newsroom.move_story(story, into=into or None)
    except (NotFoundError, InputError):
        refusal = Notice(context.words("storyline_target_gone"), is_bad=True)
        return context.redirect(page_of(context, [shown, story]).path, refusal)
    notice = notice_of(context, made or just_made(context, story, "move_story"))
    if shown and notice.undo:
        notice = notice._replace(undo=notice.undo._replace(fields={"storyline": shown}, back=back))
    return context.redirect(back or page_of(context, [shown, story]).path, notice)


@router.post("/storylines/{id}/title")
def rename(context: OwnerFormContext, id: str, title: FormText = "") -> Response:
    """The form holds the automatic title. Sent back as it is, that stays automatic."""
    storyline = context.newsroom.storyline_card(id)
    is_unchanged = not storyline.is_renamed and title.split() == storyline.title.split()
    with context.newsroom.edits_made() as made:
        context.newsroom.rename_storyline(id, None if is_unchanged else title)
    notice = notice_of(context, made or just_made(context, id, "rename_storyline"))
    return context.redirect(page_of(context, [id]).path, notice)


def _storylines_named(context: PageContext, query: str) -> list[StorylineCard]:
    """By its id or link, or by words of its title, which an editor's may share with no article."""
    named = context.newsroom.storyline_cards_of([id_in(query)]).values()
    words = query.casefold().split()
    return [
        *(storyline for storyline in named if storyline.stories),
        *(
            storyline
            for storyline in context.newsroom.storyline_cards(_TITLES_SEARCHED)
            if all(word in storyline.title.casefold() for word in words)
        ),
    ]


def _like_its_stories(context: PageContext, storyline: StorylineCard) -> list[Card]:
    """Those like its largest, its latest and its first story, in turn."""
    newsroom = context.newsroom
    latest = newsroom.cards_in(storyline, _COMPARED, latest_first=True)
    largest = sorted(latest, key=lambda card: -card.size)
    own = {card.id: card for card in (*largest[:1], *latest[:1], *newsroom.cards_in(storyline, 1))}
    alike = (newsroom.cards_like(card, _room_for(storyline)) for card in own.values())
    return list({card.id: card for card in chain(*zip_longest(*alike)) if card}.values())


def _room_for(storyline: StorylineCard) -> int:
    """How many stories to ask for, since its own are the likeliest to come."""
    return _LOOKED_AT + min(storyline.stories, _COMPARED)


def _with_storylines(context: PageContext, cards: Sequence[Card]) -> list[Offer]:
    storylines = context.newsroom.storylines_by_story(cards)
    return [Offer(storylines.get(card.id), card) for card in cards if not card.hidden]


def _each_once(offers: Sequence[Offer], taken: set[str], count: int) -> list[Offer]:
    firsts: dict[str, Offer] = {}
    for offer in offers:
        if offer.id not in taken:
            firsts.setdefault(offer.id, offer)
    return list(firsts.values())[:count]
