"""The title-merging recipe: fold near-identical bodies, then merge groups whose titles overlap.

It is the published method that users compare against. Unlike the published one, its shingles
overlap, titles get a full signature, and articles that match nothing are kept.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from storyfold.copies.originals import Originals
from storyfold.errors import share, whole_number
from storyfold.model import Article
from storyfold.sketch.inputs.texts import CheckedText, listed
from storyfold.sketch.shingles import LONGEST_SHINGLE, Shingler
from storyfold.stories.changes import Changes, Placement
from storyfold.stories.summary.story import by_time
from storyfold.text.characters import composed
from storyfold.text.furniture.bodies import clean_body
from storyfold.text.furniture.titles import title_for_weighing
from storyfold.text.languages.detection import LANGUAGE_SAMPLE, LanguageDetector

_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|【[^【】]*】|（[^（）]*）")
_WORD = re.compile(r"[^\W_]+")
# The threshold for titles rises by a step each round, up to the highest.
_THRESHOLD_STEP = 0.1
_HIGHEST_THRESHOLD = 0.8


@dataclass(frozen=True)
class TitleRecipe:
    """The recipe with its options, which are those of `group`."""

    body_threshold: float = 0.8
    title_threshold: float = 0.4
    shingle_size: int = 10
    rounds: int = 5

    def __post_init__(self) -> None:
        share("body_threshold", self.body_threshold)
        share("title_threshold", self.title_threshold)
        whole_number("shingle_size", self.shingle_size, 1, LONGEST_SHINGLE)
        object.__setattr__(self, "rounds", whole_number("rounds", self.rounds, 0, 100))

    def place(self, articles: Sequence[Article]) -> Changes:
        """Give each article its story, original and language."""
        ordered = sorted(articles, key=by_time)
        bodies = [_body_of(article) for article in ordered]
        copies = _copies_among(bodies, self.body_threshold, Shingler("char", self.shingle_size))
        originals = copies.original.tolist()
        stories = self._merged(originals, [_title_words(article) for article in ordered])
        openings = [f"{article.title} {article.body[:LANGUAGE_SAMPLE]}" for article in ordered]
        languages = LanguageDetector().of(openings, [article.outlet for article in ordered])
        changes = Changes()
        for row, article in enumerate(ordered):
            if originals[row] == row:
                placement = Placement(stories[row])
            else:
                original = ordered[originals[row]]
                placement = Placement(stories[row], original.id, float(copies.similarity[row]))
            changes.placed[article.id] = placement
            changes.languages[article.id] = languages[row]
        return changes

    def _merged(self, labels: list[int], title_words: list[list[str]]) -> list[int]:
        """Each article's group, after merging those whose pooled title words overlap."""
        for round_number in range(self.rounds):
            pools: dict[int, set[str]] = {}
            for label, words in zip(labels, title_words, strict=True):
                pools.setdefault(label, set()).update(words)
            threshold = self._threshold_in(round_number)
            found = _copies_among(list(pools.values()), threshold, Shingler())
            if not found.is_copy.any():
                break
            merged_into = dict(zip(pools, found.original.tolist(), strict=True))
            labels = [merged_into[label] for label in labels]
        return labels

    def _threshold_in(self, round_number: int) -> float:
        # Rounded, or 0.4 + 2 * 0.1 would be just over 0.6.
        rising = round(self.title_threshold + round_number * _THRESHOLD_STEP, 9)
        return max(min(rising, _HIGHEST_THRESHOLD), self.title_threshold)


def _copies_among(texts: Sequence[CheckedText], threshold: float, shingler: Shingler) -> Originals:
    # Imported late, or the first run of the other method would compile its kernels too.
    from storyfold.copies.dedupe.method import DedupeMethod
    from storyfold.copies.dedupe.stepwise import originals_of

    return originals_of(listed(texts), DedupeMethod(threshold, shingler))


def _body_of(article: Article) -> str:
    """The cleaned body less all that is in brackets; nothing if no word is left."""
    body = _BRACKETED.sub("", clean_body(article.body))
    return body if _WORD.search(body) else ""


def _title_words(article: Article) -> list[str]:
    return _WORD.findall(composed(title_for_weighing(article.title, article.outlet)).lower())
