"""The noun in a Korean word, told by the word's ending."""

import re
from functools import cache, lru_cache
from pathlib import Path

PATH = Path(__file__).with_name("korean_endings.txt")
START = "^"  # opens an ending that is a whole word
LONGEST_ENDING = 4  # characters, that mark included
NO_NOUN = -1  # in place of a number of syllables, for the ending of a verb or an adverb

# Nouns may end in these themselves (국민의힘, 전문가, 제주도).
_DOUBTFUL = re.compile(r"(?<=..)[은이가의와과도로만들서]$")


@lru_cache(maxsize=1 << 16)
def noun_in(word: str) -> str:
    """The word less its particles; nothing for a verb or an adverb."""
    endings = _endings()
    marked = START + word
    for length in range(LONGEST_ENDING, 0, -1):
        syllables = endings.get(marked[-length:])
        if syllables is not None:
            return "" if syllables == NO_NOUN else word[: len(word) - syllables]
    return word


def without_particle(noun: str) -> str:
    """What the noun would be if its last syllable were a particle after all."""
    return _DOUBTFUL.sub("", noun)


@cache
def _endings() -> dict[str, int]:
    """For each ending, how many of its syllables are a particle, or NO_NOUN."""
    syllables: dict[str, int] = {}
    for line in PATH.read_text("utf-8").splitlines():
        if not line.startswith("#"):
            kind, *endings = line.split()
            syllables |= dict.fromkeys(endings, NO_NOUN if kind == "-" else int(kind))
    return syllables
