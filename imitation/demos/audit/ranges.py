"""Each column's range and moments."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from imitation.data.nested import width
from imitation.demos.audit.rows import NUMBERS_A_BLOCK, blocks


@dataclass(frozen=True)
class Ranges:
    """A column that is not all finite has no finite mean."""

    low: np.ndarray
    high: np.ndarray
    mean: np.ndarray
    std: np.ndarray

    @classmethod
    def of(cls, arrays: Sequence[np.ndarray]) -> "Ranges":
        size, count = width(arrays[0]), 0
        low, high = np.full(size, np.inf), np.full(size, -np.inf)
        total, squares = np.zeros((2, size))
        for rows in blocks(arrays, max(1, NUMBERS_A_BLOCK // max(1, size))):
            # With the longer axis contiguous, it reduces several times faster.
            columns = rows.T.astype(float, order="C" if len(rows) > size else "F")
            low, high = np.minimum(low, columns.min(axis=1)), np.maximum(high, columns.max(axis=1))
            total += columns.sum(axis=1)
            squares += np.einsum("ij,ij->i", columns, columns)
            count += len(rows)
        mean = total / max(1, count)
        return cls(low, high, mean, np.sqrt(np.maximum(squares / max(1, count) - mean**2, 0)))

    @property
    def finite(self) -> bool:
        return bool(np.isfinite(self.mean).all())
