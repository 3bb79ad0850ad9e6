"""Whether a search term has one of a board's blocked words.

Readers ask this, and no store does, so a block applies at once and to terms that are yet to come.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from storyfold.rank.inputs import normalized
from storyfold.rank.items import CountedItem
from storyfold.rank.stores.contract import BoardState

# Thai to Myanmar, Khmer, kana, Han and Hangul: a word may begin or end anywhere among these.
_RUN_TOGETHER = re.compile(
    "[\u0e00-\u109f\u1100-\u11ff\u1780-\u17ff\u3040-\u9fff\uac00-\ud7ff\U00020000-\U0003ffff]"
)


def has_blocked_word(item: CountedItem, state: BoardState) -> bool:
    """In its name or the spelling that is shown. A rare spelling cannot hide a harmless term."""
    if not state.word_lines:
        return False
    shown = normalized(item.label).name
    ignore_spaces = state.settings.ignore_spaces
    texts = [shown]
    if item.name != (shown.replace(" ", "") if ignore_spaces else shown):  # as after a merge
        texts.append(item.name)
    longest = _longest_of(state.blocked_words)
    phrases = (phrase for text in texts for phrase in _phrases(text, longest, ignore_spaces))
    return not state.blocked_words.isdisjoint(phrases)


@lru_cache(maxsize=32)
def _longest_of(words: frozenset[str]) -> int:
    return max(map(len, words))


def _phrases(text: str, longest: int, ignore_spaces: bool) -> Iterator[str]:
    """Every run of whole words that is short enough to be blocked."""
    kinds = [None, *map(_kind, text), None]
    edges = [at for at in range(len(text) + 1) if kinds[at] is None or kinds[at] != kinds[at + 1]]
    for number, start in enumerate(edges, 1):
        # Or the end of one Korean word and the start of the next would pass for a third.
        may_join = ignore_spaces and not text[start - 1 : start].isalpha()
        for end in edges[number : number + 2 * longest]:  # with a space after each character
            yield text[start:end].replace(" ", "") if may_join else text[start:end]


def _kind(character: str) -> str | None:
    """Neighbours of one kind belong to one word. A character of no kind stands alone."""
    if character.isdigit():
        return "digit"
    is_letter = unicodedata.category(character).startswith(("L", "M"))
    return "letter" if is_letter and not _RUN_TOGETHER.match(character) else None
