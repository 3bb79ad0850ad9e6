"""Each language's function words, for when there are too few articles to count them.

Every list that may be changed is here. Those of `noise` are part of the fingerprints, and may not.
"""

import re
from collections.abc import Iterable
from functools import cache

import stopwordsiso

from storyfold.text.languages import noise
from storyfold.text.languages.spelling import respelled

# The lists of stopwordsiso that a language uses, where that is not just its own.
_LISTS_USED = {
    # These have none, and take the nearest.
    "be": ("ru",),
    "bs": ("hr",),
    "mk": ("bg",),
    "nn": ("no",),
    "sr": ("hr",),
    "uk": ("uk", "ru"),  # its own is short
}
# These have no spaced function words of their own. Their particles are in `noise`.
EAST_ASIAN = ("ko", "ja", "zh")
_SHORT = 3  # letters
_FULL_LIST = 100  # words

# Words of titles that name no event, and so are no keywords in any language.
_NEVER_KEYWORDS = frozenset(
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


@cache
def stopwords(language: str) -> frozenset[str]:
    """Its list, in one spelling and in lower case. Lists are broad: some of their words matter."""
    if language == "en":  # its list has "fire", "bill" and "Microsoft"
        return frozenset(noise.ENGLISH)
    listed = stopwordsiso.stopwords(_LISTS_USED.get(language, language))
    return _in_one_spelling(listed)


@cache
def non_keywords(language: str) -> frozenset[str]:
    """The words that are never a story's keywords, in one spelling and in lower case."""
    return _in_one_spelling(_NEVER_KEYWORDS) | stopwords(language)


def lacks_list(language: str) -> bool:
    """Whether so few of its function words are listed that short words must stand for them."""
    return len(stopwords(language)) < _FULL_LIST


def without_thai_particles(text: str) -> str:
    """The text with a space for each Thai function word, since those touch the other words."""
    return _thai_particle().sub(" ", text)


@cache
def _thai_particle() -> re.Pattern[str]:
    longest_first = sorted(stopwords("th"), key=lambda word: (-len(word), word))
    return re.compile("|".join(longest_first))


@cache
def function_words(language: str) -> frozenset[str]:
    """The spaced words that never matter: a list's short ones, or else those of English."""
    if language == "vi":  # without its tone marks, each stands for several others
        return frozenset()
    if language == "en" or language in EAST_ASIAN or not stopwords(language):
        return stopwords("en")
    return frozenset(word for word in stopwords(language) if len(word) <= _SHORT)


@cache
def weak_words(language: str) -> frozenset[str]:
    """The spaced words that seldom matter."""
    return frozenset() if language in EAST_ASIAN else stopwords(language)


def _in_one_spelling(words: Iterable[str]) -> frozenset[str]:
    return frozenset(respelled(word).lower() for word in words)
