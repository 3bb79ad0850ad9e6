"""Whether a search term has one of a board's blocked words.

Readers ask this, and no store does, so a block applies at once and to terms that are yet to come.
"""

import re
import unicodedata
from functools import lru_cache
from itertools import compress, pairwise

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
    return any(_has_any(text, state.blocked_words, ignore_spaces) for text in texts)


@lru_cache(maxsize=10_000)  # a list is read far more often than its terms change
def _has_any(text: str, words: frozenset[str], ignore_spaces: bool) -> bool:
    beginnings = _beginnings_of(words)
    kinds = [None, *map(_kind, text), None]
    is_edge = [before is None or before != after for before, after in pairwise(kinds)]
    for start in compress(range(len(text)), is_edge):
        # Or the end of one Korean word and the start of the next would pass for a third.
        may_join = ignore_spaces and not text[start - 1 : start].isalpha()
        phrase = ""
        for at in range(start, len(text)):
            if may_join and text[at] == " ":
                continue
            phrase += text[at]
            if phrase not in beginnings:
                break
            if phrase in words and is_edge[at + 1]:
                return True
    return False


@lru_cache(maxsize=32)
def _beginnings_of(words: frozenset[str]) -> set[str]:
    return {word[:length] for word in words for length in range(1, len(word) + 1)}


def _kind(character: str) -> str | None:
    """Neighbours of one kind belong to one word. A character of no kind stands alone."""
    if character.isdigit():
        return "digit"
    is_letter = unicodedata.category(character).startswith(("L", "M"))
    return "letter" if is_letter and not _RUN_TOGETHER.match(character) else None
