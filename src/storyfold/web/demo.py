"""A newsroom full of invented news, with readers' votes and searches, dated back from now."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from storyfold.newsroom import InternalNewsroom, arrivals_of
from storyfold.rank.inputs import Vote
from storyfold.tables.columns.roles import TableOptions
from storyfold.tables.table import Row, table_from_rows

_NEWS = Path(__file__).with_name("demo.txt")
_STORIES_WITH_VOTES = 5
_RUNNING_MATTER = "Port Aldren"


class _Searches(NamedTuple):
    term: str
    two_hours_ago: int
    just_now: int


_SEARCHES = (
    _Searches("Port Aldren", 6, 9),
    _Searches("기준금리", 9, 3),
    _Searches("云临高铁", 3, 7),
    _Searches("Veyra b", 0, 6),
    _Searches("Voltmere", 5, 0),
    _Searches("첫눈", 0, 3),
)


def fill_with_demo(newsroom: InternalNewsroom) -> None:
    now = newsroom.now()
    for section, rows in _rows_by_section(now).items():
        arrivals = arrivals_of(table_from_rows("demo", rows), TableOptions(), now.timestamp())
        newsroom.accept(arrivals, section=section, patience=0)
    newsroom.finish_grouping()  # all in one batch
    _make_storyline(newsroom)
    newsroom.import_votes(stories=list(_clicks(newsroom)), searches=_searches(now))


def _rows_by_section(now: datetime) -> dict[str, list[Row]]:
    sections: dict[str, list[Row]] = defaultdict(list)
    section = body = ""
    for number, line in enumerate(_NEWS.read_text("utf-8").splitlines()):
        if line.startswith("= "):
            section = line.removeprefix("= ")
        elif not line.startswith("#"):
            minutes, outlet, title, own_body = line.split(" | ")
            body = body if own_body == "^" else own_body
            sections[section].append(
                {
                    "title": title,
                    "body": body,
                    "outlet": outlet,
                    "url": f"https://example.com/invented/{number}",
                    "published": now - timedelta(minutes=int(minutes)),
                }
            )
    return sections


def _make_storyline(newsroom: InternalNewsroom) -> None:
    """As an editor would, since so few articles hardly show which names are rare."""
    first, *others = newsroom.search(_RUNNING_MATTER)
    for story in others:
        newsroom.move_story(story.id, into=first.id)
    if storyline := newsroom.storyline(first.id):
        newsroom.rename_storyline(storyline.id, f"{_RUNNING_MATTER} and its bridge")


def _clicks(newsroom: InternalNewsroom) -> Iterator[Vote]:
    """As many for each of the top stories as its coverage is worth."""
    for card in newsroom.cards(_STORIES_WITH_VOTES):
        if why := newsroom.details(card.id).why:
            yield Vote(item=card.id, count=int(why.points))


def _searches(now: datetime) -> Iterator[Vote]:
    earlier = now - timedelta(hours=2)
    for searches in _SEARCHES:
        for time, readers in ((earlier, searches.two_hours_ago), (now, searches.just_now)):
            for reader in range(readers):
                yield Vote(item=searches.term, voter=f"reader {reader}", at=time)
