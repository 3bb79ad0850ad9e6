"""An answer's content, unpacked and within a limit. httpx's own unpacking has none."""

import zlib
from contextlib import suppress

import httpx

from storyfold.feeds.fetch_error import FetchError, Trouble

_MOST_BYTES = 16 << 20  # in an answer, packed or unpacked
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32  # zlib tells which from the header
_GZIP_SIGNATURE = b"\x1f\x8b"
_HEADERLESS = -zlib.MAX_WBITS
# The forms in which servers send each Content-Encoding.
_FORMS = {
    "gzip": [_GZIP_OR_ZLIB],
    "x-gzip": [_GZIP_OR_ZLIB],
    "deflate": [_GZIP_OR_ZLIB, _HEADERLESS],
}


async def read_content(response: httpx.Response) -> bytes:
    """Raises FetchError if it is too large, or is not packed as it says."""
    received = bytearray()
    async for chunk in response.aiter_raw():
        received += chunk
        _check_size(received)
    encoding = response.headers.get("content-encoding", "").lower()
    if received.startswith(_GZIP_SIGNATURE):  # a file such as feed.xml.gz is served as it is
        encoding = "gzip"
    return _unpacked(received, encoding) if encoding in _FORMS else bytes(received)


def _unpacked(packed: bytearray, encoding: str) -> bytes:
    for form in _FORMS[encoding]:
        with suppress(zlib.error):
            content = zlib.decompressobj(form).decompress(packed, _MOST_BYTES + 1)
            _check_size(content)
            return content
    raise FetchError(Trouble.UNREADABLE, f"The answer is not the {encoding} that it claims.")


def _check_size(content: bytes | bytearray) -> None:
    if len(content) > _MOST_BYTES:
        raise FetchError(Trouble.TOO_LARGE, f"The answer is over {_MOST_BYTES >> 20} MB.")
