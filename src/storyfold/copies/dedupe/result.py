"""What `dedupe` gives."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from storyfold.copies.dedupe.summary.summary import Summary


@dataclass(frozen=True, eq=False)
class Copies:
    """What `dedupe` found. Each array has one entry for each text, in the order given.

    Attributes:
        original: The position of the text's original among the texts. An original points at itself.
        similarity: The text's similarity to its original, up to 1. An original has 1.
        bounded: Whether the text had too many near misses for all to be checked, and so may be a
            copy after all.
        reference: The position of a reference text that the text copies, or -1.
        reference_similarity: The text's similarity to that one, or 0.
    """

    original: NDArray[np.int64]
    similarity: NDArray[np.float64]
    bounded: NDArray[np.bool_]
    reference: NDArray[np.int64]
    reference_similarity: NDArray[np.float64]
    _summary: Summary = field(repr=False)

    @property
    def is_copy(self) -> NDArray[np.bool_]:
        """Tell the texts to drop from those to keep.

        Returns:
            For each text, whether its original is another text, or it copies a reference text.
        """
        return np.not_equal(self.original, np.arange(len(self.original))) | (self.reference >= 0)

    def summary(self) -> str:
        """Describe the result, to choose a threshold by.

        Returns:
            A few lines to print: how many copies there are, the largest families, and the pairs
            nearest to the threshold with their differences marked. Texts go by their positions.
        """
        details = self._summary.details(lambda position: f"text {position}")
        return "\n".join([self._summary.counts(), *details])
