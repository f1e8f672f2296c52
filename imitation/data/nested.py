"""Nested values, as numpy's structured arrays: `values["goal"]` is a part, `values[3]` a step."""

import re
from collections.abc import Iterator, Mapping
from typing import cast

import numpy as np

from imitation.data.on_disk import OnDisk, is_on_disk


def structured(parts: Mapping[str, np.ndarray]) -> np.ndarray:
    """Joins arrays that have one row a step."""
    dtype = [(name, part.dtype, part.shape[1:]) for name, part in parts.items()]
    count = len(next(iter(parts.values())))
    if any(map(is_on_disk, parts.values())):

        def read(rows: np.ndarray) -> np.ndarray:
            return structured({name: np.asarray(part[rows]) for name, part in parts.items()})

        return cast(np.ndarray, OnDisk(read, np.arange(count), (), np.dtype(dtype), parts))
    values = np.empty(count, dtype)
    for name, part in parts.items():
        values[name] = part
    return values


def leaves(values: np.ndarray) -> Iterator[np.ndarray]:
    """The plain arrays within, in order."""
    if values.dtype.names is None:
        yield values
    for name in values.dtype.names or ():
        yield from leaves(values[name])


def as_rows(values: np.ndarray) -> np.ndarray:
    """One float32 row a step, with the parts side by side."""
    parts = leaves(np.asarray(values))
    rows = [part.reshape(len(part), int(np.prod(part.shape[1:]))) for part in parts]
    with np.errstate(over="ignore", invalid="ignore"):  # The audit reports what is not finite.
        return (rows[0] if len(rows) == 1 else np.hstack(rows)).astype(np.float32, copy=False)


def rows_in_memory(values: np.ndarray) -> np.ndarray:
    """Without the parts that are on disk."""
    if not is_on_disk(values):
        return values
    held = [as_rows(part) for part in leaves(values) if not is_on_disk(part)]
    return np.hstack([np.empty((len(values), 0), np.float32), *held])


def width(values: np.ndarray) -> int:
    """How many numbers a step has."""
    return sum(int(np.prod(part.shape[1:])) for part in leaves(values))


def natural_order(name: str) -> list[str | int]:
    """A sort key under which `obs_10` follows `obs_9`."""
    pieces = re.split("([0-9]{1,18})", name.lower())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]
