"""Adding, changing, trying and removing watches. An address that was typed is never shown again."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Depends, Form, Response

from storyfold.errors import NotFoundError, StoryfoldError, collected_warnings
from storyfold.newsroom import (
    LONGEST_WATCH_NAME,
    MOST_ADDRESSES,
    MOST_WATCHES,
    Watch,
    WatchEdit,
    WatchError,
)
from storyfold.query.parsing import QueryError
from storyfold.query.passages import Run
from storyfold.web.pages.context import FormText, OwnerFormContext, OwnerViewContext, PageContext
from storyfold.web.pages.notices import Notice, shortened
from storyfold.web.pages.preferences import zones_with
from storyfold.web.pages.queries import fault_of

router = APIRouter(prefix="/owner/watches")
_REFUSED_SETTINGS = ("name", "taken", "full", "notify", "alert_outlets", "daily", "timezone")


class TypedWatch(NamedTuple):
    """What the form shows, and so none of the addresses."""

    name: str = ""
    query: str = ""
    alert_new: bool = True
    alert_outlets: str = ""
    daily: str = ""
    timezone: str = "UTC"
    dropped: Sequence[int] = ()  # the ids of the addresses that are ticked for removal


class Refusal(NamedTuple):
    field: str  # beside which it is shown; empty for above the form
    text: str
    place: Sequence[Run] = ()  # in the query
    details: Sequence[str] = ()  # in English


async def _typed(
    name: FormText = "",
    query: FormText = "",
    alert_new: Annotated[bool, Form()] = False,
    alert_outlets: FormText = "",
    daily: FormText = "",
    timezone: FormText = "",
    drop: Annotated[list[int] | None, Form()] = None,
) -> TypedWatch:
    # A browser sends a line break as two characters, which would move a fault's place.
    query = query.replace("\r\n", "\n").strip()
    return TypedWatch(name, query, alert_new, alert_outlets.strip(), daily, timezone, drop or ())


Typed = Annotated[TypedWatch, Depends(_typed)]


@router.get("/new")
def new_watch(context: OwnerViewContext, q: str = "") -> Response:
    name = q if len(q) <= LONGEST_WATCH_NAME else ""
    return _form_page(context, None, TypedWatch(name, q, timezone=context.zone_name or "UTC"))


@router.post("")
def add_watch(context: OwnerFormContext, typed: Typed, notify: FormText = "") -> Response:
    return _save(context, None, typed, notify)


@router.get("/{id}")
def watch_settings(context: OwnerViewContext, id: int) -> Response:
    watch = context.newsroom.watch(id)
    typed = TypedWatch(
        name=watch.name,
        query=watch.query,
        alert_new=watch.alert_new,
        alert_outlets=str(watch.alert_outlets or ""),
        daily=watch.daily,
        timezone=watch.timezone,
    )
    return _form_page(context, watch, typed)


@router.post("/{id}")
def edit_watch(context: OwnerFormContext, id: int, typed: Typed, notify: FormText = "") -> Response:
    return _save(context, context.newsroom.watch(id), typed, notify)


@router.post("/{id}/test")
def send_test(context: OwnerFormContext, id: int) -> Response:
    sent = context.newsroom.send_sample(id)
    if sent.failures:
        total = sent.messages + len(sent.failures)
        text = context.words("test_failed", n=total, failed=len(sent.failures))
    else:
        text = context.words("test_sent" if sent.messages else "test_nowhere", n=sent.messages)
    return _at_watch(context, id, Notice(text, is_bad=bool(sent.failures)))


@router.get("/{id}/remove")
def ask_before_removing(context: OwnerViewContext, id: int) -> Response:
    return context.render("owner/remove_watch.html", watch=context.newsroom.watch(id))


@router.post("/{id}/remove")
def remove_watch(context: OwnerFormContext, id: int) -> Response:
    try:
        watch = context.newsroom.watch(id)
        context.newsroom.remove_watch(id)
    except NotFoundError:  # as after a double click
        return context.redirect("/owner#watches", Notice(context.words("watch_is_gone")))
    text = context.words("watch_removed", name=shortened(watch.name))
    return context.redirect("/owner#watches", Notice(text))


def _save(context: PageContext, old: Watch | None, typed: TypedWatch, notify: str) -> Response:
    addresses = [line.strip() for line in notify.splitlines() if line.strip()]
    newsroom = context.newsroom
    try:
        edit = _edit_of(old, typed, addresses)
        with collected_warnings() as notes:
            watch = newsroom.edit_watch(old.id, edit) if old else newsroom.create_watch(edit)
    except StoryfoldError as error:
        refusal = _refusal_of(context, typed, error)
        return _form_page(context, old, typed, refusal, had_addresses=bool(addresses))
    said = [context.words("watch_saved" if old else "watch_added", name=shortened(watch.name))]
    if watch.addresses and not (watch.alert_new or watch.alert_outlets or watch.daily):
        said.append(context.words("watch_sends_nothing"))
    return _at_watch(context, watch.id, Notice(" ".join([*said, *notes[:1]])))


def _edit_of(old: Watch | None, typed: TypedWatch, addresses: Sequence[str]) -> WatchEdit:
    try:
        alert_outlets = int(typed.alert_outlets or 0)
    except ValueError:
        raise WatchError("alert_outlets", "alert_outlets takes a whole number.") from None
    known = old.addresses if old else ()
    return WatchEdit(
        name=typed.name,
        query=typed.query,
        notify=addresses,
        keep_addresses=[each.id for each in known if each.id not in typed.dropped],
        alert_new=typed.alert_new,
        alert_outlets=alert_outlets,
        daily=typed.daily,
        timezone=typed.timezone,
    )


def _refusal_of(context: PageContext, typed: TypedWatch, error: StoryfoldError) -> Refusal:
    if isinstance(error, QueryError):
        fault = fault_of(context.words, typed.query, error)
        return Refusal("query", fault.text, fault.place)
    if not isinstance(error, WatchError) or error.setting not in _REFUSED_SETTINGS:
        return Refusal("", context.words("watch_refused"), details=[str(error)])
    text = context.words(
        f"watch_refused_{error.setting}",
        longest=LONGEST_WATCH_NAME,
        addresses=MOST_ADDRESSES,
        watches=MOST_WATCHES,
    )
    field = {"taken": "name", "full": ""}.get(error.setting, error.setting)
    return Refusal(field, text, details=[str(error)] if field == "notify" else [])


def _form_page(
    context: PageContext,
    watch: Watch | None,
    typed: TypedWatch,
    refusal: Refusal | None = None,
    *,
    had_addresses: bool = False,
) -> Response:
    return context.render(
        "owner/watch.html",
        status=422 if refusal else 200,
        watch=watch,
        typed=typed,
        refusal=refusal,
        had_addresses=had_addresses,
        longest_name=LONGEST_WATCH_NAME,
        zones=zones_with(typed.timezone),
    )


def _at_watch(context: PageContext, id: int, notice: Notice) -> Response:
    return context.redirect(f"/owner#watch-{id}", notice)
