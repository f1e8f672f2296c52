"""Stretches of consecutive steps, for a policy with a history, chunks or a recurrent state."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from imitation.data.streams import Stream
from imitation.task.pairs import Pairs


@dataclass(frozen=True)
class Windows:
    """None crosses an episode's end or a gap of `stride`: the step at the edge is repeated."""

    pairs: Pairs
    history: int
    chunk: int
    steps: int

    def draw(self, count: int, stream: Stream) -> tuple[Tensor, ...]:
        """About `count` decisions, in at least eight windows. With chunks, also what counts.

        To repeat the last action of a recording that stopped in motion would teach a pause.
        """
        rows = self.pairs.lottery.draw(max(min(count, 8), count // self._steps), stream)
        if self.chunk == 1:
            return self[rows]
        _, start, last = (each[:, None] for each in self._bounds(rows))
        holds = self.pairs.end_at_rest[np.searchsorted(self.pairs.starts, rows, side="right") - 1]
        known = (start + np.arange(self._steps + self.chunk - 1) <= last) | holds[:, None]
        return *self[rows], torch.from_numpy(known.astype(np.float32)).to(self.pairs.device)

    def blocks(self, most: int | None = None) -> Iterator[tuple[Tensor, Tensor]]:
        """Every window once, or an even sample of them."""
        rows = np.unique(self._bounds(np.arange(len(self.pairs)))[1])
        rows = rows[:: -(-len(rows) // (most or len(rows)))]
        at_once = max(1, self.pairs.at_once // (self.history + self._steps))
        return (self[part] for part in np.split(rows, range(at_once, len(rows), at_once)))

    def __getitem__(self, rows: np.ndarray) -> tuple[Tensor, Tensor]:
        first, start, last = (each[:, None] for each in self._bounds(rows))
        seen = (start + np.arange(1 - self.history, self._steps)).clip(first, last)
        done = (start + np.arange(self._steps + self.chunk - 1)).clip(first, last)
        observations = self.pairs.column(0, seen.ravel())
        actions = self.pairs.column(1, done.ravel())
        return observations.unflatten(0, seen.shape), actions.unflatten(0, done.shape)

    @property
    def _steps(self) -> int:
        return (
            1 if self.pairs.stride > 1 else min(self.steps, int(np.diff(self.pairs.starts).max()))
        )

    def _bounds(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The first row of each one's stretch, that of its window, and the stretch's last."""
        if self.pairs.stride > 1:
            return rows, rows, rows
        episodes = np.searchsorted(self.pairs.starts, rows, side="right") - 1
        first, last = self.pairs.starts[episodes], self.pairs.starts[episodes + 1] - 1
        # A recurrent policy then also learns from each episode's very start.
        return first, rows - (rows - first) % self.steps, last
