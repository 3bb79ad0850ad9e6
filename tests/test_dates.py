from datetime import UTC, date, datetime, timedelta
from itertools import product

import pytest

from storyfold import InputError
from storyfold.dates import Dialect, parse, parse_column, words, zone_named

SEOUL = Dialect(zone_named("Asia/Seoul"))
MOMENT = datetime(2021, 7, 29, 8, 40, tzinfo=UTC)


@pytest.mark.parametrize(
    "written",
    [
        "2021-07-29T08:40:00Z", "2021-07-29 17:40", "Thu, 29 Jul 2021 04:40:00 -0400", "29 Jul 21 08:40 GMT",
        1627548000, "1627548000000", 1.627548e9, 44406 + 53 / 72, "202107291740", "20210729T084000Z",
        "2021.07.29. 오후 5:40", "입력 2021년 7월 29일 17시 40분", "2021年7月29日 下午5:40", "２０２１年07月29日17:40",
        "July 29th, 2021 at 4:40 a.m. ET", "2021-07-29 16:40 Asia/Shanghai", "2021-07-29 17:40 GMT+9",
        "17:40 2021-07-29", "17:40, 29-Jul-2021", "2021-Jul-29 17h40", "2021-07-29 17.40", "2021-07-29 17:40 kst",
        "2021-07-29 4:40 AM -04:00", "July 29, 2021 4:40 am Eastern Time", "2021-07-29 02:40 MT",
        "Thu Jul 29 08:40:00 +0000 2021", datetime.fromisoformat("2021-07-29 17:40"),
        "令和3年7月29日 17時40分", "民國110年7月29日 17:40",
    ],
)  # fmt: skip
def test_one_moment_in_many_spellings(written):
    assert parse(written, SEOUL) == MOMENT


@pytest.mark.parametrize(
    "written",
    [
        "soon",
        "0000-00-00",
        "9999-12-31",
        "1970-01-01",
        0,
        -5,
        "2021-02-30",
        True,
        "1e999",
        "031231",
        "3 hours ago",
    ],
)
def test_unreadable_and_absurd_dates_are_unknown(written):
    assert parse(written, SEOUL) is None


@pytest.mark.parametrize(
    ("clock", "hours"),
    [
        ("中午11:30", 11.5),
        ("中午1:30", 13.5),
        ("밤 12:30", 24.5),
        ("밤 1시 30분", 1.5),
        ("밤 11시 30분", 23.5),
        ("낮 1시 반", 13.5),
        ("晚上5点", 17),
        ("深夜1時", 1),
        ("深夜11時", 23),
        ("PM 05:30", 17.5),
        ("3:30 p. m.", 15.5),
        ("٠٣:٣٠ م", 15.5),
        ("12:30 ص", 0.5),
        ("10:00 | PM visits port", 10),
        ("10:00 밤의 문화", 10),
        ("4 pm", 16),
        ("오후 (3:00)", 15),
        ("à 15 h 30", 15.5),
        ("a las 3:30 de la tarde", 15.5),
        ("7:30 in the evening", 19.5),
        ("10:30 Evening Standard", 10.5),
        ("12:30 Morning Star", 12.5),
        ("Le Soir: 09:30", 9.5),
        ("오전 12:30", 0.5),
    ],
)
def test_times_of_day(clock, hours):
    assert parse(f"2021/7/29 {clock}", SEOUL) - parse("2021-07-29+09:00", Dialect()) == timedelta(
        hours=hours
    )


def test_two_digit_years_may_come_first():
    assert parse_column(["99/07/30"], SEOUL)[0].date() == date(1999, 7, 30)
    with pytest.raises(InputError, match="dmy or ymd"):
        parse_column(["24/03/02"], SEOUL)


def test_the_order_of_day_and_month_is_settled_for_the_column():
    assert parse_column(["03/04/2025", "13/04/2025", "20181231"], SEOUL)[0].date() == date(
        2025, 4, 3
    )
    assert parse_column(["03/04/2025", "04/13/2025"], SEOUL)[0].date() == date(2025, 3, 4)
    with pytest.raises(InputError, match="--date-order"):
        parse_column(["03/04/2025", "04/04/2025"], SEOUL)


@pytest.mark.parametrize(
    "written",
    [
        "5 mars 2024", "mardi 5 mars 2024", "Publié le 5 mars 2024, modifié le 6 mars 2024", "Di, 05 Mrz 2024",
        "5. März 2024", "mar, 05 mar 2024", "5 de marzo de 2024", "5º de março de 2024", "5 марта 2024 г.",
        "5 مارس 2024", "الثلاثاء، ٥ مارس ٢٠٢٤", "5 آذار 2024", "5 آذار/مارس 2024", "مارس 5, 2024",
        "٢٠٢٤\u200f/٣\u200f/٥", "5 มี.ค. 2567", "Thứ ba, 5 tháng 3 năm 2024", "화, 05 3월 2024", "3월 5, 2024",
        "星期二, 05 三月 2024", "2024. március 5.", "5 मार्च 2024", "12 views 5 March 2024", "发布March 5, 2024",
        "火, 05 3 2024", "Tue Mar  5 00:00:00 2024", "5 Mar 2024 01:00 MET",
    ],
)  # fmt: skip
def test_a_month_in_words_of_any_language(written):
    assert parse(written, Dialect()) == datetime(2024, 3, 5, tzinfo=UTC)


def test_the_texts_language_decides_a_word_that_two_languages_have():
    months = [parse("5 listopada 2024", Dialect(languages=(each,))).month for each in ("pl", "hr")]
    assert months == [11, 10]
    assert parse("5 mars 2024", Dialect(languages=("other",))).month == 3


@pytest.mark.parametrize(
    ("written", "hours_ahead"),
    [
        ("2024-03-05 10:00 | Art & Design", 9),
        ("2024-03-05 10:00 Art & Design", 9),
        ("2024-03-05 10:00 | ICT", 9),
        ("2024-03-05 10:00 | Asia Pacific", 9),
        ("Hartford, CT March 5, 2024 10:00", 9),
        ("5 mars 2024 10h00 et mis à jour", 9),
        ("2024-03-05 10:00 ART", -3),
        ("March 5, 2024 | 10:00 AM | ET", -5),
        ("Tue.March 5, 2024 10:00 US Eastern", -5),
        ("05/Mar/2024:10:00:00 +0000", 0),
        ("March 5, 2024 10:00 am et", -5),
        ("10:00 March 5, 2024 (PT)", -8),
        ("5. März 2024, 10.00 Uhr MEZ", 1),
        ("5 марта 2024, 10:00 МСК", 3),
        ("2024년 3월 5일 10시 00분 +0800", 8),
    ],
)
def test_a_word_beside_a_date_is_a_zone_only_if_written_as_one(written, hours_ahead):
    time = parse(written, SEOUL)
    assert (time.hour, time.utcoffset()) == (10, timedelta(hours=hours_ahead))


def test_bylines_do_not_crowd_out_the_later_months():
    names = ("".join(letters) for letters in product("bcdfgk", repeat=4))
    days = [date(2024, 1 + n // 100, 5) for n in range(1200)]
    written = [f"Page 3 by {next(names)}, 12 comments, {day:%B} 5, 2024" for day in days]
    assert [time.date() for time in parse_column(written, Dialect())] == days


def test_dateparser_is_asked_once_a_word_and_not_for_ever_about_junk(monkeypatch):
    asked = []
    ask = words._parsed
    monkeypatch.setattr(words, "_parsed", lambda *call: asked.append(call) or ask(*call))
    days = [date(2000 + n % 25, 3 + n % 2, 1 + n % 27) for n in range(1000)]
    written = [f"{day.day} {'mars' if day.month == 3 else 'avril'} {day.year}" for day in days]
    assert [time.date() for time in parse_column(written, Dialect())] == days
    assert len(asked) == 2
    junk = [f"5 q{''.join(letters)} 2024" for letters in product("bcdfgk", repeat=4)]
    assert set(parse_column(junk, Dialect())) == {None}
    assert len(asked) < len(junk) / 3
