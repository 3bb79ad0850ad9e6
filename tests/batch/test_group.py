from datetime import UTC, datetime, timedelta

import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import INVENTED, INVENTED_STORIES, invented, partition

from storyfold import Article, InputError, StoryfoldWarning, group

ADDED = ["story_id", "story_title", "story_size", "duplicate_of", "similarity"]


def test_the_sample_falls_into_its_stories():
    result = group(invented())
    assert partition(result.story_ids) == INVENTED_STORIES
    copies = {
        row["id"][-2:]: row["duplicate_of"][-2:] for row in result.table() if row["duplicate_of"]
    }
    assert copies == {"02": "01", "04": "03", "09": "07", "12": "11", "19": "18"}


def test_a_story_has_a_headline_keywords_outlets_and_times():
    stories = group(invented()).stories
    assert [story.size for story in stories] == [6, 5, 4, 3, 2, 2, 1, 1, 1, 1, 1]
    rates, bridge, rail = stories[:3]
    assert "Marlow Harbour Bridge" in bridge.title
    assert bridge.outlets == (
        "Make-Believe Radio",
        "Invented Wire",
        "The Imaginary Post",
        "Fictional Times",
    )
    assert (bridge.first, bridge.last) == (
        datetime(2026, 3, 2, 5, 35, tzinfo=UTC),
        datetime(2026, 3, 3, 8, tzinfo=UTC),
    )
    assert [member.row for member in bridge.members] == [21, 18, 19, 20, 22]
    assert {"가람중앙은행", "기준금리"} <= set(rates.keywords)
    assert {"Marlow", "Bridge", "ship"} <= set(bridge.keywords)
    assert {"高铁", "开通"} <= set(rail.keywords)


@given(
    st.lists(
        st.fixed_dictionaries(
            {"title": st.none() | st.text(max_size=20) | st.just("같은 제목")},
            optional={
                "body": st.none() | st.text(st.characters(), max_size=80) | st.just(float("nan")),
                "published": st.sampled_from([None, "", "2026-03-02", "1987-04-09T07:28:27Z"]),
            },
        ),
        max_size=8,
    )
)
def test_every_row_comes_back_whatever_it_lacks(rows):
    result = group(rows)
    table = result.table()
    assert [{key: new[key] for key in old} for old, new in zip(rows, table, strict=True)] == rows
    assert sorted(m.row for s in result.stories for m in s.members) == list(range(1, len(rows) + 1))
    for row in table:
        if row["duplicate_of"]:
            original = table[int(row["duplicate_of"]) - 1]
            assert (original["duplicate_of"], original["story_id"]) == (None, row["story_id"])


def test_empty_rows_stay_apart():
    assert partition(group([{"title": ""}, {"title": None}, {"title": "-"}]).story_ids) == [
        [1],
        [2],
        [3],
    ]


@pytest.mark.parametrize(
    "read", [pd.read_csv, lambda path: pl.read_csv(path, try_parse_dates=True)]
)
def test_a_frame_comes_back_as_a_frame(read):
    frame = read(INVENTED)
    table = group(frame).table()
    assert type(table) is type(frame)
    assert list(table.columns) == [*frame.columns, *ADDED]
    assert partition(table["story_id"]) == INVENTED_STORIES


def test_articles_need_no_ids():
    table = group([Article(title="Bridge closed"), Article(title="Bridge closed!")]).table()
    assert [(row["id"], row["duplicate_of"]) for row in table] == [("1", None), ("2", "1")]


def test_repeated_ids_get_a_row_id():
    with pytest.warns(StoryfoldWarning, match="row_id"):
        table = group([{"id": "a", "title": "Bridge closed"}] * 2).table()
    assert [(r["id"], r["row_id"], r["duplicate_of"]) for r in table] == [
        ("a", "1", None),
        ("a", "2", "1"),
    ]


def test_our_own_output_gives_the_same_again():
    table = group(invented()).table()
    with pytest.warns(StoryfoldWarning, match="replacing"):
        assert group(table).table() == table


def test_columns_can_be_named():
    rows = [{"헤드": row["title"], "글": row["body"]} for row in invented()]
    with pytest.raises(InputError, match='no title or body column among "헤드", "글"'):
        group([{"헤드": 1, "글": 2}])
    with pytest.warns(match="is taken for it by its values"):
        assert partition(group(rows).story_ids) == INVENTED_STORIES
    assert (
        partition(group(rows, columns={"title": "헤드", "body": "글"}).story_ids)
        == INVENTED_STORIES
    )


def test_tightness_and_window_change_the_stories():
    def count(**options):
        return len(group(invented(), **options).stories)

    assert count(tightness=0.25) < count() < count(tightness=2.5)
    assert count(window=timedelta(hours=6)) > count()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: group("news.csv"), "storyfold group FILE"),
        (lambda: group(["a text"]), r"rows\[0\] is of type str"),
        (lambda: group([], window=3), "timedelta"),
        (lambda: group([], tightness=0), "0.25 to 4"),
        (lambda: group([{"a": 1}], columns={"a": "title"}), "Map roles"),
        (lambda: group([], timezone="Mars/Olympus"), "not a time zone"),
    ],
)
def test_mistakes_are_explained(call, message):
    with pytest.raises(InputError, match=message):
        call()
