"""The owner's sessions that were ended early. Every server on the database refuses their cookies."""

import time

from storyfold.db.bulk import insert_rows
from storyfold.newsroom.record import Record
from storyfold.newsroom.tables import sign_outs


def sign_out(record: Record, session: str, until: float) -> None:
    """`until` is when the session would have run out; it is remembered till then."""
    with record.turn() as turn:
        turn.connection.execute(sign_outs.delete().where(sign_outs.c.until < time.time()))
        insert_rows(turn.connection, sign_outs, [(session, until)], replace=True)


def has_signed_out(record: Record, session: str) -> bool:
    with record.database.reading() as connection:
        return connection.execute(sign_outs.select().filter_by(session=session)).first() is not None
