"""A briefing put into words, as plain text. Each format for people only lays it out."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from typing import NamedTuple

from storyfold.query.passages import Run
from storyfold.rendering.templating import LANGUAGES, Words, cut
from storyfold.report.briefing.contents import (
    BriefedStory,
    BriefedStoryline,
    Briefing,
    BriefingPart,
)
from storyfold.report.briefing.links import Link, article_link, links_of, web_url
from storyfold.report.briefing.one_line import one_line
from storyfold.report.briefing.together import together
from storyfold.stories.summary.cards import Card

_MOST_OUTLETS = 6  # named in an entry
_MOST_WATCHES = 3  # named in the subject
_LONGEST_NAME = 60
_LONGEST_STORYLINE = 120  # its title
_HANGUL = re.compile("[가-힣]")
_HAN = re.compile("[\u3400-\u9fff]")


@dataclass(frozen=True, slots=True)
class LabelledLink:
    label: str
    url: str


@dataclass(frozen=True, slots=True)
class StorylineHeading:
    id: str
    title: str  # whole, though `text` may cut it
    text: str
    text_without_title: str
    url: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """One story. What it lacks is empty.

    Attributes:
        update: The mark of a story that was in an earlier briefing.
        passage_runs: The passage, with what matched marked.
        facts: How many outlets and reports there are, and the first report.
        url: The lead article's, which the headline stands for.
        links: All others. The matching article is among them even if it has no URL.
        match: Names the matching article, if it has another headline.
        best_url: Where to go if there is room for only one link.
        page_url: The story's page, which is among `links` too.
    """

    headline: str
    update: str
    lead: str
    passage: str
    passage_runs: list[Run]
    facts: str
    outlets: str
    watches: str
    url: str
    links: list[LabelledLink]
    match: str
    best_url: str
    page_url: str
    storyline: StorylineHeading | None


class EntryGroup(NamedTuple):
    """Several entries under their storyline's heading; or one alone, which names its own."""

    heading: StorylineHeading | None
    entries: list[Entry]


@dataclass(frozen=True, slots=True, kw_only=True)
class Section:
    heading: str  # empty if the title says it already
    entries: list[Entry]  # the weightiest first
    left_out: int
    note: str  # on what is not there

    def groups(self, count: int | None = None) -> list[EntryGroup]:
        """Its entries as they are listed, or only so many of the weightiest."""
        return list(map(_group, together(self.entries[:count], lambda entry: entry.storyline)))


@dataclass(frozen=True, slots=True, kw_only=True)
class Outline:
    """The whole.

    Attributes:
        title: Its heading.
        subject: Of a message. It names the watches and, if there is one story, its headline.
        period: The time that it covers, and the zone of all its times.
        footnote: Explains the mark of a guessed time, if there is one.
    """

    words: Words
    title: str
    subject: str
    period: str
    sections: list[Section]
    footnote: str


def outline_of(briefing: Briefing) -> Outline:
    words = Words(language_of(briefing))
    name = _name(briefing, words)
    has_guess = any(story.card.is_first_guessed for story in briefing.stories)
    if briefing.occasion == "briefing":
        title = words("briefing_about", name=words("briefing_title"), what=name)
    else:
        title = words("briefing_about", name=name, what=_count(briefing, words))
    subject = words("briefing_about", name=name, what=_headline_or_count(briefing, words))
    if briefing.is_test:
        title, subject = (f"{words('briefing_test')} · {each}" for each in (title, subject))
    return Outline(
        words=words,
        title=title,
        subject=subject,
        period=_period(briefing, words),
        sections=[_section(part, briefing, words) for part in briefing.parts],
        footnote=words("briefing_guess_note") if has_guess else "",
    )


def language_of(briefing: Briefing) -> str:
    """That of its own words: the one asked for, or else the commonest that they exist in.

    A watch's follow its name, which is in its owner's language and does not change with the news.
    """
    if not briefing.language and briefing.parts and (name := briefing.parts[0].watch):
        return "ko" if _HANGUL.search(name) else "zh" if _HAN.search(name) else "en"
    counts = Counter(story.card.language for story in briefing.stories)
    return briefing.language or max(LANGUAGES, key=lambda language: counts[language])


def own_passage(story: BriefedStory) -> str:
    """The matching passage, less what would repeat the lead. What is left of it has a match."""
    passage = one_line(story.passage)
    lead = one_line(story.card.snippet).strip("… ")
    if passage.strip("… ") in lead:
        return ""
    if not (lead and passage.lstrip("… ").startswith(lead)):
        return passage
    rest = passage.partition(lead)[2].lstrip()
    matched = [one_line(piece) for piece in story.matched]
    if any(piece in rest for piece in matched):
        return f"…{rest}"
    # The lead may end in the middle of the match.
    return "" if any(piece in lead for piece in matched) else passage


def note_on(part: BriefingPart, briefing: Briefing, words: Words) -> str:
    """What to say of the stories that a part does not list."""
    if part.left_out:
        return words("briefing_left_out", n=part.left_out)
    if part.stories:
        return ""
    is_listed_elsewhere = any(part.watch in story.watches for story in briefing.stories)
    return words("briefing_all_above" if is_listed_elsewhere else "briefing_nothing_new")


def _name(briefing: Briefing, words: Words) -> str:
    """The watches that have stories; all of them if none has."""
    matched = {watch for story in briefing.stories for watch in story.watches}
    with_news = [
        part for part in briefing.parts if part.stories or part.left_out or part.watch in matched
    ]
    names = [part.watch or words("briefing_top") for part in with_news or briefing.parts]
    return _listed(names or [words("briefing_top")], _MOST_WATCHES, "briefing_more_watches", words)


def _total(briefing: Briefing) -> int:
    return len(briefing.stories) + sum(part.left_out for part in briefing.parts)


def _count(briefing: Briefing, words: Words) -> str:
    if not _total(briefing):
        return words("briefing_no_stories")
    keys = {
        "briefing": "briefing_stories",
        "new": "briefing_new_stories",
        "spread": "briefing_spread_stories",
    }
    return words(keys[briefing.occasion], n=_total(briefing))


def _headline_or_count(briefing: Briefing, words: Words) -> str:
    if _total(briefing) != 1 or not briefing.stories:
        return _count(briefing, words)
    card = briefing.stories[0].card
    if briefing.occasion != "spread":
        return _headline(card, words)
    outlets = words("outlets", n=len(card.outlets))
    return words("briefing_spread_story", headline=_headline(card, words), outlets=outlets)


def _period(briefing: Briefing, words: Words) -> str:
    def moment(time: datetime) -> str:
        # Not `words.moment`, which would take midnight for a bare date, and leave it in its zone.
        local = time.astimezone(briefing.zone)
        return words("date_and_time", date=words.date(local), time=f"{local:%H:%M}")

    made = moment(briefing.made)
    zone = briefing.made.astimezone(briefing.zone).tzname()
    if briefing.since is None:
        return words("briefing_as_of", made=made, zone=zone)
    return words("briefing_period", since=moment(briefing.since), made=made, zone=zone)


def _section(part: BriefingPart, briefing: Briefing, words: Words) -> Section:
    heading = one_line(part.watch or words("briefing_top"))
    return Section(
        heading=heading if len(briefing.parts) > 1 else "",
        entries=[_entry(story, briefing.zone, words) for story in part.stories],
        left_out=part.left_out,
        note=note_on(part, briefing, words),
    )


def _entry(story: BriefedStory, zone: tzinfo, words: Words) -> Entry:
    card = story.card
    links = links_of(story)
    passage = own_passage(story)
    urls = {link.kind: link.url for link in links}
    outlets = _listed(card.outlets, _MOST_OUTLETS, "briefing_more_outlets", words)
    watches = words("briefing_comma").join(map(one_line, story.watches))
    labelled = [_labelled(link, words) for link in links if link.kind != "lead"]
    match = _match_label(story, words)
    if match and "match" not in urls:
        labelled.insert(0, LabelledLink(match, url=""))
    return Entry(
        headline=_headline(card, words),
        update=words("briefing_update", n=story.gained) if story.is_update else "",
        lead=one_line(card.snippet),
        passage=passage,
        passage_runs=_runs(passage, story.matched),
        facts=_facts(story, zone, words),
        outlets=outlets and words("briefing_outlets", names=outlets, n=len(card.outlets)),
        watches=watches and words("briefing_watches", names=watches, n=len(story.watches)),
        url=urls.get("lead", ""),
        links=labelled,
        match=match,
        best_url=urls.get("match") or (links[0].url if links else ""),
        page_url=urls.get("page", ""),
        storyline=_heading(story.storyline, words) if story.storyline else None,
    )


def _heading(storyline: BriefedStoryline, words: Words) -> StorylineHeading:
    title = cut(one_line(storyline.title), _LONGEST_STORYLINE) or words("untitled")
    count = words("its_stories", n=storyline.stories)
    return StorylineHeading(
        id=storyline.id,
        title=one_line(storyline.title),
        text=f"{words('briefing_storyline', title=title)} · {count}",
        text_without_title=f"{words('a_storyline')} · {count}",
        url=web_url(storyline.url),
    )


def _group(entries: list[Entry]) -> EntryGroup:
    """A storyline's title is left out where it would repeat a headline."""
    heading = entries[0].storyline
    if heading and any(entry.headline == heading.title for entry in entries):
        heading = replace(heading, text=heading.text_without_title)
    if len(entries) > 1:
        return EntryGroup(heading, entries)
    return EntryGroup(None, [replace(entries[0], storyline=heading)])


def _runs(passage: str, matched: Sequence[str]) -> list[Run]:
    longest_first = sorted(map(re.escape, matched), key=len, reverse=True)
    pieces = re.split(f"({'|'.join(longest_first)})", passage) if matched else [passage]
    return [Run(piece, is_marked=at % 2 == 1) for at, piece in enumerate(pieces) if piece]


def _headline(card: Card, words: Words) -> str:
    return one_line(card.title) or words("untitled")


def _facts(story: BriefedStory, zone: tzinfo, words: Words) -> str:
    facts = [
        _outlet_count(story, words),
        words("reports", n=story.card.size),
        _first_report(story.card, zone, words),
    ]
    return " · ".join(filter(None, facts))


def _outlet_count(story: BriefedStory, words: Words) -> str:
    total = len(story.card.outlets)
    if total <= 1:
        return ""
    if story.matching_outlets:
        return words("briefing_matching_outlets", n=story.matching_outlets, total=total)
    return words("outlets", n=total)


def _first_report(card: Card, zone: tzinfo, words: Words) -> str:
    outlet = _short_name(card.first_outlet or "")
    if card.first_time is None:
        return outlet and words("first_by", outlet=outlet)
    time = words.moment(card.first_time, zone)
    if card.is_first_guessed:
        time = f"≈ {time}"
    if outlet:
        return words("briefing_first", outlet=outlet, time=time)
    return words("began_at", time=time)


def _labelled(link: Link, words: Words) -> LabelledLink:
    if link.kind == "page":
        return LabelledLink(words("briefing_page"), link.url)
    label = link.title or words("untitled")
    if link.outlet:
        label = words("briefing_about", name=_short_name(link.outlet), what=label)
    if link.kind == "match":
        label = f"{words('briefing_match')} · {label}"
    return LabelledLink(label, link.url)


def _match_label(story: BriefedStory, words: Words) -> str:
    if not story.match or story.match.article == story.card.lead.article:
        return ""
    link = article_link("match", story.match)
    return _labelled(link, words).label if link.title != one_line(story.card.title) else ""


def _listed(names: Sequence[str], most: int, key_for_more: str, words: Words) -> str:
    shown = words("briefing_comma").join(map(_short_name, names[:most]))
    return words(key_for_more, names=shown, n=len(names) - most) if len(names) > most else shown


def _short_name(name: str) -> str:
    return cut(one_line(name), _LONGEST_NAME)
