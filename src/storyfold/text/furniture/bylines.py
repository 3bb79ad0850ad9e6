"""What stands before a report starts: bylines, datelines and photo captions."""

import re

from storyfold.text.furniture.rules import Rule
from storyfold.text.furniture.titles import BRACKETED

_REACH = 400  # characters; a byline may follow a subheading or a photo caption
_BEFORE_REPORTER = 64  # characters of a Korean byline before its word for a reporter

_REPORTERS = ("기자", "특파원", "통신원")
REPORTER = f"(?:{'|'.join(_REPORTERS)})"
REPORTER_CUE = "|".join(word[:2] for word in _REPORTERS)
_KOREAN_BYLINE = re.compile(
    r"[(\[【](?:"
    # (서울=연합뉴스) 홍길동 기자 =
    rf"[^()\[\]【】\n]{{1,30}}+[)\]】][가-힣 ·,]{{0,30}}{REPORTER}단?\s?="
    # [한빛경제=홍길동 기자]
    rf"|(?<!\()[^\[\]【】\n]{{2,40}}?{REPORTER}\s*[\]】]"
    rf"|(?<=\()[^()=\n]{{2,20}}+=[^()=\n]{{2,20}}{REPORTER}\)"
    r")\s?"
)
# Whatever matches at the start of a body is cut off, again and again.
_OPENING = re.compile(
    r"\s*(?:"
    # [앵커], (서울=연합뉴스), and the headings of portals
    rf"{BRACKETED}|<앵커[^<>]{{0,6}}>|\([가-힣]{{2,10}}=[가-힣\w]{{2,12}}\)|동영상 뉴스\n|기사내용 요약\n"
    # 홍길동 기자 =, 原标题：
    rf"|[가-힣]{{2,4}} ?{REPORTER} ?=|原标题[:：]"
    # By Ann Lee and Bo Chan
    r"|(?:By|BY) [A-Z][\w.'’-]+(?:,? (?:and |of |[|/] )?[A-Z][\w.'’-]+){1,7} *(?:\n|[|—–] )"
    # LONDON (Reuters) -
    r"|(?:[A-Z][\w.,'’ /-]{1,40} )?\([A-Z][A-Za-z ]{1,20}\) ?(?:--|[-—–]) ?"
    # AUSTIN, Texas —
    r"|[A-Z][A-Z. ]{3,24}(?:, [A-Z][a-z.]+)? ?(?:--|[—–]) ?"
    # 新华社北京3月1日电, 本报讯
    r"|[一-鿿A-Za-z]{2,14}\d{1,2}月\d{1,2}日[电電讯訊]\s*|[一-鿿]{2,8}[讯訊](?=[\s(（])"
    # （记者 王明）
    r"|[(（][^()（）]{0,8}[记記]者[^()（）]{1,24}[)）]"
    r")\s*"
)
_OPENING_CUE = r"[\[【〔<(（—–=电電讯訊]|--|동영|기사내|原标|B[yY]"
_DATELINE_SIGN = re.compile(r"[电電讯訊=)]")
_CAPTION = re.compile(
    r"^\[|[ⓒ©▲]|사진|고 있다\.|\d\.\d\d?\.? ?/|图片|资料图|[图摄]/| 摄|(?i:photo|getty|advertisement)"
)
_CAPTION_REACH = 160  # characters


def after_opening(body: str) -> str:
    """The body from where its report starts."""
    start = 0
    while start < _REACH:
        opening = _OPENING.match(body, start, start + _REACH)
        if not opening:
            break
        start = opening.end()
    return body[start:].strip()


def _without_korean_byline(body: str) -> str:
    """The body with a line break in place of its byline, which need not be at the very start."""
    for word in _REPORTERS:
        at = body.find(word, 0, _REACH)
        if at >= 0:
            byline = _KOREAN_BYLINE.search(body, max(at - _BEFORE_REPORTER, 0), _REACH)
            return f"{body[: byline.start()]}\n{body[byline.end() :]}" if byline else body
    return body


def without_dateline(title: str) -> str:
    """The title of a wire's one-line item, which opens as a body does, less that opening."""
    if not _DATELINE_SIGN.search(title):
        return title
    return after_opening(title).lstrip("，,:：") or title


def opens_on_caption(text: str) -> bool:
    """Whether a cleaned body seems to start with a photo's caption or an advertisement."""
    return bool(_CAPTION.search(text, 0, _CAPTION_REACH))


BYLINE_RULES = (Rule(_without_korean_byline, REPORTER_CUE), Rule(after_opening, _OPENING_CUE))
