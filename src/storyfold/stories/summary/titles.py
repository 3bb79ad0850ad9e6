"""The words of a story's titles, and how widely the story uses each."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from storyfold.model import Article
from storyfold.text.furniture.bodies import clean_body
from storyfold.text.furniture.bylines import without_dateline
from storyfold.text.languages.korean import without_particle
from storyfold.text.languages.words import title_words
from storyfold.text.unicode import single_spaced

_MOST_TITLES = 200  # read of one story
LONGEST_TITLE = 400  # characters
FEW_OUTLETS = 2  # with no more in a story, titles count instead of outlets
_EXCERPT = 80  # characters of a body that stand for a title, if no article has one

Words = dict[str, str]  # a word's key -> the word as written


class StoryTitles(NamedTuple):
    """What a story's keywords are chosen from."""

    words: dict[str, Words]  # of each distinct title, the earliest first
    uses: dict[str, int]  # for each word's key, how many outlets or titles use it


def titles_of(members: Sequence[Article], shown: Sequence[str], language: str) -> StoryTitles:
    """Read a story, given its members earliest first and their titles as they would be shown."""
    titled = [row for row, title in enumerate(shown) if title]
    if not titled:
        return _excerpt_as_title(excerpt_of(members), language)
    titled = titled[:: len(titled) // _MOST_TITLES + 1]
    titles = [shown[row] for row in titled]
    if len(titles) == 1:
        return _only_title(titles[0], _words(titles[0], language))
    words = words_of_titles(titles, language)
    # An outlet counts once for a word, so that its hundred photo captions do not name the story.
    outlets = [members[row].outlet for row in titled]
    users = outlets if len(set(outlets)) > FEW_OUTLETS else titles
    used = dict.fromkeys(
        (user, word) for user, title in zip(users, titles, strict=True) for word in words[title]
    )
    return StoryTitles(words, Counter(word for _, word in used))


def words_of_titles(titles: Sequence[str], language: str) -> dict[str, Words]:
    """Those of each title. Some Korean particles are told only by the other titles."""
    words = {title: _words(title, language) for title in titles}
    return _without_particles(words) if language == "ko" else words


def excerpt_of(members: Sequence[Article]) -> str:
    """What stands for the title of a story whose articles have none."""
    longest = max(members, key=lambda member: len(member.body))
    body = single_spaced(clean_body(longest.body))
    return body if len(body) <= _EXCERPT else body[:_EXCERPT] + "…"


def _excerpt_as_title(excerpt: str, language: str) -> StoryTitles:
    whole_words = excerpt
    if len(excerpt) > _EXCERPT:
        whole_words = excerpt.rpartition(" ")[0] or excerpt
    return _only_title(excerpt, _words(whole_words, language))


def _only_title(title: str, words: Words) -> StoryTitles:
    return StoryTitles({title: words}, dict.fromkeys(words, 1))


def _words(title: str, language: str) -> Words:
    return title_words(without_dateline(title[:LONGEST_TITLE]), language)


def _without_particles(titles: dict[str, Words]) -> dict[str, Words]:
    """Cut off each last syllable that may be a particle, if the word is also seen without it."""
    seen = {key for words in titles.values() for key in words}
    cut = {key for key in seen if key[:-1] in seen and without_particle(key) != key}

    def bare(key: str, written: str) -> tuple[str, str]:
        return (key[:-1], written[:-1]) if key in cut else (key, written)

    return {
        title: words if cut.isdisjoint(words) else dict(map(bare, words, words.values()))
        for title, words in titles.items()
    }
