"""What survives translation: numbers, names by their sound, borrowed words and Han characters.

Models tell a topic well and a name badly. These tell one country's cold snap from another's.
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from anyascii import anyascii

from storyfold.sketch.arrays.dtypes import Float32s, UInt32s
from storyfold.text.languages.spelling import respelled
from storyfold.text.languages.stopwords import EAST_ASIAN
from storyfold.text.unicode import normalize

_MOST = 128  # of a story
_IN_LEAD = 0.5  # of what a name counts in a title
# What each kind of match is worth.
_NUMBER = 0.7
_HAN_PAIR = 0.6
_NAME = 1.0
_WORD = 0.5
_SOUNDS = {3: 0.5, 4: 1.1, 5: 0.8}  # by how many of the first consonants agree
_NAME_LETTERS = 6
_WORD_LETTERS = 5
_LONGEST_WORD = 30  # characters that are read of one

_TOKEN = re.compile(
    r"(?P<number>\d+(?:[.,]\d+)*)"
    r"|(?P<han>[\u3400-\u9fff]+)"
    r"|(?P<cased>[A-Za-zÀ-ÖØ-öø-ɏ\u0370-\u058f\u1e00-\u1fff]{2,})"
    r"|(?P<caseless>[ァ-ヺー]{2,}|[가-힣]{2,}|[\u0590-\u05f4\u0620-\u06d3\u0900-\u0963\u0980-\u0dff]{2,})"
)
# In this order, they leave six consonants: Lutnick, 러트닉 and ラトニック are all "ltnk".
_SOUND_RULES = [
    (re.compile(pattern), sound)
    for pattern, sound in (
        ("ph", "p"),
        ("^x|[xq](?=i)", "s"),  # as in pinyin
        ("x", "ks"),
        ("t?s?ch|sh|t[sz]|zh|c(?=[eiy])|[jz]", "s"),
        ("r(?![aeiouy])", ""),  # which Korean and Japanese leave out
        ("ng|m", "n"),
        ("[cqg]", "k"),
        ("[bfv]", "p"),
        ("d", "t"),
        ("r", "l"),
        (r"(.)\1+", r"\1"),
        ("[^ptksln]", ""),
    )
]


class Names(NamedTuple):
    """A story's, by their hashes in rising order. Newsrooms store them."""

    hashes: UInt32s
    weights: Float32s


class TitleAndLead(NamedTuple):
    title: str
    lead: str


def names_of(articles: Sequence[TitleAndLead], language: str) -> Names:
    """Each is weighed by its kind, and by the share of the articles that have it."""
    weights: Counter[str] = Counter()
    for title, lead in articles:
        in_lead = {name: _IN_LEAD * worth for name, worth in _names_in(lead, language)}
        weights.update(in_lead | dict(_names_in(title, language)))
    kept = {zlib.crc32(name.encode()): weight for name, weight in weights.most_common(_MOST)}
    hashes = sorted(kept)
    shares = [kept[each] / len(articles) for each in hashes]
    return Names(np.array(hashes, np.uint32), np.array(shares, np.float32))


def _names_in(text: str, language: str) -> Iterator[tuple[str, float]]:
    for token in _TOKEN.finditer(normalize("NFKC", text)):
        word = token[0]
        match token.lastgroup:
            case "number":
                # Without its zeros, 200,000 is 20만.
                if digits := re.sub("[.,]", "", anyascii(word)).strip("0"):
                    yield digits, _NUMBER
            case "han":
                yield from _in_han(respelled(word), language)
            case "cased":
                yield from _in_cased(word[:_LONGEST_WORD], language)
            case "caseless":
                yield from _sounds_of(word[:_LONGEST_WORD])


def _in_han(run: str, language: str) -> Iterator[tuple[str, float]]:
    for first, second in pairwise(run):
        yield first + second, _HAN_PAIR
    if language == "zh":
        import rjieba  # loads its dictionary, which only Chinese should pay for

        for word in rjieba.cut(run):
            if len(word) > 2:  # as a foreign name is
                yield from _sounds_of(word[:_LONGEST_WORD])


def _in_cased(word: str, language: str) -> Iterator[tuple[str, float]]:
    letters = anyascii(word).lower()
    if word[0].isupper() or language in EAST_ASIAN:
        yield f"name {letters[:_NAME_LETTERS]}", _NAME
        yield from _sounds_of(word)
    elif len(letters) >= _WORD_LETTERS:
        yield f"word {letters[:_WORD_LETTERS]}", _WORD


@lru_cache(maxsize=50_000)
def _sounds_of(word: str) -> list[tuple[str, float]]:
    """Only its start counts, since endings and particles cling to a name."""
    sound = anyascii(word).lower()
    for pattern, replacement in _SOUND_RULES:
        sound = pattern.sub(replacement, sound)
    return [(f"sound {sound[:n]}", worth) for n, worth in _SOUNDS.items() if len(sound) >= n]
