"""The text of changes is a stored format: Redis logs it, and the digests are made of it."""

from typing import get_args

from storyfold.rank import changes

LOGGED = [
    changes.CastVote("날씨", "click", "u", "", 1.5, 2, ""),
    changes.WithdrawVote("a", "click", "", "k"),
    changes.AddItem("a", 2.0, None, 3.0, None, ["t"]),
    changes.BlockItem("a", 2.0, True),
    changes.MergeItem("a", 2.0, "b"),
    changes.RemoveItem("a"),
    changes.ForgetVoter("u", ["a"]),
    changes.BlockWords(["w"], True),
    changes.CopyItem("a", 1.0, False, 0.0, 1.0, False, 2.0, None, "u", None, 0.0, []),
    changes.CopyVote("날씨", "click", "u", "", 1.5, 2, ""),
    changes.AdvanceTime(2.0),
    changes.ChangeSettings('{"gravity": 1.8}'),
    changes.LeaveFormat1(),
]
TEXT = (
    '[["vote","날씨","click","u","",1.5,2,""],["withdraw","a","click","","k"],'
    '["add","a",2.0,null,3.0,null,["t"]],["block","a",2.0,true],["merge","a",2.0,"b"],["remove","a"],'
    '["forget","u",["a"]],["words",["w"],true],'
    '["put","a",1.0,false,0.0,1.0,false,2.0,null,"u",null,0.0,[]],["keep","날씨","click","u","",1.5,2,""],'
    '["reach",2.0],["configure","{\\"gravity\\": 1.8}"],["migrated"]]'
)


def test_every_kind_of_change_is_written_as_format_2_has_it():
    assert {type(change) for change in LOGGED} == set(get_args(changes.LoggedChange))
    assert changes.changes_to_json(LOGGED) == TEXT


def test_one_vote_is_written_as_it_is_among_others():
    vote = changes.CastVote('"날씨"\\\n\x01', "😀", "u\x7f", "k", 1772452800.123456, 2, "\u2028")
    assert changes.vote_to_json(vote) == changes.changes_to_json([vote])


def test_an_addition_that_format_1_logged_leaves_the_tags_alone():
    (read,) = changes.changes_from_json('[["add","a",2.0,null,3.0,null]]')
    assert read == changes.AddItem("a", 2.0, None, 3.0, None, tags=None)


def test_a_log_is_read_back_as_the_same_kinds():
    """Equality alone would not do: named tuples of different classes can be equal."""
    read = changes.changes_from_json(TEXT.encode())
    assert [(type(c), c) for c in read] == [(type(c), c) for c in LOGGED]
