"""The words of a story's titles, and how widely the story uses each."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from storyfold.model import Member
from storyfold.text.languages.korean import without_particle
from storyfold.text.languages.words import title_words
from storyfold.text.news import clean_body, clean_title, without_dateline
from storyfold.text.unicode import single_spaced

_MOST_TITLES = 200  # read of one story
_LONGEST_TITLE, _EXCERPT = 400, 80  # characters

Words = dict[str, str]  # a word's key -> the word as written


class Titles(NamedTuple):
    words: dict[str, Words]  # of each distinct title, the earliest first
    votes: dict[str, int]  # for each word, the outlets or titles that use it


def titles_of(members: Sequence[Member], language: str) -> Titles:
    titled = [member for member in members if member.title.strip()]
    if not titled:
        lead = single_spaced(clean_body(max(members, key=lambda member: len(member.body)).body))
        excerpt = lead if len(lead) <= _EXCERPT else lead[:_EXCERPT] + "…"
        whole = excerpt if excerpt == lead else excerpt.rpartition(" ")[0] or excerpt
        words = _words(whole, language)
        return Titles({excerpt: words}, dict.fromkeys(words, 1))
    titled = titled[:: len(titled) // _MOST_TITLES + 1]
    cleaned = [(member.outlet, clean_title(member.title, member.outlet)) for member in titled]
    titles = {title: _words(title, language) for _, title in cleaned}
    if len(cleaned) == 1:
        return Titles(titles, dict.fromkeys(titles[cleaned[0][1]], 1))
    if language == "ko":
        titles = _without_particles(titles)
    # An outlet counts once for a word, so that its hundred photo captions do not name the story.
    voters = {outlet for outlet, _ in cleaned}
    said = dict.fromkeys(
        (outlet if len(voters) > 2 else title, word)
        for outlet, title in cleaned
        for word in titles[title]
    )
    return Titles(titles, Counter(word for _, word in said))


def _words(title: str, language: str) -> Words:
    return title_words(without_dateline(title[:_LONGEST_TITLE]), language)


def _without_particles(titles: dict[str, Words]) -> dict[str, Words]:
    """A last syllable that may be a particle is one if the word is also seen without it."""
    seen = {key for words in titles.values() for key in words}
    cut = {key for key in seen if key[:-1] in seen and without_particle(key) != key}

    def bare(key: str, written: str) -> tuple[str, str]:
        return (key[:-1], written[:-1]) if key in cut else (key, written)

    return {
        title: words if cut.isdisjoint(words) else dict(map(bare, words, words.values()))
        for title, words in titles.items()
    }
