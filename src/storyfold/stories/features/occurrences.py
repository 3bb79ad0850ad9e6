"""Every occurrence of a term in some texts.

A spaced word gives two terms, its first six letters and its first four, so that its forms match in
part in any language. Korean, Japanese and Chinese give pairs of characters, and Han characters also
count alone. Thai and its neighbours give runs of four letters.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from storyfold.sketch.arrays.dtypes import (
    Bools,
    CharacterTable,
    Float32s,
    Hashes,
    Int64s,
    Lookup,
    UInt8s,
    UInt32s,
)
from storyfold.sketch.arrays.hash_sets import contains, distinct, sparse_hash_table
from storyfold.sketch.arrays.hashing import GOLDEN, mix
from storyfold.sketch.arrays.ragged import (
    CodeRows,
    HashRows,
    Ragged,
    concatenated,
    room_for,
    row_of,
)
from storyfold.sketch.arrays.threads import chunk_cuts, in_spans
from storyfold.sketch.compiling.kernel import kernel
from storyfold.sketch.compiling.source import kernel_part
from storyfold.sketch.tokens import SEED, foldable_code_points, hash_rows
from storyfold.text.characters import CODE, DIGIT, HANGUL, LETTER, SPACED, character_table
from storyfold.text.languages import noise
from storyfold.text.languages.detection import LANGUAGE_NUMBERS, LANGUAGES
from storyfold.text.languages.stopwords import (
    function_words,
    lacks_list,
    weak_words,
    without_thai_particles,
)

# The kinds of term. The last two only repeat part of another.
NUMBER, WORD, PAIR, ROOT, CHARACTER = range(5)

MOST_WORDS = 400  # read of a text
WEAK = 0.3  # the factor on a word that seldom matters
_WORD_LETTERS = 6
_ROOT_LETTERS = 4
_RUN_LETTERS = 4  # in Thai and its neighbours
_NUMBER_FACTOR = 1.2
_CHARACTER_FACTOR = 0.85
_HIRAGANA_FACTOR = 0.5
# A Korean word starts with its stem and ends in particles, so its later pairs have these factors.
_INNER_PAIR = 0.8
_LAST_PAIR = 0.6
_LONGEST_WORD = 32  # letters that are kept for stemming
_THAI = LANGUAGE_NUMBERS["th"]
_SHORT_WORD = 3  # letters
_VIETNAMESE = LANGUAGE_NUMBERS["vi"]  # it spaces syllables, so each two of them are a term too

_SCRIPT_BITS = LETTER | SPACED | HANGUL | DIGIT
_FIRST_CJK = 0x3000
_LAST_HIRAGANA = 0x309F
_FIRST_HAN = 0x3400
_E, _S, _I, _Y, _N, _G, _D, _POINT, _COMMA = map(ord, "esiyngd.,")


class Occurrences(NamedTuple):
    """The terms of some texts in order, with repeats."""

    hashes: HashRows  # a row for each text. The next three stand beside its values.
    places: Float32s  # how many words into its text
    factors: Float32s  # on its weight
    kinds: UInt8s  # NUMBER, WORD, PAIR, ROOT or CHARACTER
    lengths: Float32s  # of each text, in words


class _WordLists(NamedTuple):
    """Hash tables of listed words. Whole words are hashed with their language's number."""

    dropped: Hashes
    weak: Hashes
    particles: Hashes  # Korean pairs and Chinese characters
    is_unlisted: Bools  # for each language, whether any short word in lower case is to be weak


def occurrences_in(texts: Sequence[str], languages: Int64s) -> Occurrences:
    """Find the terms of texts, given the number of each one's language."""
    lists = _word_lists(tuple(np.unique(languages).tolist()))
    if _THAI in languages:
        texts = [
            without_thai_particles(text) if language == _THAI else text
            for text, language in zip(texts, languages.tolist(), strict=True)
        ]
    codes = foldable_code_points(texts)
    room = 2 * len(codes.values)
    found = Occurrences(
        hashes=room_for(len(texts), room, np.uint64),
        places=np.empty(room, np.float32),
        factors=np.empty(room, np.float32),
        kinds=np.empty(room, np.uint8),
        lengths=np.empty(len(texts), np.float32),
    )
    _scan(codes, languages, character_table(), lists, np.empty(_LONGEST_WORD, np.uint32), found)
    hashes = found.hashes.trimmed()
    used = slice(len(hashes.values))
    return Occurrences(
        hashes, found.places[used], found.factors[used], found.kinds[used], found.lengths
    )


def content_words(texts: Sequence[str], languages: Int64s) -> HashRows:
    """One hash for each word or pair of characters that may say what a text is about."""
    found = occurrences_in(texts, languages)
    return found.hashes.where((found.kinds < ROOT) & (found.factors > np.float32(WEAK)))


def distinct_words(texts: Sequence[str], languages: Int64s) -> HashRows:
    """`content_words` without repeats, for any number of texts."""

    def words_between(start: int, stop: int) -> HashRows:
        return distinct(content_words(texts[start:stop], languages[start:stop]))

    return concatenated(in_spans(words_between, chunk_cuts(texts), "Reading words"))


@lru_cache(maxsize=64)
def _word_lists(languages: tuple[int, ...]) -> _WordLists:
    none = np.empty(0, np.uint64)
    dropped = [none]
    weak = [none]
    is_unlisted = np.zeros(len(LANGUAGES), np.bool_)
    for number in languages:
        language = LANGUAGES[number]
        dropped.append(_listed_hashes(function_words(language), number))
        weak.append(_listed_hashes(weak_words(language), number))
        is_unlisted[number] = lacks_list(language)
    particles = _listed_hashes(frozenset([*noise.KOREAN, *noise.CHINESE]), 0)
    return _WordLists(
        dropped=sparse_hash_table(np.concatenate(dropped)),
        weak=sparse_hash_table(np.concatenate(weak)),
        particles=sparse_hash_table(particles),
        is_unlisted=is_unlisted,
    )


@cache
def _listed_hashes(words: frozenset[str], language: int) -> Hashes:
    """For each word, the hash by which `_scan` looks it up in a list."""
    codes, bounds = foldable_code_points(list(words))
    return hash_rows(Ragged(character_table()[codes] & np.uint32(CODE), bounds), salt=language)


@kernel_part
def _extended(state: np.uint64, entry: np.uint32) -> np.uint64:
    """A hash with one more character, given by its entry in the character table."""
    return (state ^ np.uint64(entry & CODE)) * GOLDEN


@kernel_part
def _run_from(
    text: UInt32s, start: int, table: UInt32s, state: np.uint64, word: UInt32s
) -> tuple[int, np.uint64]:
    """Read a run of one script into `word`. Gives its end, and the hash extended by it."""
    rest = text[start:]
    script = table[rest[0]] & _SCRIPT_BITS
    for at in range(len(rest)):
        entry = table[rest[at]]
        if entry & _SCRIPT_BITS != script:
            return start + at, state
        state = _extended(state, entry)
        word[min(at, _LONGEST_WORD - 1)] = entry & CODE
    return len(text), state


@kernel_part
def _stems(word: UInt32s, size: int) -> tuple[np.uint64, np.uint64]:
    """The hashes of a word's start and root, less -s, -ing, -ed, a silent e and a doubled letter."""
    if size > 4 and word[size - 3] == _I and word[size - 2] == _E and word[size - 1] == _S:
        size -= 2
        word[size - 1] = _Y
    elif size > 3 and word[size - 1] == _S and word[size - 2] != _S:
        size -= 1
    if size > 5 and word[size - 3] == _I and word[size - 2] == _N and word[size - 1] == _G:
        size -= 3
    elif size > 4 and word[size - 2] == _E and word[size - 1] == _D:
        size -= 2
    size -= size > 3 and word[size - 1] == _E
    size -= size > 3 and word[size - 1] == word[size - 2]
    state = root = SEED
    for at in range(min(size, _WORD_LETTERS)):
        state = _extended(state, word[at])
        root = state if at < _ROOT_LETTERS else root
    return state, root


@kernel
def _scan(
    codes: CodeRows,
    languages: Int64s,
    table: CharacterTable,
    lists: Lookup[_WordLists],
    word: UInt32s,
    out: Occurrences,
) -> None:
    """Find the terms of each text. `word` has room for the letters of one.

    Each turn of the loop reads a run of one script, and then takes the branch for that script.
    """
    dropped, weak, particles, is_unlisted = lists
    (hashes, ends), places, factors, kinds, lengths = out
    count = 0
    for text in range(len(languages)):
        own, at, place, previous = row_of(codes, text), 0, 0.0, SEED
        while at < len(own) and place < MOST_WORDS:
            script, start, first = table[own[at]] & _SCRIPT_BITS, at, count
            if not script & LETTER:
                at += 1
                continue
            at, state = _run_from(own, start, table, SEED, word)
            size = at - start

            if script & DIGIT:
                # A number runs on through its point and its commas.
                while at + 1 < len(own) and table[own[at + 1]] & DIGIT:
                    entry = table[own[at]]
                    if entry & CODE != _POINT and entry & CODE != _COMMA:
                        break
                    state = _extended(state, entry) if entry & CODE == _POINT else state
                    at, state = _run_from(own, at + 1, table, state, word)
                hashes[count], factors[count], kinds[count] = mix(state), _NUMBER_FACTOR, NUMBER
                count, words = count + 1, 0.5
            elif script & SPACED:
                listed, words = mix(state + np.uint64(languages[text])), 1.0
                if size > 1 and not contains(dropped, listed):
                    whole, root = _stems(word, min(size, _LONGEST_WORD))
                    hashes[count], hashes[count + 1] = mix(whole), mix(~root)
                    is_slight = size <= _SHORT_WORD and own[start] == word[0]
                    is_weak = (is_slight and is_unlisted[languages[text]]) or contains(weak, listed)
                    factors[count] = factors[count + 1] = WEAK if is_weak else 1
                    kinds[count], kinds[count + 1] = WORD, ROOT
                    count += 2
                    if languages[text] == _VIETNAMESE:
                        hashes[count], kinds[count] = mix(mix(previous) + state), PAIR
                        factors[count], previous, count = factors[first], state, count + 1
            elif script & HANGUL:
                words, factor, before = 1.0, 1.0, table[own[start]]
                for code in own[start + 1 : at]:
                    pair = mix(_extended(_extended(SEED, before), table[code]))
                    free = np.uint64(count)
                    hashes[free], kinds[free], factors[free] = pair, PAIR, factor
                    count += not contains(particles, pair)
                    before, size = table[code], size - 1
                    factor = _LAST_PAIR if size == 2 else _INNER_PAIR
            elif word[0] < _FIRST_CJK:  # Thai and its neighbours
                words = (at - start) / 5
                for last in range(min(start + _RUN_LETTERS, at) - 1, at):
                    state = SEED
                    for letter in range(max(last + 1 - _RUN_LETTERS, start), last + 1):
                        state = _extended(state, table[own[letter]])
                    hashes[count], factors[count], kinds[count] = mix(state), 1, PAIR
                    count += 1
            else:  # Han and kana
                words, before = (at - start) / 2, np.uint32(0)  # 0 after a function character
                for each in range(start, at):
                    code = np.uint32(table[own[each]] & CODE)
                    alone = mix(_extended(SEED, code))
                    if contains(particles, alone):
                        before = np.uint32(0)
                        continue
                    if before:
                        hashes[count], kinds[count] = (
                            mix(_extended(_extended(SEED, before), code)),
                            PAIR,
                        )
                        is_grammar = before <= _LAST_HIRAGANA and code <= _LAST_HIRAGANA
                        factors[count] = _HIRAGANA_FACTOR if is_grammar else 1
                        count += 1
                    hashes[count], kinds[count] = alone, CHARACTER
                    factors[count] = _CHARACTER_FACTOR
                    count, before = count + bool(code >= _FIRST_HAN), code
            # A run without spaces is many words long, and its terms are spread over them.
            step = words / max(count - first, 1) if words > 1 else 0.0
            for term in range(count - first):
                places[np.uint64(first + term)] = place + step * term
            place += words
        ends[text + 1], lengths[text] = count, place
