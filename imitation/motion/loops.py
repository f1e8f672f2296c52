"""Closes a clip into a loop, though it may be a little longer or shorter than whole strides."""

from typing import NamedTuple

import numpy as np

from imitation.motion.robot import Layout

MOST_GAP, MOST_TRIMMED = 0.3, 1.5  # Seconds that may be made up, and left out at either end.
PACE = 0.05  # Seconds. Speeds count as the change of pose in this time.
WASTE = 1.0  # The mismatch that is worth losing, or making up, a whole clip's length.
CLOSES, GAIT_CLOSES = 1.2, 2.0  # Mismatches, in the poses' spread. What travels is meant to go on.
BLUR = 0.04  # Seconds.


class Seam(NamedTuple):
    first: int
    last: int
    gap: int
    """How many frames are made up between the last and the first."""
    closes: bool


def best_seam(states: np.ndarray, at: Layout, rate: float) -> Seam:
    """Where the end, run on for half the gap, meets the start, run back for as long."""
    count, reach = len(states), min(int(0.3 * len(states)), int(MOST_TRIMMED * rate))
    angles, speeds = states[:, at.angles], states[:, at.speeds]
    spread = np.sqrt(angles.var(axis=0).sum()) + 1e-3
    firsts, lasts = np.arange(reach + 1)[:, None], np.arange(count - 1 - reach, count)
    posture = np.c_[states[:, at.height], states[:, at.up], 2 * PACE * states[:, at.velocity]]
    apart, unlike = (np.square(x[firsts] - x[lasts]).sum(axis=2) for x in (posture, PACE * speeds))
    travel = np.linalg.norm(states[:, at.velocity].sum(axis=0)[:2]) / rate
    seams, most = [], GAIT_CLOSES if travel > states[:, at.height].mean() / 2 else CLOSES
    for gap in range(int(min(MOST_GAP * rate, count / 3)) + 1):
        half = (gap + 1) / rate / 2
        ahead, behind = (angles + half * speeds)[lasts], (angles - half * speeds)[firsts]
        sudden = unlike / (1 + gap / rate / PACE) ** 2  # A gap gives the speeds time to change.
        mismatch = np.sqrt(apart + sudden + np.square(ahead - behind).sum(axis=2)) / spread
        costs = mismatch + WASTE * (count - 1 - (lasts - firsts) + gap / 2) / count
        first, last = np.unravel_index(costs.argmin(), costs.shape)
        seam = Seam(int(first), int(lasts[last]), gap, bool(mismatch[first, last] < most))
        seams.append((costs.min(), seam))
    return min(seams)[1]


def looped(states: np.ndarray, seam: Seam, at: Layout, rate: float) -> np.ndarray:
    """One turn of the loop, blurred around its seam."""
    bridge = np.linspace(states[seam.last], states[seam.first], seam.gap + 2)[1:-1]
    cycle = np.concatenate([states[seam.first : seam.last + 1], bridge])
    width, frames = BLUR * rate, np.arange(len(cycle))
    offsets = np.arange(-int(3 * width), int(3 * width) + 1)
    kernel = np.exp(-0.5 * (offsets / width) ** 2)
    blurred = np.tensordot(
        kernel / kernel.sum(), cycle[(offsets[:, None] + frames) % len(cycle)], 1
    )
    to_seam = np.minimum(frames, np.maximum(len(cycle) - seam.gap - 1 - frames, 0))
    cycle += np.exp(-0.5 * (to_seam / (2 * width)) ** 2)[:, None] * (blurred - cycle)
    angles = cycle[:, at.angles]
    cycle[:, at.speeds] = (np.roll(angles, -1, axis=0) - np.roll(angles, 1, axis=0)) * rate / 2
    return cycle
