"""From bytes to text. Where nobody names the encoding, chardet does."""

import codecs
import re
from contextlib import suppress
from itertools import islice

from storyfold.errors import InputError, warn

# What is labelled with the first routinely holds the second, its superset.
_SUPERSETS = {
    "euc_kr": "cp949",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "cp950",
    "shift_jis": "cp932",
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "ascii": "cp1252",
}
# chardet has one name for each pair, though their punctuation differs.
_MICROSOFTS = {"big5hkscs": "cp950", "shift_jis_2004": "cp932"}
_BLOCK = 512  # bytes
_MOST_SHOWN = 1 << 21  # bytes that chardet sees
_DECLARATION = re.compile(r"""\s*+<\?xml[^<>]{0,100}?encoding\s*=\s*["']([\w.:-]{1,40})""")
# UTF-8 is tried before any label, so a page that only claims it is not believed.
_META = re.compile(r"""<meta\s[^<>]{0,100}?charset\s*=\s*["']?(?!utf-?8)([\w.:-]{1,40})""", re.I)
_HEAD = 4096  # characters of a page, in which that tag is looked for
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
    chosen = superset_of(encoding or _detected(data))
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
    feeds have where they cut a summary short. A feed's own label comes before its server's.
    """
    text = data.decode("utf-8-sig", "replace")
    if (data.startswith(codecs.BOM_UTF8) or not text.isascii()) and _mostly_fits(text):
        return text
    declaration = _DECLARATION.match(text)
    meta = _META.search(text, 0, _HEAD)
    if meta and (charset or "").lower() == "iso-8859-1":  # what servers say unless they are told
        charset = meta[1]
    is_wide = b"\0" in data[:4]  # UTF-16 or UTF-32, whatever the server says
    for label in () if is_wide else filter(None, (declaration and declaration[1], charset)):
        with suppress(LookupError, ValueError):
            if "<".encode(encoding := superset_of(label)) == b"<":
                return data.decode(encoding)
    return data.decode(superset_of(_detected(data)), "replace").lstrip("\ufeff")


def _detected(data: bytes) -> str:
    from chardet import EncodingEra, detect

    sample = _telling_blocks(data)
    found = detect(
        sample,
        max_bytes=_MOST_SHOWN,
        encoding_era=EncodingEra.ALL & ~EncodingEra.MAINFRAME,
        exclude_encodings=["utf-7", "hz"],  # they would rewrite plain ASCII
        compat_names=False,
        prefer_superset=False,  # it would read ISO 8859-2 as CP1250, which is no superset
    )
    name = found["encoding"] or "utf-8"  # None if it has control characters
    if name in _MICROSOFTS and "\ufffd" not in data.decode(_MICROSOFTS[name], "replace"):
        return _MICROSOFTS[name]
    return name


def _telling_blocks(data: bytes) -> bytes:
    """The head and what is not plain ASCII, since chardet weighs only the first 16 KB."""
    if not data.isascii():
        starts = range(_BLOCK, len(data), _BLOCK)
        telling = (at for at in starts if not data[at - _LONGEST_CHARACTER : at + _BLOCK].isascii())
        enough = islice(telling, _MOST_SHOWN // _BLOCK)
        data = b"".join(data[at : at + _BLOCK] for at in (0, *enough))
    # Without the spaces, "BMW recalls..." would have a picture's signature.
    return b"    " + data if data[:1].isalpha() else data


def superset_of(label: str) -> str:
    """The encoding in which to read what is labelled so. Raises LookupError for an unknown one."""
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
            f"{name}: binary data, not text. Give CSV, JSON, xlsx, Parquet, a feed or plain text; "
            "for UTF-16 without its mark, give --encoding."
        )
