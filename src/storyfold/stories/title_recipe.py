"""The title-merging recipe: fold near-identical bodies, then merge groups whose titles overlap.

It is the published method that users compare against. Unlike the published one, its shingles
overlap, titles get a full signature, and articles that match nothing are kept.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from storyfold.copies.dedupe import Method
from storyfold.errors import share, whole_number
from storyfold.model import Article
from storyfold.sketch.shingles import Shingler
from storyfold.stories.engine import Changes, Placement
from storyfold.stories.summary import by_time
from storyfold.text.characters import composed
from storyfold.text.languages.detection import SAMPLE, Languages
from storyfold.text.news import clean_body, clean_title

_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|【[^【】]*】|（[^（）]*）")
_WORD = re.compile(r"[^\W_]+")
_STEP, _HIGHEST = 0.1, 0.8


@dataclass(frozen=True)
class Recipe:
    body_threshold: float = 0.8
    title_threshold: float = 0.4
    shingle_size: int = 10
    rounds: int = 5

    def __post_init__(self) -> None:
        share("body_threshold", self.body_threshold)
        share("title_threshold", self.title_threshold)
        whole_number("rounds", self.rounds, 0, 100)

    def place(self, articles: Sequence[Article]) -> Changes:
        ordered = sorted(articles, key=by_time)
        bodies = [_BRACKETED.sub("", clean_body(article.body)) for article in ordered]
        bodies = [body if _WORD.search(body) else "" for body in bodies]
        copies = Method(self.body_threshold, Shingler("char", self.shingle_size)).copies(bodies)
        words = [
            _WORD.findall(composed(clean_title(a.title, a.outlet, boldly=True)).lower())
            for a in ordered
        ]
        stories = self._merged(copies.original.tolist(), words)
        placed = [
            Placement(stories[row], ordered[original].id, float(copies.similarity[row]))
            if original != row
            else Placement(stories[row])
            for row, original in enumerate(copies.original.tolist())
        ]
        ids = [article.id for article in ordered]
        openings = [f"{article.title} {article.body[:SAMPLE]}" for article in ordered]
        languages = Languages().of(openings, [article.outlet for article in ordered])
        return Changes(
            placed=dict(zip(ids, placed, strict=True)),
            languages=dict(zip(ids, languages, strict=True)),
        )

    def _merged(self, labels: list[int], words: list[list[str]]) -> list[int]:
        for turn in range(self.rounds):
            groups: dict[int, set[str]] = {}
            for label, own in zip(labels, words, strict=True):
                groups.setdefault(label, set()).update(own)
            rising = min(round(self.title_threshold + turn * _STEP, 9), _HIGHEST)
            found = Method(max(rising, self.title_threshold)).copies(list(groups.values()))
            if not found.is_copy.any():
                break
            homes = dict(zip(groups, found.original.tolist(), strict=True))
            labels = [homes[label] for label in labels]
        return labels
