"""Who had the news first, where the times cannot tell: a credit, or an exclusive tag."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from storyfold.text.languages.spelling import respelled
from storyfold.text.unicode import normalize

REACH = 600  # characters of a body in which a credit is looked for
_NEAR = 24  # characters between an outlet's name and the word that makes it a credit
_MOST_OUTLETS, _MOST_ACCOUNTS = 60, 120  # looked at, since each is looked for in each

# These patterns are for text in lower case, and the second for one spelling of it.
_EXCLUSIVE = re.compile(
    r"(?:^|[\[(【（<〈])\s?(?:단독|독점|独家|獨家|独自|スクープ|e[xks]+[ck]lusi\w{1,2}|[эе]ксклюзив|αποκλειστικ[οό]"
    r"|حصري|اختصاصی|בלעדי|özel|tylko u nas)"
    r"\s?(?:[\])】）>〉:：|｜丨.!]|[-–—])"
)
_TOLD_BY = re.compile(
    r"report|according to|\btold\b|\bciting\b|\bsource\b"
    r"|보도|따르면|인용|据|报道|报导|消息|来源|日[电讯]|によると|によれば|報じ|报じ"
    r"|\bselon\b|rapport|revel|\blaut\b|bericht|\bsegun|inform[oa]|\bsecondo\b|\bwedlug\b|\bpoda[jl]"
    r"|\bgore\b|haberine|сообща|сообщи|переда|по данным|وفق|حسب|نقلا|ذكرت|לפי|דיווח|अनुसार|मुताबिक"
    r"|riferi|riporta|\bmeld|volgens|\benligt\b|ifolge|mukaan|menurut|\btheo\b|повідомля|گزارش|συμφωνα"
)
_PICTURE = re.compile(r"(?:사진|photo|image|foto|[图圖©ⓒ])\w{0,3}\W{0,3}$")
_LAST_WORD = re.compile(r"(?<=\w )(\w+) $")  # but not one that opens a sentence
_DATELINE_START = re.compile(r"(?:\(|\(\w{1,12}=)$")


class Account(NamedTuple):
    outlet: str
    title: str
    body: str


def first_among(reports: Sequence[Account]) -> str | None:
    """The one outlet that others credit, or else that alone calls its report an exclusive."""
    outlets = list(dict.fromkeys(report.outlet for report in reports if report.outlet))
    if len(outlets) < 2:
        return None
    names = {outlet: _plain_name(outlet) for outlet in outlets[:_MOST_OUTLETS]}
    credited: set[str] = set()
    crediting: set[str] = set()
    exclusive: set[str] = set()
    for report in reports[:_MOST_ACCOUNTS]:
        title = normalize("NFC", report.title[:REACH])
        text = f"{title}\n{normalize('NFC', report.body[:REACH])}"
        lowered, own = text.lower(), names.get(report.outlet, "")
        sources = {
            outlet
            for outlet, name in names.items()
            if name in lowered and name not in own and _credits(text, name)
        }
        credited |= sources
        if sources:
            crediting.add(report.outlet)
        if _EXCLUSIVE.search(title.lower()):
            exclusive.add(report.outlet)
    for claimants in (credited - crediting, exclusive - crediting - {""}):
        if len(claimants) > 1:
            claimants &= exclusive
        if len(claimants) == 1:
            return claimants.pop()
    return None


def _plain_name(outlet: str) -> str:
    """As a text would name it: "The Associated Press" without "The", a site without its domain."""
    name = normalize("NFC", outlet[:100]).lower().removeprefix("the ")
    return name.partition(" (")[0] if " " in name else name.partition(".")[0]


def _credits(text: str, name: str) -> bool:
    """Whether the text has the name as a name, beside a word that makes it a source."""
    for found in re.finditer(re.escape(name), text, re.I) if len(name) > 1 else ():
        at, end = found.span()
        before, after = text[max(at - _NEAR, 0) : at], text[end : end + _NEAR]
        is_whole = not (_joins(before[-1:], name[0]) or _joins(name[-1], after[:1]))
        # Not "an independent report", nor the end of "The New York Times".
        word = _LAST_WORD.search(before)
        is_name = not text[at].islower() and not (word and word[1].istitle() and word[1] != "The")
        before, after = before.lower(), after.lower()
        is_dateline = after.startswith(")") and _DATELINE_START.search(before)
        is_cited = is_dateline or _TOLD_BY.search(respelled(f"{before} {after}"))
        if is_whole and is_name and is_cited and not _PICTURE.search(before):
            return True
    return False


def _joins(left: str, right: str) -> bool:
    """Whether two characters are of one word. Korean and Chinese words touch what follows them."""
    return all(char.isalnum() and char < "\u1100" for char in (left, right))
