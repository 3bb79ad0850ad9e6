"""From groups of articles to stories, each with its headline, keywords, outlets and times."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import mode

import numpy as np

from storyfold.model import Article, Member, Story, published_seconds
from storyfold.stories.summary.headline import StoryRows, headlines_of
from storyfold.stories.summary.keywords import KeywordChooser
from storyfold.stories.summary.origins import first_outlet
from storyfold.stories.summary.titles import StoryTitles, titles_of
from storyfold.text.furniture.titles import clean_title
from storyfold.text.languages.detection import UNKNOWN, commonest_language

_LANGUAGE_SAMPLE = 20  # articles read for a story's language, if none of theirs is known


def summarised(groups: Mapping[str, Sequence[Member]]) -> list[Story]:
    """Make a story of each group of articles, with the group's key as its id."""
    ordered = {story: sorted(members, key=by_time) for story, members in groups.items()}
    languages = {story: language_of_story(members) for story, members in ordered.items()}
    shown = {
        story: [clean_title(member.title, member.outlet) for member in members]
        for story, members in ordered.items()
    }
    headlines = _headlines(ordered, shown)
    titles = {
        story: titles_of(members, shown[story], languages[story])
        for story, members in ordered.items()
    }
    choosers = _keyword_choosers(titles, languages)
    stories = []
    for story, members in ordered.items():
        language = languages[story]
        times = [member.published for member in members if member.published]
        stories.append(
            Story(
                id=story,
                title=headlines[story],
                keywords=choosers[language].keywords_of(titles[story]),
                outlets=_outlets_of(members),
                first=min(times, default=None),
                last=max(times, default=None),
                members=tuple(members),
                language=language,
            )
        )
    return stories


def by_time(article: Article) -> float:
    """The key that sorts articles earliest first and undated last."""
    return article.published.timestamp() if article.published else math.inf


def _headlines(
    groups: Mapping[str, Sequence[Member]], shown: Mapping[str, list[str]]
) -> dict[str, str]:
    members = [member for own in groups.values() for member in own]
    rows = StoryRows(
        articles=members,
        titles=[title for story in groups for title in shown[story]],
        languages=[member.language for member in members],
        stories=np.repeat(np.arange(len(groups)), [len(own) for own in groups.values()]),
        times=np.array([published_seconds(member) for member in members]),
    )
    return dict(zip(groups, headlines_of(rows), strict=True))


def _keyword_choosers(
    titles: dict[str, StoryTitles], languages: dict[str, str]
) -> dict[str, KeywordChooser]:
    """One chooser for each language, given each story's titles and language."""
    in_language = defaultdict(list)
    for story, language in languages.items():
        in_language[language].append(titles[story])
    return {language: KeywordChooser(stories) for language, stories in in_language.items()}


def language_of_story(members: Sequence[Member]) -> str:
    """That of most of its members."""
    known = [member.language for member in members if member.language not in ("", UNKNOWN)]
    if known:
        return mode(known)
    return commonest_language(member.title or member.body for member in members[:_LANGUAGE_SAMPLE])


def _outlets_of(members: Sequence[Member]) -> tuple[str, ...]:
    outlets = list(dict.fromkeys(member.outlet for member in members if member.outlet))
    first = first_outlet(members) if len(outlets) > 1 else None
    if first:
        outlets.sort(key=lambda outlet: outlet != first)
    return tuple(outlets)
