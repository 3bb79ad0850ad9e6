"""A title without its labels, such as [속보] or "BREAKING:", and without its site's name."""

import re
from typing import NamedTuple

from storyfold.text.readable import UNREADABLE_CUE, readable
from storyfold.text.separators import BARS, BULLETS, COLONS, DASHES
from storyfold.text.unicode import single_spaced

# Anything short in square brackets. It may be a label, or a company or a team.
BRACKETED = r"[\[【〔][^\[\]【】〔〕]{1,24}[\]】〕]"
# What a label says, in round or angle brackets.
_EDITION = r"[(<（〈]\s?(?:종합|속보|상보|단독|영상|포토|사진|전문|\d보|组?图|组图|视频|全文)\s?(?:\d보)?\s?[)>）〉]"
# What a label says, with no brackets and a separator after it.
_PREFIX = (
    r"(?i:breaking(?: news)?|exclusive|update[ d]?\d*|watch|video|live|photos?|just in|corrected"
    r"|快讯|独家|突发|原标题)\s?(?:[:：|!！]|-(?= )|(?<=[A-Z\d])-(?=[A-Z]))"
)
# What shows that square brackets hold a label.
_LABEL_WORDS = (
    r"속보|단독|종합|상보|\d보|사진|포토|영상|그래픽|뉴스|이슈|현장|르포|인터뷰|긴급|특보|전문|특징주|마켓|리포트|자막"
    r"|[图圖]|视频|視頻|独家|獨家|快[讯訊]|突[发發]|重磅|关注|最新|(?i:breaking|exclusive|update|video|photo|watch|live|tv|news)"
)
_SURE_LABEL = rf"(?=[\[【〔][^\]】〕]{{0,22}}?(?:{_LABEL_WORDS})){BRACKETED}"
_CLOSING_BRACKETS = tuple("]】〕)>）〉")
_LABEL_REACH = 30  # characters from a title's end in which its last label starts

# What shows that a name at a title's end is a news site's.
_NEWS_SITE_WORD = re.compile(
    r"\b(?:News|Times|Post|Journal|Herald|Tribune|Daily|Online|Press|Reuters|Guardian|Bloomberg|Magazine|CNN|BBC|NPR)\b|\.(?:com|org|net|co)\b"
)
_SEPARATOR_BEFORE = re.compile(rf"(?: [{DASHES}{BULLETS}] | ?[{BARS}_] ?)$")
_SEPARATOR_AFTER = re.compile(rf" ?[{DASHES}{BULLETS}{BARS}_{COLONS},，(（]")
_SITE_SEPARATOR = re.compile(f"[{DASHES}|_]")
_SITE_NAME = re.compile(rf"(?: [{DASHES}|] |_)(?P<name>[^{DASHES}|_]{{2,40}})$")
_SITE_REACH = 44  # characters from a title's end in which `_SITE_NAME` can match
_MOST_SITE_WORDS = 4
_LONGEST_TITLE = 400  # characters; a longer one is not searched for its outlet's name
_SHORTEST_HEADLINE = 8  # characters before an outlet's name

# A title with neither this nor its outlet's name needs only stripping: the cues of spaces, of labels
# in brackets, of other labels, and of a site's name.
TITLE_CUE = rf"{UNREADABLE_CUE}|[^\S ]|  |[\[【〔(<（〈]|[:：|!！_]|[A-Z\d]-[A-Z]|[{DASHES}] "


class _Labels(NamedTuple):
    """The patterns for one kind of label."""

    at_start: re.Pattern[str]  # matches all that open a title
    at_end: re.Pattern[str]  # matches the last one


def _labels(bracketed: str) -> _Labels:
    return _Labels(
        at_start=re.compile(rf"(?:\s*(?:{bracketed}|{_EDITION}|{_PREFIX}))+\s*"),
        at_end=re.compile(rf"(?:{bracketed}|{_EDITION})$"),
    )


_SURE_LABELS = _labels(_SURE_LABEL)
_LIKELY_LABELS = _labels(BRACKETED)


class TitleForms(NamedTuple):
    """A title cleaned in both ways."""

    shown: str  # as `clean_title` gives it
    weighed: str  # as `title_for_weighing` gives it


def clean_title(title: str, outlet: str = "") -> str:
    """The title less what is surely furniture: right for showing it, or calling two the same."""
    return _without_sure_furniture(single_spaced(readable(title)), outlet)


def title_for_weighing(title: str, outlet: str = "") -> str:
    """The title less whatever looks like furniture, though it may be a company or a team."""
    return _without_likely_furniture(single_spaced(readable(title)), outlet)


def title_forms(title: str, outlet: str) -> TitleForms:
    """Clean a title in both ways, at about the cost of one."""
    whole = single_spaced(readable(title))
    weighed = _without_likely_furniture(whole, outlet)
    if weighed is whole:
        return TitleForms(whole, whole)
    return TitleForms(_without_sure_furniture(whole, outlet), weighed)


def _without_sure_furniture(whole: str, outlet: str) -> str:
    title = _without_labels(whole, _SURE_LABELS)
    if has_its_outlet(title, outlet):
        title = _before_outlet(title, outlet)
    if ending := _site_ending(title):
        name = ending["name"]
        is_news_site = _NEWS_SITE_WORD.search(name) and _looks_like_site(name, title)
        if is_news_site or _names_outlet(name, outlet):
            title = title.removesuffix(ending[0])
    return title or whole


def _without_likely_furniture(whole: str, outlet: str) -> str:
    title = _without_labels(whole, _LIKELY_LABELS)
    if has_its_outlet(title, outlet):
        title = _after_outlet(_before_outlet(title, outlet), outlet)
    if ending := _site_ending(title):
        name = ending["name"]
        if _names_outlet(name, outlet) or _looks_like_site(name, title):
            title = title.removesuffix(ending[0])
    return title or whole


def _without_labels(title: str, labels: _Labels) -> str:
    if opening := labels.at_start.match(title):
        title = title[opening.end() :]
    stop = len(title)
    while title.endswith(_CLOSING_BRACKETS, 0, stop):
        label = labels.at_end.search(title, max(stop - _LABEL_REACH, 0), stop)
        if not label:
            break
        stop = label.start()
        if title.endswith(" ", 0, stop):
            stop -= 1
    return title[:stop]


def has_its_outlet(title: str, outlet: str) -> bool:
    """Whether the outlet's name stands in the title, and so may be furniture."""
    return 2 < len(outlet) < len(title) <= _LONGEST_TITLE and outlet in title


def without_own_outlet(title: str, outlet: str) -> str:
    """The title less its outlet's name, if that ends it after a separator."""
    is_at_end = has_its_outlet(title, outlet) and title.endswith(outlet)
    return _before_outlet(title, outlet) if is_at_end else title


def _before_outlet(title: str, outlet: str) -> str:
    """Cut off the outlet's name after a separator, and any slogan that follows the name."""
    at = title.rfind(outlet, _SHORTEST_HEADLINE)
    if at <= 0:
        return title
    separator = _SEPARATOR_BEFORE.search(title, at - len(" - "), at)
    rest = title[at + len(outlet) :]
    if separator and (not rest or _SEPARATOR_AFTER.match(rest)):
        return title[: separator.start()]
    return title


def _after_outlet(title: str, outlet: str) -> str:
    """Cut off the outlet's name at the start, if a separator follows it."""
    if not title.startswith(outlet):
        return title
    separator = _SEPARATOR_AFTER.match(title, len(outlet))
    return title[separator.end() :].lstrip() if separator else title


def _site_ending(title: str) -> re.Match[str] | None:
    """Find the last separator with the `name` after it, if that is short enough to be a site's."""
    if not _SITE_SEPARATOR.search(title):  # most titles, and far quicker to tell
        return None
    return _SITE_NAME.search(title[-_SITE_REACH:])


def _names_outlet(name: str, outlet: str) -> bool:
    name = name.replace(" ", "").casefold()
    outlet = outlet.replace(" ", "").casefold()
    return name in outlet or (len(outlet) > 2 and name.startswith(outlet))


def _looks_like_site(name: str, title: str) -> bool:
    """Whether it is a few capitalised words or a domain, in Latin letters, after a longer title."""
    words = [word for word in name.split() if word not in ("of", "and", "the", "&")]
    if len(words) > _MOST_SITE_WORDS or len(title) <= 3 * len(name) or title.isupper():
        return False
    if any(word[0].islower() and "." not in word for word in words):
        return False
    return name.isascii() and name[0].isalpha() and not name[-1].isdigit()
