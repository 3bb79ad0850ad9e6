"""From bytes to text. Where nobody names the encoding, chardet does."""

import codecs
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import NamedTuple

from storyfold.errors import InputError, warn
from storyfold.files.pieces.content import Content, content_of
from storyfold.files.pieces.text import Text, text_in_parts, text_of
from storyfold.plurals import counted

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
_MICROSOFT_VARIANTS = {"big5hkscs": "cp950", "shift_jis_2004": "cp932"}
_BLOCK = 512  # bytes
_BLOCKS_AT_ONCE = 2048
_MOST_SHOWN = 1 << 21  # bytes that chardet sees
_DECLARATION = re.compile(r"""\s*+<\?xml[^<>]{0,100}?encoding\s*=\s*["']([\w.:-]{1,40})""")
# UTF-8 is tried before any label, so a page that only claims it is not believed.
_META = re.compile(r"""<meta\s[^<>]{0,100}?charset\s*=\s*["']?(?!utf-?8)([\w.:-]{1,40})""", re.I)
_HEAD = 4096  # characters of a page, in which that tag is looked for
_BEYOND_ASCII = re.compile("[^\x00-\x7f]")
_DECODED_MARKS = re.compile("\ufeff+")
_END_OF_FILE = "\x1a"  # as DOS marks it
_MISFIT = re.compile("\ufffd")
_CONTROL = re.compile("[\x00-\x08\x0e-\x19]")
_JUDGED = 8192  # characters, by which binary data is told
_MOST_CONTROL_SHARE = 0.02  # of those
_SHOWN = 30  # characters on either side of the first that a wrong encoding would change
_FEW_MISFITS = 3  # characters that may be damaged even in a small file
_LONGEST_CHARACTER = 4  # bytes
_BYTE_ORDER_MARKS = {
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
}
_CUT_OFF_REASONS = ("unexpected end", "incomplete", "truncated")  # as Python's codecs say it


def decoded(name: str, data: bytes, encoding: str | None) -> str:
    """As `text_in`, for bytes that are in memory."""
    return text_in(name, content_of(data), encoding).whole()


def text_in(name: str, content: Content, encoding: str | None) -> Text:
    """A file's text, with a warning if it is not taken for UTF-8 or some bytes do not fit.

    Args:
        name: How messages refer to the file.
        content: Its bytes.
        encoding: The one that the caller names, if any.

    Raises:
        InputError: It is binary, is cut off within a character, or is not in the named encoding.
    """
    chosen = superset_of(encoding or _detected(content))
    try:
        text = _text_as(chosen, content, "strict")
    except UnicodeDecodeError as error:
        text = _text_as(chosen, content, "replace")
        _refuse_binary(name, text.start)
        _report_misfits(name, text, chosen, error)
    _refuse_binary(name, text.start)
    if marks := _DECODED_MARKS.match(text.start):
        text = text.trimmed(first=marks.end())
    if not encoding and not _is_as_in_utf8(text, chosen, content):
        warn(
            f"{name}: not valid UTF-8, so read as {chosen}: {_telling_line(text)}. If that is "
            "wrong, give --encoding; for UTF-8 with damaged bytes, --encoding utf-8."
        )
    return text.trimmed(last=1) if text.end.endswith(_END_OF_FILE) else text


def _text_as(encoding: str, content: Content, errors: str) -> Text:
    if content.size <= content.chunk_size:
        return text_of(content.whole().decode(encoding, errors))
    marks = _BYTE_ORDER_MARKS.get(encoding)
    if marks and not content.read(0, _LONGEST_CHARACTER).startswith(marks):
        # As bytes.decode takes it. Python's decoder of chunks would refuse it.
        encoding += "-le" if sys.byteorder == "little" else "-be"
    return text_in_parts(partial(_decoded_chunks, encoding, content, errors))


def _decoded_chunks(encoding: str, content: Content, errors: str) -> Iterator[str]:
    return codecs.iterdecode(content.chunks(), encoding, errors)


def _is_as_in_utf8(text: Text, encoding: str, content: Content) -> bool:
    if encoding.startswith("utf-8"):
        return True
    return text.length == content.size and all(piece.isascii() for piece in text.pieces())


def document_text(data: bytes, charset: str | None = None) -> str:
    """The text of a feed, a page or a list of feeds. `charset` is the one that its server names.

    Nobody can give a flag for these, so UTF-8 is taken in spite of a few damaged bytes, which
    feeds have where they cut a summary short. A feed's own label comes before its server's.
    """
    text = data.decode("utf-8-sig", "replace")
    if (data.startswith(codecs.BOM_UTF8) or not text.isascii()) and _mostly_fits([text]):
        return text
    declaration = _DECLARATION.match(text)
    meta = _META.search(text, 0, _HEAD)
    if meta and (charset or "").lower() == "iso-8859-1":  # what servers say unless they are told
        charset = meta[1]
    is_wide = b"\0" in data[:4]  # UTF-16 or UTF-32, whatever the server says
    labels = [] if is_wide else [declaration and declaration[1], charset]
    for label in filter(None, labels):
        with suppress(LookupError, ValueError):
            if "<".encode(encoding := superset_of(label)) == b"<":
                return data.decode(encoding)
    return data.decode(superset_of(_detected(content_of(data))), "replace").lstrip("\ufeff")


def _detected(content: Content) -> str:
    from chardet import EncodingEra, detect

    sample = _telling_blocks(content)
    found = detect(
        sample,
        max_bytes=_MOST_SHOWN,
        encoding_era=EncodingEra.ALL & ~EncodingEra.MAINFRAME,
        exclude_encodings=["utf-7", "hz"],  # they would rewrite plain ASCII
        compat_names=False,
        prefer_superset=False,  # it would read ISO 8859-2 as CP1250, which is no superset
    )
    name = found["encoding"] or "utf-8"  # None if it has control characters
    if name == "ascii":  # as its superset cp1252, it would take ten times as long
        return "utf-8"
    if name in _MICROSOFT_VARIANTS:
        parts = _decoded_chunks(_MICROSOFT_VARIANTS[name], content, "replace")
        if not any("\ufffd" in part for part in parts):
            return _MICROSOFT_VARIANTS[name]
    return name


def _telling_blocks(content: Content) -> bytes:
    """The head and what is not plain ASCII, since chardet weighs only the first 16 KB."""
    head = content.read(0, _BLOCK)
    telling = list(islice(_blocks_beyond_ascii(content), _MOST_SHOWN // _BLOCK))
    is_ascii = head.isascii() and not telling
    data = content.read(0, _MOST_SHOWN + _BLOCK) if is_ascii else b"".join([head, *telling])
    # Without the spaces, "BMW recalls..." would have a picture's signature.
    return b"    " + data if data[:1].isalpha() else data


def _blocks_beyond_ascii(content: Content) -> Iterator[bytes]:
    """Those after the first that have such bytes, or may have the end of such a character."""
    reach = _LONGEST_CHARACTER
    stretch = _BLOCKS_AT_ONCE * _BLOCK
    for start in range(_BLOCK, content.size, stretch):
        data = content.read(start - reach, reach + stretch)
        if not data.isascii():
            for at in range(reach, len(data), _BLOCK):
                if not data[at - reach : at + _BLOCK].isascii():
                    yield data[at : at + _BLOCK]


def superset_of(label: str) -> str:
    """The encoding in which to read what is labelled so. Raises LookupError for an unknown one."""
    name = codecs.lookup(label.lower().replace("windows-", "cp")).name  # Python lacks windows-874
    return _SUPERSETS.get(name, name)


def _telling_line(text: Text) -> str:
    """Words that show whether the encoding is right, and where they are."""
    line, piece, at = _first_match(_BEYOND_ASCII, text)
    before = piece[max(at - _SHOWN, 0) : at]
    before = re.split("[\r\n]", before)[-1]
    after = re.split("[\r\n]", piece[at : at + _SHOWN])[0]
    return f'line {line:,} has "{before}{after}"'


class _Place(NamedTuple):
    line: int  # from 1
    piece: str
    at: int  # in the piece


def _first_match(pattern: re.Pattern[str], text: Text) -> _Place:
    """Where a character first is, or the text's start if it is nowhere."""
    position = 0
    for piece in text.pieces():
        if found := pattern.search(piece):
            return _Place(text.line_at(position + found.start()), piece, found.start())
        position += len(piece)
    return _Place(1, text.start, 0)


def _report_misfits(name: str, text: Text, encoding: str, error: UnicodeDecodeError) -> None:
    """Warn of a few bytes that are not valid in the encoding, and raise InputError for many."""
    line = _first_match(_MISFIT, text).line
    is_at_the_end = error.start > len(error.object) - _LONGEST_CHARACTER
    if is_at_the_end and error.reason.startswith(_CUT_OFF_REASONS):
        raise InputError(
            f"{name}: cut off in the middle of a character. Copy or save it again."
        ) from None
    misfits = sum(piece.count("\ufffd") for piece in text.pieces())
    if misfits > max(_FEW_MISFITS, text.length / 1000) and not _mostly_fits(text.pieces()):
        raise InputError(
            f"{name}, line {line:,}: not {encoding}. Give another --encoding."
        ) from None
    warn(
        f"{name}: {counted(misfits, 'character is', 'characters are')} not valid {encoding} and "
        f"became \ufffd, the first on line {line:,}. If the file is in another encoding, give "
        "--encoding."
    )


def _mostly_fits(pieces: Iterable[str]) -> bool:
    """Whether at most a tenth of the characters beyond ASCII could not be decoded."""
    foreign = misfits = 0
    for piece in pieces:
        foreign += len(piece) - len(piece.encode("ascii", "ignore"))
        misfits += piece.count("\ufffd")
    return misfits <= foreign / 10


def _refuse_binary(name: str, text: str) -> None:
    start = text[:_JUDGED]
    if len(_CONTROL.findall(start)) > max(len(start) * _MOST_CONTROL_SHARE, 1):
        raise InputError(
            f"{name}: binary data, not text. Give CSV, JSON, xlsx, Parquet, a feed or plain text; "
            "for UTF-16 without its mark, give --encoding."
        )
