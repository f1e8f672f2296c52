"""Wild numbers, such as a sensor's glitch, which must not set a scale or a bound."""

import numpy as np

SHARE, FEW = 0.02, 8  # Of a column's numbers, at either end, that may be wild: a share, or so many.
SPANS = 10  # Of the others' range. A number is wild if it lies further beyond them.


def fences(rows: np.ndarray, unit: np.ndarray | float = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """For each column, the limits of what is not wild. Its range counts as at least `unit`."""
    ends = max(int(SHARE * len(rows)), min(FEW, len(rows) // 4))
    low, high = np.partition(rows, (ends, -1 - ends), axis=0)[[ends, -1 - ends]].astype(float)
    while True:  # A move that dies away, step by step, leaves no gap and is not wild.
        span = np.maximum(high - low, unit)
        span = np.where(span > 0, span, np.maximum(1, abs(high)))  # So a rare flag is not wild.
        limits = low - SPANS * span, high + SPANS * span
        is_tame = (rows >= limits[0]) & (rows <= limits[1])
        if is_tame.all() or not (is_tame & ((rows < low) | (rows > high))).any():
            return limits
        low = np.where(is_tame, rows, low).min(axis=0)
        high = np.where(is_tame, rows, high).max(axis=0)


def tamed(rows: np.ndarray, unit: np.ndarray | float = 0.0) -> np.ndarray:
    """With each wild number replaced by its column's median."""
    low, high = fences(rows, unit)
    is_wild = (rows < low) | (rows > high)
    if not is_wild.any():
        return rows
    return np.where(is_wild, np.median(rows, axis=0), rows).astype(rows.dtype)
