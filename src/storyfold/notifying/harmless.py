"""Text in which a service finds no markup, mention, emoji code or template token.

Each chat service has its own markup and its own escapes, or none, and many that Apprise takes for
plain text have some. So signs are not escaped, but swapped for look-alikes or parted invisibly.
"""

import re
from urllib.parse import quote

_PARTED = "\\g<0>\N{ZERO WIDTH SPACE}"
_LOOK_ALIKES = str.maketrans("*_`~|<>\\", "∗＿ˋ∼∣＜＞＼")
_OPENS_CHAT_MARKUP = re.compile(
    r"""
      [@\#{]                      # mentions, channels, headings and template tokens
    | :(?=//|[\w+-]{1,64}:)       # links and emoji codes
    | \](?=[(\[:])                # links
    | &(?=\#?\w{1,32};)           # entities
    """,
    re.VERBOSE,
)
_OPENS_MAIL_TOKEN = re.compile(r"\{(?=[{%#])|%(?=recipient|unsubscribe|tag_|mailing_list)")
_OPENS_ENCODED_WORD = re.compile(r"=(?=\?)")
_HOST = re.compile(r"[^/]*//[^/?#]*")


def for_chat(text: str) -> str:
    return _OPENS_CHAT_MARKUP.sub(_PARTED, text).translate(_LOOK_ALIKES)


def url_for_chat(url: str) -> str:
    """The same place, with no sign at which a service would end the link or mention someone."""
    rest = _HOST.sub("", url, count=1)
    return url.removesuffix(rest) + quote(rest, safe="%/?#&=+,;:$")


def for_mail_api(text: str) -> str:
    """Providers fill in tokens such as {{name}} and %recipient% wherever they find them."""
    return _OPENS_MAIL_TOKEN.sub(_PARTED, text)


def for_mail_header(text: str) -> str:
    """A mail program would decode =?utf-8?q?...?=, which can hold any character."""
    return _OPENS_ENCODED_WORD.sub(_PARTED, text)
