"""Records between tags, as corpora have them: `<doc><title>...</title></doc>`. They are only read.

Such files often have no root, bare ampersands and HTML that is not closed, at which an XML parser
stops or drops text. So only the tags of the records and of their fields are looked for.
"""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from storyfold.errors import InputError
from storyfold.files import limits
from storyfold.files.file_format import Evidence, FileFormat, TextFile, TextReader
from storyfold.files.read_options import ReadOptions
from storyfold.tables.table import Row, Table, table_from_rows

_SAMPLE_CHARACTERS = 200_000  # in which the records' tag is looked for
_MOST_CANDIDATES = 12  # tags
_SURE_ROLES = (
    2  # wanted columns, which show a field to hold fields, or a lone element to be a record
)
_START = re.compile(r"\s*<")
_OTHER_DOCUMENT = re.compile(r"<(?:!doctype html|html|opml)\b", re.I)
_REST_OF_TAG = r"""(?P<attributes>\s(?:[^<>"']|"[^<"]*+"|'[^<']*+')*?)?(?P<empty>/?)>"""
_OPENING = re.compile(rf"<(?P<name>[^\W\d][\w:.-]*+){_REST_OF_TAG}")
_CLOSING = re.compile(r"</([^<>]*+)>")
_ATTRIBUTE = re.compile(r"""(?<![\w:.-])([\w:.-]++)\s*+=\s*+("[^"]*+"|'[^']*+')""")
_CDATA_OR_ENTITY = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)|&#?\w{1,32};", re.S)
_TAG_OR_COMMENT = re.compile(r"<[^<>]*+>")
# Within a text these are its markup, and no fields.
_MARKUP = frozenset("p br b i u a em strong span div img font ul ol li".split())


class _Record(NamedTuple):
    attributes: str
    content: str


class _Merit(NamedTuple):
    """How well an element serves as the record. An earlier field outweighs a later one."""

    wanted_columns: int
    is_repeated_with_fields: bool


def holds_records(text: str, read_options: ReadOptions) -> bool:
    """Whether the text is made of elements whose fields have the names of wanted columns."""
    _, merit = _record_tag(text, read_options)
    return merit.wanted_columns + merit.is_repeated_with_fields >= _SURE_ROLES


def _may_hold_records(file: TextFile) -> bool:
    if (
        file.suffix == ".xml"
        and _record_tag(file.text, file.read_options)[1].is_repeated_with_fields
    ):
        return True
    return holds_records(file.text, file.read_options)


def _record_tag(text: str, read_options: ReadOptions) -> tuple[str, _Merit]:
    """The name of the first element that serves best, or nothing if the text is of another kind."""
    sample = text[:_SAMPLE_CHARACTERS]
    merits = {"": _Merit(0, is_repeated_with_fields=False)}
    if not _START.match(sample) or _OTHER_DOCUMENT.search(sample[:1000]):
        return "", merits[""]
    for tag in _OPENING.finditer(sample):
        name = tag["name"]
        if name in merits or name.lower() in _MARKUP:
            continue
        content = "" if tag["empty"] else sample[tag.end() :].partition(f"</{name}>")[0]
        fields = _fields_of(_Record(tag["attributes"] or "", content))
        is_repeated = bool(_opening_of(name).search(sample, tag.end()))
        merits[name] = _Merit(read_options.roles_in(fields), is_repeated and len(fields) > 1)
        if len(merits) > _MOST_CANDIDATES:
            break
    best = max(merits, key=merits.__getitem__)
    return best, merits[best]


def _opening_of(tag: str) -> re.Pattern[str]:
    return re.compile(f"<{re.escape(tag)}{_REST_OF_TAG}")


def read_records(name: str, text: str, read_options: ReadOptions) -> Table:
    """A row for each record.

    Raises:
        InputError: There are none, or one is not closed or is too long.
    """
    tag, _ = _record_tag(text, read_options)
    if not tag:
        raise InputError(
            f"{name}: no records such as <doc><title>...</title></doc>. Give another --format."
        )
    rows = [_row_of(record, read_options) for record in _records(name, text, tag)]
    return table_from_rows(name, rows)


def _records(name: str, text: str, tag: str) -> Iterator[_Record]:
    openings = _opening_of(tag)
    opening = openings.search(text)
    while opening:
        following = openings.search(text, opening.end())
        limit = following.start() if following else len(text)
        end = opening.end() if opening["empty"] else text.find(f"</{tag}>", opening.end(), limit)
        if end < 0 or end - opening.start() > limits.LONGEST_RECORD:
            line = text.count("\n", 0, opening.start()) + 1
            if end >= 0:
                raise limits.too_long(f"{name}, line {line:,}")
            raise InputError(
                f"{name}, line {line:,}: this <{tag:.30}> is not closed. Mend it, or copy the file "
                "again if it is cut off."
            )
        yield _Record(opening["attributes"] or "", text[opening.end() : end])
        opening = following


def _row_of(record: _Record, read_options: ReadOptions) -> Row:
    """Its fields as text. One that holds a title and a body of its own gives way to them."""
    row = {}
    for name, content in _fields_of(record).items():
        inner = _fields_of(_Record("", content)) if _START.match(content) else {}
        fields = inner if read_options.roles_in(inner) >= _SURE_ROLES else {name: content}
        for inner_name, text in fields.items():
            column = inner_name if inner_name not in row else f"{name}.{inner_name}"
            row[column] = _CDATA_OR_ENTITY.sub(_characters_of, text).strip()
    return row


def _fields_of(record: _Record) -> dict[str, str]:
    """The attributes and the child elements by name, as written. What is between them is "text"."""
    parts = {name: [value[1:-1]] for name, value in _ATTRIBUTE.findall(record.attributes)}
    content = record.content
    last_ends = {end[1]: end.start() for end in _CLOSING.finditer(content)}
    between = []
    position = 0
    for tag in _OPENING.finditer(content):
        name = tag["name"]
        is_closed = last_ends.get(name, 0) >= tag.end() and not tag["empty"]
        if tag.start() < position or name.lower() in _MARKUP or not is_closed:
            continue
        end = content.index(f"</{name}>", tag.end())
        between.append(content[position : tag.start()])
        parts.setdefault(name.rpartition(":")[2], []).append(content[tag.end() : end])
        position = end + len(f"</{name}>")
    loose = "".join([*between, content[position:]])
    if "<![CDATA[" in loose or _TAG_OR_COMMENT.sub("", loose).strip():
        parts.setdefault("text", []).append(loose)
    return {name: "\n".join(texts) for name, texts in parts.items()}


def _characters_of(found: re.Match[str]) -> str:
    # Only whole entities: html.unescape would also take the "&copy" in a link.
    return found[1] if found[1] is not None else html.unescape(found[0])


FORMAT = FileFormat(
    name="xml",
    input_suffixes=(".sgm", ".sgml", ".trec"),
    reader=TextReader(read=read_records, signs={Evidence.OPENING: _may_hold_records}),
)
