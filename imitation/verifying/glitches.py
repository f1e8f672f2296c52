"""Single wild actions, which would set their column's bounds and rule the cloning loss."""

from dataclasses import replace

import numpy as np

from imitation.data.nested import as_rows
from imitation.data.outliers import fences
from imitation.demos.audit.findings import Audit, counted
from imitation.demos.episodes import column

MOST_JUDGED = 100_000  # Steps from which the limits are taken.
LONGEST = 3  # Steps in a row. What lasts longer was meant.
RARE = 0.005  # Of the steps.


def check(audit: Audit) -> None:
    arrays = column(audit.episodes, "actions")
    if audit.errors or not arrays or arrays[0].dtype.names or arrays[0].dtype.kind != "f":
        return
    rows, stops = as_rows(np.concatenate(arrays)), np.cumsum([*map(len, arrays)])
    low, high = fences(rows[:: 1 + len(rows) // MOST_JUDGED])
    if audit.target:  # Whatever the env can be asked to do may have been meant.
        bounds = np.nan_to_num(
            [audit.target.spaces.actions.low, audit.target.spaces.actions.high], posinf=0, neginf=0
        )
        low, high = np.minimum(low, bounds[0] - 1e-6), np.maximum(high, bounds[1] + 1e-6)
    is_wild = (rows < low) | (rows > high)
    for at in np.flatnonzero(is_wild.any(axis=0)):
        is_wild[:, at] &= _are_accidents(np.flatnonzero(is_wild[:, at]), stops)
    if not is_wild.any():
        return

    row, at = np.argwhere(is_wild)[0]
    first = int(np.searchsorted(stops, row, side="right"))
    step = row - stops[first] + len(arrays[first])
    where = f"episode {audit.recording.numbers[first]}, step {step}, column {at}"
    count = counted(is_wild.sum(), "wild value")
    seen = f"The actions have {count}, first {rows[row, at]:.4g} in {where}"
    fix = "Each is replaced by the mean of its neighbours, unless demos.repair=false"
    audit.report("glitch", "warning", f"{seen}. {fix}.")
    audit.repair(
        replace(episode, actions=_mended(values, wild)) if wild.any() else episode
        for episode, values, wild in zip(
            audit.episodes, arrays, np.split(is_wild, stops[:-1]), strict=True
        )
    )


def _are_accidents(rows: np.ndarray, stops: np.ndarray) -> bool:
    """A kick that most episodes have is part of the skill."""
    events = np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)
    episodes = np.unique(np.searchsorted(stops, rows, side="right"))
    is_rare = len(events) == 1 or (2 * len(episodes) <= len(stops) and len(rows) < RARE * stops[-1])
    return is_rare and max(map(len, events)) <= LONGEST


def _mended(actions: np.ndarray, is_wild: np.ndarray) -> np.ndarray:
    rows, steps = actions.reshape(len(actions), -1).copy(), np.arange(len(actions))
    for at in np.flatnonzero(is_wild.any(axis=0) & ~is_wild.all(axis=0)):
        sound = ~is_wild[:, at]
        rows[:, at] = np.interp(steps, steps[sound], rows[sound, at])
    return rows.reshape(actions.shape)
