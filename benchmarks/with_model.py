"""Counterparts: their scores, and their time against encoding every article. It needs the extra `models`."""

import sys
from pathlib import Path
from statistics import fmean

from harness import data_folder, row, rows_of, table, timed_in_turns
from sentence_transformers import SentenceTransformer

import storyfold
from storyfold.batch.documents import story_documents

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from samples import scores_by_language, scores_on_counterparts

MODEL = (
    sys.argv[1] if sys.argv[1:] else "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
)
GOLD = data_folder() / "world/day.gold.tsv"
HOUR = 13  # characters of a time
model = SentenceTransformer(MODEL)  # which, given as it is, has no cache


def scores(name, stories):
    found = {member.id: story.id for story in stories for member in story.members}
    within = fmean(each.f1 for each in scores_by_language(GOLD, found).values())
    if not any(story.counterparts for story in stories):
        row(name, "", "", "", within)
        return
    links = scores_on_counterparts(GOLD, story_documents(stories, counterparts=True))
    row(name, links.precision, links.recall, links.f1, within)


def in_newsroom(batches):
    with storyfold.Newsroom("sqlite://", encoder=model) as room:
        for batch in batches:
            room.add(batch)
        return room.stories(10_000)


def by_hour(rows):
    hours = {}
    for each in sorted(rows, key=lambda each: each["published"]):
        hours.setdefault(each["published"][:HOUR], []).append(each)
    return hours.values()


def times(name):
    rows = rows_of(name)
    texts = [f"{each.get('title', '')} {each.get('body', '')}" for each in rows]
    every_article, linking, grouping = timed_in_turns(
        (lambda: model.encode(texts), 1),
        (lambda: storyfold.group(rows, encoder=model), 1),
        (lambda: storyfold.group(rows), 1),
        turns=2,
    )
    row(name, len(rows), every_article, linking - grouping, (linking - grouping) / every_article)


day = rows_of("world/day")
table("Counterparts on world/day", "way", "precision", "recall", "F1", "stories' B-cubed F1")
scores("no model", storyfold.group(day).stories)
scores("group", storyfold.group(day, encoder=model).stories)
scores("a newsroom, all at once", in_newsroom([day]))
scores("a newsroom, hour by hour", in_newsroom(by_hour(day)))

table("Seconds", "set", "articles", "encoding every article", "finding counterparts", "ratio")
times("world/day")
times("world/semeval")
