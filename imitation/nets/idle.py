"""Finds observed numbers that the demonstrations never use, such as a parked joint's.

Nothing teaches a clone what to make of another value there, so it must not look.
"""

import numpy as np

SMALL = 0.03  # Of the usual column's deviation.
FLICKER = 0.5  # The least deviation of its steps, as a share of its own. Motion is smoother.
CHANCE = 4  # Standard errors of a correlation.


def idle_columns(rows: np.ndarray, actions: np.ndarray) -> np.ndarray:
    """In consecutive steps: those that are constant, or only flicker a little to no effect."""
    spread = rows.std(axis=0, dtype=float)
    is_constant = np.ptp(rows, axis=0) == 0
    if is_constant.all():
        return ~is_constant
    seen, done = (
        (each - each.mean(axis=0)) / (each.std(axis=0, dtype=float) + 1e-30)
        for each in (rows, actions)
    )
    is_small = spread < SMALL * np.median(spread[~is_constant])
    flickers = np.diff(seen, axis=0).std(axis=0) > FLICKER
    matters = abs(seen.T @ done).max(axis=1) > CHANCE * len(rows) ** 0.5
    return is_constant | (is_small & flickers & ~matters)
