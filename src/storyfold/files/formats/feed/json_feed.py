"""The parts of a JSON Feed."""

import json

from storyfold.errors import InputError
from storyfold.files.formats.feed.channel import Channel, Item, fullest, saved_address
from storyfold.tables.cells import text_to_read
from storyfold.tables.table import Row
from storyfold.text.markup.plain import from_declared_text, from_html


def json_channel(name: str, text: str, base: str) -> Channel:
    """Read a JSON Feed that was fetched from `base`, if from anywhere. `name` is for messages.

    Raises:
        InputError: It is not valid.
    """
    try:
        feed = json.loads(text, strict=False)
        site = _text(feed, "home_page_url")
        return Channel(
            title=from_declared_text(_text(feed, "title")),
            site=site,
            address=base or saved_address(site, _text(feed, "feed_url")),
            language=_text(feed, "language"),
            items=[_item(item) for item in feed["items"]],
        )
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError(
            f"{name}: not a valid JSON Feed, or cut off. Fetch or copy it again."
        ) from None


def _item(item: Row) -> Item:
    bodies = (
        from_declared_text(_text(item, "content_text")),
        from_html(_text(item, "content_html")),
    )
    dates = (_text(item, key).strip() for key in ("date_published", "date_modified"))
    return Item(
        id=_text(item, "id"),
        title=from_declared_text(_text(item, "title")),
        body=fullest(bodies).strip() or from_declared_text(_text(item, "summary")),
        link=_text(item, "url") or _text(item, "external_url"),
        outlet="",
        dates=[date for date in dates if date],
    )


def _text(values: Row, key: str) -> str:
    return text_to_read(values.get(key))
