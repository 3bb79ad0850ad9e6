import json

from crawls import ROWS, stories
from samples import INVENTED_STORIES


def test_an_ambiguous_date_order_asks_and_a_bad_date_is_counted(grouped):
    content = "title,date\na,03/04/2025\nb,05/04/2025\nc,soon\n"
    assert "--date-order dmy or mdy" in grouped("a.csv", content)[1]
    assert (
        '1 of 3 dates is unreadable or absurd, and counts as unknown: row 3 "soon"'
        in grouped("a.csv", content, "--date-order", "dmy")[1]
    )
    assert len(grouped("a.csv", content + "d,13/04/2025\n")[0]) == 4


def test_one_stray_date_upsets_nothing(grouped):
    rows = [{**row, "published": "2029-01-01"} if n == 9 else row for n, row in enumerate(ROWS)]
    assert stories(grouped("a.json", json.dumps(rows))[0]) == INVENTED_STORIES
