"""What the log of edits means for storylines."""

from collections.abc import Collection

from storyfold.newsroom.storage.database import LockedTransaction


def renew_pins(db: LockedTransaction, numbers: Collection[int]) -> None:
    """Pin those of these storylines that an edit in the log has touched, and unpin the others.

    One of the others that has no story is deleted, since no undo can bring one back to it.
    """
    edited = {number for each in db.edits.of_storylines(numbers) for number in each.touched}
    rows = [row for row in db.storylines.numbered(numbers).values() if not row.merged_into]
    db.storylines.put([row._replace(pinned=row.number in edited) for row in rows])
    free = {row.number for row in rows} - edited
    db.storylines.delete(sorted(free - db.memberships.inhabited(free)))
