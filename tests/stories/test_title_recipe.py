import pytest
from samples import INVENTED, made_up_words, partition, read_csv

from storyfold import InputError, group


def row(title, seed):
    return {"title": title, "body": " ".join(made_up_words(60, seed))}


ROWS = [
    row("a b c d", 1),
    {"title": "e f", "body": "(서울=가상통신) 홍길동 기자 = " + row("", 1)["body"] + " [사진]"},
    row("c d e f g", 2),  # 4/7 with both titles of the first group, but 2/7 with either
    row("x y z", 3),
]


def test_copies_pool_their_titles_and_singletons_stay():
    table = group(ROWS, method="titles").table()
    assert partition(each["story_id"] for each in table) == [[1, 2, 3], [4]]
    assert [each["duplicate_of"] for each in table] == [None, "1", None, None]


@pytest.mark.parametrize("options", [{"rounds": 0}, {"title_threshold": 0.6}])
def test_options_hold_merging_back(options):
    assert partition(group(ROWS, method="titles", **options).story_ids) == [[1, 2], [3], [4]]


def test_the_command_takes_the_method(storyfold_command, tmp_path):
    flags = ["--method", "titles", "--body-threshold", 0.5, "--shingle-size", 5]
    storyfold_command("group", INVENTED, "-o", tmp_path / "out.csv", *flags)
    assert read_csv(tmp_path / "out.csv")[18]["duplicate_of"] == "invented-18"


def test_options_of_the_other_method_are_refused():
    with pytest.raises(InputError, match="only for the titles method"):
        group(ROWS, rounds=2)
    with pytest.raises(InputError, match="do not apply"):
        group(ROWS, method="titles", tightness=2)
