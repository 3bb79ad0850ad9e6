"""Cleaning a column gives what cleaning each text would: no rule acts where its cue is missing."""

import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import read_jsonl

from storyfold.stories.features.cleaning import cleaned_bodies, cleaned_titles
from storyfold.text.furniture import footers
from storyfold.text.furniture.bodies import clean_body
from storyfold.text.furniture.titles import title_forms
from storyfold.text.languages.spelling import RESPELLING_CUE, respelled, spellings
from storyfold.text.markup.plain import Plain
from storyfold.text.readable import UNREADABLE_CUE, readable

REPORTS = [
    "The bridge fell into the river at dawn. " * 20,
    "다리가 무너졌다. " * 60,
    "大桥倒塌了。" * 90,
]
OPENINGS = """[앵커] ;【속보】;〔영상〕;<앵커>;(서울=연합뉴스) ;동영상 뉴스\n;기사내용 요약\n;홍길동 기자 = ;原标题：;By Ann Lee\n
;BY Ann Lee\n;LONDON (Reuters) - ;AUSTIN -- ;AUSTIN — ;AUSTIN – ;新华社北京3月1日电;新華社3月1日電;本报讯 ;本報訊 ;（记者 王明）
;부제 [한빛 홍길동 특파원] ;부제 [한빛 홍길동 통신원] ;&#91;앵커&#93;;<p>;<!-- x -->;Ｂｙ Ann Lee\n; \n""".split(
    ";"
)
ENDINGS = """Copyright 2026 Wire;All rights reserved;무단 전재 금지;■ 제보하기;※ 저작권;责任编辑：王;責任編輯：王;返回搜狐;免责声明：;版权所有
;ⓒ 한빛;© Wire;▶ 더 보기;☞ 더 보기;ann@example.com;홍길동 기자;Reuter;REUTERS;校对：王;编辑：王;责编：王;e\u0301;\uf9e1;\u1112\u1161;é;臺; """.split(
    ";"
)
LABELS = """[속보] ;【图】;〔단독〕;(종합);<영상>;（组图）;〈포토〉;BREAKING: ;快讯：;Video | ;Live! ;独家！;Watch - ;UPDATE 1-; - BBC News
; – BBC News; — BBC News;_CNN; · Harbour Wire;Harbour Wire, ;&amp ;\t;  ;\u00a0;\u3000;Ａ; """.split(
    ";"
)


def assert_cleaned_alike(titles, bodies, outlets):
    shown, weighed = cleaned_titles(titles, outlets)
    assert list(zip(shown, weighed, strict=True)) == list(map(title_forms, titles, outlets))
    cleaned = cleaned_bodies(bodies, weighed)
    assert cleaned.bodies == list(map(clean_body, bodies, weighed))
    for body, may_be_respelled in zip(*cleaned, strict=True):
        assert may_be_respelled or body.translate(spellings()) == body


def test_each_kind_of_furniture_alone():
    headline = "Bridge falls into the river at dawn after a ship strikes it"
    bodies = [opening + report for opening in OPENINGS for report in REPORTS]
    bodies += [report + ending for ending in ENDINGS for report in REPORTS]
    bodies += ["See https://example.com now.", f"{headline}\n{REPORTS[0]}", Plain("<b>a</b> "), ""]
    assert_cleaned_alike([headline] * len(bodies), bodies, [""] * len(bodies))
    titles = [label + headline for label in LABELS] + [headline + label for label in LABELS]
    assert_cleaned_alike(titles, [""] * len(titles), ["Harbour Wire"] * len(titles))


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*LABELS, "Bridge falls into the river"]), max_size=4),
    st.lists(st.sampled_from([*OPENINGS, *ENDINGS, *REPORTS * 5]), max_size=5),
)
def test_furniture_in_any_order(title, body):
    assert_cleaned_alike(["".join(title)], ["".join(body)], ["Harbour Wire"])


@pytest.mark.parametrize(
    "name",
    ["stories/ko-naver", "stories/zh-day", "stories/en-wire", "copies/extractors", "world/day"],
)
def test_real_articles(data, name):
    rows = read_jsonl(data / f"{name}.jsonl.gz")
    assert_cleaned_alike(
        *([row.get(key) or "" for row in rows] for key in ("title", "body", "source"))
    )


def test_every_notice_has_a_piece_in_the_cue():
    anchors = footers._KOREAN_NOTICES | footers._OTHER_NOTICES
    assert [anchor for anchor in anchors if not re.search(footers._NOTICE_CUE, anchor)] == []


def test_characters_without_a_cue_need_no_composing_or_respelling():
    plane = list(map(chr, range(0x10000)))
    seconds = {
        unicodedata.normalize("NFD", char)[-1]
        for char in plane
        if len(unicodedata.normalize("NFD", char)) > 1
    }
    for char in plane:
        if not re.match(UNREADABLE_CUE, char):
            assert readable(char) == unicodedata.normalize("NFC", char) == char
            assert not unicodedata.combining(char)
            assert char not in seconds  # and so joins nothing before it
        if not re.match(RESPELLING_CUE, char):
            assert ord(char) not in spellings()
    assert respelled("Việt 臺") == "Viet 台"


@given(st.text("ae가李\uf9e1\u0301\u0323\u1112\u1161\u11ab\u212b\u3099か\n😀", max_size=12))
def test_composing_piece_by_piece_is_nfc(text):
    assert readable(text) == unicodedata.normalize("NFC", text)
