"""The owner's sessions that were ended before their time."""

from storyfold.db.bulk import insert_rows
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import sign_outs


class SignOutRows(Rows):
    def add(self, session: str, until: float) -> None:
        insert_rows(self._connection, sign_outs, [(session, until)], replace=True)

    def has(self, session: str) -> bool:
        row = self._connection.execute(sign_outs.select().filter_by(session=session)).first()
        return row is not None

    def forget_run_out(self, now: float) -> None:
        self._connection.execute(sign_outs.delete().where(sign_outs.c.until < now))
