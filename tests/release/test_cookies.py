"""Cookies that a release gave out stay valid, or readers would lose their saved stories."""

import gzip
from pathlib import Path

from serving import Served

# Signed with the secret in format 1's sample; the owner's also with the tests' token.
READER = "0123456789abcdef01234567.423eb373ecdc708fafe1dff76f962e25"
OWNER = "4102444800-0123456789abcdef01234567.5df6df02a1fb92eaf4ba8e16c6414ec6"


def test_a_reader_is_still_known_and_the_owner_still_signed_in(tmp_path):
    sample = Path(__file__).with_name("format_1") / "storyfold.db.gz"
    db = tmp_path / "news.db"
    db.write_bytes(gzip.decompress(sample.read_bytes()))
    with Served("--db", db) as server:
        browser = server.client(Cookie=f"storyfold_reader={READER}; storyfold_owner={OWNER}")
        assert browser.get("/").cookies["storyfold_reader"] == READER
        assert browser.get("/owner/opml").is_success
