"""Draws steps in proportion to their episodes' weights."""

from collections.abc import Sequence

import numpy as np

from imitation.data.streams import Stream
from imitation.demos.episodes import Episode


class Lottery:
    def __init__(self, count: int, weights: np.ndarray | None = None) -> None:
        self.count, self.weights = count, weights
        self.totals = None if weights is None else weights.cumsum()

    @classmethod
    def of(cls, episodes: Sequence[Episode], lengths: np.ndarray) -> "Lottery":
        """`lengths` are the numbers of rows that stand for each episode."""
        weights = [episode.weight for episode in episodes]
        return cls(int(lengths.sum()), np.repeat(weights, lengths) if len({*weights}) > 1 else None)

    def among(self, rows: np.ndarray) -> "Lottery":
        """It draws places in `rows`."""
        return Lottery(len(rows), None if self.weights is None else self.weights[rows])

    def draw(self, count: int, stream: Stream) -> np.ndarray:
        if self.totals is None:
            return stream.integers(0, self.count, count)
        return self.totals[:-1].searchsorted(stream.generator.random(count) * self.totals[-1])
