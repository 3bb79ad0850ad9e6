"""A briefing as one short message, for a chat service or a webhook."""

from bisect import bisect_left
from enum import IntEnum
from html import escape

from storyfold.notifying.harmless import for_chat, url_for_chat
from storyfold.notifying.service import LONGEST_SUBJECT, Kind, Message, Service
from storyfold.rendering.templating import cut
from storyfold.report.briefing.outline import Entry, EntryGroup, Outline, StorylineHeading
from storyfold.text.urls import split_url

_MOST_IN_CHAT = 4000  # services fold longer messages away, or make them attachments
_USABLE_SHARE = 0.95  # Apprise adds a little: marks around the subject, the owner's own mentions
_LEAST_HEADLINE = 40  # a link is given up before a headline gets less room than this


class _Detail(IntEnum):
    """How much a message says beside its stories' headlines, facts and links."""

    NONE = 0
    STORYLINES = 1  # the title of each that has several stories here
    LEADS = 2  # and the links to pages, and the storyline of a story that stands alone


def compact_message(outline: Outline, service: Service) -> Message:
    """As much as fits.

    Leads are given up first, then storylines' titles, and then the last stories, which it counts.
    """
    layout = _Layout(outline, service)
    if layout.fits(whole := layout.message(len(layout.entries), _Detail.LEADS)):
        return whole
    if not (shown := layout.most_that_fit(_Detail.NONE)):
        return layout.shortest_message()
    titled = layout.message(shown, _Detail.STORYLINES)
    return titled if layout.fits(titled) else layout.message(shown, _Detail.NONE)


def stories_that_fit(outline: Outline, service: Service) -> int:
    """How many `compact_message` can name, with their storylines' titles."""
    return max(_Layout(outline, service).most_that_fit(_Detail.STORYLINES), 1)


class _Layout:
    def __init__(self, outline: Outline, service: Service) -> None:
        self.entries = [entry for section in outline.sections for entry in section.entries]
        self._outline = outline
        self._service = service
        self._is_chat = service.kind is Kind.CHAT
        limit = min(service.longest_text, _MOST_IN_CHAT) if self._is_chat else service.longest_text
        self._room = int(limit * _USABLE_SHARE)

    def fits(self, message: Message) -> bool:
        whole = f"{message.subject}\n{message.text}"
        most_lines = self._service.most_lines
        return _size(whole) <= self._room and not 0 < most_lines <= message.text.count("\n")

    def most_that_fit(self, detail: _Detail) -> int:
        """Of the stories."""
        total = len(self.entries)
        if self.fits(self.message(total, detail)):
            return total
        return bisect_left(
            range(1, total), True, key=lambda count: not self.fits(self.message(count, detail))
        )

    def message(self, shown: int, detail: _Detail) -> Message:
        """With the first so many stories."""
        blocks: list[list[str]] = []
        remaining = shown
        for section in self._outline.sections:
            groups = section.groups(remaining)
            remaining = max(remaining - len(section.entries), 0)
            is_quiet = not section.entries and not section.left_out
            if groups or is_quiet:
                blocks.append([self._text(section.heading), section.note if is_quiet else ""])
            blocks += [lines for group in groups for lines in self._group_blocks(group, detail)]
        blocks.append([self._left_out(shown)])
        text = "\n\n".join(filter(None, map(self._joined, blocks)))
        return self._made(self._subject(self._room), text or self._outline.period)

    def shortest_message(self) -> Message:
        """For an SMS and the like: the subject, and of the first story what there is room for."""
        if not self.entries:
            text = self._left_out(0) or self._outline.words("briefing_nothing_new")
            return self._made(self._subject(self._room - _size(text)), text)
        first = self.entries[0]
        last_lines = [self._link(first.best_url), self._left_out(1)]
        if self._room - _size(self._joined(last_lines)) < 2 * _LEAST_HEADLINE:
            last_lines = [self._left_out(1)]
        room = self._room - _size(self._joined(last_lines))
        if not self._left_out(1):  # the only story, whose headline is in the subject
            text = self._joined(last_lines) or _cut_to(self._text(first.facts), room // 3)
            return self._made(self._subject(self._room - _size(text)), text)
        subject = self._subject(room // 2)
        headline = _cut_to(self._text(f"• {first.headline}"), room - _size(subject))
        return self._made(subject, self._joined([headline, *last_lines]))

    def _group_blocks(self, group: EntryGroup, detail: _Detail) -> list[list[str]]:
        has_leads = detail is _Detail.LEADS
        if group.heading and detail >= _Detail.STORYLINES:
            heading = self._storyline_lines("▸", group.heading, has_link=has_leads)
            return [heading, *(self._entry_lines("└", each, has_leads) for each in group.entries)]
        blocks = [self._entry_lines("•", each, has_leads) for each in group.entries]
        if has_leads and (storyline := group.entries[0].storyline):
            blocks[0] += self._storyline_lines("↳", storyline, has_link=True)
        return blocks

    def _storyline_lines(self, sign: str, heading: StorylineHeading, has_link: bool) -> list[str]:
        return [self._text(f"{sign} {heading.text}"), self._link(heading.url) if has_link else ""]

    def _entry_lines(self, sign: str, entry: Entry, has_lead: bool) -> list[str]:
        # Each starts with a sign, a number or a word of ours, so that no text can open a list or a quote.
        facts = " · ".join(filter(None, [entry.update, entry.facts]))
        excerpt = entry.passage or entry.lead
        lines = [
            self._text(f"{sign} {entry.headline}"),
            self._text(facts),
            self._text(f"“{excerpt}”") if excerpt and has_lead else "",
            self._text(entry.match),
            self._link(entry.best_url),
        ]
        if has_lead and entry.page_url != entry.best_url:
            lines.append(self._link(entry.page_url))
        return lines

    def _left_out(self, shown: int) -> str:
        earlier = sum(section.left_out for section in self._outline.sections)
        count = earlier + len(self.entries) - shown
        return self._outline.words("briefing_left_out", n=count) if count else ""

    def _subject(self, room: int) -> str:
        longest = min(self._service.longest_subject or LONGEST_SUBJECT, LONGEST_SUBJECT)
        return _cut_to(cut(self._text(self._outline.subject), longest), room)

    def _text(self, text: str) -> str:
        return for_chat(text) if self._is_chat else text

    def _link(self, url: str) -> str:
        if not url or not self._is_chat:
            return url
        if not self._service.takes_markdown:
            return url_for_chat(url)
        # The one form of link that every dialect has. Teams knows no <url>.
        return f"[{for_chat(split_url(url).netloc)}]({url_for_chat(url)})"

    def _joined(self, lines: list[str]) -> str:
        line_break = "  \n" if self._service.takes_markdown else "\n"
        return line_break.join(filter(None, lines))

    def _made(self, subject: str, text: str) -> Message:
        return Message(subject=subject, text=text, is_markdown=self._service.takes_markdown)


def _size(text: str) -> int:
    """At the worst: some services count bytes, and some count a text once it is escaped."""
    return len(escape(text, quote=False).encode())


def _cut_to(text: str, size: int) -> str:
    while len(text) > 1 and _size(text) > size:
        text = cut(text, len(text) - 1)
    return text
