"""Every story and article as the report's list shows it, for the template and the script alike."""

import json
import re
from collections.abc import Sequence
from datetime import tzinfo
from itertools import chain
from typing import NamedTuple

from storyfold.feeds.addresses import is_web
from storyfold.model import Member, Story, Storyline
from storyfold.rendering.templating import Words
from storyfold.report.statistics import in_zone
from storyfold.stories.summary.cards import card_of
from storyfold.stories.summary.origins import families_in, reprints_in
from storyfold.text.furniture.titles import clean_title
from storyfold.text.languages.detection import UNKNOWN
from storyfold.text.readable import readable

_MOST_ILLUSTRATED = 1000  # the first stories, which get a snippet and a plot
_FEWEST_TIMES_PLOTTED = 3  # different ones; two are only the plot's ends
_OPENING = 90  # characters of a body that stand in for a missing headline
# Control characters and halves of surrogate pairs are not text, and direction marks would turn
# the words after them around.
_NOT_SHOWN = re.compile("[\x00-\x08\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# The words that the script needs, each with its blanks.
_SCRIPT_WORDS = {
    "articles": ["n"],
    "row": ["n"],
    "report_story_count": ["n"],
    "report_all_listed": ["stories", "articles"],
    "report_matches": ["n", "stories"],
    "report_no_match": [],
    "report_too_small": ["n"],
    "report_matching": ["n"],
    "report_all_matches": ["n"],
    "report_whole_story": ["n"],
    "report_range": ["first", "last", "total"],
}


# These two go into the file as arrays. static/search.js names their fields in the same order.
class ArticleEntry(NamedTuple):
    row: int
    title: str
    outlet: str
    url: str  # empty unless it may be linked to
    time: str
    language: str
    likeness: str  # for a copy, how much it is like which row


class StoryEntry(NamedTuple):
    id: str
    articles: list[ArticleEntry]  # each original, followed by its copies
    # The one article of a story says the rest itself.
    lead: int = 0  # the place in `articles` of the one whose headline the story has
    title: str = ""
    counts: str = ""
    dates: str = ""
    keywords: str = ""
    snippet: str = ""
    spread: Sequence[int] = ()  # articles in equal parts of the story's time


class _Blank(str):
    """Stays in a phrase as `{name}`, whatever its format, for the script to fill in."""

    def __format__(self, format_spec: str) -> str:
        return "{" + str(self) + "}"


def story_entries(stories: Sequence[Story], words: Words, zone: tzinfo) -> list[StoryEntry]:
    """Put stories into words, with times in the given zone."""
    entries = [_story_entry(story, words, zone) for story in stories]
    for place, story in enumerate(stories[:_MOST_ILLUSTRATED]):
        card = card_of(story)
        times = {member.published for member in story.members if member.published}
        spread = card.spread if len(times) >= _FEWEST_TIMES_PLOTTED else []
        is_titled = any(member.title for member in story.members)  # or the opening is its headline
        snippet = shown(card.snippet) if is_titled else ""
        entries[place] = entries[place]._replace(snippet=snippet, spread=spread)
    return entries


def script_data(entries: Sequence[StoryEntry], listed: int, words: Words) -> str:
    """JSON that is safe within a script element.

    Args:
        entries: All stories.
        listed: How many of them, from the first, are shown while nothing is searched for.
        words: In the report's language.
    """
    data = {
        "words": {key: _phrase(words, key, blanks) for key, blanks in _SCRIPT_WORDS.items()},
        "listed": listed,
        "stories": [_without_empty_end(entry) for entry in entries],
    }
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    # Only "<" can end the element, or open a comment that hides its end.
    return text.replace("<", "\\u003c")


def headline_of(member: Member) -> str:
    """Its title, or else the opening of its body."""
    return shown(readable(member.title or member.body[:_OPENING]))


def _story_entry(story: Story, words: Words, zone: tzinfo) -> StoryEntry:
    if story.size == 1:
        return StoryEntry(story.id, [_article_entry(story.members[0], None, words, zone)])
    articles = []
    for original, copies in families_in(story.members):
        articles.append(_article_entry(original, None, words, zone))
        articles += [_article_entry(copy, original, words, zone) for copy in copies]
    title = shown(story.title)
    lead = [article.row for article in articles].index(_lead_of(story).row)
    return StoryEntry(
        id=story.id,
        articles=articles,
        lead=lead,
        title="" if title == articles[lead].title else title,
        counts=_counts(story, words),
        dates=dates_of(story, words, zone),
        keywords=shown(", ".join(story.keywords)),
    )


def _article_entry(
    member: Member, original: Member | None, words: Words, zone: tzinfo
) -> ArticleEntry:
    likeness = ""
    if original:
        percent = round(100 * (member.similarity or 0))
        likeness = words("report_same_as", percent=percent, row=original.row)
    return ArticleEntry(
        row=member.row,
        title=headline_of(member) or words("untitled"),
        outlet=shown(member.outlet),
        url=member.url if is_web(member.url) else "",
        time=words.moment(member.published, zone) if member.published else "",
        language="" if member.language == UNKNOWN else member.language,
        likeness=likeness,
    )


def _lead_of(story: Story) -> Member:
    """The article whose headline the story has. Few titles need cleaning to be recognised."""
    as_written = (member for member in story.members if member.title == story.title)
    once_cleaned = (
        member
        for member in story.members
        if clean_title(member.title, member.outlet) == story.title
    )
    return next(chain(as_written, once_cleaned), story.members[0])


def _counts(story: Story, words: Words) -> str:
    counts = [words("articles", n=story.size)]
    if len(story.outlets) > 1:
        counts.append(words("outlets", n=len(story.outlets)))
    if reprints := reprints_in(story.members):
        counts.append(words("reprints", n=len(reprints)))
    return " · ".join(counts)


def dates_of(story: Story | Storyline, words: Words, zone: tzinfo) -> str:
    """Its day, or its first and its last. Empty if it is undated."""
    if not story.first or not story.last:
        return ""
    first, last = (in_zone(time, zone).date() for time in (story.first, story.last))
    if first >= last:
        return words.date(first)
    return f"{words.date(first)} – {words.date(last)}"


def shown(text: str) -> str:
    """Without the characters that a page must not have."""
    return _NOT_SHOWN.sub("", text)


def _phrase(words: Words, key: str, blanks: Sequence[str]) -> dict[str, str]:
    values = {name: _Blank(name) for name in blanks}
    return {"one": words(key, **{**values, "n": 1}), "many": words(key, **values)}


def _without_empty_end(entry: StoryEntry) -> list[object]:
    """Most stories have one article, and nothing in their other fields."""
    fields = list(entry)
    while not fields[-1]:
        fields.pop()
    return fields
