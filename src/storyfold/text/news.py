"""Strip what a newsroom or a web page puts around an article: tags, bylines, footers, HTML.

Rules look only at the start and the end of a body, and each needs positive evidence, so that an
equals sign, a bracket or the word "copyright" in the article itself is left alone.
"""

import re

from storyfold.text.markup.plain import from_undeclared
from storyfold.text.unicode import normalize, single_spaced

_HEAD = 400  # a byline may follow a subheading or a photo caption
_TAIL = 500

_LABEL = r"[\[【〔][^\[\]【】〔〕]{1,24}[\]】〕]"
_EDITION = r"[(<（〈]\s?(?:종합|속보|상보|단독|영상|포토|사진|전문|\d보|组?图|组图|视频|全文)\s?(?:\d보)?\s?[)>）〉]"
_PREFIX = (
    r"(?i:breaking(?: news)?|exclusive|update[ d]?\d*|watch|video|live|photos?|just in|corrected"
    r"|快讯|独家|突发|原标题)\s?(?:[:：|!！]|-(?= )|(?<=[A-Z\d])-(?=[A-Z]))"
)
_CLOSERS = tuple("]】〕)>）〉")
_TITLE_START = re.compile(rf"(?:\s*(?:{_LABEL}|{_EDITION}|{_PREFIX}))+\s*")
_TITLE_END = re.compile(rf"(?:{_LABEL}|{_EDITION})$")
_KINDS = (
    r"속보|단독|종합|상보|\d보|사진|포토|영상|그래픽|뉴스|이슈|현장|르포|인터뷰|긴급|특보|전문|특징주|마켓|리포트|자막"
    r"|[图圖]|视频|視頻|独家|獨家|快[讯訊]|突[发發]|重磅|关注|最新|(?i:breaking|exclusive|update|video|photo|watch|live|tv|news)"
)
_SURE_LABEL = rf"(?=.[^\]】〕]{{0,22}}?(?:{_KINDS})){_LABEL}"
_SURE_START = re.compile(rf"(?:\s*(?:{_SURE_LABEL}|{_EDITION}|{_PREFIX}))+\s*")
_SURE_END = re.compile(rf"(?:{_SURE_LABEL}|{_EDITION})$")
_NEWSY = re.compile(
    r"\b(?:News|Times|Post|Journal|Herald|Tribune|Daily|Online|Press|Reuters|Guardian|Bloomberg|Magazine|CNN|BBC|NPR)\b|\.(?:com|org|net|co)\b"
)
_BAR_BEFORE = re.compile(r"(?: [-–—·•/] | ?[|｜丨_] ?)$")
_BAR_AFTER = re.compile(r" ?[-–—·•/|｜丨_:：,，(（]")
_LETTERS = re.compile(r"[^\W_]+")
_DASH = re.compile("[-|–—_]")
_SITE_NAME = re.compile(r"(?: [-|–—] |_)([^-|–—_]{2,40})$")

_REPORTERS = ("기자", "특파원", "통신원")
_REPORTER = f"(?:{'|'.join(_REPORTERS)})"
_KOREAN_BYLINE = re.compile(
    # (서울=연합뉴스) 홍길동 기자 =
    rf"[(\[【][^()\[\]【】\n]{{1,30}}[)\]】][가-힣 ·,]{{0,30}}{_REPORTER}단?\s?=\s?"
    # [한빛경제=홍길동 기자]
    rf"|[\[【][^\[\]【】\n]{{2,40}}?{_REPORTER}\s*[\]】]\s?"
    rf"|\([^()=\n]{{2,20}}=[^()=\n]{{2,20}}{_REPORTER}\)\s?"
)
_OPENING = re.compile(
    r"\s*(?:"
    rf"{_LABEL}|<앵커[^<>]{{0,6}}>|\([가-힣]{{2,10}}=[가-힣\w]{{2,12}}\)|동영상 뉴스\n|기사내용 요약\n"
    rf"|[가-힣]{{2,4}} ?{_REPORTER} ?=|原标题[:：]"
    r"|(?:By|BY) [A-Z][\w.'’-]+(?:,? (?:and |of |[|/] )?[A-Z][\w.'’-]+){1,7} *(?:\n|[|—–] )"
    r"|(?:[A-Z][\w.,'’ /-]{1,40} )?\([A-Z][A-Za-z ]{1,20}\) ?(?:--|[-—–]) ?"
    r"|[A-Z][A-Z. ]{3,24}(?:, [A-Z][a-z.]+)? ?(?:--|[—–]) ?"
    r"|[一-鿿A-Za-z]{2,14}\d{1,2}月\d{1,2}日[电電讯訊]\s*|[一-鿿]{2,8}[讯訊](?=[\s(（])"
    r"|[(（][^()（）]{0,8}[记記]者[^()（）]{1,24}[)）]"
    r")\s*"
)
_DATELINE_SIGN = re.compile(r"[电電讯訊=)]")
_LINK = re.compile(r"https?://[!-~]+")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@(?:[\w-]+(?:\.[\w-]+)+|(?![\w-]))", re.A)

# Each notice is found by a fixed piece of it, since `find` is far quicker than a pattern.
_ANY = {"Copyright": r"Copyrights?\s?(?:[ⓒ©]|\([cC]\)|\d{4} [A-Z])", "ights reserved": ""}
_KOREAN = {
    "무단": r"무단\s?(?:전재|복제|배포).{0,24}금(?:지|합니다)(?![가-힣])",
    "■": r"■ ?제보하기",
    "※": r"※ ?.{0,30}(?:제보|저작권)",
}
_CHINESE = {
    "责任编辑": r"责任编辑\s?[:：|｜]",
    "責任編輯": r"責任編輯\s?[:：|｜]",
    "返回搜狐": "",
    "声明": r"(?<=免责|版权)声明\s?[:：\n]",
    "版权所有": r"版权所有(?![者人权])",
}
_KOREAN_NOTICES, _OTHER_NOTICES = (
    [(anchor, re.compile(rest)) for anchor, rest in {**_ANY, **own, "ⓒ": "", "©": ""}.items()]
    for own in (_KOREAN, _CHINESE)
)
_ANCHOR = re.compile("|".join(anchor for anchor, _ in _KOREAN_NOTICES + _OTHER_NOTICES))
_HANGUL = re.compile("[가-힣]")
_TEASER = re.compile("[▶☞]")
_LAST_SENTENCE = re.compile(r'.*(?:다\.|[。\n]|\.[ "”])', re.S)
_WIDE = re.compile("[０-９Ａ-Ｚａ-ｚ]")
_NARROW = {code: code - 0xFEE0 for code in range(0xFF10, 0xFF5B) if _WIDE.match(chr(code))}
_SIGN_OFF = re.compile(
    rf"@|{_REPORTER}\W*$|^\W*(?:Reuters?|REUTERS?)\W*$|^[(（]?(?:校对|编辑|责编)\s?[:：]"
)


def readable(text: str) -> str:
    """The text as a reader would see it: no HTML, and Hangul composed."""
    text = from_undeclared(text)
    if text.isascii():
        return text
    if _WIDE.search(text, 0, 100):  # the kernels fold these too; here it is for the patterns' sake
        text = text.translate(_NARROW)
    return normalize("NFC", text)


def clean_title(title: str, outlet: str = "", *, boldly: bool = False) -> str:
    """Without labels such as [속보] or "BREAKING:", and without the site's name at the end.

    `boldly` also cuts what only looks like those, and may be a company or a team. That is right for
    weighing terms, but not for showing a title or for calling two the same.
    """
    return _without_labels(single_spaced(readable(title)), outlet, boldly)


def clean_titles(title: str, outlet: str) -> tuple[str, str]:
    """`clean_title`, and then boldly."""
    whole = single_spaced(readable(title))
    bold = _without_labels(whole, outlet, boldly=True)
    return whole if bold is whole else _without_labels(whole, outlet, boldly=False), bold


def _without_labels(whole: str, outlet: str, boldly: bool) -> str:
    title = whole
    starts, ends = (_TITLE_START, _TITLE_END) if boldly else (_SURE_START, _SURE_END)
    if start := starts.match(title):
        title = title[start.end() :]
    if title.endswith(_CLOSERS):
        title = _without_last_labels(title, ends)
    if 2 < len(outlet) < len(title) <= _HEAD and outlet in title:
        title = _before_own_name(title, outlet)
        if boldly and title.startswith(outlet) and (bar := _BAR_AFTER.match(title, len(outlet))):
            title = title[bar.end() :].lstrip()
    site = _DASH.search(title) and _SITE_NAME.search(title[-44:])
    if site and (
        _names_outlet(site[1], outlet)
        or ((boldly or _NEWSY.search(site[1])) and _is_site_name(site[1], title))
    ):
        title = title[: -len(site[0])]
    return title or whole


def without_dateline(title: str) -> str:
    """A wire's one-line item opens as a body does."""
    if not _DATELINE_SIGN.search(title):
        return title
    return _after_opening(title).lstrip("，,:：") or title


def clean_body(body: str, title: str = "") -> str:
    """Without its byline, addresses and footer, and without a first line that repeats the title."""
    if not body:
        return ""
    body = _without_footer(readable(body).strip())
    if len(body) < _TAIL and "://" in body:  # a link may be most of a short body
        body = _LINK.sub(" ", body)
    if "@" in body:
        body = _without_addresses(body)
    if byline := _korean_byline(body):
        body = f"{body[: byline.start()]}\n{body[byline.end() :]}"
    body = _after_opening(body)
    if title and body.startswith(title + "\n"):
        body = _after_opening(body[len(title) :])
    return body


def only_repeats(body: str, title: str, outlet: str) -> bool:
    """Whether a body is just its title again, as an aggregator gives it, perhaps with the outlet."""
    if not 0 < len(body) <= len(title) + len(outlet) + 20 <= _HEAD:
        return False
    said = "".join(_LETTERS.findall(f"{title} {outlet}".lower()))
    return all(word in said for word in _LETTERS.findall(body.lower()))


def _before_own_name(title: str, outlet: str) -> str:
    """An outlet's name after a bar or a dash may have a slogan after it."""
    at = title.rfind(outlet, 8)
    if at > 0 and (bar := _BAR_BEFORE.search(title, at - 3, at)):
        rest = title[at + len(outlet) :]
        if not rest or _BAR_AFTER.match(rest):
            return title[: bar.start()]
    return title


def _without_last_labels(title: str, label: re.Pattern[str]) -> str:
    stop = len(title)
    while title.endswith(_CLOSERS, 0, stop) and (
        found := label.search(title, max(stop - 30, 0), stop)
    ):
        stop = found.start() - title.endswith(" ", 0, found.start())
    return title[:stop]


def _korean_byline(body: str) -> re.Match[str] | None:
    for word in _REPORTERS:
        if (at := body.find(word, 0, _HEAD)) >= 0:
            return _KOREAN_BYLINE.search(body, max(at - 64, 0), _HEAD)
    return None


def _after_opening(body: str) -> str:
    start = 0
    while start < _HEAD and (opening := _OPENING.match(body, start, start + _HEAD)):
        start = opening.end()
    return body[start:].strip()


def _names_outlet(name: str, outlet: str) -> bool:
    name, outlet = (each.replace(" ", "").casefold() for each in (name, outlet))
    return name in outlet or (len(outlet) > 2 and name.startswith(outlet))


def _is_site_name(name: str, title: str) -> bool:
    words = [word for word in name.split() if word not in ("of", "and", "the", "&")]
    named = len(words) <= 4 and not any(word[0].islower() and "." not in word for word in words)
    return named and len(title) > 3 * len(name) and title.isupper() is False and _is_latin(name)


def _is_latin(text: str) -> bool:
    return text.isascii() and text[0].isalpha() and not text[-1].isdigit()


def _without_footer(body: str) -> str:
    cut = len(body)
    for anchor, pattern in _notices_for(body):
        at, tries = body.find(anchor[0], 0, cut), 16  # photo credits come first, but not for ever
        while at >= 0 and tries and (at := body.find(anchor, at, cut + len(anchor))) >= 0:
            if at < cut and pattern.match(body, at) and _ends_the_article(body, at):
                cut = at
                break
            at, tries = at + 1, tries - 1
    if cut < len(body):
        body = body[: _sentence_end(body, cut, reach=40)]
    if teaser := _TEASER.search(body, max(body.rfind("다."), len(body) - _TAIL, 0)):
        body = body[: teaser.start()]
    for _ in range(3):
        if (body := body.rstrip()).endswith((".", "。")):
            break
        end = _sentence_end(body, len(body), reach=120)
        if end == 0 or not _SIGN_OFF.search(body[end:]) or _is_sentence(body[end:]):
            break
        body = body[:end]
    return body


def _notices_for(body: str) -> list[tuple[str, re.Pattern[str]]]:
    if len(body) < _TAIL and not _ANCHOR.search(body):  # most summaries in feeds
        return []
    return _KOREAN_NOTICES if _HANGUL.search(body, 0, 100) else _OTHER_NOTICES


def _ends_the_article(body: str, at: int) -> bool:
    """Whether little but links and notices follows. A photo credit has the article after it."""
    if len(body) - at <= at // 8:
        return True
    lines = body[at:].split("\n")
    # A page's own notices are short sentences. After a mere sign, any sentence is the article's.
    shortest = 0 if body[at] in "ⓒ©" else 45
    prose = sum(len(line) for line in lines[1:] if len(line) > shortest and _is_sentence(line))
    own = lines[0]
    if own.count("다.") + own.count("。") + own.count(". ") // 3 > 1 or own.endswith("다."):
        prose += len(own)
    return prose <= at // 8


def _is_sentence(text: str) -> bool:
    return text.rstrip(" \r\"”’'").endswith((".", "。"))


def _sentence_end(body: str, before: int, *, reach: int) -> int:
    """Where the last sentence ends, if that is within reach; else `before`."""
    start = max(before - reach, 0)
    found = _LAST_SENTENCE.match(body, start, before)
    return found.end() if found else before if start else 0


def _without_addresses(body: str) -> str:
    """The pattern is slow, so it is tried only around each "@"."""
    parts, done = [], 0
    while (at := body.find("@", done)) >= 0:
        found = _EMAIL.search(body, max(at - 64, done), at + 64)
        parts += [body[done : found.start()], " "] if found else [body[done : at + 1]]
        done = found.end() if found else at + 1
    return "".join(parts) + body[done:]
