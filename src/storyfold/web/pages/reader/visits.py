"""What a reader has seen and opened. It is kept in cookies, so that reading never waits to write.

Both are told by the newsroom's `moment`, not by a clock: an article may be dated long before it came.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

from fastapi import Response

from storyfold.newsroom import Card, NewReports
from storyfold.web.pages.context import PageContext
from storyfold.web.pages.cookies import A_YEAR

_BETWEEN_VISITS = 30 * 60  # seconds without a look at a list
_MOST_OPENED = 120  # stories. With all other cookies, they fit a proxy's 4 KB for headers.


class Visit(NamedTuple):
    since: int  # the moment after which articles are new to the reader
    seen: int  # the moment of the last list that they looked at
    looked_at: int  # and its time, in seconds since the epoch

    @classmethod
    def read(cls, context: PageContext) -> Self | None:
        """None on a first visit. Within a visit, reloading and paging keep the marks."""
        if not (cookie := context.cookies.get_signed("visit")):
            return None
        visit = cls(*map(int, cookie.split("_")))
        is_over = context.newsroom.now().timestamp() > visit.looked_at + _BETWEEN_VISITS
        return visit._replace(since=visit.seen) if is_over else visit


def note_visit(context: PageContext, response: Response, *, since: int, seen: int) -> None:
    if context.is_seen:
        visit = Visit(since, seen, int(context.newsroom.now().timestamp()))
        context.cookies.set_signed(response, "visit", "_".join(map(str, visit)), A_YEAR)


def opened_stories(context: PageContext) -> dict[str, int]:
    """By id, the moment at which each was last opened. The latest is last."""
    entries = (entry.split("_") for entry in context.cookies.get_signed("opened").split("|"))
    return {entry[0]: int(entry[1], 16) for entry in entries if entry[0]}


def note_opening(context: PageContext, response: Response, story: str, moment: int) -> None:
    if not context.is_seen:
        return
    opened = opened_stories(context)
    opened[story] = max(opened.pop(story, 0), moment)
    entries = [f"{each}_{at:x}" for each, at in opened.items()]
    context.cookies.set_signed(response, "opened", "|".join(entries[-_MOST_OPENED:]), A_YEAR)


def unseen_reports(context: PageContext, cards: Sequence[Card]) -> dict[str, NewReports]:
    """By story, those that came since the last visit, and since the story was last opened."""
    visit = Visit.read(context)
    if visit is None:
        return {}
    opened = opened_stories(context)
    unseen = {}
    for story, new in context.newsroom.new_reports(cards, visit.since, context.mutes).items():
        if numbers := [number for number in new.numbers if number > opened.get(story, 0)]:
            unseen[story] = NewReports(numbers, new.is_whole_story and story not in opened)
    return unseen
