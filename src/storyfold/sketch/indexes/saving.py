"""The file of a saved index: a NumPy .npz with a JSON header and the fingerprints. No pickle."""

import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from storyfold.atomic import write_whole
from storyfold.errors import InputError
from storyfold.sketch import SCHEME
from storyfold.sketch.kernel import Array

FORMAT = 1
_CLASSES = {"minhash": "MinHashIndex", "simhash": "SimHashIndex"}


def write(path: Path, kind: str, settings: dict[str, Any], keys: list[Any], values: Array) -> None:
    header = {"format": FORMAT, "scheme": SCHEME, "kind": kind, "settings": settings, "keys": keys}
    encoded = np.frombuffer(json.dumps(header).encode(), np.uint8)
    write_whole({path: lambda stream: np.savez(stream, header=encoded, fingerprints=values)})


@contextmanager
def opened(path: Path, kind: str) -> Iterator[tuple[dict[str, Any], list[Any], Array]]:
    """The settings, keys and fingerprints. If using them fails, the file is reported as damaged."""
    try:
        with path.open("rb") as stream, np.load(stream, allow_pickle=False) as stored:
            header = json.loads(stored["header"].tobytes())
            if not (objection := _objection(header, kind)):
                yield header["settings"], header["keys"], stored["fingerprints"]
                return
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from error
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path}: not a saved index, or damaged. Give a file written by save()."
        ) from error
    raise InputError(f"{path}: {objection}")


def _objection(header: dict[str, Any], kind: str) -> str | None:
    if header["format"] > FORMAT or header["scheme"] > SCHEME:
        return "saved by a newer Storyfold. Upgrade Storyfold to open it."
    if header["kind"] != kind:
        name = _CLASSES[header["kind"]]
        return f"holds a {name}. Open it with {name}.load()."
    return None
