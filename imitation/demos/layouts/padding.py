"""Removes the rows that fill a short episode up to the longest."""

import numpy as np

from imitation.demos.layouts.stretch import Columns
from imitation.demos.readers.source import Unreadable


def count_padding(columns: Columns) -> int:
    observations = columns["observations"]
    steps = len(columns.get("actions", columns.get("rewards", observations)))
    if "lengths" in columns and columns["lengths"].size == 1:
        if not 0 <= (length := columns["lengths"].item()) <= len(observations):
            raise Unreadable(f"an episode of {steps} rows has length {length}. Mend its lengths.")
        return max(0, steps - int(length))
    if not 1 < steps <= len(observations):
        return 0
    for rule in (_valid_by_mask, _not_blank, _not_repeated):
        if (used := rule(columns, steps)) is not None and not used[-1]:
            return steps - (int(np.flatnonzero(used)[-1]) + 1 if used.any() else 0)
    return 0


def without_padding(columns: Columns, padding: int) -> Columns:
    least = max(2, len(columns["observations"]) - 1)  # Shorter fields describe the whole episode.
    return {role: v[: len(v) - padding] if len(v) >= least else v for role, v in columns.items()}


def without_leading_padding(columns: Columns) -> Columns:
    """Sequence models pad on the left, and say so by a mask."""
    mask = columns.get("continues", np.ones(1)).ravel()
    start = int(np.argmax(mask != 0)) if len(mask) > 1 else 0
    return {role: v[start:] if len(v) >= len(mask) else v for role, v in columns.items()}


def _valid_by_mask(columns: Columns, steps: int) -> np.ndarray | None:
    mask = columns.get("continues")
    return None if mask is None or mask.size != steps else mask.ravel() != 0


def _not_blank(columns: Columns, steps: int) -> np.ndarray | None:
    """Padding is 0 or NaN in the observation and in the action."""
    arrays = [columns[role][-steps:] for role in ("observations", "actions") if role in columns]
    if arrays[0].ndim < 2 or any(array.dtype.names or not array.size for array in arrays):
        return None
    rows = np.hstack([array[-1:].reshape(1, -1) for array in arrays])
    if np.nan_to_num(rows).any():
        return None
    return np.any([np.nan_to_num(a.reshape(steps, -1)).any(axis=1) for a in arrays], axis=0)


def _not_repeated(columns: Columns, steps: int) -> np.ndarray | None:
    """Padding repeats the last step, which has a flag."""
    flags = columns.get("dones", columns.get("terminations"))
    if flags is None or flags.size != steps or not np.array_equal(*columns["observations"][-2:]):
        return None
    return np.append(True, flags.ravel()[:-1].cumsum() == 0)
