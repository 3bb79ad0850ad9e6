"""What is kept of a feed's last full answer, for as long as the server says "not modified"."""

import json
from typing import NamedTuple, Self

from storyfold.feeds.fetching.fetcher import Fetched
from storyfold.feeds.fetching.waiting import fresh_seconds

# A header of an answer, and the one in which its value is sent back.
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
_LONGEST_FRESH = 3600  # seconds; headers are often a server's default for all its files


class LastAnswer(NamedTuple):
    validators: dict[str, str]  # the headers of a conditional request
    ttl: int  # seconds

    @classmethod
    def of(cls, fetched: Fetched, ttl: int) -> Self:
        validators = {}
        for received, sent in _VALIDATORS.items():
            value = fetched.headers.get(received, "")
            if value and value.isascii():
                validators[sent] = value
        return cls(validators, ttl)

    @classmethod
    def from_json(cls, text: str) -> Self:
        stored = json.loads(text)
        ttl = int(stored.pop("ttl", 0))
        return cls(stored, ttl)

    def to_json(self) -> str:
        # As text, since an older release on the same database sends every entry as a header.
        ttl = {"ttl": str(self.ttl)} if self.ttl else {}
        return json.dumps(self.validators | ttl)

    def seconds_to_wait(self, fetched: Fetched) -> float:
        """The least that the feed and the headers of this poll's answer ask for."""
        return max(self.ttl, min(fresh_seconds(fetched.headers), _LONGEST_FRESH))
