"""Whatever outside text holds, its readers answer, and in linear time.

benchmarks/bench_shapes.py measures the growth. Here a reader must only not hang.
"""

import asyncio
import faulthandler
import os
import time
import unicodedata

import pytest
import shapes
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import rss

from storyfold import InputError
from storyfold.feeds import child_process
from storyfold.files.formats.feed import parse_feed
from storyfold.text.unicode import normalize, single_spaced

PIECES = """< > </ /> <!-- --> <![CDATA[ ]]> <? ?> <!DOCTYPE <!ENTITY [ ] ( ) 【 】 & &amp; &#1 &#x110000;
&#0; &lt; ; = " ' : / // @ ? # % , . - + a b p br div script style svg title link item entry outline
xmlUrl xml:base type html xhtml content pubDate http:// http://[ 0 1 12 31 2026 99999 T Z pm mar 년 오후
年 기자 속보 ⓒ 다. { } \\ \x00 \ud800 \u0301 \u0316 \u200b \ufdfa Ａ İ""".split()
soups = st.lists(st.sampled_from([*PIECES, " ", "\n", "\r", "\t"]), max_size=40).map("".join)
TEXT_READERS = [name for name in shapes.READERS if name not in ("group rows", "add and search")]
# These begin with readers that get every shape themselves, so a few shapes try the rest of them.
WHOLE_JOBS = ("dedupe", "group by a body", "group by a title", "read a feed's item")
FEW = (*shapes.UNBROKEN, "an open tag with attributes", "escaped tags", "many attributes")


@pytest.mark.parametrize("name", TEXT_READERS)
@settings(max_examples=150)
@given(soup=soups, data=st.data())
def test_any_text_is_read_or_refused_in_words(name, soup, data):
    """The soup goes into a shape, so that it reaches the inside of a feed, a list or a link."""
    reader, own = shapes.READERS[name]
    frame = own[data.draw(st.sampled_from(sorted(own)))](40)
    cut = data.draw(st.integers(0, len(frame)))
    shapes.read(reader, frame[:cut] + soup + frame[cut:])


@pytest.mark.parametrize("name", shapes.READERS)
def test_no_shape_hangs_a_reader(name):
    reader, own = shapes.READERS[name]
    for shape in FEW if name in WHOLE_JOBS else own:
        shapes.read(reader, own[shape](100))  # compiles
        text, started = own[shape](200_000), time.process_time()
        shapes.read(reader, text)
        assert time.process_time() - started < 8, shape  # each of the quadratic ones took longer


@given(
    st.lists(
        st.text("\u0301\u0316\u0344\u0f73\u0f71\uff9e\u0327\u20e3!", min_size=20, max_size=70)
        | st.text("aeカｶ\u1100\u1161ǖ ", max_size=3)
    )
)
def test_normalising_gives_what_python_does(parts):
    for form in ("NFC", "NFKC"):
        assert normalize(form, "".join(parts)) == unicodedata.normalize(form, "".join(parts))


@given(st.lists(st.tuples(st.text("a가 \n\x1c\u3000\u200b", max_size=3), st.integers(1, 12_000))))
def test_a_long_text_is_spaced_as_a_short_one(runs):
    text = "".join(piece * times for piece, times in runs)
    assert single_spaced(text).split(" ") == (text.split() or [""])


def test_elements_that_are_not_read_change_nothing():
    item = {"title": "<![CDATA[The <author> tag]]>", "link": "https://example.com/a"}
    more = {"author": "<name>N</name><uri>https://example.com/n</uri>", "category": "World"}
    (article,) = parse_feed("feed", rss({**item, **more})).articles
    assert (article.title, article.url) == ("The <author> tag", "https://example.com/a")


def in_child(*call):
    return asyncio.run(child_process.read_in_child(*call))


def test_children_are_used_again():
    children = {in_child(os.getpid) for _ in range(20)}
    assert len(children) <= 4
    assert os.getpid() not in children


def test_a_child_that_takes_too_long_is_ended(monkeypatch):
    monkeypatch.setattr(child_process, "_SECONDS", 1)
    monkeypatch.setattr(child_process, "_SECONDS_PER_MB", 0)
    with pytest.raises(InputError, match="could not be read in 1 seconds"):
        in_child(sum, range(10**12))  # one call, which holds the GIL


def test_a_child_that_crashes_or_refuses_is_explained():
    with pytest.raises(InputError, match="exit code"):
        in_child(faulthandler._sigsegv)
    with pytest.raises(InputError, match="not an RSS"):
        in_child(parse_feed, "feed", "<html>")
