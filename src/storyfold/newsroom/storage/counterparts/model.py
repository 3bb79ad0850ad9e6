"""The model that made the gists and the links. There is at most one row."""

from typing import NamedTuple

from storyfold.db.bulk import insert_rows
from storyfold.newsroom.storage.rows import Rows
from storyfold.newsroom.storage.schema import model


class StoredModel(NamedTuple):
    """The defaults are those of a newsroom in which no model has worked."""

    id: int = 1
    name: str = ""
    sample: bytes = b""  # what it makes of one text, by which it is known
    adoption: int = 0  # the newsroom's `stamp` when it was taken on
    failure: str = ""  # why the last try failed, which may have been another model's


class ModelRow(Rows):
    def read(self) -> StoredModel:
        row = self._connection.execute(model.select()).first()
        return StoredModel._make(row) if row else StoredModel()

    def put(self, stored: StoredModel) -> None:
        insert_rows(self._connection, model, [stored], replace=True)
