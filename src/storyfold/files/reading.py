"""From paths to one table. A file's format is told from what is in it, and only then from its name."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC
from pathlib import Path

from storyfold import progress
from storyfold.errors import InputError, warn
from storyfold.files import source
from storyfold.files.encodings import decoded
from storyfold.files.formats import feed_documents
from storyfold.files.formats.delimited import header_roles, read_delimited
from storyfold.files.formats.excel import read_workbook
from storyfold.files.formats.json_rows import read_json
from storyfold.files.formats.parquet import read_parquet
from storyfold.files.hints import Hints
from storyfold.tables.table import Row, Table, joined, of_rows

_ENDINGS = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), "csv"),
    **dict.fromkeys((".jsonl", ".ndjson", ".jl"), "jsonl"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls"), "xlsx"),
    **dict.fromkeys((".xml", ".rss", ".atom", ".rdf"), "feed"),
    ".json": "json",
    ".parquet": "parquet",
}
_TEXTS = ("", ".txt", ".text", ".md", ".html", ".htm")
_JSON = re.compile(r'\s*(?:\[\s*)*\{\s*["}]|\s*\[\s*"[^"]*"\s*[,\]]\s*(?:"|$)')


def read_tables(paths: Sequence[Path], hints: Hints) -> Table:
    tables = []
    for done, path in enumerate(paths):
        progress.report("Reading", done, len(paths))
        tables += _read_folder(path, hints) if path.is_dir() else [_read_file(path, hints)]
    if not (table := joined(tables)).rows:
        raise InputError(f"{table.name}: empty; it has no rows. Give a file with at least one.")
    if empty := [each.name for each in tables if not each.rows]:
        warn(f"{len(empty):,} files have no rows, the first being {empty[0]}.")
    return table


def table_in(name: str, data: bytes, ending: str, hints: Hints) -> Table:
    if data.startswith(source.WORKBOOK) or hints.format == "xlsx":
        return read_workbook(name, data, hints)
    if data.startswith(source.PARQUET) or "parquet" in (hints.format, _ENDINGS.get(ending)):
        return read_parquet(name, data)
    if not hints.encoding and data.lstrip()[:5] == b"<?xml":  # it says its own encoding
        text = feed_documents.feed_text(data)
    else:
        text = decoded(name, data, hints.encoding, lambda start: header_roles(start, hints))
    if fenced := re.match(r"```\w*\r?\n", text):  # pasted from a chat or a README
        text = text[fenced.end() :].rstrip().removesuffix("```")
    if not text or text.isspace():
        return Table(name, [], [])
    kind = hints.format or _format_of(name, text, ending, hints)
    if kind == "feed" or (kind == "json" and feed_documents.is_feed(text)):
        return _feed_table(name, text, hints)
    if kind == "text":
        return Table(
            name, ["text"], [{"text": line} for line in re.split(r"\r\n?|\n", text) if line.strip()]
        )
    if kind == "csv":
        return read_delimited(name, text, hints)
    return read_json(name, text, hints, lines=kind == "jsonl")


def _read_file(path: Path, hints: Hints) -> Table:
    return table_in(source.name_of(path), source.read_bytes(path), source.ending_of(path), hints)


def _format_of(name: str, text: str, ending: str, hints: Hints) -> str:
    named = _ENDINGS.get(ending)
    if feed_documents.is_feed(text):
        return "feed"
    if named in ("json", "jsonl"):
        return named
    if _JSON.match(text[:4096]):
        return "json"
    if named == "feed" or re.match(r"(?i)\s*<(\?xml|!doctype|html)", text[:200]):
        raise InputError(
            f"{name}: a web page or XML, but not a feed. Save its articles as CSV, or give "
            "--format text."
        )
    # A line of plain text may be the one word "Title"; a header names more, or is the first line.
    first = header_roles(text.lstrip().partition("\n")[0], hints)
    told = hints.delimiter or hints.named or hints.header_row is not None
    return "csv" if named or told or first or header_roles(text, hints) > 1 else "text"


def _feed_table(name: str, text: str, hints: Hints) -> Table:
    feed = feed_documents.parse_feed(name, text, zone=None if hints.zone is UTC else hints.zone)
    dated = zip(feed.articles, feed.written_dates, strict=True)
    return of_rows(
        name, [{**asdict(a), "published": a.published or written} for a, written in dated]
    )


def _read_folder(folder: Path, hints: Hints) -> list[Table]:
    """Each table in it is read as such, and each text file is one article."""
    tables, skipped = [], []
    texts: list[Row] = []
    for path in sorted(folder.rglob("*")):
        inner, ending = path.relative_to(folder), source.ending_of(path)
        if not path.is_file() or source.is_hidden(inner.parts):
            continue
        if ending in _TEXTS and hints.format in (None, "text"):
            text = decoded(str(path), source.read_bytes(path), hints.encoding, lambda _: 0)
            texts.append({"id": inner.as_posix(), "text": text})
        elif ending in _ENDINGS or hints.format:
            tables.append(_read_file(path, hints))
        else:
            skipped.append(inner)
    if skipped:
        warn(
            f"{folder}: {len(skipped):,} files are of no known kind and left out, the first being "
            f'"{skipped[0]}". --format reads them all.'
        )
    if texts or not tables:
        tables.append(Table(str(folder), ["id", "text"], texts))
    return tables
