"""What the last form did, carried in a cookie to the page that it leads to."""

import base64
import json
from collections.abc import Mapping
from typing import NamedTuple

from fastapi import Response

from storyfold.rendering.templating import cut
from storyfold.web.pages.cookies import Cookies

_SECONDS = 60
_LONGEST_PATH = 600  # characters
_LONGEST_NAME = 60  # characters; a cookie is small


class Undo(NamedTuple):
    """The form that takes it back."""

    path: str
    fields: Mapping[str, str]
    back: str = ""  # where it leads, if not to the usual place


class Notice(NamedTuple):
    text: str
    undo: Undo | None = None
    is_bad: bool = False


def shortened(name: str) -> str:
    """A title or a name, as a notice quotes it."""
    return cut(name, _LONGEST_NAME)


def leave_notice(cookies: Cookies, response: Response, notice: Notice) -> None:
    if notice.undo and len(notice.undo.back) > _LONGEST_PATH:
        notice = notice._replace(undo=notice.undo._replace(back=""))
    written = json.dumps(notice, ensure_ascii=False).encode(errors="replace")
    cookies.set_signed(response, "notice", base64.urlsafe_b64encode(written).decode(), _SECONDS)


def waiting_notice(cookies: Cookies) -> Notice | None:
    if not (cookie := cookies.get_signed("notice")):
        return None
    text, undo, is_bad = json.loads(base64.urlsafe_b64decode(cookie))
    return Notice(text, undo and Undo(*undo), is_bad)


def clear_notice(cookies: Cookies, response: Response) -> None:
    cookies.set(response, "notice", "", seconds=0)
