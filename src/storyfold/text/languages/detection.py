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
NOT_OTHER = ("en", "ja", "ko", "zh")  # the filter "other" has always meant all but these
LANGUAGE_SAMPLE = 180  # characters of a text that are read

_SHORT = 150  # characters; the detector is seldom wrong about a longer text
_OUTLET_SHARE = 0.7  # of its items, for an outlet to count as writing in one language
_RARE = 0.02  # a language with less than this share of a script's texts may be a wrong guess
_RIVALS = 8  # the commonest languages of a script, against which a doubtful guess is held
_MOST_OUTLETS = 50_000
_COUNTED = 100  # characters of a sample among which scripts are counted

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
LANGUAGE_NUMBERS = {code: LANGUAGES.index(_TWINS.get(code, code)) for code in LANGUAGES}


class Verdict(NamedTuple):
    """A text's language, once its outlet and the other texts have been considered."""

    language: str
    is_sure: bool


# Nearly every text gets one of these, so they are made once.
_SURE = {code: Verdict(code, is_sure=True) for code in LANGUAGES}


def language_of(text: str) -> str:
    """The best guess from the text alone."""
    sample = text[:LANGUAGE_SAMPLE]
    return _evident(sample) or _detected(sample, best_effort=True)


def first_guess(sample: str) -> str:
    """The language that the sample plainly shows, or else UNKNOWN."""
    return _evident(sample) or _detected(sample)


def commonest_language(texts: Iterable[str]) -> str:
    """The language of most of the texts, each taken alone."""
    counts = Counter(language_of(text) for text in texts if text)
    return max(counts, key=counts.__getitem__, default=UNKNOWN)


def is_east_asian(text: str) -> bool:
    """Whether it is in Korean, Japanese or Chinese, whose characters are wide and say more."""
    return bool(_east_asian_language(text))


class LanguageDetector:
    """Tells texts' languages, and learns which are usual, at each outlet and in all.

    A headline is too short to be sure of, so what is usual decides a close call.
    """

    def __init__(self) -> None:
        self._at_outlet: dict[str, Counter[str]] = defaultdict(Counter)
        self._in_script: dict[str, Counter[str]] = defaultdict(Counter)
        self._scripts: dict[str, str] = {}  # of each language, as first seen

    def of(self, texts: Sequence[str], outlets: Sequence[str]) -> list[str]:
        """Learn from the texts, and give each one's language."""
        samples = [text[:LANGUAGE_SAMPLE] for text in texts]
        guesses = [first_guess(sample) for sample in samples]
        return [verdict.language for verdict in self.verdicts(samples, guesses, outlets)]

    def verdicts(
        self, samples: list[str], guesses: list[str], outlets: Sequence[str]
    ) -> list[Verdict]:
        """Do as `of` does, given the start of each text and the `first_guess` at it."""
        self._learn(samples, guesses, outlets)
        usual = {outlet: self._usual_at(outlet) for outlet in set(outlets)}
        return [
            self._verdict(sample, guess, usual[outlet])
            for sample, guess, outlet in zip(samples, guesses, outlets, strict=True)
        ]

    def _learn(self, samples: list[str], guesses: list[str], outlets: Sequence[str]) -> None:
        if len(self._at_outlet) > _MOST_OUTLETS:
            self._at_outlet.clear()
        for (language, outlet), count in Counter(zip(guesses, outlets, strict=True)).items():
            if language == UNKNOWN:
                continue
            if language not in self._scripts:
                sample = samples[guesses.index(language)]
                self._scripts[language] = "" if _east_asian_language(sample) else _script_of(sample)
            self._in_script[self._scripts[language]][language] += count
            if outlet:
                self._at_outlet[outlet][language] += count

    def _verdict(self, sample: str, guess: str, usual: str) -> Verdict:
        """Weigh the guess against `usual`, the language of the sample's outlet."""
        if guess in (usual, "ko", "ja") and guess != UNKNOWN:
            return _SURE[guess]
        is_long = len(sample) > _SHORT
        if guess == "zh":
            if usual == "ja" and not is_long:  # a Japanese headline may do without kana
                return Verdict("ja", is_sure=False)
            return Verdict(guess, is_long)
        script = self._scripts.get(guess) or _script_of(sample)
        if not script:
            return Verdict(UNKNOWN, is_sure=False)
        if self._scripts.get(usual) != script:
            return _verdict_in_script(sample, guess, self._in_script[script])
        # The detector takes a text full of names for English, however long it is.
        is_clear = guess not in (UNKNOWN, "en") and is_long
        language = guess if is_clear else _by_function_words(sample, [usual, guess])
        return Verdict(language, language == usual or is_long)

    def _usual_at(self, outlet: str) -> str:
        seen = self._at_outlet.get(outlet)
        if seen and seen.total() > 1:
            language = max(seen, key=seen.__getitem__)
            if seen[language] >= _OUTLET_SHARE * seen.total():
                return language
        return UNKNOWN


def _verdict_in_script(sample: str, guess: str, seen: Counter[str]) -> Verdict:
    """Weigh the guess against `seen`, the number of texts in each language of the same script."""
    is_long = len(sample) > _SHORT
    is_sure = is_long or seen[guess] > 1
    least_common = _RARE * seen.total()
    is_rare = seen[guess] < max(least_common, 2)
    is_doubtful_english = guess == "en" and len(seen) != 1
    if guess != UNKNOWN and (is_long or not is_rare) and not is_doubtful_english:
        return Verdict(guess, is_sure)
    rivals = [code for code, count in seen.most_common(_RIVALS) if count >= least_common]
    best = guess if guess != UNKNOWN else _detected(sample, best_effort=True)
    # Where no function word decides, a mere guess at plain letters gives way to what is usual.
    wins_ties = best != UNKNOWN and (best in rivals or best == guess or not sample.isascii())
    language = _by_function_words(sample, [best, *rivals] if wins_ties else [*rivals, best])
    return Verdict(language, language == guess and is_sure)


def _evident(sample: str) -> str:
    """The language where a glance tells it, ten times as fast as the detector would; else nothing."""
    if sample.isascii() or not _FOREIGN_TO_ENGLISH.search(sample):
        word = _ENGLISH_WORD.search(sample)
        return "en" if word and len(_LIKELY_ENGLISH.findall(sample)) > 1 else ""
    return _east_asian_language(sample)


def _east_asian_language(sample: str) -> str:
    """Korean, Japanese or Chinese, if its characters outnumber other scripts' words."""
    if sample.isascii() or not _EAST_ASIAN.search(sample):
        return ""
    if _KOREAN_START.match(sample):  # spares the counting
        return "ko"
    sample = sample[:_COUNTED]
    hangul, kana, han = (len("".join(run.findall(sample))) for run in (_HANGUL, _KANA, _HAN))
    east_asian = hangul + kana + han
    if 4 * east_asian < len(sample) and east_asian < len(_SPACED_WORD.findall(sample)):
        return ""
    # Both of the others write with Chinese characters too.
    if 10 * hangul > han and hangul >= kana:
        return "ko"
    if 10 * kana > han:
        return "ja"
    return "zh" if han else ""


def _detected(sample: str, *, best_effort: bool = False) -> str:
    clean = sample if sample.isprintable() else _REFUSED.sub(" ", sample)
    _, _, ranking = pycld2.detect(clean, isPlainText=True, bestEffort=best_effort)
    code: str
    _, code, _, _ = ranking[0]
    return _CODES.get(code, code)


def _by_function_words(sample: str, languages: list[str]) -> str:
    """The language whose function words the sample has most of; of equals, the first."""
    words = set(_WORD.findall(respelled(sample).lower()))
    return max(languages, key=lambda language: len(words & stopwords(language)))


def _script_of(sample: str) -> str:
    """The script of the sample's median letter, such as "LATIN"; nothing if it has no letters."""
    letters = sorted(filter(str.isalpha, sample))
    if not letters:
        return ""
    median = letters[len(letters) // 2]
    return unicodedata.name(median, "").partition(" ")[0]
