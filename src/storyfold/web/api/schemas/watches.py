"""Watches and their coverage as the API takes and gives them."""

from datetime import date, datetime
from typing import Annotated

from pydantic import BaseModel, Field

from storyfold import newsroom
from storyfold.web.api.conventions import RequestBody
from storyfold.web.api.schemas.search import StoppedAt
from storyfold.web.api.schemas.stories import EXAMPLE_TIME

_NAME = "No other watch has it, in any letter case."
_QUERY = "As for a search, but a broken one is refused."
_ALERT_NEW = "Whether a story that newly matches sets off an alert."
_ALERT_OUTLETS = "A matching story that reaches so many outlets sets off an alert; 0 for never."
_DAILY = "The time of its daily briefing, such as `07:30`; empty for none."
_TIMEZONE = "Of that time, and of those in its messages."
_NOTIFY = "Apprise URLs to send to. No answer ever shows them."
_PRIVATE = " Null without the token."
_EXAMPLE_QUERY = "Marlow (bridge OR ferry)"

Number = Annotated[int, Field(description="The watch's number in this newsroom.", examples=[1])]
Name = Annotated[str, Field(description=_NAME, examples=["Marlow"])]


class _Alerts(RequestBody):
    # `notify` has no example, since a server that was given it would send to it.
    notify: list[str] | None = Field(None, description=_NOTIFY, repr=False)
    alert_new: bool | None = Field(
        None, description=f"{_ALERT_NEW} On if `notify` is given and nothing else would be sent."
    )
    alert_outlets: int | None = Field(None, strict=True, description=_ALERT_OUTLETS)
    daily: str | None = Field(None, description=_DAILY)
    timezone: str | None = Field(None, description=_TIMEZONE)


class _Subject(RequestBody):
    name: Name
    query: str = Field(description=_QUERY, examples=[_EXAMPLE_QUERY])


class _ChangedSubject(RequestBody):
    name: str | None = Field(None, description=_NAME)
    query: str | None = Field(None, description=_QUERY, examples=["Marlow -football"])


class NewWatch(_Alerts, _Subject):
    pass


class WatchSettings(_Alerts, _ChangedSubject):
    keep_addresses: list[int] | None = Field(
        None, description="The ids of the addresses that stay. `notify` alone replaces them all."
    )


class WatchAddress(BaseModel):
    id: int = Field(description="For `keep_addresses`.", examples=[1])
    label: str = Field(
        description="Enough of it to tell it from others, with no secret.", examples=["Slack #3fa2"]
    )
    waiting: int = Field(description="How many stories it has yet to be alerted to.", examples=[0])
    failures: int = Field(description="How many tries in a row have failed.", examples=[0])
    error: str = Field(description="Why the last one did, and what to do.", examples=[""])
    sent: datetime | None = Field(description="When a message last went.", examples=[EXAMPLE_TIME])
    next_try: datetime | None = Field(
        description="When it is tried again, if it is failing.", examples=[None]
    )


class Watch(BaseModel):
    id: Number
    name: Name
    query: str = Field(description="As it was typed.", examples=[_EXAMPLE_QUERY])
    alert_new: bool | None = Field(None, description=_ALERT_NEW + _PRIVATE, examples=[False])
    alert_outlets: int | None = Field(None, description=_ALERT_OUTLETS + _PRIVATE, examples=[0])
    daily: str | None = Field(None, description=_DAILY + _PRIVATE, examples=[""])
    timezone: str | None = Field(None, description=_TIMEZONE + _PRIVATE, examples=["UTC"])
    addresses: list[WatchAddress] | None = Field(None, description=f"Where it sends.{_PRIVATE}")


class DayCoverage(BaseModel):
    day: date = Field(description="In the zone that was asked for.", examples=["2026-03-02"])
    stories: int = Field(description="With a matching article on that day.", examples=[1])
    articles: int = Field(description="That match.", examples=[2])


class Coverage(BaseModel):
    id: Number
    name: Name
    stories: int = Field(description="With a matching article in these days.", examples=[1])
    articles: int = Field(description="That match; copies count.", examples=[2])
    outlets: int = Field(description="Of those articles.", examples=[2])
    days: list[DayCoverage] = Field(description="Every day, the earliest first.")
    stopped_at: StoppedAt


def watch_shape(watch: newsroom.Watch, *, with_alerts: bool) -> Watch:
    if with_alerts:
        return Watch.model_validate(watch, from_attributes=True)
    return Watch.model_validate({"id": watch.id, "name": watch.name, "query": watch.query})


def coverage_shape(watch: newsroom.Watch, coverage: newsroom.Coverage) -> Coverage:
    return Coverage(
        id=watch.id,
        name=watch.name,
        stories=coverage.stories,
        articles=coverage.articles,
        outlets=coverage.outlets,
        days=[DayCoverage(**day._asdict()) for day in coverage.days],
        stopped_at=coverage.stopped_at,
    )
