"""Records between tags, as corpora have them: `<doc><title>...</title></doc>`. They are only read.

Such files often have no root, bare ampersands and HTML that is not closed, at which an XML parser
stops or drops text. So only the tags of the records and of their fields are looked for.
"""

import html
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from storyfold.errors import InputError
from storyfold.files import limits
from storyfold.files.file_format import Evidence, FileFormat, TextFile, TextReader, reading_whole
from storyfold.files.read_options import ReadOptions
from storyfold.tables.columns.by_name import bare_name
from storyfold.tables.columns.usual_names import ARTICLE_COLUMNS
from storyfold.tables.table import Row, Table, table_from_rows

_SAMPLE_CHARACTERS = 200_000  # in which the records' tag is looked for
_MOST_CANDIDATES = 12  # tags
# Wanted columns, which show a field to hold fields, or a lone element to be a record.
_SURE_ROLES = 2
_LEAST_SHARE = 0.3  # of the text, for a repeated element to be the record and no part of one
_START = re.compile(r"\s*<")
_OTHER_DOCUMENT = re.compile(r"<(?:!doctype html|html|opml)\b", re.I)
_REST_OF_TAG = r"""(?P<attributes>\s(?:[^<>"']|"[^<"]*+"|'[^<']*+')*?)?(?P<empty>/?)>"""
_OPENING = re.compile(rf"<(?P<name>[^\W\d][\w:.-]*+){_REST_OF_TAG}")
_CLOSING = re.compile(r"</([^<>]*+)>")
_ATTRIBUTE = re.compile(r"""(?<![\w:.-])([\w:.-]++)\s*+=\s*+("[^"]*+"|'[^']*+')""")
# A comment that is not closed before the next, as in a text that was cut short, stays text.
_CDATA_OR_COMMENT = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)|<!--(?:(?!<!--|-->).)*+-->", re.S)
_ENTITY = re.compile(r"&#?\w{1,32};")  # html.unescape would also take the "&copy" in a link
_TAG = re.compile(r"<[^<>]*+>")
_OPENS_WITH_TAG = re.compile(r"(?:\s|&#\d\d?;)*+<")  # Reuters' files have control characters there
_NAMELESS = frozenset("field column str date int long arr".split())
# Within a text these are its markup, and no fields.
_MARKUP = frozenset(
    """p br b i u a em strong span div img font ul ol li h1 h2 h3 h4 h5 h6 blockquote q sup sub
    figure figcaption pre small tr td th tbody""".split()
)


class _Record(NamedTuple):
    attributes: str
    content: str


class _Merit(NamedTuple):
    """How well an element serves as the record. An earlier field outweighs a later one."""

    fills_the_file: bool
    wanted_columns: int
    is_repeated_with_fields: bool
    has_own_fields: bool = False  # unlike a root around one record


def holds_records(text: str, read_options: ReadOptions) -> bool:
    """Whether the text is made of elements whose fields have the names of wanted columns."""
    _, merit = _record_tag(text, read_options)
    return merit.wanted_columns + merit.is_repeated_with_fields >= _SURE_ROLES


def _may_hold_records(file: TextFile) -> bool:
    if file.suffix == ".xml":
        _, merit = _record_tag(file.text, file.read_options)
        if merit.is_repeated_with_fields:
            return True
    return holds_records(file.text, file.read_options)


def _record_tag(text: str, read_options: ReadOptions) -> tuple[str, _Merit]:
    """The name of the first element that serves best, or nothing if the text is of another kind."""
    merits = {"": _Merit(fills_the_file=False, wanted_columns=0, is_repeated_with_fields=False)}
    if not _START.match(text) or _OTHER_DOCUMENT.search(text[:1000]):
        return "", merits[""]
    sample = _only_tags_and_text(text[:_SAMPLE_CHARACTERS])
    for tag in _OPENING.finditer(sample):
        if tag["name"] not in merits and tag["name"].lower() not in _MARKUP:
            merits[tag["name"]] = _merit_of(tag, read_options)
        if len(merits) > _MOST_CANDIDATES:
            break
    best = max(merits, key=merits.__getitem__)
    return best, merits[best]


def _merit_of(tag: re.Match[str], read_options: ReadOptions) -> _Merit:
    sample = tag.string
    content = "" if tag["empty"] else sample[tag.end() :].partition(f"</{tag['name']}>")[0]
    record = _Record(tag["attributes"] or "", content)
    row = _row_of(record, read_options)
    wanted_columns = read_options.roles_in(row)
    count = len(_opening_of(tag["name"]).findall(sample))
    is_repeated_with_fields = count > 1 and len(row) > 1
    is_large = count * len(tag[0] + content) >= _LEAST_SHARE * len(sample)
    fills_the_file = is_repeated_with_fields and is_large and wanted_columns >= _SURE_ROLES
    has_plain_field = not all(map(_OPENS_WITH_TAG.match, _elements_in(content).values()))
    has_own_fields = has_plain_field or read_options.roles_in(_fields_of(record)) > 0
    return _Merit(fills_the_file, wanted_columns, is_repeated_with_fields, has_own_fields)


def _only_tags_and_text(text: str) -> str:
    """Without comments, and with CDATA as escaped text. Every line keeps its number."""

    def plain(found: re.Match[str]) -> str:
        return "\n" * found[0].count("\n") if found[1] is None else html.escape(found[1], False)

    return _CDATA_OR_COMMENT.sub(plain, text)


def _opening_of(tag: str) -> re.Pattern[str]:
    return re.compile(f"<{re.escape(tag)}{_REST_OF_TAG}", re.I)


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
    records = _records(name, _only_tags_and_text(text), tag)
    return table_from_rows(name, [_row_of(record, read_options) for record in records])


def _records(name: str, text: str, tag: str) -> Iterator[_Record]:
    openings = _opening_of(tag)
    opening = openings.search(text)
    while opening:
        own = opening[0][1 : len(tag) + 1]  # HTML within it may have the name in another case
        end = opening.end() if opening["empty"] else text.find(f"</{own}>", opening.end())
        if any(each[0].startswith(own, 1) for each in openings.finditer(text, opening.end(), end)):
            end = -1
        if end < 0 or end - opening.start() > limits.LONGEST_RECORD:
            line = text.count("\n", 0, opening.start()) + 1
            if end >= 0:
                raise limits.too_long(f"{name}, line {line:,}")
            raise InputError(
                f"{name}, line {line:,}: this <{tag:.30}> is not closed. Mend it, or copy the file "
                "again if it is cut off."
            )
        yield _Record(opening["attributes"] or "", text[opening.end() : end])
        opening = openings.search(text, end)


def _row_of(record: _Record, read_options: ReadOptions) -> Row:
    """Its fields as text. One that holds a title and a body of its own gives way to them."""
    row = {}
    fields = _fields_of(record)
    has_own_headline = _has_headline(fields)
    has_own_body = _has_role(fields, "body")
    for name, content in fields.items():
        inner = _elements_in(content) if _OPENS_WITH_TAG.match(content) else {}
        is_wrapper = _has_role(inner, "title") or read_options.roles_in(inner) >= _SURE_ROLES
        holds_the_body = _has_role([name] if has_own_body else inner, "body")
        is_another_thing = has_own_headline and _has_headline(inner) and not holds_the_body
        for inner_name, text in (inner if is_wrapper else {name: content}).items():
            is_taken = is_another_thing or inner_name in row
            column = f"{name}.{inner_name}" if is_taken else inner_name
            row[column] = _characters_of(_name_within(inner_name, text) or text)
    return row


def _has_role(names: Iterable[str], role: str) -> bool:
    return not set(map(bare_name, names)).isdisjoint(ARTICLE_COLUMNS[role])


def _has_headline(names: Iterable[str]) -> bool:
    """A subject serves as a title where there is no other, but is more often a category."""
    return _has_role((name for name in names if bare_name(name) != "subject"), "title")


def _name_within(field: str, content: str) -> str:
    """That of an outlet or an author, as in <publication><name>Post</name></publication>."""
    if not _START.match(content) or _has_role([field], "title") or _has_role([field], "body"):
        return ""
    inner = _elements_in(content)
    return "" if "text" in inner else inner.get("name", "")


def _elements_in(content: str) -> dict[str, str]:
    return _fields_of(_Record("", content))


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
        parts.setdefault(_field_name(tag), []).append(content[tag.end() : end])
        position = end + len(f"</{name}>")
    loose = "".join([*between, content[position:]])
    if _characters_of(_TAG.sub("", loose)):
        parts.setdefault("text", []).append(loose)
    return {name: "\n".join(texts) for name, texts in parts.items()}


def _field_name(tag: re.Match[str]) -> str:
    """The element's own, unless it is one such as Solr's <field name="title">."""
    own = tag["name"].rpartition(":")[2]
    if own.lower() in _NAMELESS:
        return dict(_ATTRIBUTE.findall(tag["attributes"] or "")).get("name", "")[1:-1] or own
    return own


def _characters_of(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text).strip()


FORMAT = FileFormat(
    name="xml",
    input_suffixes=(".sgm", ".sgml", ".trec"),
    reader=TextReader(
        read=reading_whole(read_records), signs={Evidence.OPENING: _may_hold_records}
    ),
)
