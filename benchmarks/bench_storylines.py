"""Storylines: their B-cubed F1, and what they add to the time of `group`."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from harness import data_folder, row, rows_of, table, timed_in_turns

import storyfold

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from samples import bcubed, read_gold

TIMED = ["world/stream", "corpus/ko-2016", "corpus/en-reuters", "corpus/en-long"]


def column_of(rows, column):
    return {each["id"]: each[column] for each in storyfold.group(rows).table(storylines=True)}


def streamed(rows):
    """Into a newsroom one at a time. They are in order of time."""
    with storyfold.Newsroom("sqlite://") as room:
        for each in rows:
            room.add([each])
        found = {}
        for story in room.stories(len(rows), sort="size"):
            storyline = room.storyline(story.id) or story
            found |= dict.fromkeys((member.id for member in story.members), storyline.id)
    return found


def command(name, *flags):
    with tempfile.TemporaryDirectory() as folder:
        arguments = ["group", data_folder() / f"{name}.jsonl.gz", "-o", f"{folder}/out.csv", *flags]
        subprocess.run(
            [sys.executable, "-m", "storyfold", *arguments], check=True, capture_output=True
        )


def library(rows, *, storylines):
    storyfold.group(rows).table(storylines=storylines)


if __name__ == "__main__":
    table("storylines", "set", "stories alone", "group", "one at a time", "within the stream")
    within_stream = column_of(rows_of("world/stream"), "storyline_id")
    for name in ("ko", "en"):
        rows = rows_of(f"storylines/{name}")
        gold = read_gold(data_folder() / f"storylines/{name}.gold.tsv")
        ways = (column_of(rows, "story_id"), column_of(rows, "storyline_id"), streamed(rows))
        row(name, *(bcubed(gold, found) for found in (*ways, within_stream)))

    table("seconds", "set", "the command", "with storylines", "the library", "with storylines")
    for name in TIMED:
        rows = rows_of(name)
        works = (
            partial(command, name),
            partial(command, name, "--storylines"),
            partial(library, rows, storylines=False),
            partial(library, rows, storylines=True),
        )
        plain, flagged, called, asked = timed_in_turns(*((work, 1) for work in works), turns=4)
        row(name, plain, f"{flagged / plain:.2f}×", called, f"{asked / called:.2f}×")
