"""A body without its furniture."""

import re

from storyfold.text.furniture.bylines import BYLINE_RULES, after_opening
from storyfold.text.furniture.footers import FOOTER_RULES
from storyfold.text.furniture.rules import Rule
from storyfold.text.readable import readable

_LINK = re.compile(r"https?://[!-~]+")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@(?:[\w-]+(?:\.[\w-]+)+|(?![\w-]))", re.A)
_LETTERS = re.compile(r"[^\W_]+")

# These are in characters.
_SHORT_BODY = 500  # a link may be most of such a body
_EMAIL_REACH = 64  # on either side of the "@"
_REPEAT_SLACK = 20  # by which a body that repeats its title and outlet may be longer than they
_LONGEST_REPEAT = 400


def clean_body(body: str, title: str = "") -> str:
    """The body less its byline, addresses and footer, and a first line that repeats the title."""
    body = readable(body).strip()
    for rule in BODY_RULES:
        body = rule.apply(body).strip()
    return after_title(body, title)


def after_title(body: str, title: str) -> str:
    """The body less a first line that repeats the title, and a byline after that."""
    if title and body.startswith(title + "\n"):
        return after_opening(body[len(title) :])
    return body


def only_repeats(body: str, title: str, outlet: str) -> bool:
    """Whether a body is just its title again, as an aggregator gives it, perhaps with the outlet."""
    if not 0 < len(body) <= len(title) + len(outlet) + _REPEAT_SLACK <= _LONGEST_REPEAT:
        return False
    said = "".join(_LETTERS.findall(f"{title} {outlet}".lower()))
    return all(word in said for word in _LETTERS.findall(body.lower()))


def _without_links(body: str) -> str:
    return _LINK.sub(" ", body) if len(body) < _SHORT_BODY else body


def _without_email_addresses(body: str) -> str:
    # The pattern is slow, so it is tried only around each "@".
    parts = []
    done = 0
    while (at := body.find("@", done)) >= 0:
        address = _EMAIL.search(body, max(at - _EMAIL_REACH, done), at + _EMAIL_REACH)
        if address:
            parts += [body[done : address.start()], " "]
            done = address.end()
        else:
            parts.append(body[done : at + 1])
            done = at + 1
    return "".join(parts) + body[done:]


BODY_RULES = (
    *FOOTER_RULES,
    Rule(_without_links, ":/"),
    Rule(_without_email_addresses, "@"),
    *BYLINE_RULES,
)
