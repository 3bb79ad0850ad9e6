"""Adding, changing, polling and removing feeds. Each says what came of it."""

import time
from dataclasses import fields, replace
from typing import Annotated

from fastapi import APIRouter, File, Form, Response

from storyfold.errors import InputError, NotFoundError, collected_warnings, without_secrets
from storyfold.feeds.fetch_error import FeedRefusedError
from storyfold.feeds.identity import digest
from storyfold.feeds.opml import read_opml
from storyfold.newsroom import Feed, FeedEdit
from storyfold.web.api.feeds import opml_download
from storyfold.web.pages.context import FormText, OwnerFormContext, OwnerViewContext, PageContext
from storyfold.web.pages.notices import Notice, shortened
from storyfold.web.pages.owner.overview import Complaint, NewFeed, overview_page
from storyfold.web.pages.preferences import zones_with

router = APIRouter(prefix="/owner")
Ticked = Annotated[bool, Form()]
# In seconds.
_PATIENCE = 8.0  # with a poll, before the page is shown without its outcome
_PAUSE = 0.1


@router.post("/feeds")
def add_feed(
    context: OwnerFormContext, url: FormText = "", section: FormText = "", full_text: Ticked = False
) -> Response:
    """A feed that is known keeps the settings that the form leaves empty."""
    known = {feed.id: feed for feed in context.newsroom.feeds()}
    try:
        feed = context.newsroom.subscribe(url, section=section, full_text=full_text or None)
    except InputError as error:
        typed = NewFeed(url, section, full_text)
        return overview_page(context, _complaint_of(context, error), status=422, typed=typed)
    if feed.id in known:
        return _after_poll(context, known[feed.id], "feed_known")
    return _after_poll(context, feed, "feed_added")


@router.get("/feeds/{id}")
def feed_settings(context: OwnerViewContext, id: int) -> Response:
    feed = _feed(context, id)
    return _settings_page(context, feed, feed, " ".join(_digests(feed).values()))


@router.post("/feeds/{id}")
def edit_feed(
    context: OwnerFormContext,
    id: int,
    url: FormText = "",
    title: FormText = "",
    section: FormText = "",
    timezone: FormText = "",
    full_text: Ticked = False,
    shown: FormText = "",
) -> Response:
    """`shown` has a digest of each value that the form came with. Only those that differ are set."""
    before = _feed(context, id)
    typed = FeedEdit(url=url, title=title, section=section, timezone=timezone, full_text=full_text)
    edit = replace(typed, **{name: None for name, mark in _digests(typed).items() if mark in shown})
    try:
        feed = context.newsroom.edit_feed(id, edit)
    except InputError as error:
        return _settings_page(context, before, typed, shown, _complaint_of(context, error))
    if feed.url != before.url:
        return _after_poll(context, before, "feed_saved")
    return _at_feed(context, feed, Notice(context.words("feed_saved", name=_name_of(feed))))


@router.post("/feeds/{id}/poll")
def poll_feed(context: OwnerFormContext, id: int) -> Response:
    before = _feed(context, id)
    context.newsroom.poll_soon(id)
    return _after_poll(context, before, "feed_polled")


@router.get("/feeds/{id}/remove")
def ask_before_removing(context: OwnerViewContext, id: int) -> Response:
    feed = _feed(context, id)
    return context.render("owner/remove_feed.html", feed=feed, address=without_secrets(feed.url))


@router.post("/feeds/{id}/remove")
def remove_feed(context: OwnerFormContext, id: int) -> Response:
    try:
        feed = context.newsroom.feed(id)
        context.newsroom.unsubscribe(id)
    except NotFoundError:  # as after a double click
        return context.redirect("/owner", Notice(context.words("feed_is_gone")))
    return context.redirect("/owner", Notice(context.words("feed_removed", name=_name_of(feed))))


@router.post("/opml")
def import_feeds(context: OwnerFormContext, file: Annotated[bytes, File()] = b"") -> Response:
    try:
        with collected_warnings() as notes:
            subscribed = context.newsroom.import_feeds(read_opml("OPML", file))
    except InputError as error:
        complaint = Complaint(context.words("opml_refused"), [str(error)])
        return overview_page(context, complaint, status=422)
    text = context.words("opml_imported", n=len(subscribed.feed_ids), new=subscribed.new)
    if notes:
        return overview_page(context, Complaint(f"{text} {context.words('opml_notes')}", notes))
    return context.redirect("/owner", Notice(text))


@router.get("/opml")
def export_feeds(context: OwnerViewContext) -> Response:
    return opml_download(context.newsroom.export_feeds())


def _feed(context: PageContext, id: int) -> Feed:
    try:
        return context.newsroom.feed(id)
    except NotFoundError:
        raise context.refusal(404, "no_feed") from None


def _name_of(feed: Feed) -> str:
    return shortened(feed.title or without_secrets(feed.url))


def _digests(settings: Feed | FeedEdit) -> dict[str, str]:
    """By setting. Of the text as a browser's field has it, with no line breaks."""
    values = {field.name: str(getattr(settings, field.name)) for field in fields(FeedEdit)}
    return {
        name: digest(name, "".join(value.split("\n")).strip()) for name, value in values.items()
    }


def _complaint_of(context: PageContext, error: InputError) -> Complaint:
    key = f"trouble_{error.trouble}" if isinstance(error, FeedRefusedError) else "feed_refused"
    return Complaint(context.words(key), [str(error)])


def _settings_page(
    context: PageContext,
    feed: Feed,
    typed: Feed | FeedEdit,
    shown: str,
    complaint: Complaint | None = None,
) -> Response:
    return context.render(
        "owner/feed.html",
        status=422 if complaint else 200,
        feed=feed,
        name=_name_of(feed),
        typed=typed,
        shown=shown,
        complaint=complaint,
        sections=context.newsroom.sections(),
        zones=zones_with(feed.timezone),
    )


def _after_poll(context: PageContext, before: Feed, key: str) -> Response:
    """Wait a little for the poll that is due, and tell its outcome after the words at `key`."""
    words = context.words
    deadline = time.monotonic() + _PATIENCE
    feed = _feed(context, before.id)
    while feed.polled in (None, before.polled) and time.monotonic() < deadline:
        time.sleep(_PAUSE)
        feed = _feed(context, before.id)
    done = words(key, name=_name_of(feed))
    if feed.polled in (None, before.polled):
        notice = Notice(f"{done} {words('poll_pending')}")
    elif feed.failures:
        notice = Notice(f"{done} {words(f'trouble_{feed.error_kind}')}", is_bad=True)
    elif (new := feed.articles - before.articles) > 0:
        notice = Notice(f"{done} {words('poll_brought', n=new)}")
    else:
        notice = Notice(f"{done} {words('poll_nothing')}")
    return _at_feed(context, feed, notice)


def _at_feed(context: PageContext, feed: Feed, notice: Notice) -> Response:
    return context.redirect(f"/owner#feed-{feed.id}", notice)
