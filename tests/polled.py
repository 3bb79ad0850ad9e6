"""A newsroom that polls a site on loopback. Names are resolved by a stub."""

from functools import partial

from samples import about

from storyfold.feeds.fetching.fetcher import Fetcher
from storyfold.feeds.opml import Subscription
from storyfold.newsroom.feeds.polling import Poller


async def to_loopback(host, port):
    return ["127.0.0.1"]


def poller_of(room, **options):
    room._subscriptions.new_fetcher = partial(Fetcher, to_loopback, **options)
    return Poller(room._storage, room._subscriptions, lambda: None)


class Reader:
    def __init__(self, room, website):
        self.room = room
        self.website = website
        self.poller = poller_of(room)

    def subscribe(self, path, page, section="", **options):
        self.website.pages[path.partition("?")[0]] = page
        self.room.import_feeds([Subscription(self.website.url + path, section=section)], **options)

    def poll(self, **pages):
        """Gives all stored articles."""
        self.website.pages.update({f"/{path}": page for path, page in pages.items()})
        self.poller.poll_now()
        self.room.finish_grouping()
        return self.room.export_articles().rows

    @property
    def feeds(self):
        return self.room.feeds()


def item(topic, link="", **elements):
    return {
        "title": about(topic)["title"],
        "link": link or f"https://example.com/{topic}",
        **elements,
    }
