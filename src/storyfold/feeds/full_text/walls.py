"""The signs of a wall: a page that shows at most the start of its article."""

import re

from storyfold.text.languages.detection import is_east_asian

# Characters that a wall may show. A paywall that counts a reader's visits shows everything.
_LONGEST_PREVIEW = 2000
_LONGEST_EAST_ASIAN_PREVIEW = 800

# schema.org's mark of a paywall, in JSON-LD or in microdata.
_PAID = re.compile(r"""isAccessibleForFree["']\s*+(?::|content=)\s*+["']?false""", re.I)

# What a page says to a reader whom it keeps out, and news hardly ever does. In lower case.
_PHRASES = {
    "en": """to continue reading, to keep reading, continue reading this, to read the full,
        to read the rest, to read this article, subscribers only, already a subscriber,
        already a member, already have an account, create a free account, unlimited access,
        use cookies, accept cookies, enable javascript, page not found, page you requested,
        page you are looking for, page you were looking for""",
    "de": """um weiterzulesen, jetzt weiterlesen, und weiterlesen, nur abonnenten, für abonnenten,
        bereits abonnent, melden sie sich an, verwenden cookies, seite nicht gefunden,
        gesuchte seite""",
    "fr": """aux abonnés, déjà abonné, connectez-vous, pour lire la suite, utilisons des cookies,
        page introuvable, page que vous""",
    "es": """para suscriptores, ya eres suscriptor, inicia sesión, para seguir leyendo,
        usamos cookies, utilizamos cookies, página no encontrada, página que buscas""",
    "pt": "para assinantes, já é assinante, para continuar lendo, página não encontrada",
    "it": "agli abbonati, già abbonato, per continuare a leggere, pagina non trovata",
    "ru": """только подписчик, только для подписчик, оформите подписку, чтобы продолжить,
        используем файлы cookie, страница не найдена""",
    "ar": "للمشتركين فقط, لمتابعة القراءة, سجل الدخول, الصفحة غير موجودة",
    "ko": "회원 전용, 회원전용, 구독자 전용, 로그인 후, 로그인이 필요, 쿠키를 사용, 페이지를 찾을 수",
    "zh": """付费内容, 付費內容, 订阅用户阅读, 訂戶專享, 请登录, 請登入, 登录后继续, 订阅后,
        訂閱後, 使用cookie, 页面不存在, 頁面不存在""",
    "ja": "会員限定, 有料記事, ログインして, ログインが必要, 続きをお読み, クッキーを使用, お探しのページ",
}
_ALL_PHRASES = [phrase.strip() for phrases in _PHRASES.values() for phrase in phrases.split(",")]


def may_be_wall(text: str) -> bool:
    """Whether a page's main text is short enough to be a notice or a preview."""
    return len(text) <= (_LONGEST_EAST_ASIAN_PREVIEW if is_east_asian(text) else _LONGEST_PREVIEW)


def is_wall(page: str, text: str) -> bool:
    """Whether a page has little text, and is marked as paid or tells the reader to pay or go.

    Args:
        page: Its HTML.
        text: Its main text.
    """
    if not may_be_wall(text):
        return False
    said = text.lower()
    return any(phrase in said for phrase in _ALL_PHRASES) or bool(_PAID.search(page))
