"""What stands after a report ends: legal notices, links to other articles, and sign-offs."""

import re

from storyfold.text.furniture.bylines import REPORTER, REPORTER_CUE
from storyfold.text.furniture.rules import Rule

# Each notice is found by a fixed piece of it, its anchor, since `find` is far quicker than a
# pattern. Beside the anchor stands the pattern that must match there, if any.
_ENGLISH = {"Copyright": r"Copyrights?\s?(?:[ⓒ©]|\([cC]\)|\d{4} [A-Z])", "ights reserved": ""}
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
_COPYRIGHT_SIGNS = {"ⓒ": "", "©": ""}
_NOTICE_CUE = "Copy|ts res|무단|[■※ⓒ©]|任[编編]|搜狐|声明|版权"  # a piece of each anchor
_TEASER = re.compile("[▶☞]")
_LAST_SENTENCE = re.compile(r'.*(?:다\.|[。\n]|\.[ "”])', re.S)
_SIGN_OFF = re.compile(
    rf"@|{REPORTER}\W*$|^\W*(?:Reuters?|REUTERS?)\W*$|^[(（]?(?:校对|编辑|责编)\s?[:：]"
)
_SIGN_OFF_CUE = f"@|{REPORTER_CUE}|R[eE][uU]|[校编责][对辑编]"
_HANGUL = re.compile("[가-힣]")

_MOST_TRIES = 16  # of one anchor: photo credits come first, but not for ever
_MOST_SIGN_OFFS = 3
_PROSE_RATIO = 8  # a report is at least this many times as long as any prose in its footer
# These are in characters.
_SHORT_BODY = 500
_TEASER_REACH = 500  # from the body's end
_NOTICE_REACH = 40  # from an anchor back to the start of its notice
_SIGN_OFF_REACH = 120  # from the body's end
_LONGEST_NOTICE_SENTENCE = 45
_SCRIPT_SAMPLE = 100  # in which Hangul is looked for

_Notices = dict[str, re.Pattern[str]]  # an anchor -> its pattern


def _notices_with(own: dict[str, str]) -> _Notices:
    patterns = _ENGLISH | own | _COPYRIGHT_SIGNS
    return {anchor: re.compile(pattern) for anchor, pattern in patterns.items()}


_KOREAN_NOTICES = _notices_with(_KOREAN)
_OTHER_NOTICES = _notices_with(_CHINESE)
_ANY_ANCHOR = re.compile("|".join(_KOREAN_NOTICES | _OTHER_NOTICES))


def _before_notices(body: str) -> str:
    cut = len(body)
    for anchor, pattern in _notices_for(body).items():
        at = body.find(anchor[0], 0, cut)  # one character is quicker still
        if at < 0:
            continue
        for _ in range(_MOST_TRIES):
            at = body.find(anchor, at, cut + len(anchor))
            if at < 0:
                break
            if at < cut and pattern.match(body, at) and _ends_the_article(body, at):
                cut = at
                break
            at += 1
    if cut == len(body):
        return body
    return body[: _sentence_end(body, cut, reach=_NOTICE_REACH)]


def _before_teasers(body: str) -> str:
    """Cut off the links to other articles that follow the last Korean sentence."""
    start = max(body.rfind("다."), len(body) - _TEASER_REACH, 0)
    teaser = _TEASER.search(body, start)
    return body[: teaser.start()] if teaser else body


def _before_sign_offs(body: str) -> str:
    """Cut off last lines that are no sentences, and name a reporter, an editor or an agency."""
    for _ in range(_MOST_SIGN_OFFS):
        body = body.rstrip()
        if body.endswith((".", "。")):
            break
        end = _sentence_end(body, len(body), reach=_SIGN_OFF_REACH)
        rest = body[end:]
        if end == 0 or not _SIGN_OFF.search(rest) or _is_sentence(rest):
            break
        body = body[:end]
    return body


def _notices_for(body: str) -> _Notices:
    if len(body) < _SHORT_BODY and not _ANY_ANCHOR.search(body):  # most summaries in feeds
        return {}
    return _KOREAN_NOTICES if _HANGUL.search(body, 0, _SCRIPT_SAMPLE) else _OTHER_NOTICES


def _ends_the_article(body: str, at: int) -> bool:
    """Whether little but links and notices follows. A photo credit has the article after it."""
    most_prose = at // _PROSE_RATIO
    if len(body) - at <= most_prose:
        return True
    own_line, *later_lines = body[at:].split("\n")
    # A page's own notices are short sentences. After a mere sign, any sentence is the article's.
    shortest = 0 if body[at] in _COPYRIGHT_SIGNS else _LONGEST_NOTICE_SENTENCE
    prose = sum(len(line) for line in later_lines if len(line) > shortest and _is_sentence(line))
    sentences = own_line.count("다.") + own_line.count("。") + own_line.count(". ") // 3
    if sentences > 1 or own_line.endswith("다."):
        prose += len(own_line)
    return prose <= most_prose


def _is_sentence(text: str) -> bool:
    return text.rstrip(" \r\"”’'").endswith((".", "。"))


def _sentence_end(body: str, before: int, *, reach: int) -> int:
    """Where the last sentence ends, if that is within reach; else `before`, or 0 in a short body."""
    start = max(before - reach, 0)
    if found := _LAST_SENTENCE.match(body, start, before):
        return found.end()
    return before if start else 0


FOOTER_RULES = (
    Rule(_before_notices, _NOTICE_CUE),
    Rule(_before_teasers, _TEASER.pattern),
    Rule(_before_sign_offs, _SIGN_OFF_CUE),
)
