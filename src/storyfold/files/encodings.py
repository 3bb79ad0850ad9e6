"""From bytes to text, in whatever encoding a spreadsheet, a crawler or a feed used."""

import codecs
import re
from collections.abc import Callable
from contextlib import suppress
from itertools import islice

from storyfold.errors import InputError, warn

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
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
_USUAL = ("cp949", "gb18030", "cp950", "cp932", "cp1252")
# By chardet's names.
_TRIED = ("cp949", "gb18030", "big5hkscs", "cp932", "cp1252", "euc_jis_2004", "cp1251", "mac-roman")
_LONGEST_CHARACTER = 4  # bytes
_CUT_OFF_REASONS = ("unexpected end", "incomplete", "truncated")  # as Python's codecs say it
_DECLARED_ENCODING = re.compile(rb"""\A\s*<\?xml[^>]*encoding=["'](?P<label>[\w.:-]+)""")
_CONTROL = re.compile("[\x00-\x08\x0e-\x19]")


def decoded(name: str, data: bytes, encoding: str | None, sense: Callable[[str], int]) -> str:
    """A file's text, with a warning if its encoding is a guess or some bytes do not fit it.

    Args:
        name: How messages refer to the file.
        data: Its content.
        encoding: The one that the caller names, if any.
        sense: Says how much of a reading is recognised, such as column names.

    Raises:
        InputError: It is binary, is cut off within a character, or is not in the named encoding.
    """
    chosen = superset_of(encoding) if encoding else evident_encoding(data)
    if chosen is None:
        chosen = guessed_encoding(data, sense)
        _refuse_binary(name, data[:8192].decode(chosen, "replace"))
        warn(f"{name}: not UTF-8, so read as {chosen}. If that is wrong, give --encoding.")
    try:
        text = data.decode(chosen)
    except UnicodeDecodeError as error:
        text = data.decode(chosen, "replace")
        line = data.count(b"\n", 0, error.start) + 1
        _refuse_binary(name, text)
        is_at_the_end = error.start > len(data) - _LONGEST_CHARACTER
        if is_at_the_end and error.reason.startswith(_CUT_OFF_REASONS):
            raise InputError(
                f"{name}: cut off in the middle of a character. Copy or save it again."
            ) from None
        if encoding and not _mostly_fits(text):
            raise InputError(
                f"{name}, line {line:,}: not {encoding}. Give another --encoding, or none."
            ) from None
        warn(
            f"{name}: {text.count(chr(0xFFFD)):,} characters are not valid {chosen} and became "
            f"\ufffd, the first on line {line:,}. If the file is in another encoding, give "
            "--encoding."
        )
    _refuse_binary(name, text)
    return text.lstrip("\ufeff").removesuffix("\x1a")


def document_text(data: bytes, charset: str | None = None) -> str:
    """Decode a document that may be labelled, by its XML declaration or by a server's `charset`.

    Labels lie, so valid UTF-8 is taken as UTF-8, and a label only if the bytes fit it.
    """
    encoding = evident_encoding(data)
    if not encoding:
        declaration = _DECLARED_ENCODING.match(data)
        own_label = declaration["label"].decode() if declaration else None
        # Any bytes fit Latin-1, which servers send for want of a label; so the document's comes first.
        for label in filter(None, (own_label, charset)):
            with suppress(LookupError, ValueError):
                return data.decode(superset_of(label))
        encoding = guessed_encoding(data)
    return data.decode(encoding, "replace").lstrip("\ufeff")


def superset_of(label: str) -> str:
    """The encoding in which to read what is labelled so. Raises LookupError for an unknown one."""
    name = codecs.lookup(label).name
    return _SUPERSETS.get(name, name)


def evident_encoding(data: bytes) -> str | None:
    """The encoding, if the bytes leave no doubt."""
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows in the zero half of its delimiters and line ends.
    start = data[:4096]
    even = start[0::2].count(0)
    odd = start[1::2].count(0)
    if max(even, odd) > 4 * min(even, odd) + 1 + len(start) // 100:
        return "utf-16-le" if odd > even else "utf-16-be"
    try:
        data.decode()
    except UnicodeDecodeError:
        return "utf-8" if _mostly_fits(_sample(data).decode(errors="replace")) else None
    return "utf-8"


def guessed_encoding(data: bytes, sense: Callable[[str], int] = lambda _: 0) -> str:
    """Of those that fit the bytes, the one that makes the most sense, and then chardet's choice."""
    import chardet

    lines = _sample(data).split(b"\n")
    votes = dict.fromkeys(_USUAL, 0.0)
    # In parts, since one damaged byte rules an encoding out for the part that it is in.
    parts = 8 if len(lines) > 32 else 1
    for part in (b"\n".join(lines[start::parts]) for start in range(parts)):
        for found in chardet.detect_all(
            part, ignore_threshold=True, compat_names=False, include_encodings=_TRIED
        ):
            encoding = superset_of(found["encoding"] or "cp1252")
            if encoding == "big5hkscs" and "\ufffd" not in part.decode("cp950", "replace"):
                encoding = "cp950"
            weight = 1 if encoding in _USUAL else 0.5
            votes[encoding] = votes.get(encoding, 0) + weight * found["confidence"]

    def merit(encoding: str) -> tuple[bool, int, float]:
        fits = _mostly_fits(b"\n".join(lines).decode(encoding, "replace"))
        return fits, sense(data[:4096].decode(encoding, "replace")), votes[encoding]

    return max(votes, key=merit)


def _sample(data: bytes) -> bytes:
    """The first lines that are not plain ASCII."""
    block = 1 << 16
    block_starts = range(0, len(data), block)
    start = next((at for at in block_starts if not data[at : at + block].isascii()), 0)
    line_start = data.rfind(b"\n", 0, start) + 1
    window = data[line_start : start + (1 << 20)]
    lines = (line for line in window.splitlines() if not line.isascii())
    return b"\n".join(_shortened(line) for line in islice(lines, 200))


def _shortened(line: bytes) -> bytes:
    """Cut at spaces, which are never half of a character."""
    words = line.split(b" ")
    first = next(at for at, word in enumerate(words) if not word.isascii())
    return b" ".join(words[max(first - 8, 0) : first + 60])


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
