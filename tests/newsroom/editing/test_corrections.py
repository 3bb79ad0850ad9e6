"""Export, change `story_id` cells, and apply the file."""

import csv
import json

import openpyxl
import pytest
from samples import NOON, about, invented, read_csv

from storyfold import InputError, StoryfoldWarning, group

ROWS = [about(topic, n, published=NOON) for topic in "abc" for n in range(3)]


@pytest.fixture
def ids(room):
    added = room.add(ROWS)
    return {name[0]: story for name, story in zip(added.ids, added.story_ids, strict=True)}


@pytest.fixture
def run(storyfold_command, tmp_path):
    return lambda *arguments: storyfold_command(*arguments, "--db", tmp_path / "news.db")


def groups(room):
    return sorted(sorted(member.id for member in story.members) for story in room.stories())


def save(path, rows, **dialect):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0], **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


def test_an_export_is_changed_applied_listed_and_undone(room, ids, run, tmp_path):
    before = groups(room)
    run("export", "-o", path := tmp_path / "all.csv")
    assert run("correct", path).err == "No article had to move.\n"
    cells = {"a-0": f" {ids['b'].upper()}", "a-1": "New", "c-2": "new"}
    rows = [row | {"story_id": cells.get(row["id"], row["story_id"])} for row in read_csv(path)]
    save(path, rows[::-1], delimiter=";")
    assert "Moved 3 articles" in run("correct", path).err
    after = [["a-0", "b-0", "b-1", "b-2"], ["a-1", "c-2"], ["a-2"], ["c-0", "c-1"]]
    assert groups(room) == after
    assert run("correct", path).err == "No article had to move.\n"
    assert "Moved 3 articles" in run("edits").out
    (edit,) = json.loads(run("edits", "--json").out)
    assert (edit["kind"], sorted(edit["articles"])) == ("correct", sorted(cells))
    assert run("undo", edit["id"]).code == 0
    assert groups(room) == before
    assert run("undo") == (1, "", "Error: There is no edit to undo.\n")


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
@pytest.mark.parametrize("names", [["=1", "-2", "007"], [None] * 3], ids=["odd ids", "no ids"])
def test_ids_come_back_from_a_spreadsheet(room, run, tmp_path, ending, names):
    stories = room.add([about(n, id=name) for n, name in enumerate(names)]).story_ids
    run("export", "-o", path := tmp_path / f"all.{ending}")
    if ending == "csv":
        save(path, [row | {"story_id": stories[1]} for row in read_csv(path)])
    else:
        sheet = (book := openpyxl.load_workbook(path)).worksheets[0]
        (column,) = (cells for cells in sheet.columns if cells[0].value == "story_id")
        for cell in column[1:]:
            cell.value = stories[1]
        book.save(path)
    assert run("correct", path).code == 0
    assert [(story.id, story.size) for story in room.stories()] == [(stories[1], 3)]


def test_cells_that_were_left_alone_do_not_take_back_what_happened_since(room, ids, run, tmp_path):
    run("export", "-o", path := tmp_path / "all.csv")
    room.move(["a-0"], into=room.split(ids["b"], ["b-2"]))
    room.move(["a-0", "b-2"], into=ids["b"])
    room.merge(ids["c"], into=ids["b"])
    before = groups(room)
    assert "row 1 (a-0). Such rows have moved since the export" in run("correct", path).err
    assert groups(room) == before
    with pytest.warns(StoryfoldWarning, match=r"Moved back: row 1 \(a-0\)"):
        room.correct([{"id": "a-0", "story_id": ids["a"]}])
    assert groups(room)[0] == ["a-0", "a-1", "a-2"]


@pytest.mark.parametrize("whole", [True, False], ids=["whole file", "one row"])
def test_a_split_is_taken_back_only_by_a_file_made_after_it(room, ids, run, tmp_path, whole):
    def apply(rows):
        return run("correct", save(path, [row for row in rows if whole or row["id"] == lead])).err

    story = room.story(ids["a"])
    lead = next(member.id for member in story.members if member.title == story.title)
    run("export", "-o", path := tmp_path / "all.csv")
    part = room.split(story.id, [lead])
    assert room.story(part).title == story.title
    assert "have moved since the export" in apply(read_csv(path))
    assert room.story(part).id == part
    run("export", "-o", path)
    apply(row | {"story_id": story.id} if row["id"] == lead else row for row in read_csv(path))
    assert room.story(part).id == story.id


def test_what_group_wrote_of_the_same_articles_is_refused(room):
    rows = [about(topic, n) for topic in range(8) for n in range(2)]
    room.add(rows)
    with pytest.raises(InputError, match="story ids are not this newsroom's"):
        room.correct(group(rows[::-1]).table())
    assert room.edits() == []


def test_a_story_that_gets_a_new_name_is_not_mixed_with_those_that_take_its_id(room, ids):
    rows = [{"id": f"a-{n}", "story_id": "new"} for n in range(3)]
    room.correct([*rows, {"id": "b-0", "story_id": ids["a"]}])
    assert groups(room)[:3] == [["a-0", "a-1", "a-2"], ["b-0"], ["b-1", "b-2"]]


def test_an_id_that_there_never_was_makes_a_story_and_says_so(room, ids):
    with pytest.warns(StoryfoldWarning, match=r"no story s77, which row 1 \(a-0\) names.* s4"):
        room.correct([{"id": "a-0", "story_id": "s77"}])
    assert [member.id for member in room.story("s4").members] == ["a-0"]


def test_a_copy_goes_with_its_original_unless_it_has_a_row(room, ids):
    story = room.add([{**invented()[17], "id": name} for name in "xyz"]).story_ids[0]
    room.correct([{"id": "x", "story_id": ids["a"]}, {"id": "z", "story_id": story}])
    assert [(each.id, each.duplicate_of) for each in room.story(story).members] == [("z", None)]
    assert {each.id: each.duplicate_of for each in room.story(ids["a"]).members}["y"] == "x"


@pytest.mark.parametrize(
    ("row", "cause"),
    [({"id": "gone", "story_id": "s1"}, "no stored article"), ({"id": "b-0"}, "have no story_id")],
)
def test_rows_that_are_left_out_are_named(room, ids, row, cause):
    with pytest.warns(StoryfoldWarning, match=rf"row 2 \({row['id']}\).*{cause}"):
        edit = room.correct([{"id": "a-0", "story_id": "new"}, row])
    assert edit.articles == ("a-0",)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"id": "a-0", "story": "s1"}], "no column story_id"),
        ([{"id": "x", "story_id": "s1"}], "no column has the ids"),
        ([{"id": "a-1", "story_id": "n"}, {"id": "a-0", "story_id": 2}], r'ow 2 \(a-0\).*its "s"'),
        *(([{"id": "a-0", "story_id": junk}], 'its "s"') for junk in ("#N/A", "-", "s 2", "S2?")),
        ([{"id": "a-0", "story_id": "s0"}], "no story s0"),
        ([{"id": "a-0", "story_id": each} for each in "xy"], "one article in two stories"),
    ],
)
def test_a_file_that_is_refused_changes_nothing(room, ids, rows, message):
    with pytest.raises(InputError, match=message):
        room.correct(rows)
    assert room.edits() == []
