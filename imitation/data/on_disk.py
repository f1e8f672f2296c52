"""Arrays whose rows stay in their files until they are used."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from imitation.data.pacing import Phase

BYTES_AT_ONCE = 2**24


@dataclass(frozen=True, eq=False)
class OnDisk:
    """Stands for an array. Choosing rows or a part reads nothing, and `np.asarray` reads them."""

    read: Callable[[np.ndarray], np.ndarray]
    """From the numbers of rows to those rows."""
    rows: np.ndarray
    row_shape: tuple[int, ...]
    dtype: np.dtype
    parts: Mapping[str, Any] = field(default_factory=dict)
    """Of a nested value, each with all the rows that `read` knows. Some may be in memory."""

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self), *self.row_shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Any]:
        return (self[row] for row in range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, str):
            return self.parts[index][self.rows]
        if isinstance(index, tuple):
            chosen = self[index[0]]
            return np.asarray(chosen)[(slice(None),) * isinstance(chosen, OnDisk) + index[1:]]
        rows = self.rows[index]
        return replace(self, rows=rows) if rows.ndim else self.read(rows[None])[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        values = np.empty(self.shape, self.dtype)
        at_once = max(1, BYTES_AT_ONCE // max(1, values[:1].nbytes))
        phase = Phase("reading the pictures")
        for start in range(0, len(self), at_once):
            phase.tell(start / len(self))
            values[start : start + at_once] = self.read(self.rows[start : start + at_once])
        return values if dtype is None else values.astype(dtype, copy=False)

    def __repr__(self) -> str:
        return f"OnDisk(shape={self.shape}, dtype={self.dtype})"


def is_on_disk(values: object) -> bool:
    return isinstance(values, OnDisk)
