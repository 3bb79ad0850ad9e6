"""Showing why an article was found: a passage of it, with the query's words marked."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, islice
from typing import NamedTuple

from storyfold.query.folding import composed, folded, letters_of
from storyfold.query.matching import SearchedArticle
from storyfold.query.tree import Field, Node, Words, leaves
from storyfold.text.languages.detection import is_east_asian
from storyfold.text.unicode import single_spaced

# These are in characters. Korean and Chinese say as much in half as many.
_PASSAGE = 200
_LEAD_IN = 60
_LONGEST_WORD = 20  # a passage is cut within a longer one
_STRETCH = 2000  # of a long text, looked at in one piece
_MOST_MARKS = 50  # of one word, in such a stretch
_SENTENCE_END = re.compile(r"[.!?][\"”’]? |[。！？]")


class Run(NamedTuple):
    text: str
    is_marked: bool


class Passage(NamedTuple):
    field: str  # "title", "body" or "outlet"
    runs: list[Run]

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)


class _Mark(NamedTuple):
    start: int
    stop: int
    words: Words


def passage_of(query: Node, article: SearchedArticle) -> Passage | None:
    """From the headline or the body, whichever has more of the words; or else the outlet's name."""

    def held_in(field: Field) -> list[Words]:
        return [words for words in _wanted_in(query, field) if article.has(words, field)]

    field, held = Field.TITLE, held_in(Field.TITLE)
    if len(held) < len(_wanted_in(query, Field.BODY)):  # else the body need not be folded
        in_body = held_in(Field.BODY)
        if len(in_body) > len(held):
            field, held = Field.BODY, in_body
    if not held:
        field, held = Field.OUTLET, held_in(Field.OUTLET)
    if not held:
        return None
    text = single_spaced(composed(article.text(field)))
    return Passage(str(field.name).lower(), _best_runs(text, held))


def marked_title(query: Node, title: str) -> list[Run]:
    """All of a headline that is shown."""
    title = composed(title)
    return _runs(title, _marks_in(title, _wanted_in(query, Field.TITLE)), 0, len(title))


def _wanted_in(query: Node, field: Field) -> list[Words]:
    wanted = dict.fromkeys(leaves(query, negated=False))
    return [each for each in wanted if isinstance(each, Words) and each.field in (None, field)]


def _best_runs(text: str, wanted: Sequence[Words]) -> list[Run]:
    offset = max(range(0, len(text), _STRETCH), key=lambda at: _count_in(text, at, wanted))
    begin = max(offset - _PASSAGE, 0)
    marks = [
        mark._replace(start=begin + mark.start, stop=begin + mark.stop)
        for mark in _marks_in(text[begin : offset + _STRETCH + _PASSAGE], wanted)
        if mark.start or not begin  # the piece may begin within a word
    ]
    scale = 2 if is_east_asian(text[begin : begin + _STRETCH]) else 1
    size, lead_in = _PASSAGE // scale, _LEAD_IN // scale
    if len(text) <= size or not marks:
        return _runs(text, marks, 0, min(len(text), size))
    first = _densest(marks, size - lead_in)
    start = _start_before(text, first.start, lead_in)
    return _runs(text, marks, start, _stop_before(text, max(start + size, first.stop)))


def _count_in(text: str, offset: int, wanted: Sequence[Words]) -> int:
    stretch = folded(text[offset : offset + _STRETCH + _PASSAGE])
    return sum(words.pattern.search(stretch) is not None for words in wanted)


def _densest(marks: Sequence[_Mark], reach: int) -> _Mark:
    """The first mark of those with the most different words so soon after them."""

    def words_from(first: _Mark) -> int:
        start = bisect_left(marks, first.start, key=lambda mark: mark.start)
        stop = bisect_left(marks, first.start + reach, key=lambda mark: mark.start)
        return len({mark.words for mark in marks[start:stop]})

    return max(marks, key=words_from)


def _start_before(text: str, at: int, lead_in: int) -> int:
    """That of the sentence if it is near, and else of a word."""
    earliest = max(at - lead_in, 0)
    if ends := list(_SENTENCE_END.finditer(text, earliest, at)):
        return ends[-1].end()
    space = text.find(" ", earliest, min(at, earliest + _LONGEST_WORD)) if earliest else -1
    return max(space + 1, earliest)


def _stop_before(text: str, at: int) -> int:
    if at >= len(text):
        return len(text)
    space = text.rfind(" ", at - _LONGEST_WORD, at + 1)
    return space if space > 0 else at


def _marks_in(text: str, wanted: Sequence[Words]) -> list[_Mark]:
    """In order. Folding moves spaces and changes lengths, so places are counted in letters."""
    letters_so_far = list(accumulate(map(_count_letters, text)))
    searched = folded(text)
    marks = []
    for words in wanted:
        for before, upto in _spans_in_letters(words, searched):
            start = bisect_right(letters_so_far, before)
            stop = bisect_left(letters_so_far, upto) + 1
            while stop < len(text) and not letters_of(text[stop]):  # its accents
                stop += 1
            marks.append(_Mark(start, stop, words))
    return sorted(marks, key=lambda mark: mark.start)


@lru_cache(maxsize=1 << 14)
def _count_letters(char: str) -> int:
    return len(letters_of(char).replace(" ", ""))


def _spans_in_letters(words: Words, searched: str) -> Iterator[tuple[int, int]]:
    for found in islice(words.pattern.finditer(searched), _MOST_MARKS):
        start, stop = found.span()
        yield start - searched.count(" ", 0, start), stop - searched.count(" ", 0, stop)


def _runs(text: str, marks: Sequence[_Mark], start: int, stop: int) -> list[Run]:
    """Of a part of the text, with an ellipsis where it is cut."""
    runs = []
    done = start
    plain = "…" if start else ""
    for mark in marks:
        first, last = max(mark.start, done), min(mark.stop, stop)
        if first < last:
            runs += [Run(plain + text[done:first], False), Run(text[first:last], True)]
            done, plain = last, ""
    runs.append(Run(plain + text[done:stop] + ("…" if stop < len(text) else ""), False))
    return [run for run in runs if run.text]
