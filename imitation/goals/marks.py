"""Corrects a goal by episodes that somebody has marked as successes and failures."""

from collections.abc import Sequence

import numpy as np

from imitation.goals.goal import Goal
from imitation.goals.inference import goal_of_examples
from imitation.goals.scene import Scene, Take

ROOM = 1.2  # A radius lies at most this many times as far as the marks demand.
DOUBLING = 0.75  # What it costs, in errors, so that one slip of a finger cannot undo a goal.
Marked = Sequence[tuple[np.ndarray, bool]]
"""Each episode's states, and whether it succeeded."""


def misjudged(goal: Goal, marked: Marked) -> int:
    return sum((goal.distance(states).min() <= 1) != succeeded for states, succeeded in marked)


def fitted_to_marks(goal: Goal, marked: Marked, takes: Sequence[Take], scene: Scene) -> Goal:
    """It may move to where the successes came nearest, and change its size, to err the least."""
    nearest = [states[goal.distance(states).argmin()] for states, succeeded in marked if succeeded]
    moved = goal_of_examples(np.array(nearest), takes, scene) if nearest else None
    marks, fits = np.array([succeeded for _, succeeded in marked]), []
    for each in [goal, *filter(None, [moved])]:
        distances = np.array([each.distance(states).min() for states, _ in marked])
        edges = np.unique(distances.clip(1e-3))
        midway = np.sqrt(edges * np.r_[edges[1:], np.inf])
        for size in (1.0, edges[0] / ROOM, *np.minimum(midway, ROOM * edges)):
            errors = np.count_nonzero((distances <= size) != marks)
            growth = max(0, np.log2(size * _radius(each) / _radius(goal)))
            cost = errors + DOUBLING * growth, each is not goal, abs(np.log(size))
            fits.append((cost, each.scaled(size)))
    return min(fits, key=lambda fit: fit[0])[1]


def _radius(goal: Goal) -> float:
    return float(np.median([radius for each in goal.conditions for radius in each.radii]))
