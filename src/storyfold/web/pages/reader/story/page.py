"""One story's page."""

from fastapi import APIRouter, Response

from storyfold.stories.summary.origins import families_in
from storyfold.web.pages.context import ViewContext
from storyfold.web.pages.reader.story.side_by_side import side_by_side
from storyfold.web.pages.reader.story.unfolding import unfolding_of
from storyfold.web.pages.reader.visits import note_opening, unseen_reports

router = APIRouter()

_AT_EITHER_END = 500  # originals that are shown
_NEIGHBOURS = 3  # stories of its storyline, on each side


@router.get("/stories/{id}")
def story(context: ViewContext, id: str, muted: bool = False) -> Response:
    """With `muted`, the reports of muted outlets are shown too."""
    newsroom = context.newsroom
    moment = newsroom.moment()
    details = newsroom.details(id)
    card = details.card
    if card.hidden and not context.is_owner:
        raise context.refusal(404, "hidden_story")
    if card.id != id:
        return context.redirect(f"/stories/{card.id}")
    now = newsroom.ranking_time()
    mutes = context.mutes
    members = [each for each in details.members if muted or not mutes.has_outlet(each.outlet)]
    families = families_in(members)
    left_out = len(families[_AT_EITHER_END:-_AT_EITHER_END])
    del families[_AT_EITHER_END:-_AT_EITHER_END]
    unseen = unseen_reports(context, [card]).get(card.id)
    neighbours = newsroom.neighbours(card, _NEIGHBOURS)
    response = context.render(
        "story.html",
        card=card if muted else mutes.without_muted_lead(card, members),
        families=families,
        left_out=left_out,
        left_out_after=_AT_EITHER_END,
        of_muted=len(details.members) - len(members),
        as_written=details.as_written,
        guessed=details.guessed,
        unfolding=unfolding_of(details),
        new_rows=set(unseen.numbers) if unseen and not unseen.is_whole_story else set(),
        storyline=neighbours.storyline if neighbours else None,
        neighbours=neighbours,
        is_kept_out=context.is_owner and newsroom.is_kept_out_of_storylines(card),
        tellings=side_by_side(context, card),
        may_link=context.is_owner and not card.hidden and len(newsroom.languages()) > 1,
        why=details.why,
        weights=newsroom.vote_weights(),
        place=newsroom.place_of(card, now.time),
        now=now.time,
        is_archive=now.is_past,
        bookmarks=newsroom.bookmarks_among(context.reader, [card]),
    )
    note_opening(context, response, card.id, moment)
    return response
