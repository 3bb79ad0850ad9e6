"""RSS, Atom and JSON Feed documents, saved or fetched. They are only read."""

from dataclasses import asdict
from datetime import UTC

from storyfold.files.file_format import Evidence, FileFormat, TextReader, reading_whole
from storyfold.files.formats.feed.document import FeedDocument, parse_feed
from storyfold.files.formats.feed.recognising import is_feed
from storyfold.files.read_options import ReadOptions
from storyfold.tables.table import Row, Table, table_from_rows

__all__ = ["FORMAT", "FeedDocument", "is_feed", "parse_feed", "read_feed"]


def read_feed(name: str, text: str, read_options: ReadOptions) -> Table:
    """A row for each item. A date that could not be read stays as it is written."""
    # UTC stands for no zone having been given.
    zone = None if read_options.zone is UTC else read_options.zone
    feed = parse_feed(name, text, zone=zone)
    rows: list[Row] = [
        {**asdict(article), "published": article.published or written_date}
        for article, written_date in zip(feed.articles, feed.written_dates, strict=True)
    ]
    return table_from_rows(name, rows)


FORMAT = FileFormat(
    name="feed",
    input_suffixes=(".xml", ".rss", ".atom", ".rdf"),
    reader=TextReader(
        read=reading_whole(read_feed), signs={Evidence.SIGNATURE: lambda file: is_feed(file.text)}
    ),
)
