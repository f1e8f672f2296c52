"""How fast the demonstrated states change, and what follows from that for learning.

Where a state changes little in a step, an action takes many steps to show its worth.
"""

import math
from dataclasses import dataclass

import numpy as np

from imitation.data.outliers import tamed
from imitation.demos.paths import Paths

HORIZON = 25, 8, 100  # Its least, its growth with each step of a change, and its most.
MOST_STEPS_OF_A_RETURN = 8
HORIZONS_OF_PRACTICE = 8
MOST_OF_THE_MOTION, TIME_TO_SPARE = 0.9, 2.5


@dataclass(frozen=True)
class Pace:
    steps: float
    """In which the state moves by one standard deviation, on average."""

    @classmethod
    def of(cls, paths: Paths) -> "Pace":
        moves = np.concatenate(paths.moves)
        moves = moves[np.isfinite(moves)]
        moves = tamed(moves[:, None]) if len(moves) else moves
        return cls(float(1 / moves.mean()) if moves.any() else np.inf)

    @property
    def horizon(self) -> int:
        least, growth, most = HORIZON
        return round(min(least + growth * self.steps, most))

    @property
    def gamma(self) -> float:
        return round(1 - 1 / self.horizon, 3)

    @property
    def n_step(self) -> int:
        return round(min(1 + 0.6 * self.steps, MOST_STEPS_OF_A_RETURN))


def practice_limit(paths: Paths) -> int | None:
    """How long a training episode need be, where the expert goes on repeating itself.

    Shorter episodes give more practice of the start, and waste less on an agent that is stuck.
    """
    limit = HORIZONS_OF_PRACTICE * Pace.of(paths).horizon
    while limit < max(paths.lengths):
        if paths.repeats_after(limit):
            return limit
        limit *= 2
    return None


def arrival_limit(paths: Paths) -> int | None:
    """How long an episode need be, where the expert reaches a goal and waits there until the end.

    Moves are squared, so that a slow drift while it waits counts for little.
    """
    arrivals = []
    for steps, moves in zip(paths.steps, paths.moves, strict=True):
        motion = np.cumsum(np.nan_to_num(moves, posinf=0) ** 2)
        arrivals.append(1 + steps[np.searchsorted(motion, MOST_OF_THE_MOTION * motion[-1])])
    limit = math.ceil(TIME_TO_SPARE * np.median(arrivals))
    return limit if limit < min(paths.lengths) else None
