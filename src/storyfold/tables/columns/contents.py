"""What a column's values look like: dates, links, prose or headlines."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, timedelta
from statistics import mean, median, median_low

from storyfold import dates
from storyfold.tables.cells import Cell, text_to_read
from storyfold.tables.columns.by_name import bare_name
from storyfold.tables.table import ColumnName

SAMPLE_ROWS = 100  # the first of a table, by which its columns and its language are judged

_LEAST_SHARE = 0.8  # of a column's values, for the column to be of their kind
_GLANCE = 2000  # characters of a text

_LINK = re.compile(r"\s*https?://\S+\s*", re.I)
_MEDIA_LINK = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg|mp[34])(?:[?#]|$)", re.I)
_MEDIA_NAME = re.compile(
    "image|img|thumb|photo|picture|logo|icon|avatar|이미지|사진|썸네일|图|圖|画像"
)

_LONGEST_DATE = 60  # characters
_MOST_LETTERS = 32  # in a date: a weekday, a month, a zone and a label
_WORD_IN_NAME = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|[^\W_a-zA-Z]+")
_DATE_WORD = re.compile(
    r"(?:pub|seen|post|crawl)?date|(?:date)?time(?:stamp)?|ts|publish\w*|.*(?:일자|날짜|일시|시각|日期|时间|時間|日付).*"
)
_ID_WORD = re.compile(r"\w*id|no|num\w*|key|code|phone|tel|account|.*(?:번호|号|號).*")
# The dates or links in such a column are not the row's own.
_OTHER_THING_WORD = re.compile(
    r"birth\w*|dob|author|user|account|member|signup|joined|since|expir\w*|deadline|.*(?:생년|가입|出生|注册).*"
)
_NUMBER = re.compile(r"[\d.]+")
_COUNT = re.compile(r"[\d,]{1,7}")
_PACKED_DATE = re.compile(r"(?:19|20)\d{6}(?:\d{4}|\d{6})?")
_UNIX_TIME = re.compile(r"1\d{9}(?:\d{3})?(?:\.\d+)?")
_SPREADSHEET_DAY = re.compile(r"[34]\d{4}(?:\.\d+)?")  # from 1982 to 2036
_DURATION_WORD = re.compile("time|ms|sec|seconds")
_YEAR_OR_CLOCK = re.compile(r"\d{4}|\d:\d\d")
_WORD_AND_YEAR = re.compile(r"[^\d\s.,]\.?,?\s+\d{4}\b")
_FURTHEST_AHEAD = timedelta(days=2)

# Scripts in which two characters count as a word.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff"
_WORD = re.compile(f"[{_UNSPACED}]{{1,2}}|[^\\s{_UNSPACED}]+")
_STEM = re.compile(f"(?=([{_UNSPACED}]{{2}}|(?<![가-힣])[가-힣]{{2}}|(?<!\\w)\\w{{4}}))")
_SENTENCE_END = re.compile(r"""[.!?।؟]["'’”]?(?:\s|<|$)|[。！？]""")
_DATA = re.compile(r"""\s*(?:\{\s*["']|\[\s*["'{\[])""")  # JSON, or Python's lists
_FEWEST_TEXT_WORDS = 3
_FEWEST_HEADLINE_WORDS = 5  # for a lone cell to be taken for one
_FEWEST_PROSE_WORDS = 6
_MOST_HEADLINE_WORDS = 40
_LEAST_WITH_SENTENCES = 0.6  # of the texts in a column of prose
_LEAST_VARIETY = 0.2  # the share of distinct values; a column with less holds labels


def are_links(name: ColumnName, cells: Sequence[Cell]) -> bool:
    """Whether these are the addresses of pages, and not of pictures or of a few sites."""
    texts = _texts(cells)
    return (
        _mostly(lambda text: _LINK.fullmatch(text) and not _MEDIA_LINK.search(text), texts)
        and not _MEDIA_NAME.search(bare_name(name))
        and not any(map(_OTHER_THING_WORD.fullmatch, _words_of(name)))
        and len(set(texts)) > len(texts) / 2
    )


def are_counts(name: ColumnName, cells: Sequence[Cell]) -> bool:
    """Whether these are whole numbers, and no ids or numbers of rows."""
    texts = _texts(cells)
    numbers = list(map(str, range(len(texts) + 1)))
    is_numbering = len(texts) > 1 and texts in (numbers[:-1], numbers[1:])
    is_id = any(map(_ID_WORD.fullmatch, _words_of(name)))
    return _mostly(_COUNT.fullmatch, texts) and not is_numbering and not is_id


def _words_of(name: ColumnName) -> list[str]:
    return [word.lower() for word in _WORD_IN_NAME.findall(str(name)[:_GLANCE])]


def middle_date(name: ColumnName, cells: Sequence[Cell]) -> date | None:
    """The median day if these are dates, in whichever order of day and month; else None."""
    words = _words_of(name)
    if any(map(_OTHER_THING_WORD.fullmatch, words)):
        return None
    if not _mostly(lambda cell: _may_be_date(words, cell), cells):
        return None
    latest = datetime.now(UTC) + _FURTHEST_AHEAD
    for order in dates.ORDERS:
        times = dates.parse_column(cells, dates.Dialect(order=order))
        days = [time.date() for time in times if time and time < latest]
        if len(days) >= _LEAST_SHARE * len(cells):
            return median_low(days)
    return None


def only_date(cells: Sequence[Cell]) -> date | None:
    """The day, if there are several cells and all are of that one."""
    times = dates.parse_column(cells, dates.Dialect(order="ymd"))
    days = {time and time.date() for time in times}
    return days.pop() if len(days) == 1 and len(cells) > 1 else None


def has_a_date(cells: Sequence[Cell]) -> bool:
    """Whether any of these can be read as one, or has a year, as one in any language would."""
    if any(map(_WORD_AND_YEAR.search, _texts(cells))):
        return True
    dialects = [dates.Dialect(order=order) for order in dates.ORDERS]
    return any(dates.parse(cell, dialect) for cell in cells for dialect in dialects)


def _may_be_date(name_words: Sequence[str], cell: Cell) -> bool:
    """Ids, counts and versions can be read as dates, and so need a name whose words speak of time."""
    if isinstance(cell, date):
        return True
    text = text_to_read(cell).strip()
    if len(text) > _LONGEST_DATE or sum(map(str.isalpha, text)) > _MOST_LETTERS or "://" in text:
        return False
    is_named_so = any(map(_DATE_WORD.fullmatch, name_words))
    if not _NUMBER.fullmatch(text) or text.count(".") > 1:
        return is_named_so or bool(_YEAR_OR_CLOCK.search(text))
    if any(map(_ID_WORD.fullmatch, name_words)):
        return False
    if is_named_so and _SPREADSHEET_DAY.fullmatch(text):
        return not any(map(_DURATION_WORD.fullmatch, name_words))
    return bool(_PACKED_DATE.fullmatch(text) or _UNIX_TIME.fullmatch(text))


def words_in(cells: Sequence[Cell]) -> float:
    """The median number of words if these are texts of several words that differ; else 0."""
    texts = _texts(cells)
    if _mostly(_DATA.match, texts) or len(set(texts)) < _LEAST_VARIETY * len(texts):
        return 0
    words = median(0 if _LINK.fullmatch(text) else len(_WORD.findall(text)) for text in texts)
    return words if words >= _FEWEST_TEXT_WORDS else 0


def is_prose(cells: Sequence[Cell]) -> bool:
    """Whether these are sentences, or too long to be headlines."""
    words = words_in(cells)
    has_sentences = _mostly(_SENTENCE_END.search, _texts(cells), share=_LEAST_WITH_SENTENCES)
    return words > _MOST_HEADLINE_WORDS or (words >= _FEWEST_PROSE_WORDS and has_sentences)


def overlap(titles: Sequence[Cell], bodies: Sequence[Cell]) -> float:
    """The mean share of a title's words that the body beside it has too."""
    shares = []
    for title, body in zip(_texts(titles), _texts(bodies), strict=True):
        stems = set(_STEM.findall(title.lower()))
        if stems and body:
            shares.append(len(stems.intersection(_STEM.findall(body.lower()))) / len(stems))
    return mean(shares or [0])


def is_value(cell: Cell) -> bool:
    """Whether it is a date, a link or a headline, and so hardly the name of a column."""
    text = text_to_read(cell)[:_GLANCE]
    is_headline = len(_WORD.findall(text)) >= _FEWEST_HEADLINE_WORDS
    return is_headline or is_link_or_date(cell)


def is_link_or_date(cell: Cell) -> bool:
    is_link = _LINK.fullmatch(text_to_read(cell)[:_GLANCE])
    return bool(is_link) or middle_date("", [cell]) is not None


def _texts(cells: Sequence[Cell]) -> list[str]:
    return [text_to_read(cell)[:_GLANCE] for cell in cells]


def _mostly(
    test: Callable[[Cell], object], cells: Sequence[Cell], share: float = _LEAST_SHARE
) -> bool:
    return sum(1 for cell in cells if test(cell)) >= share * len(cells)
