"""Who had the news first, where the times cannot tell: a credit, or an exclusive tag."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from storyfold.text.languages.spelling import respelled
from storyfold.text.separators import BARS, COLONS, DASHES
from storyfold.text.unicode import normalize

CREDIT_REACH = 600  # characters of a body in which a credit is looked for
_NEAR = 24  # characters between an outlet's name and the word that makes it a credit
_LONGEST_NAME = 100  # characters
# Only so many are looked at, since each outlet is looked for in each article.
_MOST_OUTLETS = 60
_MOST_ARTICLES = 120
_FIRST_UNSPACED = "\u1100"  # Hangul, and the scripts of China and Japan after it

# The tag by which a title calls itself an exclusive, in lower case.
_EXCLUSIVE = re.compile(
    r"(?:^|[\[(【（<〈])\s?(?:단독|독점|独家|獨家|独自|スクープ|e[xks]+[ck]lusi\w{1,2}|[эе]ксклюзив|αποκλειστικ[οό]"
    r"|حصري|اختصاصی|בלעדי|özel|tylko u nas)"
    rf"\s?(?:[\])】）>〉{COLONS}{BARS}.!]|[{DASHES}])"
)
# The words that make a name beside them a source, in lower case and as `respelled` gives them.
_CREDIT_PHRASE = re.compile(
    r"report|according to|\btold\b|\bciting\b|\bsource\b"
    r"|보도|따르면|인용|据|报道|报导|消息|来源|日[电讯]|によると|によれば|報じ|报じ"
    r"|\bselon\b|rapport|revel|\blaut\b|bericht|\bsegun|inform[oa]|\bsecondo\b|\bwedlug\b|\bpoda[jl]"
    r"|\bgore\b|haberine|сообща|сообщи|переда|по данным|وفق|حسب|نقلا|ذكرت|לפי|דיווח|अनुसार|मुताबिक"
    r"|riferi|riporta|\bmeld|volgens|\benligt\b|ifolge|mukaan|menurut|\btheo\b|повідомля|گزارش|συμφωνα"
)
_PICTURE_CREDIT = re.compile(r"(?:사진|photo|image|foto|[图圖©ⓒ])\w{0,3}\W{0,3}$")
_LAST_WORD = re.compile(r"(?<=\w )(\w+) $")  # but not one that opens a sentence
_DATELINE_START = re.compile(r"(?:\(|\(\w{1,12}=)$")


class ArticleText(NamedTuple):
    """An article as it came, with the labels and datelines that hold its credits."""

    outlet: str
    title: str
    body: str


def first_among(articles: Sequence[ArticleText]) -> str | None:
    """The one outlet that others credit, or else that alone calls its article an exclusive."""
    outlets = list(dict.fromkeys(article.outlet for article in articles if article.outlet))
    if len(outlets) < 2:
        return None
    names = {outlet: _plain_name(outlet) for outlet in outlets[:_MOST_OUTLETS]}
    credited: set[str] = set()
    crediting: set[str] = set()
    exclusive: set[str] = set()
    for article in articles[:_MOST_ARTICLES]:
        title = normalize("NFC", article.title[:CREDIT_REACH])
        lead = normalize("NFC", article.body[:CREDIT_REACH])
        if sources := _sources_in(f"{title}\n{lead}", article.outlet, names):
            credited |= sources
            crediting.add(article.outlet)
        if _EXCLUSIVE.search(title.lower()):
            exclusive.add(article.outlet)
    for claimants in (credited - crediting, exclusive - crediting - {""}):
        if len(claimants) > 1:
            claimants &= exclusive
        if len(claimants) == 1:
            return claimants.pop()
    return None


def _plain_name(outlet: str) -> str:
    """The outlet as a text would name it: without "The", and a site without its domain."""
    name = normalize("NFC", outlet[:_LONGEST_NAME]).lower().removeprefix("the ")
    return name.partition(" (")[0] if " " in name else name.partition(".")[0]


def _sources_in(text: str, own_outlet: str, names: dict[str, str]) -> set[str]:
    """The other outlets that a text credits. `names` has each outlet's plain name."""
    lowered = text.lower()
    own_name = names.get(own_outlet, "")
    return {
        outlet
        for outlet, name in names.items()
        if name in lowered and name not in own_name and _credits(text, name)
    }


def _credits(text: str, name: str) -> bool:
    """Whether the text has the name as a name, beside a word that makes it a source."""
    if len(name) < 2:
        return False
    for found in re.finditer(re.escape(name), text, re.I):
        start, end = found.span()
        before = text[max(start - _NEAR, 0) : start]
        after = text[end : end + _NEAR]
        is_whole = not (_joins(before[-1:], name[0]) or _joins(name[-1], after[:1]))
        if is_whole and _is_name(found[0], before) and _is_cited(before.lower(), after.lower()):
            return True
    return False


def _is_name(written: str, before: str) -> bool:
    """Whether it is neither as in "an independent report", nor the end of "The New York Times"."""
    previous = _LAST_WORD.search(before)
    ends_longer_name = previous and previous[1].istitle() and previous[1] != "The"
    return not written[0].islower() and not ends_longer_name


def _is_cited(before: str, after: str) -> bool:
    """Whether the text around a name makes it the source of the news, and not of a picture."""
    if _PICTURE_CREDIT.search(before):
        return False
    is_dateline = after.startswith(")") and _DATELINE_START.search(before)
    return bool(is_dateline or _CREDIT_PHRASE.search(respelled(f"{before} {after}")))


def _joins(left: str, right: str) -> bool:
    """Whether two characters are of one word. Korean and Chinese words touch what follows them."""
    return all(char.isalnum() and char < _FIRST_UNSPACED for char in (left, right))
