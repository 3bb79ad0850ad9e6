"""How tasks hand data on: through files beside the output.

So no task holds more than it is working on, and what a dead worker had finished is not lost.
"""

import secrets
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import fsspec
import numpy as np
import pyarrow as pa

from storyfold.sketch.kernel import Array


@dataclass(frozen=True)
class Scratch:
    url: str

    def scatter(
        self, stage: str, source: int, columns: dict[str, Any], homes: Array, count: int
    ) -> None:
        """Write rows, each for one of `count` readers: a table of offsets, then each reader's rows."""
        table = pa.table(columns).take(np.argsort(homes, kind="stable"))
        bounds = np.cumsum([0, *np.bincount(homes.astype(np.int64), minlength=count)])
        parts = [
            _packed(table[start:stop]) if stop > start else b""
            for start, stop in pairwise(bounds.tolist())
        ]
        offsets = np.cumsum([8 * (count + 1), *map(len, parts)], dtype="<i8")
        put(f"{self.url}/{stage}-{source}", b"".join([offsets.tobytes(), *parts]))

    def gather(self, stage: str, sources: int | range, home: int = 0) -> Iterator[tuple[int, Any]]:
        """Each source's number, and its Arrow table for this reader."""
        system, path = fsspec.core.url_to_fs(self.url)
        for source in range(sources) if isinstance(sources, int) else sources:
            name = f"{path}/{stage}-{source}"
            start, stop = np.frombuffer(
                system.cat_file(name, 8 * home, 8 * home + 16), "<i8"
            ).tolist()
            if stop > start:
                yield source, pa.ipc.open_stream(system.cat_file(name, start, stop)).read_all()

    def keep(self, stage: str, source: int, **columns: Any) -> None:
        """`scatter` to one reader."""
        self.scatter(
            stage, source, columns, np.zeros(len(next(iter(columns.values()))), np.int64), 1
        )

    def arrays(self, stage: str, sources: int | range, home: int, *names: str) -> list[Array]:
        """Some columns of all that `gather` gives."""
        tables = [table for _, table in self.gather(stage, sources, home)]
        return [
            np.concatenate([t[name].to_numpy() for t in tables] or [np.empty(0, np.int64)])
            for name in names
        ]


def put(url: str, data: bytes) -> None:
    """Whole or not at all, since a task may run twice at once. Object stores do that by themselves."""
    system, path = fsspec.core.url_to_fs(url)
    if "file" in system.protocol:
        draft = f"{path.rpartition('/')[0]}/.{secrets.token_hex(6)}.part"
        system.pipe_file(draft, data)
        system.mv(draft, path)
    else:
        system.pipe_file(path, data)


def as_bytes(texts: Iterable[str]) -> Any:
    """Arrow's strings cannot hold half a surrogate pair, and texts may."""
    return pa.array([text.encode(errors="surrogatepass") for text in texts], pa.large_binary())


def as_texts(column: Any) -> list[str]:
    return [cell.decode(errors="surrogatepass") for cell in column.to_pylist()]


def _packed(table: Any) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())
