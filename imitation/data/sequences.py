"""Overlapping stretches of replay for a recurrent agent, drawn by their priorities."""

import numpy as np

from imitation.data.state import Stateful
from imitation.data.streams import Stream


class PrioritizedStarts(Stateful):
    """The positions in replay at which sequences begin."""

    state = ("positions", "priorities")

    def __init__(self, exponent: float, importance_exponent: float) -> None:
        self.exponent, self.importance_exponent = exponent, importance_exponent
        self.positions, self.priorities = np.zeros(0, np.int64), np.zeros(0)

    def __len__(self) -> int:
        return len(self.positions)

    def add(self, positions: np.ndarray, oldest: int) -> None:
        """New ones come first in line, and those before `oldest` are forgotten."""
        highest = np.full(len(positions), self.priorities.max(initial=0) or 1)
        held = np.append(self.positions, positions) >= oldest
        self.positions = np.append(self.positions, positions)[held]
        self.priorities = np.append(self.priorities, highest)[held]

    def draw(self, count: int, stream: Stream) -> tuple[np.ndarray, np.ndarray]:
        """Their places here, and the weights that undo the bias of drawing by priority."""
        chances = (self.priorities + 1e-6) ** self.exponent
        places = stream.generator.choice(len(chances), count, p=chances / chances.sum())
        weights = chances[places] ** -self.importance_exponent
        return places, (weights / weights.max()).astype(np.float32)
