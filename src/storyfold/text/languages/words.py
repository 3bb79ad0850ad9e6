"""The whole words of a title that could name an event, in any language."""

import re
import unicodedata
from collections.abc import Collection
from functools import cache

from storyfold.text.languages.korean import noun_in
from storyfold.text.languages.spelling import respelled
from storyfold.text.languages.stopwords import non_keywords

_HAN = "\u3400-\u9fff々"
_HANGUL = "가-힣"
_KANA = "\u3041-\u30ff"
_LONGEST = 24  # characters; a longer run is a phrase in a script without spaces
_UNIT = 3  # letters; so short a word right after a number is its unit
# jieba's tags for nouns, names, abbreviations, verbs and set phrases.
_NAMING_TAGS = ("n", "j", "v", "l", "i", "s", "an", "x", "b")
_NOUN_TAGS = ("n", "j", "x")
_VERB_KANA = re.compile("[いきりみげっわえけめちびくぐむるうれ]|し(?![たてなま])")


def title_words(title: str, language: str) -> dict[str, str]:
    """A title's words in order, less function words, units, particles and Korean verbs.

    Each is given as written, under a key that is the same for every spelling of it.
    """
    found: list[str] = []
    for number, han, kana_after, korean, katakana, spaced in _word_pattern().findall(title):
        if spaced:
            is_unit = number and (number.endswith("-") or len(spaced) <= _UNIT)
            if not is_unit and len(spaced) <= _LONGEST:
                found.append(spaced)
        elif korean:
            found.append("" if number else noun_in(korean))
        elif katakana:
            found.append(katakana)
        elif language in ("ja", "ko"):
            found.append(_kanji_word(han, kana_after, is_counted=bool(number)))
        else:
            found += _chinese_words(han)
    ignored = non_keywords(language)
    pairs = zip(_keys_of(found), found, strict=True)
    return {key: word for key, word in pairs if len(key) > 1 and key not in ignored}


def _keys_of(words: Collection[str]) -> list[str]:
    # Respelling them as one text is quicker than one by one.
    return respelled(" ".join(words)).lower().split(" ")[: len(words)]


@cache
def _word_pattern() -> re.Pattern[str]:
    """Build the pattern for a word. Its groups are those that `title_words` unpacks."""
    # To `re`, a vowel sign is no part of a word.
    codes = range(0x300, 0x2000)
    marks = "".join(char for char in map(chr, codes) if unicodedata.category(char)[0] == "M")
    letter = rf"[^\W\d_{_HAN}{_HANGUL}{_KANA}]"
    run = rf"(?:[^\W_{_HAN}{_HANGUL}{_KANA}]++|[{marks}\u00ad\u200c\u200d]++)"
    # A hyphen, or the quotation mark within a Hebrew abbreviation.
    joint = r'(?:-|(?<=[\u05d0-\u05ea])["\u05f4](?=[\u05d0-\u05ea]\b))'
    ending = r"(?:(?<=\w{3})(?<!qu)['’][a-zçğıöşü]{1,6}\b)?"  # Trump's, Erdoğan'ın
    number = r"(\d(?:[ -](?=[A-Za-z]))?)?"
    han = rf"([{_HAN}]{{2,}}+(?![{_HANGUL}]))"
    kana_after = r"(?=([\u3041-\u3096]{0,2}))"
    korean = rf"((?:[A-Za-z][A-Za-z0-9]{{0,15}})?[{_HANGUL}][{_HANGUL}A-Za-z0-9]*)"
    katakana = r"([\u30a1-\u30fa][\u30a1-\u30fc]*[\u30a1-\u30fa\u30fc])"
    spaced = rf"((?:[A-Z]\.){{2,}}|(?:O['’])?{letter}{run}++(?:{joint}{run}++)*+)"
    return re.compile(f"{number}(?:{han}{kana_after}|{korean}|{katakana}|{spaced}{ending})")


def _chinese_words(run: str) -> list[str]:
    import rjieba  # loads its dictionary, which only Chinese titles should pay for

    words: list[str] = []
    start = 0
    loose = ""  # a lone character that may open the next word
    follows_noun = False
    # Its dictionary is of simplified characters, which stand one for one.
    for word, tag in rjieba.tag(respelled(run)):
        written = run[start : start + len(word)]
        is_noun = tag.startswith(_NOUN_TAGS)
        is_short_noun = is_noun and len(word) == 2
        # A lone noun character was cut off a name that the dictionary lacks: 区块链, 财联社.
        is_part = is_noun and len(word) == 1
        if is_part and follows_noun:
            words[-1] += written
        elif len(word) > 1 and tag.startswith(_NAMING_TAGS):
            words.append(loose + written if is_short_noun else written)
        loose = written if is_part and not follows_noun else ""
        follows_noun = is_short_noun
        start += len(word)
    return words


def _kanji_word(run: str, kana_after: str, *, is_counted: bool) -> str:
    """The run less the counter that follows a number, and the stem of a verb that goes on in kana."""
    start = 1 if is_counted else 0
    # The stem may be two characters long, so little can be trusted.
    if _VERB_KANA.match(kana_after):
        return run[start:-1] if len(run) > 4 else ""
    return run[start:]
