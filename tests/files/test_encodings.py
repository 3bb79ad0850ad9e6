"""Bytes become text by one guess, which is shown, or by --encoding."""

import re

import pytest
from samples import rss

from storyfold.cli import terminal
from storyfold.files.encodings import document_text

KOREAN = [
    "한국은행, 기준금리 인하 결정",
    "똠방각하 재방송에 시청자 관심",
    "서울 아파트값 3주째 올랐다",
]
FRENCH = ["Le préfet ferme le port à cause de la tempête", "L’été sera très chaud, prévient Météo"]
POLISH = ["Sąd zdecydował o zamknięciu mostu w środę", "Ceny żywności wzrosły już trzeci miesiąc"]
TITLES = {
    "cp949": KOREAN,
    "gb18030": ["央行宣布下调存款准备金率", "云临高铁今日开通𠮷", "大熊猫产下双胞胎"],
    "cp950": ["央行宣布調降利率", "颱風逼近，明天停止上班上課", "大貓熊‧圓圓產下雙胞胎～"],
    "big5hkscs": ["央行宣布調降利率", "颱風逼近，明天停止上班上課", "深水埗屋邨今日停電"],
    "cp932": ["日銀が利下げを決めた", "台風が近づき新幹線は運休 ~ C:\\news"],
    "euc_jp": ["日銀が利下げを決めた", "台風が近づき新幹線は運休"],
    "iso2022_jp": ["日銀が利下げを決めた", "台風が近づき新幹線は運休"],
    "cp1252": FRENCH,
    "mac_roman": FRENCH,
    "cp1250": POLISH,
    "iso8859_2": POLISH,
    "cp1251": ["Центральный банк снизил ставку", "Мост закрыли из-за шторма на неделю"],
    "koi8_r": ["Центральный банк снизил ставку", "Мост закрыли из-за шторма на неделю"],
    "cp866": ["Центральный банк снизил ставку", "Мост закрыли из-за шторма на неделю"],
    "cp1253": ["Η κεντρική τράπεζα μείωσε τα επιτόκια", "Έκλεισε το λιμάνι λόγω κακοκαιρίας"],
    "cp874": ["ธนาคารกลางประกาศลดอัตราดอกเบี้ย", "พายุทำให้ท่าเรือต้องปิดหนึ่งสัปดาห์"],
    "utf-16": KOREAN,
}  # fmt: skip


def lines(titles, header="title"):
    return "".join(f"{line}\n" for line in [header, *titles])


def titles_in(rows):
    return [row["title"] for row in rows]


@pytest.mark.parametrize("encoding", TITLES)
def test_any_reading_but_utf8_is_shown_with_the_flag(grouped, encoding):
    titles = TITLES[encoding]
    content = lines(titles).encode(encoding)
    rows, said = grouped("a.csv", content)
    assert titles_in(rows) == titles
    assert re.search(rf'read as .*line 2 has "{titles[0][:12]}.*--encoding', said), said
    rows, said = grouped("a.csv", content, "--encoding", encoding)
    assert (titles_in(rows), "Note" in said) == (titles, False)


@pytest.mark.parametrize(
    "content",
    [
        lines(KOREAN).encode(),
        lines(KOREAN).encode("utf-8-sig"),
        b"title\nPlain\n",
        b'<?xml version="1.0" encoding="ISO-8859-1"?>' + rss({"title": "Plain"}).encode(),
    ],
)
def test_utf8_and_ascii_are_read_without_a_word(grouped, content):
    rows, said = grouped("a", content)
    assert rows
    assert "--encoding" not in said


def test_a_legacy_file_of_a_few_words_may_need_the_flag(grouped):
    content = "title\n날씨\n".encode("cp949")
    rows, said = grouped("a.csv", content)
    assert f'line 2 has "{rows[0]["title"]}". If that is wrong, give --encoding' in said
    assert titles_in(grouped("a.csv", content, "--encoding", "cp949")[0]) == ["날씨"]


@pytest.mark.parametrize("titles", [KOREAN, ["Mayor’s plan", "Calm", "Rain"]])
def test_utf8_with_a_damaged_byte_needs_the_flag(grouped, titles):
    content = lines(titles).encode() + b"a\xffb\n"
    rows, said = grouped("a.csv", content)
    assert f'line 2 has "{terminal.safe(rows[0]["title"][:9])}' in said
    assert "for UTF-8 with damaged bytes, --encoding utf-8" in said
    rows, said = grouped("a.csv", content, "--encoding", "utf-8")
    assert titles_in(rows) == [*titles, "a\ufffdb"]
    assert "1 character is not valid utf-8 and became \ufffd, the first on line 5" in said


def test_a_wrong_flag_is_refused(grouped):
    rows, said = grouped("a.csv", lines(KOREAN).encode("cp949"), "--encoding", "utf-8")
    assert (rows, "line 2: not utf-8. Give another --encoding" in said) == (None, True)


@pytest.mark.parametrize("encoding", ["utf-8", "cp949"])
@pytest.mark.parametrize("start", ["BMW", "MZ세대", "ID3", "GIF89a"])
def test_a_first_word_is_no_signature(grouped, start, encoding):
    rows, _ = grouped("a.txt", lines(KOREAN, header=f"{start} 소식").encode(encoding))
    assert [row["text"] for row in rows] == [f"{start} 소식", *KOREAN]


def test_the_flag_takes_the_name_that_thai_sites_use(grouped):
    rows, _ = grouped("a.csv", lines(TITLES["cp874"]).encode("cp874"), "--encoding", "windows-874")
    assert titles_in(rows) == TITLES["cp874"]


@pytest.mark.parametrize("first", ["Seoul news", "Seoul’s news"])
def test_korean_after_many_english_rows(grouped, first):
    titles = [first, *(f"Harbour report number {number}" for number in range(2000)), *KOREAN * 5]
    assert titles_in(grouped("a.csv", lines(titles).encode("cp949"))[0]) == titles


@pytest.mark.parametrize(
    ("label", "charset", "encoding", "title"),
    [
        ("", "iso-8859-9", "iso8859_9", "Işık"),
        ("", "euc-kr", "cp949", "똠"),
        ("", "utf-8", "cp949", KOREAN[0]),
        ("", "no-such-charset", "cp949", KOREAN[0]),
        ("", "iso-8859-1", "utf-8", "날씨"),
        ("EUC-KR", "iso-8859-1", "cp949", "날씨"),
        ("ISO-8859-2", None, "iso8859_2", "Sąd"),
        ("Shift_JIS", None, "cp932", "日銀が利下げ ~"),
        ("Shift_JIS", "shift_jis", "cp932", "役員人事"),
        ("big5", None, "cp950", "€ 碁"),
        ("ISO-8859-1", None, "cp1252", "Élection" + "\x02" * 30),
        ("utf-8", "iso-8859-2", "iso8859_2", "Győr"),
        ("UTF-16", "iso-8859-1", "utf-16", "Élection"),
        ("UTF-16", None, "ascii", "Mislabelled"),
        ("windows-874", None, "cp874", "ข่าว"),
        ("", "Windows-874", "cp874", "ข่าว"),
        ("cp866", None, "cp866", "Мост"),
        ("UTF-8", None, "utf-8", "a +ADw-b+AD4- ~{<:Ky~}"),
        ("UTF-16", None, "utf-16", "날씨"),
    ],
)
def test_a_fetched_document_is_read_by_the_label_that_fits(label, charset, encoding, title):
    declaration = f'<?xml version="1.0" encoding="{label}"?>' if label else ""
    document = declaration + rss({"title": title})
    assert document_text(document.encode(encoding), charset) == document


def test_a_fetched_feed_survives_a_summary_that_is_cut_within_a_character():
    document = rss({"title": KOREAN[0], "description": "요약CUT"}).encode()
    text = document_text(document.replace(b"CUT", "문".encode()[:2]))
    assert text == document.decode().replace("CUT", "\ufffd")


@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-1", None])
def test_a_fetched_feed_in_plain_ascii_loses_its_byte_order_mark(charset):
    document = rss({"title": "Storm"})
    assert document_text(document.encode("utf-8-sig"), charset) == document


@pytest.mark.parametrize(("label", "charset"), [("euc-kr", "ISO-8859-1"), ("iso-8859-1", "euc-kr")])
def test_a_pages_label_beats_only_a_servers_default(label, charset):
    page = f'<html><head><meta charset="{label}"></head><body>날씨</body></html>'
    assert document_text(page.encode("cp949"), charset) == page


def test_a_page_that_only_claims_utf_8_is_read_as_its_server_says():
    page = '<html><head><meta charset="UTF-8"></head><body>la città è pronta</body></html>'
    assert document_text(page.encode("cp1252"), "ISO-8859-1") == page
