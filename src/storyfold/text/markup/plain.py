"""From markup to plain text, once, and only where it is markup: prose may mention a tag."""

import html
import re
from collections.abc import Mapping
from typing import SupportsIndex

from storyfold.text.markup.html_parser import HtmlListener, parse_html

_BLOCKS = frozenset(
    """address article aside audio blockquote body br button caption center dd details dialog div dl
    dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html img input
    legend li link main menu meta nav noscript ol option p picture pre section select source summary
    table tbody td textarea tfoot th thead title tr ul video""".split()
)
_UNSEEN = frozenset("iframe noembed noframes script style svg template".split())
_ELEMENTS = (_BLOCKS | _UNSEEN).union(
    """a abbr acronym area b base bdi bdo big canvas cite code col colgroup data del dfn em embed
    font i ins kbd label map mark nobr object param q rp rt ruby s samp small span strike strong
    sub sup time track tt u var wbr""".split()
)
_SWALLOWING = _UNSEEN | {"textarea", "title"}  # left open, they take all that follows
_SELDOM_CLOSED = frozenset(("br", "hr", "li", "p"))

_TAG = re.compile(r"<(?P<slash>/?)(?P<name>[a-zA-Z][^\s/<>]*+)(?P<rest>[^<>]*+)(?P<end>>?)")
_ATTRIBUTE = re.compile(r"""=\s?["']|(?i:src|href)=""")
_ONLY_ATTRIBUTES = re.compile(r"(?:\s++[\w-]++=\S++)++[\s/]*+")
_JOINER = r" ?(?:and|or|to|와|과|和|与|\.\.\.|…) ?"  # as in "between <b> and </b>"
_JOINED = re.compile(f">{_JOINER}$")
_JOINER_REACH = 12  # characters before a tag that hold a joiner or a sentence's end
_SPACES_REACH = 20  # characters of white space between two tags
_DOCTYPE = re.compile(r"\s*+(?:<\?xml[^>]*+>\s*+)?<!doctype\s", re.I)
_COMMENT = re.compile(f"<!--(?!{_JOINER}-->)")
_SENTENCE_END = re.compile(r"""[.!?。！？]["”’]? ?$""")
_NEW_LINE = re.compile(r" (?!태그|요소|标签|元素)[^\W\d_a-z]")
_TITLE = re.compile(r"<[A-Z][a-z]*+ (?=[^=]*[a-z])[^=/]++")  # <Table for Six>, <A Quiet Place>
_WORD = re.compile(r"[a-zA-Z]{2}")
_BEFORE_WORD = " \"'`(“‘"
_AFTER_WORD = " \"'`)”’.,;:!?"
_ESCAPED_START = re.compile(r"\s*+&lt;[a-zA-Z]")
# With the semicolon only: "R&D&copy=1" holds no entity. Crawlers often escape quotes twice.
_ENTITY = re.compile(r"&(?:amp;(?!(?:lt|gt|amp);))?(#?\w{1,32});")
# In what is declared plain, a name such as &amp; may be what the text is about. A number is not.
_SURE_ENTITY = re.compile(r"(?=&(?![lg]t;))(?:(?<=\w)|(?=&#|&\w{1,32};\w))&(#?\w{1,32});")


class Plain(str):
    """Text whose markup has been read, or that never had any. A "<" in it is only a character."""

    __slots__ = ()

    def __getitem__(self, key: SupportsIndex | slice) -> "Plain":
        return Plain(super().__getitem__(key))


def from_html(markup: str) -> str:
    """The text of what a format declares to be HTML. Each block starts a line."""
    closed = _closed_in(markup)

    def mended(tag: re.Match[str]) -> str:
        if _is_text(tag, closed):
            return f"&lt;{tag[0][1:]}"
        if _swallows_words(tag, closed):
            return "\n"
        # The parser drops an end tag that closes nothing, and would join the words around it.
        return f"{tag[0]}\n" if tag["slash"] and tag["name"].lower() in _BLOCKS else tag[0]

    reader = _VisibleText()
    parse_html(_TAG.sub(mended, markup), reader)
    return "".join(reader.parts).strip()


def from_declared_text(text: str) -> str:
    """The text of what a format declares to be plain. Only a plainly wrong label is overruled."""
    if _is_wrapped(text):
        return from_html(text)
    return _SURE_ENTITY.sub(_decoded, text) if "&" in text else text


def from_undeclared(text: str) -> str:
    """The text of what may be HTML or not, such as a cell of a crawl."""
    if isinstance(text, Plain):
        return text
    if "<" in text and _is_markup(text):
        return from_html(text)
    if "&" not in text:
        return text
    if _ESCAPED_START.match(text):
        unescaped = html.unescape(text)
        if _is_wrapped(unescaped):
            return from_html(unescaped)
    return _ENTITY.sub(_decoded, text)


class _VisibleText(HtmlListener):
    """Collects the text that a browser would show."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self._unseen_depth = 0

    def opened(self, name: str, attributes: Mapping[str, str]) -> None:
        if name in _UNSEEN:
            self._unseen_depth += 1
        self._break_at(name)

    def closed(self, name: str) -> None:
        if name in _UNSEEN:
            self._unseen_depth -= 1
        self._break_at(name)

    def text(self, text: str) -> None:
        if not self._unseen_depth:
            self.parts.append(text)

    def _break_at(self, name: str) -> None:
        if name in _BLOCKS or name in _UNSEEN:
            self.parts.append("\n")


def _is_markup(text: str) -> bool:
    """Whether any tag is used as one, and not just named."""
    if _DOCTYPE.match(text) or (_COMMENT.search(text) and "-->" in text):
        return True
    closed = _closed_in(text)
    seen: set[str] = set()
    for tag in _TAG.finditer(text):
        name = tag["name"].lower()
        if name not in _ELEMENTS and name not in closed:
            continue
        if not tag["end"]:  # a summary may be cut off within a tag
            is_used = tag.end() == len(text) and bool(_ATTRIBUTE.search(tag["rest"]))
        elif _stands_as_word(tag):
            is_used = _is_used_between_words(tag, name in closed, name in seen)
        else:
            is_used = name in closed or _is_used_unclosed(tag)
        if is_used:
            return True
        seen.add(name)
    return bool(closed) and _is_wrapped(text)


def _is_used_between_words(tag: re.Match[str], is_closed: bool, is_seen: bool) -> bool:
    """Whether a tag between spaces is used. Prose names tags there, so it takes more evidence."""
    name = tag["name"].lower()
    text = tag.string
    before = _text_before(tag, _JOINER_REACH)
    if _ATTRIBUTE.search(tag["rest"]) and (is_closed or name == "img" or "://" in tag["rest"]):
        return True
    if tag["slash"] and is_seen:
        return name not in _SWALLOWING and not _JOINED.search(before)
    if name == "br" and is_seen:
        return True
    is_break = name in _SELDOM_CLOSED and tag["name"] != "P"  # which is a ticker as well
    starts_line = _SENTENCE_END.search(before) or (before and _NEW_LINE.match(text, tag.end()))
    return is_break and _is_bare(tag) and bool(starts_line)


def _is_used_unclosed(tag: re.Match[str]) -> bool:
    """Whether a tag that touches a word is used, though nothing closes it."""
    name = tag["name"].lower()
    text = tag.string
    if _ATTRIBUTE.search(tag["rest"]) or _ONLY_ATTRIBUTES.fullmatch(tag["rest"]):
        return True
    if not _is_bare(tag):
        return False
    if tag["name"] == "P" and _character_after(tag) in _AFTER_WORD:  # Box<P>
        return False
    if name in _SELDOM_CLOSED:
        return True
    if not tag.start():
        return name in _BLOCKS or tag["name"].islower()  # not <TIME>지
    # As in a summary that was cut off before the end tag.
    return tag["name"].islower() and name not in _SWALLOWING and bool(_WORD.match(text, tag.end()))


def _is_bare(tag: re.Match[str]) -> bool:
    """Whether only attributes follow the name. Words in brackets, as <Li Foundation>, are no tag."""
    return "=" in tag["rest"] or not tag["rest"].strip(" /")


def _is_text(tag: re.Match[str], closed: set[str]) -> bool:
    """Whether a "<" within markup was meant as a character, so that the parser would lose words."""
    name = tag["name"].lower()
    text = tag.string
    if _ATTRIBUTE.search(tag["rest"]):
        return False
    if not tag["end"]:  # if a <b then
        return True
    if _TITLE.fullmatch(tag[0]):
        return True
    if name in closed or (tag["rest"] == "/" or tag["rest"].endswith(" /")):
        return False
    if name in _SWALLOWING:  # a real one, cut off before its end, follows another tag
        before = _text_before(tag, _SPACES_REACH).rstrip()
        return before[-1:] not in ">" or text.startswith(" ", tag.end())
    return name not in _ELEMENTS  # <Parasite>, <news@example.com>


def _swallows_words(tag: re.Match[str], closed: set[str]) -> bool:
    """Whether it is left open, and would hide what follows though that is not its own code."""
    name = tag["name"].lower()
    if name not in _SWALLOWING or name in closed or not tag["end"]:
        return False
    return name not in ("script", "style") or "src=" in tag["rest"].lower()


def _is_wrapped(text: str) -> bool:
    """Whether it opens with an element that it closes, and ends on a tag."""
    text = text.strip()
    first = _TAG.match(text)
    if not first or not text.endswith(">"):
        return False
    name = first["name"].lower()
    is_sure = name in _BLOCKS or bool(_ATTRIBUTE.search(first["rest"]))
    return is_sure and name in _closed_in(text)


def _closed_in(text: str) -> set[str]:
    """The names of the elements that have an end tag in the text."""
    if "</" not in text:
        return set()
    return {tag["name"].lower() for tag in _TAG.finditer(text) if tag["slash"] and tag["end"]}


def _stands_as_word(tag: re.Match[str]) -> bool:
    return _text_before(tag, 1) in _BEFORE_WORD and _character_after(tag) in _AFTER_WORD


def _text_before(tag: re.Match[str], characters: int) -> str:
    start = tag.start()
    return tag.string[max(start - characters, 0) : start]


def _character_after(tag: re.Match[str]) -> str:
    end = tag.end()
    return tag.string[end : end + 1]


def _decoded(entity: re.Match[str]) -> str:
    char = html.unescape(f"&{entity[1]};")
    return entity[0] if char.endswith(";") and len(char) > 1 else char
