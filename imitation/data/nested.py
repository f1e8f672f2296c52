"""Nested values, as numpy's structured arrays: `values["goal"]` is a part, `values[3]` a step."""

import re
from collections.abc import Iterator, Mapping

import numpy as np


def structured(parts: Mapping[str, np.ndarray]) -> np.ndarray:
    """Joins arrays that have one row a step."""
    dtype = [(name, part.dtype, part.shape[1:]) for name, part in parts.items()]
    values = np.empty(len(next(iter(parts.values()))), dtype)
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
    rows = [part.reshape(len(part), int(np.prod(part.shape[1:]))) for part in leaves(values)]
    with np.errstate(over="ignore", invalid="ignore"):  # The audit reports what is not finite.
        return (rows[0] if len(rows) == 1 else np.hstack(rows)).astype(np.float32, copy=False)


def width(values: np.ndarray) -> int:
    """How many numbers a step has."""
    return sum(int(np.prod(part.shape[1:])) for part in leaves(values))


def natural_order(name: str) -> list[str | int]:
    """A sort key under which `obs_10` follows `obs_9`."""
    pieces = re.split("([0-9]{1,18})", name.lower())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]
