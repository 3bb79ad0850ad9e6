"""Which language a text is in, as an ISO 639 code or "other"."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pycld2

from storyfold.text.languages.spelling import respelled
from storyfold.text.languages.stopwords import stopwords

UNKNOWN = "other"
SAMPLE = 180  # characters of a text that are read

_SHORT = 150  # characters; the detector is seldom wrong about a longer text
_OUTLET_SHARE = 0.7  # of its items, for an outlet to count as writing in one language
_RARE = 0.02  # a language with less than this share of a script's texts may be a wrong guess
_RIVALS = 8  # the commonest languages of a script, against which a doubtful guess is held
_MOST_OUTLETS = 50_000

_HANGUL = re.compile("[\uac00-\ud7a3\u1100-\u11ff]+")
_KANA = re.compile("[\u3041-\u30fa]+")
_HAN = re.compile("[\u4e00-\u9fff]+")
_EAST_ASIAN = re.compile("[\uac00-\ud7a3\u1100-\u11ff\u3041-\u30fa\u4e00-\u9fff]")
_KOREAN_START = re.compile("[^가-힣]{0,8}[가-힣]++[^가-힣]{1,8}[가-힣]++[^가-힣]{1,8}[가-힣]")
_FOREIGN_TO_ENGLISH = re.compile("[^\x00-\xbf\u2000-\u206f]")
_ONLY_ENGLISH = "the|and|with|said|says|from|that|its|after"
_ENGLISH_WORD = re.compile(f" (?:{_ONLY_ENGLISH}) ")
_LIKELY_ENGLISH = re.compile(f" (?:{_ONLY_ENGLISH}|to|for|has|by|at|is|it|will)(?= )")
_WORD = re.compile(r"[^\s.,:;!?'’\"“”«»()|-]{2,}")
_SPACED_WORD = re.compile("[A-Za-z\u00c0-\u0dff]{2,}")
# The detector refuses a text with any of these.
_REFUSED = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe-\U0010ffff]")
_NO_LANGUAGES = [code for _, code in pycld2.LANGUAGES if code.startswith(("xx", "zz"))]
_CODES = {"iw": "he", "jw": "jv", "zh-Hant": "zh"} | dict.fromkeys(
    ("un", "tlh", *_NO_LANGUAGES), UNKNOWN
)
# The detector mixes these up even in long texts, and they share most words.
_TWINS = {"bs": "hr", "sr": "hr", "sr-ME": "hr", "ms": "id", "nn": "no", "gl": "pt", "sco": "en"}

LANGUAGES = sorted({_CODES.get(code, code) for _, code in pycld2.LANGUAGES} | {UNKNOWN})
# For arrays. Twins have one number, so that their articles are counted and grouped together.
NUMBERS = {code: LANGUAGES.index(_TWINS.get(code, code)) for code in LANGUAGES}


class Settled(NamedTuple):
    languages: list[str]
    is_sure: list[bool]


def language_of(text: str) -> str:
    """The best guess from the text alone."""
    sample = text[:SAMPLE]
    return _evident(sample) or _detected(sample, guess=True)


def first_guess(sample: str) -> str:
    """UNKNOWN unless the sample shows its language."""
    return _evident(sample) or _detected(sample)


def commonest_language(texts: Iterable[str]) -> str:
    counts = Counter(language_of(text) for text in texts if text)
    return max(counts, key=counts.__getitem__, default=UNKNOWN)


def is_east_asian(text: str) -> bool:
    """Whether it is in Korean, Japanese or Chinese, whose characters are wide and say more."""
    return bool(_by_script(text))


class Languages:
    """Tells texts' languages, and learns which are usual, at each outlet and in all.

    A headline is too short to be sure of, so what is usual decides a close call.
    """

    def __init__(self) -> None:
        self._at_outlet: dict[str, Counter[str]] = defaultdict(Counter)
        self._in_script: dict[str, Counter[str]] = defaultdict(Counter)
        self._scripts: dict[str, str] = {}  # of each language, as first seen

    def of(self, texts: Sequence[str], outlets: Sequence[str]) -> list[str]:
        samples = [text[:SAMPLE] for text in texts]
        return self.settled(samples, list(map(first_guess, samples)), outlets).languages

    def settled(self, samples: list[str], guesses: list[str], outlets: Sequence[str]) -> Settled:
        """From the first SAMPLE characters of each text, and the `first_guess` at them."""
        self._learn(samples, guesses, outlets)
        usual = {outlet: self._usual_at(outlet) for outlet in set(outlets)}
        settled = Settled([], [])
        for sample, guess, outlet in zip(samples, guesses, outlets, strict=True):
            language, is_sure = self._settle(sample, guess, usual[outlet])
            settled.languages.append(language)
            settled.is_sure.append(is_sure)
        return settled

    def _learn(self, samples: list[str], found: list[str], outlets: Sequence[str]) -> None:
        if len(self._at_outlet) > _MOST_OUTLETS:
            self._at_outlet.clear()
        for (language, outlet), count in Counter(zip(found, outlets, strict=True)).items():
            if language == UNKNOWN:
                continue
            if language not in self._scripts:
                sample = samples[found.index(language)]
                self._scripts[language] = "" if _by_script(sample) else _script_of(sample)
            self._in_script[self._scripts[language]][language] += count
            if outlet:
                self._at_outlet[outlet][language] += count

    def _settle(self, sample: str, guess: str, usual: str) -> tuple[str, bool]:
        """The language, and whether it is sure."""
        if guess in (usual, "ko", "ja") and guess != UNKNOWN:
            return guess, True
        is_long = len(sample) > _SHORT
        if guess == "zh":  # a Japanese headline may do without kana
            return ("ja", False) if usual == "ja" and not is_long else (guess, is_long)
        script = self._scripts.get(guess) or _script_of(sample)
        if not script:
            return UNKNOWN, False
        if self._scripts.get(usual) == script:
            # The detector takes a text full of names for English, however long it is.
            is_clear = guess not in (UNKNOWN, "en") and is_long
            language = guess if is_clear else _most_worded(sample, [usual, guess])
            return language, language == usual or is_long
        seen = self._in_script[script]
        is_rare = seen[guess] < max(_RARE * seen.total(), 2)
        if guess != UNKNOWN and (is_long or not is_rare) and (guess != "en" or len(seen) == 1):
            return guess, is_long or seen[guess] > 1
        rivals = [code for code, n in seen.most_common(_RIVALS) if n >= _RARE * seen.total()]
        first = guess if guess != UNKNOWN else _detected(sample, guess=True)
        # Where no function word decides, a mere guess at plain letters gives way to what is usual.
        holds = first != UNKNOWN and (first in rivals or first == guess or not sample.isascii())
        language = _most_worded(sample, [first, *rivals] if holds else [*rivals, first])
        return language, language == guess and (is_long or seen[guess] > 1)

    def _usual_at(self, outlet: str) -> str:
        seen = self._at_outlet.get(outlet)
        if seen and seen.total() > 1:
            language = max(seen, key=seen.__getitem__)
            if seen[language] >= _OUTLET_SHARE * seen.total():
                return language
        return UNKNOWN


def _evident(sample: str) -> str:
    """The language where a glance tells it, ten times as fast as the detector would; else nothing."""
    if sample.isascii() or not _FOREIGN_TO_ENGLISH.search(sample):
        word = _ENGLISH_WORD.search(sample)
        return "en" if word and len(_LIKELY_ENGLISH.findall(sample)) > 1 else ""
    return _by_script(sample)


def _by_script(sample: str) -> str:
    """Korean, Japanese or Chinese, if its characters outnumber other scripts' words."""
    if sample.isascii() or not _EAST_ASIAN.search(sample):
        return ""
    if _KOREAN_START.match(sample):  # spares the counting
        return "ko"
    sample = sample[:100]
    hangul, kana, han = (len("".join(run.findall(sample))) for run in (_HANGUL, _KANA, _HAN))
    east_asian = hangul + kana + han
    if 4 * east_asian < len(sample) and east_asian < len(_SPACED_WORD.findall(sample)):
        return ""
    # Both of the others write with Chinese characters too.
    if 10 * hangul > han and hangul >= kana:
        return "ko"
    return "ja" if 10 * kana > han else "zh" if han else ""


def _detected(sample: str, *, guess: bool = False) -> str:
    clean = sample if sample.isprintable() else _REFUSED.sub(" ", sample)
    code: str = pycld2.detect(clean, isPlainText=True, bestEffort=guess)[2][0][1]
    return _CODES.get(code, code)


def _most_worded(sample: str, languages: list[str]) -> str:
    """The language whose function words the sample has most of; of equals, the first."""
    words = set(_WORD.findall(respelled(sample).lower()))
    return max(languages, key=lambda language: len(words & stopwords(language)))


def _script_of(sample: str) -> str:
    letters = sorted(filter(str.isalpha, sample))
    return unicodedata.name(letters[len(letters) // 2], "").partition(" ")[0] if letters else ""
