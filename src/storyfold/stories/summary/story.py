"""What is shown of a story: a representative headline, keywords, outlets and times."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from operator import attrgetter

from storyfold.model import Article, Member, Story
from storyfold.text.keywords import title_words, without_particle
from storyfold.text.news import clean_body, clean_title
from storyfold.text.unicode import single_spaced

_KEYWORDS = 5
_MOST_TITLES = 200  # read of one story
_EXCERPT = 80

Words = dict[str, str]  # in lower case -> as written


def summarised(groups: Mapping[str, Sequence[Member]]) -> list[Story]:
    """A story for each group. Words that many of the groups use make poorer keywords."""
    ordered = {story: sorted(members, key=by_time) for story, members in groups.items()}
    read = {story: _read(members) for story, members in ordered.items()}
    uses = Counter(word for _, votes in read.values() for word in votes)
    stories = []
    for story, members in ordered.items():
        titles, votes = read[story]
        scores = {
            word: n * math.log(1 + (len(groups) + 9) / uses[word]) for word, n in votes.items()
        }
        times = [member.published for member in members if member.published]
        stories.append(
            Story(
                id=story,
                title=_headline(titles, votes),
                keywords=_keywords(titles, scores, votes),
                outlets=tuple(dict.fromkeys(filter(None, map(attrgetter("outlet"), members)))),
                first=min(times, default=None),
                last=max(times, default=None),
                members=tuple(members),
            )
        )
    return stories


def folded(members: Sequence[Member]) -> list[tuple[Member, list[Member]]]:
    """Each original with its copies. A copy whose original is elsewhere stands as one."""
    originals = {member.id for member in members if member.duplicate_of is None}
    families: dict[str, list[Member]] = {
        m.id: [] for m in members if m.duplicate_of not in originals
    }
    for member in members:
        if member.duplicate_of in originals:
            families[member.duplicate_of].append(member)
    return [(member, families[member.id]) for member in members if member.id in families]


def by_time(article: Article) -> float:
    """The key that sorts articles earliest first and undated last."""
    return article.published.timestamp() if article.published else math.inf


def _read(members: Sequence[Member]) -> tuple[dict[str, Words], Counter[str]]:
    """The distinct titles with their words, and for each word how widely the story uses it."""
    titled = [member for member in members if member.title.strip()]
    if not titled:
        lead = single_spaced(clean_body(max(members, key=lambda m: len(m.body)).body))
        excerpt = lead if len(lead) <= _EXCERPT else lead[:_EXCERPT] + "…"
        return {excerpt: (words := _words(excerpt))}, Counter(list(words))
    titled = titled[:: len(titled) // _MOST_TITLES + 1]
    cleaned = [(member.outlet, clean_title(member.title, member.outlet)) for member in titled]
    titles = {title: _words(title) for _, title in cleaned}
    bare = {word for words in titles.values() for word in words}
    for title, words in titles.items():
        titles[title] = dict(
            (stem, without_particle(written))
            if (stem := without_particle(word)) in bare
            else (word, written)
            for word, written in words.items()
        )
    # An outlet counts once for a word, so that its hundred photo captions do not name the story.
    voters = {outlet for outlet, _ in cleaned}
    said = dict.fromkeys(
        (outlet if len(voters) > 2 else title, word)
        for outlet, title in cleaned
        for word in titles[title]
    )
    return titles, Counter(word for _, word in said)


def _words(title: str) -> Words:
    return {word.lower(): word for word in title_words(title[:400])}


def _headline(titles: Mapping[str, Words], votes: Counter[str]) -> str:
    """The title that has the most of what the others say, and the least else; the earliest of equals."""

    def fit(title: str) -> float:
        cut_off = title.endswith(("...", "…"))
        return (
            sum(votes[word] for word in titles[title])
            / math.sqrt(len(titles[title]) + 2)
            / (1 + cut_off)
        )

    return max(titles, key=fit)


def _keywords(
    titles: Mapping[str, Words], scores: Mapping[str, float], votes: Counter[str]
) -> tuple[str, ...]:
    chosen: list[str] = []
    needed = min(2, max(votes.values(), default=0))
    for word in sorted(scores, key=lambda word: -scores[word]):
        repeats = any(other.startswith(word) or word.startswith(other) for other in chosen)
        if votes[word] >= needed and not repeats and len(chosen) < _KEYWORDS:
            chosen.append(word)
    spellings = (Counter(w[word] for w in titles.values() if word in w) for word in chosen)
    return tuple(counts.most_common(1)[0][0] for counts in spellings)
