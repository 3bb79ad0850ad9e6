"""Which language a text is in, as an ISO 639 code or "other"."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pycld2

UNKNOWN = "other"
SAMPLE = 240  # characters of a text that are read

_SHORT = 160  # characters; the detector is seldom wrong about a longer text
_OUTLET_SHARE = 0.7  # of its items, for an outlet to count as writing in one language
_RARE = 0.02  # a language with less than this share of a script's texts may be a wrong guess
_MOST_OUTLETS = 50_000

_HANGUL = re.compile("[\uac00-\ud7a3\u1100-\u11ff]+")
_KANA = re.compile("[\u3041-\u30fa]+")
_HAN = re.compile("[\u4e00-\u9fff]+")
_EAST_ASIAN = re.compile("[\uac00-\ud7a3\u1100-\u11ff\u3041-\u30fa\u4e00-\u9fff]")
_SPACED_WORD = re.compile("[A-Za-z\u00c0-\u0dff]{2,}")
# The detector refuses a text with any of these.
_REFUSED = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe-\U0010ffff]")
_CODES = {"iw": "he", "jw": "jv", "zh-Hant": "zh"} | dict.fromkeys(
    ("un", "xxx", "xx-Bugi", "xx-Goth", "zzp", "tlh"), UNKNOWN
)
_DETECTOR_CODES = {"he": "iw", "jv": "jw"}
# The detector mixes these up even in long texts, and they share most words.
_TWINS = {"bs": "hr", "sr": "hr", "sr-ME": "hr", "ms": "id", "nn": "no", "gl": "pt", "sco": "en"}

LANGUAGES = sorted({_CODES.get(code, code) for _, code in pycld2.LANGUAGES} | {UNKNOWN})
# For arrays. Twins have one number, so that their articles are counted and grouped together.
NUMBERS = {code: LANGUAGES.index(_TWINS.get(code, code)) for code in LANGUAGES}


class Guess(NamedTuple):
    language: str
    is_sure: bool


def language_of(text: str) -> str:
    """The best guess from the text alone."""
    sample = text[:SAMPLE]
    return _by_script(sample) or _detected(sample, guess=True)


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
        return [guess.language for guess in self.guesses(texts, outlets)]

    def guesses(self, texts: Sequence[str], outlets: Sequence[str]) -> list[Guess]:
        samples = [text[:SAMPLE] for text in texts]
        found = [_by_script(sample) or _detected(sample) for sample in samples]
        self._learn(samples, found, outlets)
        return list(map(self._settled, samples, found, outlets))

    def _learn(self, samples: list[str], found: list[str], outlets: Sequence[str]) -> None:
        if len(self._at_outlet) > _MOST_OUTLETS:
            self._at_outlet.clear()
        for sample, language, outlet in zip(samples, found, outlets, strict=True):
            if language == UNKNOWN:
                continue
            if language not in self._scripts:
                self._scripts[language] = "" if _by_script(sample) else _script_of(sample)
            self._in_script[self._scripts[language]][language] += 1
            if outlet:
                self._at_outlet[outlet][language] += 1

    def _settled(self, sample: str, found: str, outlet: str) -> Guess:
        if found in ("ko", "ja") or (found != UNKNOWN and len(sample) > _SHORT):
            return Guess(found, True)
        usual = self._usual_at(outlet)
        if found == "zh":  # a Japanese headline may do without kana
            return Guess("ja", False) if usual == "ja" else Guess(found, usual == found)
        if usual == found != UNKNOWN:
            return Guess(found, True)
        if not (script := _script_of(sample)):
            return Guess(UNKNOWN, False)
        if self._scripts.get(usual) == script:
            leaning = _leaning(sample, usual)
            return Guess(leaning, leaning == usual)
        guess = _detected(sample, guess=True) if found == UNKNOWN else found
        seen = self._in_script[script]
        if seen and seen[guess] < max(_RARE * seen.total(), 1):
            return Guess(_leaning(sample, max(seen, key=seen.__getitem__)), False)
        return Guess(guess, found != UNKNOWN and seen[found] > 1)

    def _usual_at(self, outlet: str) -> str:
        seen = self._at_outlet.get(outlet)
        if seen and seen.total() > 1:
            language = max(seen, key=seen.__getitem__)
            if seen[language] >= _OUTLET_SHARE * seen.total():
                return language
        return UNKNOWN


def _by_script(sample: str) -> str:
    """Korean, Japanese or Chinese, if its characters outnumber other scripts' words."""
    if sample.isascii() or not _EAST_ASIAN.search(sample):
        return ""
    sample = sample[:100]
    hangul, kana, han = (len("".join(run.findall(sample))) for run in (_HANGUL, _KANA, _HAN))
    east_asian = hangul + kana + han
    if 4 * east_asian < len(sample) and east_asian < len(_SPACED_WORD.findall(sample)):
        return ""
    # Both of the others write with Chinese characters too.
    if 10 * hangul > han and hangul >= kana:
        return "ko"
    return "ja" if 10 * kana > han else "zh" if han else ""


def _detected(sample: str, *, guess: bool = False, hint: str | None = None) -> str:
    options = {"hintLanguage": _DETECTOR_CODES.get(hint, hint)} if hint else {}
    clean = _REFUSED.sub(" ", sample)
    _, _, (best, *_) = pycld2.detect(clean, isPlainText=True, bestEffort=guess, **options)
    return _CODES.get(best[1], str(best[1]))


def _leaning(sample: str, usual: str) -> str:
    """The usual language, unless the text shows another even to a detector that expects that one."""
    found = _detected(sample, hint=usual)
    return usual if found == UNKNOWN else found


def _script_of(sample: str) -> str:
    letters = sorted(filter(str.isalpha, sample))
    return unicodedata.name(letters[len(letters) // 2], "").partition(" ")[0] if letters else ""
