"""Which axis of an array is time, where only its values can tell."""

import numpy as np

CORNER = 64  # Rows and columns, from which the direction of time is judged.
LEAST_JUDGED = 16


def time_runs_down(states: np.ndarray) -> bool:
    """Some feature changes little from step to step, but none from episode to episode."""

    def roughness(axis: int) -> float:
        """1 for independent rows."""
        spread = 2 * states.var(axis=axis).mean(axis=0)
        steps = np.square(np.diff(states, axis=axis)).mean(axis=(0, 1))
        judged = (spread > 0) & (states.shape[axis] >= LEAST_JUDGED)
        return float(np.min(steps / spread, initial=1, where=judged))

    states = states.reshape(*states.shape[:2], -1)[..., :CORNER].astype(float)
    with np.errstate(all="ignore"):
        is_continuous = bool((states % 1).any())
        return states.shape[1] > 1 and is_continuous and roughness(0) < 0.4 * roughness(1)


def time_runs_across(states: np.ndarray) -> bool:
    """Whether the second axis is time: the smoother one if either is, and else the longer."""
    corner = states[:CORNER, :CORNER]
    is_longer = states.shape[1] > states.shape[0]
    return time_runs_down(corner.swapaxes(0, 1)) or (is_longer and not time_runs_down(corner))
