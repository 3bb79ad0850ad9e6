"""What a reader has seen and opened. It is kept in cookies, so that reading never waits to write.

Both are told by the newsroom's `moment`, not by a clock: an article may be dated long before it came.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from fastapi import Response

from storyfold.newsroom import Card, NewReports, StorylineCard
from storyfold.web.pages.context import PageContext
from storyfold.web.pages.cookies import A_YEAR

_BETWEEN_VISITS = 30 * 60  # seconds without a look at a list
# Stories and storylines. With all other cookies, they fit a proxy's 4 KB for headers.
_MOST_OPENED = 120
_MOST_OPENED_STORYLINES = 40  # of those; no number of stories pushes them out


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


def last_opened(context: PageContext) -> dict[str, int]:
    """By id, the moment at which each story and storyline was last opened. The latest is last."""
    entries = (entry.split("_") for entry in context.cookies.get_signed("opened").split("|"))
    return {entry[0]: int(entry[1], 16) for entry in entries if entry[0]}


def storylines_last_opened(context: PageContext) -> dict[str, int]:
    """By the id that each goes by today. Of several that were merged, the earliest moment counts."""
    opened = last_opened(context)
    moments: dict[str, int] = {}
    for old, present in _present_storylines(context, opened).items():
        moments[present] = min(opened[old], moments.get(present, opened[old]))
    return moments


def note_opening(context: PageContext, response: Response, id: str, moment: int) -> None:
    """Of a story or a storyline."""
    if not context.is_seen:
        return
    opened = last_opened(context)
    if _is_storyline(id):
        present = _present_storylines(context, opened)
        opened = {old: at for old, at in opened.items() if old == id or present.get(old) != id}
    opened[id] = max(opened.pop(id, 0), moment)
    _write_opened(context, response, opened)


def note_storylines_seen(context: PageContext, response: Response, moment: int) -> None:
    if opened := last_opened(context):
        seen = {each: max(at, moment) for each, at in opened.items() if _is_storyline(each)}
        _write_opened(context, response, opened | seen)


def _is_storyline(id: str) -> bool:
    return id.startswith("t")


def _present_storylines(context: PageContext, ids: Iterable[str]) -> dict[str, str]:
    cards = context.newsroom.storyline_cards_of(filter(_is_storyline, ids))
    return {old: card.id for old, card in cards.items()}


def _write_opened(context: PageContext, response: Response, opened: dict[str, int]) -> None:
    storylines = [each for each in opened if _is_storyline(each)][-_MOST_OPENED_STORYLINES:]
    room = _MOST_OPENED - len(storylines)
    stories = [each for each in opened if not _is_storyline(each)][-room:]
    entries = [f"{each}_{opened[each]:x}" for each in storylines + stories]
    context.cookies.set_signed(response, "opened", "|".join(entries), A_YEAR)


def unseen_reports(
    context: PageContext, cards: Sequence[Card], storyline: StorylineCard | None = None
) -> dict[str, NewReports]:
    """By story, those that came since the last visit, and since the story was last opened.

    On a storyline's page they go back to when that was last opened, if this was earlier.
    """
    visit = Visit.read(context)
    opened = last_opened(context)
    moments = [visit.since] if visit else []
    if storyline and storyline.id in (storylines := storylines_last_opened(context)):
        moments.append(storylines[storyline.id])
    if not moments:
        return {}
    unseen = {}
    for story, new in context.newsroom.new_reports(cards, min(moments), context.mutes).items():
        if numbers := [number for number in new.numbers if number > opened.get(story, 0)]:
            unseen[story] = NewReports(numbers, new.is_whole_story and story not in opened)
    return unseen


def count_unseen_stories(
    context: PageContext, storylines: Sequence[StorylineCard]
) -> dict[str, int]:
    """By storyline, how many are new or updated since it was last opened, or else the last visit."""
    if not storylines:
        return {}
    visit = Visit.read(context)
    opened = last_opened(context) | storylines_last_opened(context)
    moments = {
        each.id: moment
        for each in storylines
        if (moment := opened.get(each.id, visit.since if visit else None)) is not None
    }
    if not moments:
        return {}
    counts = {
        storyline: sum(latest > opened.get(story, 0) for story, latest in grown.items())
        for storyline, grown in context.newsroom.grown_stories(moments, context.mutes).items()
    }
    return {storyline: count for storyline, count in counts.items() if count}
