"""From groups of articles to stories, each with its headline, keywords, outlets and times."""

import math
from collections.abc import Mapping, Sequence
from statistics import mode

from storyfold.model import Article, Member, Story
from storyfold.stories.summary.headline import headline_of
from storyfold.stories.summary.keywords import Keywords
from storyfold.stories.summary.origins import first_outlet
from storyfold.stories.summary.titles import titles_of
from storyfold.text.languages.detection import UNKNOWN, commonest_language
from storyfold.text.news import clean_title


def summarised(groups: Mapping[str, Sequence[Member]]) -> list[Story]:
    """A story for each group."""
    ordered = {story: sorted(members, key=by_time) for story, members in groups.items()}
    languages = {story: _language_of(members) for story, members in ordered.items()}
    titles = {story: titles_of(members, languages[story]) for story, members in ordered.items()}
    keywords = {
        language: Keywords(titles[story] for story in ordered if languages[story] == language)
        for language in set(languages.values())
    }
    stories = []
    for story, members in ordered.items():
        times = [member.published for member in members if member.published]
        stories.append(
            Story(
                id=story,
                title=headline_of(titles[story]),
                keywords=keywords[languages[story]].of(titles[story]),
                outlets=_outlets_of(members),
                first=min(times, default=None),
                last=max(times, default=None),
                members=tuple(members),
                language=languages[story],
            )
        )
    return stories


def headline_for(members: Sequence[Member]) -> str:
    """The title that `summarised` would give the story, at less cost."""
    if len(members) == 1 and members[0].title.strip():
        return clean_title(members[0].title, members[0].outlet)
    ordered = sorted(members, key=by_time)
    return headline_of(titles_of(ordered, _language_of(ordered)))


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


def _language_of(members: Sequence[Member]) -> str:
    if known := [member.language for member in members if member.language not in ("", UNKNOWN)]:
        return mode(known)
    return commonest_language(member.title or member.body for member in members[:20])


def _outlets_of(members: Sequence[Member]) -> tuple[str, ...]:
    outlets = list(dict.fromkeys(member.outlet for member in members if member.outlet))
    if len(outlets) > 1 and (first := first_outlet(members)):
        outlets.sort(key=lambda outlet: outlet != first)
    return tuple(outlets)
