"""Erasing a voter, in steps that are each short and safe to repeat."""

from storyfold.rank.changes import ForgetVoter
from storyfold.rank.stores.contract import BoardStore

# A step's size, in votes. An item costs as much as a few of them.
_VOTES_A_STEP = 1000
_ITEM_AS_VOTES = 8


def forget_voter(store: BoardStore, voter: str) -> int:
    """Gives the number of the voter's votes that had not expired."""
    traces = store.traces_of(voter)
    items = []
    size = 0
    for item, votes in traces.items():
        items.append(item)
        size += votes + _ITEM_AS_VOTES
        if size >= _VOTES_A_STEP:
            store.apply([ForgetVoter(voter, items)])
            items = []
            size = 0
    # Also with no items, since a backup may have expired votes that Redis has deleted.
    store.apply([ForgetVoter(voter, items)])
    store.drop_history()
    return sum(traces.values())
