"""From a feed of any kind to tidy, dated articles."""

from dataclasses import dataclass, replace
from datetime import datetime, tzinfo

from storyfold import dates
from storyfold.errors import InputError
from storyfold.files.formats.feed.channel import Channel, language_code
from storyfold.files.formats.feed.json_feed import json_channel
from storyfold.files.formats.feed.recognising import is_feed
from storyfold.files.formats.feed.xml_feed import xml_channel
from storyfold.model import Article
from storyfold.text.markup.plain import Plain
from storyfold.text.readable import readable
from storyfold.text.unicode import single_spaced
from storyfold.text.urls import absolute

# A time that names no zone is the publisher's own, and these countries have only one.
_ZONE_BY_LANGUAGE = {"ko": "Asia/Seoul", "zh": "Asia/Shanghai", "ja": "Asia/Tokyo"}
_ENGLISH_ORDERS = {"en-us": "mdy"} | dict.fromkeys("en-gb en-ie en-au en-nz en-in".split(), "dmy")
# Most languages put the day first. In these, the year or the month may come first.
_OTHER_ORDERS = frozenset("ko zh ja sv lt hu mn fa tl es-us fr-ca".split())
# What the language of a feed is told from.
_SAMPLE_ITEMS = 50
_SAMPLE_CHARACTERS = 100  # of a body, where there is no title


@dataclass(frozen=True)
class FeedDocument:
    """A feed, with no markup left in it.

    Attributes:
        title: The feed's own.
        site: The address of the site that it is of.
        articles: With the feed's own ids, which may repeat or be missing.
        written_dates: Each article's date as it is written, whether or not it could be read.
        ttl: The seconds for which the feed says that it may be cached, up to six hours; or 0.
    """

    title: str
    site: str
    articles: list[Article]
    written_dates: list[str]
    ttl: int = 0


def parse_feed(name: str, text: str, base: str = "", zone: tzinfo | None = None) -> FeedDocument:
    """Read a feed of any kind.

    Args:
        name: How messages refer to it.
        text: The document.
        base: Its address, from which relative links start.
        zone: That of times that name none. If None, it is told from the feed's language.

    Raises:
        InputError: It is no feed, is cut off or broken, or is past a limit.
    """
    if not is_feed(text):
        raise InputError(f"{name}: not an RSS, Atom or JSON feed. Check the address.")
    read_channel = json_channel if text.lstrip().startswith("{") else xml_channel
    channel = read_channel(name, text, base)
    undated = [
        Article(
            id=item.id.strip(),
            title=_one_line(item.title),
            body=_tidy_lines(item.body),
            url=absolute(channel.address, item.link),
            outlet=_one_line(item.outlet or channel.title),
        )
        for item in channel.items
    ]
    written_dates = [item.dates[0] if item.dates else "" for item in channel.items]
    dialect = _date_dialect(_languages(undated, written_dates, channel.language), zone)
    times = _times(channel, dialect)
    articles = [replace(each, published=time) for each, time in zip(undated, times, strict=True)]
    site = absolute(channel.address, channel.site)
    return FeedDocument(_one_line(channel.title), site, articles, written_dates, channel.ttl)


def _languages(articles: list[Article], written_dates: list[str], declared: str) -> tuple[str, ...]:
    """Those that the dates may be in. The declared one is last: it is often a program's default."""
    from storyfold.text.languages import detection  # slow to import

    texts = (each.title or each.body[:_SAMPLE_CHARACTERS] for each in articles[:_SAMPLE_ITEMS])
    of_text = detection.commonest_language(texts)
    east_asian_dates = filter(detection.is_east_asian, written_dates[:_SAMPLE_ITEMS])
    of_dates = detection.commonest_language(east_asian_dates)
    # A Korean paper's English edition may date its items in Korean, and then by Seoul's clock.
    detected = [of_text, of_dates] if of_text in _ZONE_BY_LANGUAGE else [of_dates, of_text]
    languages = dict.fromkeys([*detected, language_code(declared)])
    return tuple(each for each in languages if each not in ("", detection.UNKNOWN))


def _date_dialect(languages: tuple[str, ...], zone: tzinfo | None) -> dates.Dialect:
    likeliest = languages[0] if languages else ""
    zone = zone or dates.zone_named(_ZONE_BY_LANGUAGE.get(likeliest, "UTC"))
    return dates.Dialect(zone, languages=languages)


def _times(channel: Channel, dialect: dates.Dialect) -> list[datetime | None]:
    """For each item, the first of its dates that can be read."""
    written = [date for item in channel.items for date in item.dates]
    try:
        times = dates.parse_column(written, dialect)
    except InputError:  # day and month cannot be told apart
        customary = replace(dialect, order=_customary_order(dialect.languages, channel.language))
        times = [dates.parse(date, customary) for date in written]
    time_of = dict(zip(written, times, strict=True))
    return [next(filter(None, map(time_of.get, item.dates)), None) for item in channel.items]


def _customary_order(languages: tuple[str, ...], declared: str) -> str | None:
    """That of 04/12/2026 where the feed is from, if its language and country tell."""
    locale = declared.strip().lower().replace("_", "-")
    if not languages or languages[0] in _OTHER_ORDERS or locale in _OTHER_ORDERS:
        return None
    return _ENGLISH_ORDERS.get(locale) if languages[0] == "en" else "dmy"


def _tidy_lines(text: str) -> Plain:
    lines = map(single_spaced, readable(Plain(text)).split("\n"))
    return Plain("\n".join(line for line in lines if line))


def _one_line(text: str) -> Plain:
    return Plain(single_spaced(readable(Plain(text))))
