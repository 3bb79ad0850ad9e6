import json

from crawls import ROWS


def test_text_in_objects_or_under_a_second_name_and_a_column_of_clock_times(grouped):
    title, body = ROWS[2]["title"], ROWS[2]["body"]
    rows = [
        {
            "title": title,
            "content": [{"type": "p", "text": body}],
            "date": "2026-03-02",
            "time": "18:00",
        },
        {
            "title": title,
            "content": {"words": ROWS[17]["body"]},
            "date": {"$date": "2026-03-02T01:00:00Z"},
        },
        {"제목": title, "본문": body, "date": "2026-03-02", "time": "09:00"},
    ]
    assert [row["duplicate_of"] for row in grouped("a.json", json.dumps(rows))[0]] == [
        "3",
        None,
        None,
    ]
