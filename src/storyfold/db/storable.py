"""Text that every database can hold."""

import re

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """PostgreSQL holds no NUL, and no database half a surrogate pair."""
    try:
        if "\x00" not in text and text.encode():
            return text
    except UnicodeEncodeError:
        pass
    return _UNSTORABLE.sub("\ufffd", text)
