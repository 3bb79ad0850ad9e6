"""Many texts, wherever they are kept, of which a few at a time are fetched."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeGuard, TypeVar

import numpy as np

from storyfold.sketch.arrays.dtypes import Int64s
from storyfold.sketch.arrays.ragged import lengths_of
from storyfold.sketch.arrays.threads import SIGNING_CHUNK, in_spans, size_cuts
from storyfold.sketch.inputs.code_points import EncodedTexts, code_points, text_in

Result = TypeVar("Result")
Arrays = TypeVar("Arrays", bound=tuple[Any, ...])

Token: TypeAlias = str | bytes
CheckedText: TypeAlias = str | Collection[Token]
StringChunk: TypeAlias = Sequence[str] | EncodedTexts
Chunk: TypeAlias = Sequence[CheckedText] | EncodedTexts  # texts of one kind, in memory


@dataclass(frozen=True)
class Texts:
    """Texts of one kind, by position.

    Attributes:
        lengths: The characters in each, or the tokens.
        fetch: Gives those at some positions. Several threads may call it at once.
    """

    lengths: Int64s
    fetch: Callable[[Int64s], Chunk]

    def __len__(self) -> int:
        return len(self.lengths)

    def part(self, positions: Int64s) -> "Texts":
        """These texts, in this order. Nothing is fetched yet."""
        return Texts(self.lengths[positions], lambda places: self.fetch(positions[places]))

    def in_python(self, positions: Int64s) -> Sequence[CheckedText]:
        """Those at some positions, as strings or the caller's tokens."""
        chunk = self.fetch(positions)
        if not isinstance(chunk, EncodedTexts):
            return chunk
        codes = code_points(chunk)
        return [text_in(codes, row) for row in range(codes.row_count)]

    def one(self, position: int) -> CheckedText:
        """`in_python`, for a single text."""
        return self.in_python(np.array([position], np.int64))[0]

    def in_chunks(self, work: Callable[[Chunk], Result], stage: str) -> list[Result]:
        """Run `work` on each chunk, on threads, and give the results in order."""
        return in_spans(
            lambda start, stop: work(self.fetch(np.arange(start, stop))), self._cuts(), stage
        )

    def reduced(self, work: Callable[[Chunk], Arrays], stage: str) -> Arrays:
        """Join what `work` gives for each chunk: a named tuple of arrays with a row for each text.

        Each chunk's rows go straight to their place, so that they never take twice their room.
        """
        cuts = self._cuts()
        first = work(self.fetch(np.arange(cuts[1])))
        if cuts[1] == len(self):
            return first
        columns = [np.empty((len(self), *each.shape[1:]), each.dtype) for each in first]

        def fill(start: int, stop: int) -> None:
            rows = work(self.fetch(np.arange(start, stop))) if start else first
            for column, own in zip(columns, rows, strict=True):
                column[start:stop] = own

        in_spans(fill, cuts, stage)
        return type(first)(*columns)

    def _cuts(self) -> list[int]:
        return size_cuts(self.lengths, SIGNING_CHUNK)


def listed(texts: Sequence[CheckedText]) -> Texts:
    """Texts that are in memory, and known to be of one kind."""
    objects = np.fromiter(texts, object, len(texts))
    return Texts(lengths_of(texts), lambda positions: objects[positions].tolist())


def are_own_tokens(chunk: Chunk) -> TypeGuard[Sequence[Collection[Token]]]:
    """Whether the texts are the caller's own tokens, and not strings."""
    return not isinstance(chunk, EncodedTexts) and bool(chunk) and not isinstance(chunk[0], str)
