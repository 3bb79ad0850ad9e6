"""Every occurrence of a term in some texts.

A spaced word gives two terms, its first six letters and its first four, so that its forms match in
part in any language. Korean, Japanese and Chinese give pairs of characters, and Han characters also
count alone. Thai and its neighbours give runs of four letters.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from storyfold.sketch.hash_sets import as_table, holds
from storyfold.sketch.kernel import GOLDEN, Array, kernel, mix
from storyfold.sketch.ragged import Ragged, row_of
from storyfold.sketch.tokens import SEED, foldable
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
_WORD_LETTERS, _ROOT_LETTERS, _RUN_LETTERS = 6, 4, 4
_NUMBER_FACTOR, _CHARACTER_FACTOR, _HIRAGANA_FACTOR = 1.2, 0.85, 0.5
# A Korean word starts with its stem and ends in particles.
_INNER_PAIR, _LAST_PAIR = 0.8, 0.6
_THAI = LANGUAGE_NUMBERS["th"]
_SHORT_WORD = 3  # letters
_VIETNAMESE = LANGUAGE_NUMBERS["vi"]  # it spaces syllables, so each two of them are a term too

_KIND = LETTER | SPACED | HANGUL | DIGIT
_FIRST_CJK, _LAST_HIRAGANA, _FIRST_HAN = 0x3000, 0x309F, 0x3400
_E, _S, _I, _Y, _N, _G, _D, _POINT, _COMMA = map(ord, "esiyngd.,")


class Spotted(NamedTuple):
    hashes: Ragged
    places: Array  # how many words into its text
    factors: Array
    kinds: Array
    lengths: Array  # of each text, in words


class _Lists(NamedTuple):
    """Sets of hashes. Those of whole words are mixed with their language's number."""

    dropped: Array
    weak: Array
    particles: Array  # Korean pairs and Chinese characters
    is_unlisted: Array  # for each language, whether any short word in lower case is to be weak


def spot(texts: Sequence[str], languages: Array) -> Spotted:
    """`languages` has the number of each text's."""
    lists = _lists(tuple(np.unique(languages).tolist()))
    if _THAI in languages:  # its function words touch the others
        pairs = zip(texts, languages.tolist(), strict=True)
        texts = [without_thai_particles(text) if own == _THAI else text for text, own in pairs]
    hashes, bounds, *rest = _spot(foldable(texts), languages, character_table(), lists)
    return Spotted(Ragged(hashes, bounds), *rest)


def content_words(texts: Sequence[str], languages: Array) -> Ragged:
    """One hash for each word or pair of characters that may say what a text is about."""
    found = spot(texts, languages)
    return found.hashes.where((found.kinds < ROOT) & (found.factors > np.float32(WEAK)))


@lru_cache(maxsize=64)
def _lists(languages: tuple[int, ...]) -> _Lists:
    def table(parts: list[Array]) -> Array:
        # Padding makes the table sparse, so that a look-up seldom has to probe twice.
        return as_table(np.concatenate([np.zeros(2000, np.uint64), *parts]))

    dropped = [_hashes(function_words(LANGUAGES[number]), number) for number in languages]
    weak = [_hashes(weak_words(LANGUAGES[number]), number) for number in languages]
    particles = [_hashes(frozenset([*noise.KOREAN, *noise.CHINESE]), 0)]
    is_unlisted = np.zeros(len(LANGUAGES), np.bool_)
    is_unlisted[list(languages)] = [lacks_list(LANGUAGES[number]) for number in languages]
    return _Lists(table(dropped), table(weak), table(particles), is_unlisted)


@cache
def _hashes(words: frozenset[str], language: int) -> Array:
    return _whole(foldable(list(words)), character_table(), language)


@kernel
def _whole(codes: Ragged, table: Array, language: int) -> Array:
    hashes = np.empty(len(codes.bounds) - 1, np.uint64)
    for row in range(len(hashes)):
        state = SEED
        for code in row_of(codes, row):
            state = _grown(state, table[code])
        hashes[row] = mix(state + np.uint64(language))
    return hashes


@kernel
def _grown(state: Any, entry: Any) -> Any:
    return (state ^ np.uint64(entry & CODE)) * GOLDEN


@kernel
def _stems(word: Array, size: int) -> tuple[Any, Any]:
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
        state = _grown(state, word[at])
        root = state if at < _ROOT_LETTERS else root
    return state, root


@kernel
def _spot(
    codes: Ragged, languages: Array, table: Array, lists: _Lists
) -> tuple[Array, Array, Array, Array, Array, Array]:
    """The fields of `Spotted`. One loop, since a call with arrays costs more than a word does."""
    dropped, weak, particles, is_unlisted = lists
    room = 2 * len(codes.values)
    hashes, kinds = np.empty(room, np.uint64), np.empty(room, np.uint8)
    places, factors = np.empty(room, np.float32), np.empty(room, np.float32)
    ends, lengths = np.zeros_like(codes.bounds), np.empty(len(languages), np.float32)
    word, count = np.empty(32, np.uint32), 0
    for text in range(len(languages)):
        own, at, place, previous = row_of(codes, text), 0, 0.0, SEED
        while at < len(own) and place < MOST_WORDS:
            script, start, first = table[own[at]] & _KIND, at, count
            if not script & LETTER:
                at += 1
                continue
            state, size = SEED, 0
            while at < len(own):
                entry = table[own[at]]
                if entry & _KIND != script:
                    # A number runs on through its point and its commas.
                    within = script & DIGIT and at + 1 < len(own) and table[own[at + 1]] & DIGIT
                    if not (within and (entry & CODE == _POINT or entry & CODE == _COMMA)):
                        break
                if entry & CODE != _COMMA:
                    state = _grown(state, entry)
                    word[min(size, 31)] = entry & CODE
                    size += 1
                at += 1

            if script & DIGIT:
                hashes[count], factors[count], kinds[count] = mix(state), _NUMBER_FACTOR, NUMBER
                count, words = count + 1, 0.5
            elif script & SPACED:
                listed, words = mix(state + np.uint64(languages[text])), 1.0
                if size > 1 and not holds(dropped, listed):
                    whole, root = _stems(word, min(size, 32))
                    hashes[count], hashes[count + 1] = mix(whole), mix(~root)
                    is_slight = size <= _SHORT_WORD and own[start] == word[0]
                    is_weak = (is_slight and is_unlisted[languages[text]]) or holds(weak, listed)
                    factors[count] = factors[count + 1] = WEAK if is_weak else 1
                    kinds[count], kinds[count + 1] = WORD, ROOT
                    count += 2
                    if languages[text] == _VIETNAMESE:
                        hashes[count], kinds[count] = mix(mix(previous) + state), PAIR
                        factors[count], previous, count = factors[first], state, count + 1
            elif script & HANGUL:
                words = 1.0
                for second in range(start + 1, at):
                    pair = mix(_grown(_grown(SEED, table[own[second - 1]]), table[own[second]]))
                    later = _LAST_PAIR if second == at - 1 else _INNER_PAIR
                    hashes[count], kinds[count] = pair, PAIR
                    factors[count] = 1 if second == start + 1 else later
                    count += not holds(particles, pair)
            elif word[0] < _FIRST_CJK:
                words = (at - start) / 5
                for last in range(min(start + _RUN_LETTERS, at) - 1, at):
                    state = SEED
                    for letter in range(max(last + 1 - _RUN_LETTERS, start), last + 1):
                        state = _grown(state, table[own[letter]])
                    hashes[count], factors[count], kinds[count] = mix(state), 1, PAIR
                    count += 1
            else:
                words, before = (at - start) / 2, np.uint32(0)  # 0 after a function character
                for each in range(start, at):
                    code = np.uint32(table[own[each]] & CODE)
                    alone = mix(_grown(SEED, code))
                    if holds(particles, alone):
                        before = np.uint32(0)
                        continue
                    if before:
                        hashes[count], kinds[count] = mix(_grown(_grown(SEED, before), code)), PAIR
                        is_grammar = max(before, code) <= _LAST_HIRAGANA
                        factors[count] = _HIRAGANA_FACTOR if is_grammar else 1
                        count += 1
                    hashes[count], factors[count], kinds[count] = (
                        alone,
                        _CHARACTER_FACTOR,
                        CHARACTER,
                    )
                    count, before = count + int(code >= _FIRST_HAN), code
            # A run without spaces is many words long, and its terms are spread over them.
            step = words / (count - first) if words > 1 else 0.0
            for term in range(first, count):
                places[term] = place + step * (term - first)
            place += words
        ends[text + 1], lengths[text] = count, place
    return hashes[:count], ends, places[:count], factors[:count], kinds[:count], lengths
