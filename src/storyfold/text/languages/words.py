"""The whole words of a title that could name an event, in any language."""

import re
import unicodedata
from collections.abc import Collection
from functools import cache

from storyfold.text.languages import noise
from storyfold.text.languages.korean import noun_in
from storyfold.text.languages.spelling import respelled
from storyfold.text.languages.stopwords import stopwords

_HAN, _HANGUL, _KANA = "\u3400-\u9fff々", "가-힣", "\u3041-\u30ff"
_LONGEST = 24  # characters; a longer run is a phrase in a script without spaces

_PLAIN = frozenset(
    noise.ENGLISH
    + """against amid back down first get gets how inc corp ltd like make may new news now one
    say see set sets take two use via vs way year years don doesn didn isn won ever every much
    many must need next still yet while without why know things live latest update updates
    pct mln bln dlr dlrs cts qtr shr shrs qtly stg avg revs mths sees net jan feb sept oct nov dec
    오늘 내일 어제 올해 내년 지난해 이번 관련 최대 이후 이상 사실상 기자 뉴스 진짜 절대 지금 내달 오전 오후
    什么 怎么 如何 为何 为什么 这些 这个 那些 哪些 一个 没有 不是 可以 可能 已经 还是 就是 我们 你们 他们
    今日 今天 昨日 刚刚 最新 重磅 来了 背后 到底 究竟 或将 将会 进行 成为 表示 关于
    速報 発表 可能性 ニュース 写真 動画""".split()
)
_UNIT = 3  # letters; so short a word right after a number is its unit
# jieba's tags for nouns, names, abbreviations, verbs and set phrases.
_NAMING_TAGS = ("n", "j", "v", "l", "i", "s", "an", "x", "b")
_NOUN_TAGS = ("n", "j", "x")
_VERB_KANA = re.compile("[いきりみげっわえけめちびくぐむるうれ]|し(?![たてなま])")


def title_words(title: str, language: str) -> dict[str, str]:
    """In order, by key and as written, less function words, units, particles and Korean verbs."""
    found: list[str] = []
    for number, han, after, korean, katakana, other in _word_pattern().findall(title):
        if other:
            if (
                not (number.endswith("-") or (number and len(other) <= _UNIT))
                and len(other) <= _LONGEST
            ):
                found.append(other)
        elif korean:
            found.append("" if number else noun_in(korean))
        elif katakana:
            found.append(katakana)
        elif language in ("ja", "ko"):
            found.append(_kanji_word(han, after, is_counted=bool(number)))
        else:
            found += _chinese_words(han)
    plain = _plain_words(language)
    pairs = zip(word_keys(found), found, strict=True)
    return {key: word for key, word in pairs if len(key) > 1 and key not in plain}


def word_keys(words: Collection[str]) -> list[str]:
    """The same for every spelling of a word."""
    return respelled(" ".join(words)).lower().split(" ")[: len(words)]


@cache
def _plain_words(language: str) -> frozenset[str]:
    return frozenset(word_keys(_PLAIN)) | stopwords(language)


@cache
def _word_pattern() -> re.Pattern[str]:
    """Its groups are a digit before the word, and the word by its script, with any kana after Han."""
    # To `re`, a vowel sign is no part of a word.
    codes = range(0x300, 0x2000)
    marks = "".join(char for char in map(chr, codes) if unicodedata.category(char)[0] == "M")
    letter = rf"[^\W\d_{_HAN}{_HANGUL}{_KANA}]"
    run = rf"(?:[^\W_{_HAN}{_HANGUL}{_KANA}]++|[{marks}\u00ad\u200c\u200d]++)"
    # A hyphen, or the quotation mark within a Hebrew abbreviation.
    joint = r'(?:-|(?<=[\u05d0-\u05ea])["\u05f4](?=[\u05d0-\u05ea]\b))'
    ending = r"(?:(?<=\w{3})(?<!qu)['’][a-zçğıöşü]{1,6}\b)?"  # Trump's, Erdoğan'ın
    return re.compile(
        rf"(\d(?:[ -](?=[A-Za-z]))?)?(?:([{_HAN}]{{2,}}+(?![{_HANGUL}]))(?=([\u3041-\u3096]{{0,2}}))"
        rf"|((?:[A-Za-z][A-Za-z0-9]{{0,15}})?[{_HANGUL}][{_HANGUL}A-Za-z0-9]*)"
        r"|([\u30a1-\u30fa][\u30a1-\u30fc]*[\u30a1-\u30fa\u30fc])"
        rf"|((?:[A-Z]\.){{2,}}|(?:O['’])?{letter}{run}++(?:{joint}{run}++)*+){ending})"
    )


def _chinese_words(run: str) -> list[str]:
    import rjieba  # loads its dictionary, which only Chinese titles should pay for

    # Its dictionary is of simplified characters, which stand one for one.
    words: list[str] = []
    start, loose, follows_noun = 0, "", False
    for word, tag in rjieba.tag(respelled(run)):
        written, is_noun = run[start : start + len(word)], tag.startswith(_NOUN_TAGS)
        # A lone noun character was cut off a name that the dictionary lacks: 区块链, 财联社.
        is_part = is_noun and len(word) == 1
        if is_part and follows_noun:
            words[-1] += written
        elif len(word) > 1 and tag.startswith(_NAMING_TAGS):
            words.append(loose + written if is_noun and len(word) == 2 else written)
        loose = written if is_part and not follows_noun else ""
        start, follows_noun = start + len(word), is_noun and len(word) == 2
    return words


def _kanji_word(run: str, after: str, *, is_counted: bool) -> str:
    """Less the counter that follows a number, and the stem of a verb that goes on in kana."""
    if _VERB_KANA.match(after):  # the stem may be two characters long, so little can be trusted
        return run[is_counted:-1] if len(run) > 4 else ""
    return run[is_counted:]
