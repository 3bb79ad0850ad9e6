"""What every kind of feed gives: its parts without markup, but not yet tidied."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from storyfold.text.unicode import single_spaced

_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(?![a-z])")


class Item(NamedTuple):
    """One item of a feed."""

    id: str
    title: str
    body: str
    link: str
    outlet: str  # empty unless it names another than the feed itself
    dates: list[str]  # as written, that of its publication first


class Channel(NamedTuple):
    """A whole feed."""

    title: str
    site: str
    address: str  # from which its relative links start
    language: str  # as it declares it, such as "en-us"
    items: list[Item]
    ttl: int = 0


def fullest(texts: Iterable[str]) -> str:
    """The text that says the most. Any part of an item may be the teaser, and any the article."""
    return max(texts, key=lambda text: len(single_spaced(text)), default="")


def language_code(declared: str) -> str:
    """The "pt" of "pt-BR", or nothing if no code is there."""
    code = _LANGUAGE_CODE.match(declared.strip().lower())
    return code[0] if code else ""


def saved_address(site: str, own_link: str) -> str:
    """What stands in for the address of a feed that was not fetched."""
    return site if "://" in site else own_link
