"""The file of a saved index: a NumPy .npz with a JSON header and the fingerprints. No pickle."""

import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from storyfold.atomic import write_whole
from storyfold.errors import InputError
from storyfold.sketch import SCHEME
from storyfold.sketch.arrays.dtypes import UInt32s, UInt64s

FORMAT = 2  # format 1 has no "fold" among its settings
_CLASSES = {"minhash": "MinHashIndex", "simhash": "SimHashIndex"}

Key: TypeAlias = str | int


class SavedIndex(NamedTuple):
    """What a file holds."""

    options: dict[str, Any]  # the keyword arguments of the index's class
    keys: list[Key]
    fingerprints: UInt32s | UInt64s  # a signature or a SimHash for each key


def write(path: Path, kind: str, index: SavedIndex) -> None:
    """Write the file whole or not at all. `kind` is "minhash" or "simhash"."""
    header = {
        "format": FORMAT if "fold" in index.options else 1,  # which earlier releases can open
        "scheme": SCHEME,
        "kind": kind,
        "settings": index.options,
        "keys": index.keys,
    }
    encoded = np.frombuffer(json.dumps(header).encode(), np.uint8)
    write_whole(
        {path: lambda stream: np.savez(stream, header=encoded, fingerprints=index.fingerprints)}
    )


@contextmanager
def opened(path: Path, kind: str) -> Iterator[SavedIndex]:
    """Read a file of this kind. If using what it holds fails, it is reported as damaged."""
    try:
        with path.open("rb") as stream, np.load(stream, allow_pickle=False) as stored:
            header = json.loads(stored["header"].tobytes())
            objection = _objection(header, kind)
            if not objection:
                yield SavedIndex(header["settings"], header["keys"], stored["fingerprints"])
                return
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from error
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path}: not a saved index, or damaged. Give a file written by save()."
        ) from error
    raise InputError(f"{path}: {objection}")


def _objection(header: dict[str, Any], kind: str) -> str | None:
    """Why a sound file with this JSON header cannot be opened, if it cannot."""
    if header["format"] > FORMAT or header["scheme"] > SCHEME:
        return "saved by a newer Storyfold. Upgrade Storyfold to open it."
    if header["kind"] != kind:
        name = _CLASSES[header["kind"]]
        return f"holds a {name}. Open it with {name}.load()."
    return None
