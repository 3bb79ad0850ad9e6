"""What readers have muted."""

from storyfold.db.bulk import insert_rows
from storyfold.newsroom.records import Mute
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import mutes


class MuteRows(Rows):
    def of_reader(self, reader: str) -> list[Mute]:
        """The latest first."""
        query = mutes.select().filter_by(reader=reader).order_by(mutes.c.time.desc())
        return [Mute(row.kind, row.value) for row in self._connection.execute(query)]

    def put(self, reader: str, mute: Mute, time: float) -> None:
        insert_rows(self._connection, mutes, [(reader, *mute, time)], replace=True)

    def remove(self, reader: str, mute: Mute) -> None:
        self._connection.execute(mutes.delete().filter_by(reader=reader, **mute._asdict()))
