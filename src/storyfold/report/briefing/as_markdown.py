"""A briefing in Markdown, which is also what a terminal shows."""

import re

from storyfold.report.briefing.outline import Entry, EntryGroup, Outline, StorylineHeading

# Only what would have a meaning is escaped, so that the text reads well as it is.
_MEANINGFUL = re.compile(
    r"""
      [\\`*]
    | (?<![^\W_])_ | _(?![^\W_])    # within a word it is no emphasis
    | (?<=\])[(\[] | (?<=\[)\[      # brackets alone are no link
    | &(?=\#?\w{1,32};)
    | :(?=//) | (?<=www)\. | @      # GitHub's Markdown links bare addresses
    | (?<![^ #])\#(?=\#{0,9}$)      # it would close a heading
    """,
    re.VERBOSE | re.IGNORECASE,
)
_OPENS_A_TAG = re.compile(r"<(?=[!-~])")
_OPENS_A_BLOCK = re.compile(r"^(?=[-+#>=\[~])|^\d{1,9}(?=[.)](?: |$))")


def as_markdown(outline: Outline) -> str:
    blocks = [f"# {_inline(outline.title)}", _paragraph(outline.period)]
    for section in outline.sections:
        if section.heading:
            blocks.append(f"## {_inline(section.heading)}")
        for group in section.groups():
            blocks += _group_blocks(group, "###" if section.heading else "##")
        blocks.append(_paragraph(section.note))
    blocks.append(_paragraph(outline.footnote))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _group_blocks(group: EntryGroup, heading_mark: str) -> list[str]:
    if not (heading := group.heading):
        (entry,) = group.entries
        return _entry_blocks(entry, heading_mark, entry.storyline)
    blocks = [f"{heading_mark} {_inline(heading.text)}", heading.url and f"<{heading.url}>"]
    for entry in group.entries:
        blocks += _entry_blocks(entry, f"{heading_mark}#")
    return blocks


def _entry_blocks(
    entry: Entry, heading_mark: str, storyline: StorylineHeading | None = None
) -> list[str]:
    items = [
        _paragraph(entry.facts),
        _paragraph(entry.outlets),
        _paragraph(entry.watches),
        entry.url and f"<{entry.url}>",
        *(_paragraph(link.label) + (link.url and f" <{link.url}>") for link in entry.links),
    ]
    if storyline:
        items.append(_paragraph(storyline.text) + (storyline.url and f" <{storyline.url}>"))
    return [
        f"{heading_mark} {_inline(entry.headline)}",
        entry.update and f"**{entry.update}**",
        _paragraph(entry.lead),
        entry.passage and f"> {_paragraph(entry.passage)}",
        "\n".join(f"- {item}" for item in items if item),
    ]


def _inline(text: str) -> str:
    escaped = _MEANINGFUL.sub(r"\\\g<0>", text)
    if text.count("~") > 1:  # one alone is a range in Korean, and strikes nothing out
        escaped = escaped.replace("~", r"\~")
    # Older readers of Markdown know no backslash before it.
    return _OPENS_A_TAG.sub("&lt;", escaped)


def _paragraph(text: str) -> str:
    return _OPENS_A_BLOCK.sub(r"\g<0>\\", _inline(text), count=1)
