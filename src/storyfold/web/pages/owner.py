"""The owner's pages: signing in, feeds, and editing stories."""

from typing import Annotated

from fastapi import APIRouter, File, Form, HTTPException, Response

from storyfold.errors import InputError, collected_warnings, without_secrets
from storyfold.feeds.opml import read_opml
from storyfold.newsroom import editing
from storyfold.newsroom.ranking.lists import Filter
from storyfold.web.api import feeds
from storyfold.web.pages.context import Owning, Posting, Viewing, Visit
from storyfold.web.site import COST_OF_WRONG_TOKEN, too_many

router = APIRouter(prefix="/owner")
Text = Annotated[str, Form()]


@router.get("")
def overview(visit: Viewing) -> Response:
    return _overview(visit) if visit.is_owner else visit.page("sign_in.html", wrong=False)


@router.post("/sign-in")
def sign_in(visit: Posting, token: Text = "") -> Response:
    if seconds := visit.site.throttle.wait(("token", visit.address), COST_OF_WRONG_TOKEN):
        raise too_many(seconds)
    if not visit.site.is_token(token.strip()):
        return visit.page("sign_in.html", status=403, wrong=True)
    visit.sign_in(response := visit.go("/owner"))
    return response


@router.post("/sign-out")
def sign_out(visit: Posting) -> Response:
    visit.sign_out(response := visit.go("/"))
    return response


@router.post("/feeds")
def add_feed(
    visit: Owning, url: Text = "", section: Text = "", full_text: Annotated[bool, Form()] = False
) -> Response:
    try:
        visit.site.poller.subscribe(url, section=section, full_text=full_text)
    except InputError as error:
        return _overview(visit, [str(error)], 422)
    return visit.go("/owner")


@router.post("/opml")
def import_feeds(visit: Owning, file: Annotated[bytes, File()] = b"") -> Response:
    try:
        with collected_warnings() as notes:
            visit.desk.subscriptions.add(read_opml("OPML", file))
    except InputError as error:
        return _overview(visit, [str(error)], 422)
    return _overview(visit, notes) if notes else visit.go("/owner")


@router.get("/opml")
def export_feeds(visit: Viewing) -> Response:
    if not visit.is_owner:
        raise HTTPException(403, visit.t("owner_only"))
    return feeds.export_feeds(visit.site)


@router.post("/feeds/{id}/poll")
def poll_feed(visit: Owning, id: int) -> Response:
    feeds.poll_feed(visit.site, id)
    return visit.go("/owner")


@router.post("/feeds/{id}/remove")
def remove_feed(visit: Owning, id: int) -> Response:
    visit.desk.subscriptions.remove(id)
    return visit.go("/owner")


@router.post("/stories/{id}/title")
def retitle(visit: Owning, id: str, title: Text = "") -> Response:
    visit.desk.edit(lambda turn: editing.mark(turn, id, retitled=editing.title_of(title)))
    return visit.go(f"/stories/{id}")


@router.post("/stories/{id}/hidden")
def hide(visit: Owning, id: str, hidden: Annotated[bool, Form()]) -> Response:
    visit.desk.edit(lambda turn: editing.mark(turn, id, hidden=hidden))
    return visit.go(f"/stories/{id}")


@router.post("/stories/{id}/merge")
def merge(visit: Owning, id: str, into: Text = "") -> Response:
    other = into.strip().rpartition("/")[2]  # an id, or the address of a story's page
    return visit.go(f"/stories/{visit.desk.edit(lambda turn: editing.merge(turn, id, other))}")


@router.post("/stories/{id}/split")
def split(visit: Owning, id: str, article: Annotated[list[str] | None, Form()] = None) -> Response:
    return visit.go(
        f"/stories/{visit.desk.edit(lambda turn: editing.split(turn, id, article or []))}"
    )


def _overview(visit: Visit, problems: list[str] | None = None, status: int = 200) -> Response:
    desk = visit.desk
    return visit.page(
        "owner.html",
        status=status,
        problems=problems or [],
        feeds=sorted(desk.subscriptions.all(), key=lambda feed: feed.status == "ok"),
        without_secrets=without_secrets,
        hidden=desk.listing.cards("newest", Filter(hidden=True), 100, 0, desk.moment(None)),
        sections=desk.listing.sections(),
        now=desk.record.now(),
    )
