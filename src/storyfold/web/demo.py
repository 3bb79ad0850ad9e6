"""A newsroom full of invented news, with readers' votes and searches, dated back from now."""

from collections import defaultdict
from datetime import timedelta
from pathlib import Path
from typing import Any

from storyfold.newsroom.desk import Desk
from storyfold.newsroom.ingest.arrivals import arrivals_of
from storyfold.rank.inputs import Vote
from storyfold.tables.roles import Layout
from storyfold.tables.table import of_rows

# Each term's searches two hours ago, and just now.
_SEARCHES = {
    "Port Aldren": (6, 9),
    "기준금리": (9, 3),
    "云临高铁": (3, 7),
    "Veyra b": (0, 6),
    "Voltmere": (5, 0),
    "첫눈": (0, 3),
}


def fill(desk: Desk) -> None:
    now = desk.record.clock()
    sections: dict[str, list[Any]] = defaultdict(list)
    section = body = ""
    for number, line in enumerate(
        Path(__file__).with_name("demo.txt").read_text("utf-8").splitlines()
    ):
        if line.startswith("= "):
            section = line[2:]
        elif not line.startswith("#"):
            minutes, outlet, title, own = line.split(" | ")
            body = body if own == "^" else own
            published = now - timedelta(minutes=int(minutes))
            url = f"https://example.com/invented/{number}"
            sections[section].append(
                {"title": title, "body": body, "outlet": outlet, "url": url, "published": published}
            )
    for section, rows in sections.items():
        desk.add(
            arrivals_of(of_rows("demo", rows), Layout(), now.timestamp())[0], section, patience=0
        )
    desk.settle()  # groups them all in one batch
    desk.heat.stories.vote_many(
        Vote(item=ranked.item, count=int(ranked.points)) for ranked in desk.heat.stories.top(5)
    )
    desk.heat.searches.vote_many(
        Vote(item=term, voter=f"reader {n}", at=now - timedelta(hours=hours))
        for term, counts in _SEARCHES.items()
        for hours, count in zip((2, 0), counts, strict=True)
        for n in range(count)
    )
