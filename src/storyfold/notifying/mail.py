"""A briefing as an e-mail: all of it, as HTML and as plain text."""

from textwrap import indent

from storyfold.notifying.harmless import for_mail_api, for_mail_header
from storyfold.notifying.service import LONGEST_SUBJECT, Kind, Message, Service
from storyfold.rendering.templating import cut
from storyfold.report.briefing.as_html import as_html
from storyfold.report.briefing.outline import Entry, EntryGroup, Outline, StorylineHeading


def mail_message(outline: Outline, service: Service) -> Message:
    subject = for_mail_header(cut(outline.subject, LONGEST_SUBJECT))
    text = _plain_text(outline)
    html = as_html(outline)
    if service.kind is Kind.MAIL_API:
        subject, text, html = map(for_mail_api, (subject, text, html))
    return Message(subject=subject, text=text, html=html)


def _plain_text(outline: Outline) -> str:
    blocks = [f"{outline.title}\n{outline.period}"]
    for section in outline.sections:
        blocks.append(section.heading and f"== {section.heading} ==")
        blocks += map(_group_text, section.groups())
        blocks.append(section.note)
    blocks.append(outline.footnote)
    return "\n\n".join(filter(None, blocks)) + "\n"


def _group_text(group: EntryGroup) -> str:
    if not group.heading:
        (entry,) = group.entries
        return _entry_text(entry, entry.storyline)
    entries = (indent(_entry_text(entry), "    ") for entry in group.entries)
    return "\n\n".join([f"▸ {_storyline_line(group.heading)}", *entries])


def _storyline_line(storyline: StorylineHeading) -> str:
    return f"{storyline.text} {storyline.url}".rstrip()


def _entry_text(entry: Entry, storyline: StorylineHeading | None = None) -> str:
    lines = [
        entry.headline,
        entry.update,
        entry.url,
        entry.facts,
        entry.lead,
        entry.passage and f"“{entry.passage}”",
        *(f"{link.label} {link.url}".rstrip() for link in entry.links),
        _storyline_line(storyline) if storyline else "",
        entry.outlets,
        entry.watches,
    ]
    return "• " + "\n  ".join(filter(None, lines))
