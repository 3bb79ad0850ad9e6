"""Portals and aggregators: sites that mostly carry, or link to, other outlets' articles."""

_SITES = """google.com bing.com msn.com yahoo.com yahoo.co.jp apple.news flipboard.com newsbreak.com
    smartnews.com ground.news newsnow.co.uk techmeme.com reddit.com ycombinator.com dzen.ru line.me
    naver.com daum.net nate.com zum.com baidu.com toutiao.com sohu.com qq.com 163.com sina.com.cn
    sina.cn""".split()
_ENDINGS = tuple(f".{site}" for site in _SITES)
_NAMES = frozenset(
    [
        "google news",
        "reddit",
        "hacker news",
        "msn",
        "naver",
        "네이버",
        "네이버 뉴스",
        "今日头条",
        "搜狐",
    ]
)


def is_portal(outlet: str) -> bool:
    """Whether an outlet is a well-known one of them, and so does not tell who published."""
    name = outlet.lower()
    return name in _NAMES or f".{name}".endswith(_ENDINGS)
