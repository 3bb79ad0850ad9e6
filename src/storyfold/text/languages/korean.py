"""The noun in a Korean word, told by the word's ending."""

import re
from functools import cache, lru_cache
from pathlib import Path

PATH = Path(__file__).with_name("korean_endings.txt")
START, LONGEST_ENDING, NO_NOUN = "^", 4, -1

# Nouns may end in these themselves (국민의힘, 전문가, 제주도).
_DOUBTFUL = re.compile(r"(?<=..)[은이가의와과도로만들서]$")


@lru_cache(maxsize=1 << 16)
def noun_in(word: str) -> str:
    """The word less its particles; nothing for a verb or an adverb."""
    endings, marked = _endings(), START + word
    for length in range(LONGEST_ENDING, 0, -1):
        if (particle := endings.get(marked[-length:])) is not None:
            return "" if particle == NO_NOUN else word[: len(word) - particle]
    return word


def without_particle(noun: str) -> str:
    """What the noun would be if its last syllable were a particle after all."""
    return _DOUBTFUL.sub("", noun)


@cache
def _endings() -> dict[str, int]:
    lines = (line.split() for line in PATH.read_text("utf-8").splitlines() if line[0] != "#")
    return {
        ending: NO_NOUN if kind == "-" else int(kind)
        for kind, *endings in lines
        for ending in endings
    }
