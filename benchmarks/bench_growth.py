"""How the time and memory of `group` grow. Each size has a process of its own, with no peer in it."""

import multiprocessing
import random
import resource
from datetime import date, timedelta

from harness import row, rows_of, table, timed

# isort: split
import storyfold


def enlarged(rows, times, when):
    """`rows` again and again, each time with the Hangul syllables permuted, so that they are new
    texts with the statistics of real ones. `when(date, turn)` gives each row's date."""
    syllables = list(range(0xAC00, 0xD7A4))
    larger = []
    for turn in range(times):
        shuffled = random.Random(turn).sample(syllables, len(syllables)) if turn else syllables
        # Sentence ends and the footers' words stay, so that cleaning has the same work to do.
        cipher = dict(zip(syllables, shuffled, strict=True))
        cipher.update({ord(char): ord(char) for char in "다기자무단전재복제배포금지"})
        larger += [
            {
                "title": r["title"].translate(cipher),
                "body": (r.get("body") or "").translate(cipher),
                "source": r["source"],
                "published": when(date.fromisoformat(r["published"]), turn),
            }
            for r in rows
        ]
    return larger


TIMES = {
    "10,000": (1, lambda day, turn: day),
    "100,000 over ten times the days": (10, lambda day, turn: day + timedelta(70 * turn)),
    "100,000 on one day": (10, lambda day, turn: date(2016, 5, 1)),
    "100,000 undated": (10, lambda day, turn: None),
}


def measure(kind):
    """Seconds, and the process's peak memory in GB."""
    rows = enlarged(rows_of("corpus/ko-2016")[:10_000], *TIMES[kind])
    storyfold.group(rows[:500])  # loads the kernels
    seconds, _ = timed(lambda: len(storyfold.group(rows).table()), 1)
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


if __name__ == "__main__":
    table("growth of group", "articles", "seconds", "ratio", "peak GB, with the input")
    base = None
    for kind in TIMES:
        with multiprocessing.get_context("spawn").Pool(1) as fresh:
            seconds, memory = fresh.apply(measure, [kind])
        base = base or seconds
        row(kind, seconds, f"{seconds / base:.1f}×", f"{memory:.2f}")
