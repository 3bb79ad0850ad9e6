"""From bytes to text. Where nobody names the encoding, chardet does."""

import codecs
import re
from contextlib import suppress

from storyfold.errors import InputError, warn

# What is labelled with the first routinely holds the second, its superset.
_SUPERSETS = {
    "euc_kr": "cp949",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "cp950",
    "shift_jis": "cp932",
    "iso8859-1": "cp1252",
    "ascii": "cp1252",
}
_HEAD = 1024  # bytes in which a document names its own encoding
_OWN_LABEL = re.compile(rb"<\?xml[^<>]*encoding|<meta[^<>]*charset", re.I)
_BYTE_BEYOND_ASCII = re.compile(rb"[\x80-\xff]")
_BEYOND_ASCII = re.compile("[^\x00-\x7f]")
_CONTROL = re.compile("[\x00-\x08\x0e-\x19]")
_SHOWN = 30  # characters on either side of the first that a wrong encoding would change
_FEW_MISFITS = 3  # characters that may be damaged even in a small file
_LONGEST_CHARACTER = 4  # bytes
_CUT_OFF_REASONS = ("unexpected end", "incomplete", "truncated")  # as Python's codecs say it


def decoded(name: str, data: bytes, encoding: str | None) -> str:
    """A file's text, with a warning if it is not taken for UTF-8 or some bytes do not fit.

    Args:
        name: How messages refer to the file.
        data: Its content.
        encoding: The one that the caller names, if any.

    Raises:
        InputError: It is binary, is cut off within a character, or is not in the named encoding.
    """
    chosen = _superset_of(encoding or _detected(data))
    try:
        text = data.decode(chosen)
    except UnicodeDecodeError as error:
        text = data.decode(chosen, "replace")
        _refuse_binary(name, text)
        _report_misfits(name, text, chosen, error)
    _refuse_binary(name, text)
    text = text.lstrip("\ufeff")
    is_as_in_utf8 = chosen.startswith("utf-8") or (text.isascii() and len(text) == len(data))
    if not encoding and not is_as_in_utf8:
        warn(
            f"{name}: not valid UTF-8, so read as {chosen}: {_telling_line(text)}. If that is "
            "wrong, give --encoding; for UTF-8 with damaged bytes, --encoding utf-8."
        )
    return text.removesuffix("\x1a")


def document_text(data: bytes, charset: str | None = None) -> str:
    """The text of a feed, a page or a list of feeds. `charset` is the one that its server names.

    Nobody can give a flag for these, so UTF-8 is taken in spite of a few damaged bytes, which
    feeds have where they cut a summary short. A document's own label comes before its server's.
    """
    text = data.decode("utf-8-sig", "replace")
    if not text.isascii() and _mostly_fits(text):
        return text
    if charset and not data.isascii() and not _OWN_LABEL.search(data[:_HEAD]):
        with suppress(LookupError, ValueError):
            return data.decode(_superset_of(charset)).lstrip("\ufeff")
    return data.decode(_superset_of(_detected(data)), "replace").lstrip("\ufeff")


def _detected(data: bytes) -> str:
    from chardet import EncodingEra, detect

    # chardet weighs only the first 16 KB, so plain ASCII after the head is passed over.
    if first := _BYTE_BEYOND_ASCII.search(data):
        data = data[:_HEAD] + data[max(first.start() // _HEAD, 1) * _HEAD :]
    if data[:1].isalpha():  # or "BMW recalls..." would have a picture's signature
        data = b"    " + data
    usual_eras = EncodingEra.MODERN_WEB | EncodingEra.LEGACY_ISO | EncodingEra.LEGACY_MAC
    found = detect(
        data,
        max_bytes=len(data) or 1,
        encoding_era=EncodingEra.ALL if _OWN_LABEL.search(data[:_HEAD]) else usual_eras,
        # The first, unlike CP932, has no \ and no ~. The others would rewrite plain ASCII.
        exclude_encodings=["shift_jis_2004", "utf-7", "hz"],
        compat_names=False,
        prefer_superset=False,  # it would read ISO 8859-2 as CP1250, which is no superset
    )
    # chardet has one name for Hong Kong's Big5 and Microsoft's, whose punctuation differs.
    if found["encoding"] == "big5hkscs" and "\ufffd" not in data.decode("cp950", "replace"):
        return "cp950"
    return found["encoding"] or "utf-8"  # None if it has control characters


def _superset_of(label: str) -> str:
    name = codecs.lookup(label.lower().replace("windows-", "cp")).name  # Python lacks windows-874
    return _SUPERSETS.get(name, name)


def _telling_line(text: str) -> str:
    """Words that show whether the encoding is right, and where they are."""
    first = _BEYOND_ASCII.search(text)
    at = first.start() if first else 0
    before = text[max(at - _SHOWN, 0) : at]
    before = re.split("[\r\n]", before)[-1]
    after = re.split("[\r\n]", text[at : at + _SHOWN])[0]
    line = text.count("\n", 0, at) + 1
    return f'line {line:,} has "{before}{after}"'


def _report_misfits(name: str, text: str, encoding: str, error: UnicodeDecodeError) -> None:
    """Warn of a few bytes that are not valid in the encoding, and raise InputError for many."""
    line = text.count("\n", 0, text.find("\ufffd")) + 1
    is_at_the_end = error.start > len(error.object) - _LONGEST_CHARACTER
    if is_at_the_end and error.reason.startswith(_CUT_OFF_REASONS):
        raise InputError(
            f"{name}: cut off in the middle of a character. Copy or save it again."
        ) from None
    misfits = text.count("\ufffd")
    if misfits > max(_FEW_MISFITS, len(text) / 1000) and not _mostly_fits(text):
        raise InputError(
            f"{name}, line {line:,}: not {encoding}. Give another --encoding."
        ) from None
    warn(
        f"{name}: {misfits:,} characters are not valid {encoding} and became \ufffd, the first "
        f"on line {line:,}. If the file is in another encoding, give --encoding."
    )


def _mostly_fits(text: str) -> bool:
    """Whether at most a tenth of the characters beyond ASCII could not be decoded."""
    foreign = len(text) - len(text.encode("ascii", "ignore"))
    return text.count("\ufffd") <= foreign / 10


def _refuse_binary(name: str, text: str) -> None:
    start = text[:8192]
    if len(_CONTROL.findall(start)) > max(len(start) / 50, 1):
        raise InputError(
            f"{name}: binary data, not text. Give CSV, JSON, xlsx, Parquet, a feed or plain text."
        )
