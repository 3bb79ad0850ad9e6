"""Which stories are worth encoding beyond their headlines, and how many of them."""

from collections import defaultdict
from collections.abc import Iterable

from storyfold.meaning.gists import Gist
from storyfold.meaning.likeness import Likeness
from storyfold.meaning.samples import StorySample

_LEAST_PROMISE = 0.25
_ALONE = 0.15  # is taken off for a story of one article, which gains only its lead
_SECOND_LANGUAGE = 0.5  # of its score there, above the least
# Of further texts. With the headlines, that is under a third of all articles' titles and leads.
_BYTES_FOR_EACH_ARTICLE = 32
_LEAST_BYTES = 25_000  # a few seconds' work


def promising(likeness: Likeness, rows: Iterable[int]) -> list[int]:
    """Those of these stories and their neighbours that have more texts, the most promising first."""
    gists = likeness.gists
    scores: dict[int, dict[str, float]] = defaultdict(dict)  # each story's best in each language
    for row, neighbours in likeness.neighbours(rows).items():
        for neighbour in neighbours:
            for own, other in ((row, neighbour), (neighbour, row)):
                best = scores[own].get(gists[other].language, 0)
                scores[own][gists[other].language] = max(best, likeness.score(own, other))
    found = [
        row
        for row in sorted(scores)
        if not gists[row].is_thorough and max(scores[row].values()) > _LEAST_PROMISE
    ]
    return sorted(found, key=lambda row: -_promise(gists[row], scores[row].values()))


class Allowance:
    """The bytes of further texts that may be encoded, when so many articles are linked."""

    def __init__(self, articles: int) -> None:
        self.whole = max(_BYTES_FOR_EACH_ARTICLE * articles, _LEAST_BYTES)
        self.spent = 0

    def covers(self, sample: StorySample) -> bool:
        """Spend on a story. Once that has failed, it fails for every other."""
        self.spent += sum(len(each.text.encode()) for each in sample.more)
        return self.spent <= self.whole


def _promise(gist: Gist, scores: Iterable[float]) -> float:
    best, second, *_ = [*sorted(scores, reverse=True), 0]
    return best + _SECOND_LANGUAGE * max(second - _LEAST_PROMISE, 0) - _ALONE * (gist.size == 1)
