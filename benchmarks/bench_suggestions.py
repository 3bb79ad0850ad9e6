"""How often the stories that the merge page suggests include a right one.

python benchmarks/bench_suggestions.py
"""

import warnings
from collections import Counter

from harness import data_folder, row, rows_of, table

from storyfold.newsroom import InternalNewsroom

SETS = ("world/day", "stories/en-feed", "stories/ko-day", "stories/ko-naver", "stories/zh-day")
PLACES = (1, 3, 10)


def event_of(story, gold):
    """The commonest label of its articles. One event in two languages is two."""
    ((label, _),) = Counter(gold.get(member.id, "?") for member in story.members).most_common(1)
    return label, story.language


def shares_found(name):
    lines = (data_folder() / f"{name}.gold.tsv").read_text().splitlines()
    gold = dict(line.split("\t")[:2] for line in lines)
    with InternalNewsroom("sqlite://") as room:
        room.add(rows_of(name))
        events = {story.id: event_of(story, gold) for story in room.stories(10_000, sort="size")}
        parts = Counter(events.values())
        split = [
            story for story, event in events.items() if parts[event] > 1 and event[0] not in "?-"
        ]
        found = Counter()
        for story, card in room.cards_of(split).items():
            suggested = [events[other.id] for other in room.cards_like(card, max(PLACES))]
            found.update(place for place in PLACES if events[story] in suggested[:place])
    return len(split), [found[place] / len(split) for place in PLACES]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    table("suggestions", "set", "stories", *(f"in the first {place}" for place in PLACES))
    for name in SETS:
        count, shares = shares_found(name)
        row(name, count, *(f"{share:.2f}" for share in shares))
