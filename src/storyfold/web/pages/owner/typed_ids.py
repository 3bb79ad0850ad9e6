"""Ids and links that the owner types into a search box."""

from storyfold.newsroom import Card
from storyfold.web.pages.context import PageContext


def with_named(context: PageContext, query: str, found: list[Card]) -> list[Card]:
    """A bare number may be an id or a word."""
    named = context.newsroom.cards_of([id_in(query), f"s{query.strip()}"])
    return list({card.id: card for card in (*named.values(), *found)}.values())


def id_in(text: str) -> str:
    """Of an id as it is typed, or the address of a story's or a storyline's page."""
    path = text.strip().partition("#")[0].partition("?")[0]
    return path.rstrip("/").rpartition("/")[2].lower()
