"""Observations with their actions, which is all that cloning needs of demonstrations."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from imitation.data.buffer import Buffer
from imitation.data.nested import as_rows
from imitation.data.spaces import Spaces
from imitation.data.streams import Stream
from imitation.demos.episodes import Episode
from imitation.task.lottery import Lottery

MOST_ENCODED = 2**22  # Numbers.
ROWS_AT_ONCE = 8192
AT_REST = 0.25  # Of the usual change of an action.


class Pairs:
    """Every `stride`-th step of each episode, its last included.

    Many are encoded only as they are drawn, so that a large file is in memory once.
    """

    def __init__(
        self,
        episodes: Sequence[Episode],
        stride: int,
        spaces: Spaces,
        device: torch.device,
        clip: bool = True,
    ) -> None:
        """An env clips actions to its bounds. Without one, an action beyond them is an error."""
        actions, self.device, self.stride = spaces.actions, device, stride
        unclipped = None if clip else getattr(actions, "unclipped", None)
        self.encoders = spaces.observations.encode, unclipped or actions.encode
        self.arrays = [
            [episode.observations[::stride] for episode in episodes],
            [np.asarray(episode.actions)[::stride] for episode in episodes],
        ]
        self.terminated = [episode.terminated for episode in episodes]
        self.starts = np.cumsum([0, *map(len, self.arrays[0])])
        self.lottery = Lottery.of(episodes, np.diff(self.starts))
        most = max(1, MOST_ENCODED // (spaces.observations.size + actions.size))
        self.at_once = min(most, ROWS_AT_ONCE)
        rows = np.arange(len(self))
        self.encoded = [self._encode(each, rows) for each in (0, 1)] if len(self) <= most else None

    @cached_property
    def end_at_rest(self) -> np.ndarray:
        """For each episode: whether its last action would have been held, or none follows."""
        moves = [abs(np.diff(as_rows(each), axis=0)).sum(axis=1) for each in self.arrays[1]]
        rests = [len(each) > 0 and each[-3:].mean() <= AT_REST * each.mean() for each in moves]
        return np.logical_or(rests, self.terminated)

    def __len__(self) -> int:
        return int(self.starts[-1])

    def draw(self, count: int, stream: Stream) -> tuple[Tensor, Tensor]:
        return self[self.lottery.draw(count, stream)]

    def blocks(self) -> Iterator[tuple[Tensor, Tensor]]:
        """All of them, in order."""
        for start in range(0, len(self), self.at_once):
            yield self[np.arange(start, min(start + self.at_once, len(self)))]

    def __getitem__(self, rows: np.ndarray) -> tuple[Tensor, Tensor]:
        return self.column(0, rows), self.column(1, rows)

    def column(self, which: int, rows: np.ndarray) -> Tensor:
        """The observations for 0, and the actions for 1."""
        values = (
            self.encoded[which].take(rows, axis=0) if self.encoded else self._encode(which, rows)
        )
        return torch.from_numpy(values).to(self.device)

    def _encode(self, which: int, rows: np.ndarray) -> np.ndarray:
        """Consecutive rows of an episode are taken together."""
        episodes = np.searchsorted(self.starts, rows, side="right") - 1
        firsts = np.flatnonzero(np.append(True, (np.diff(rows) != 1) | (np.diff(episodes) != 0)))
        steps, counts = (rows - self.starts[episodes])[firsts], np.diff(firsts, append=len(rows))
        runs = list(zip(episodes[firsts].tolist(), steps.tolist(), counts.tolist(), strict=True))
        arrays = self.arrays[which]
        return self.encoders[which](
            np.concatenate([arrays[e][step : step + n] for e, step, n in runs])
        )


class ShownSteps(Pairs):
    """A buffer's rows, with whatever actions it holds when they are drawn."""

    def __init__(self, buffer: Buffer, lottery: Lottery) -> None:
        self.buffer, self.lottery, self.starts = buffer, lottery, np.array([0, len(buffer)])
        self.at_once = min(max(1, MOST_ENCODED // buffer.observation_size), ROWS_AT_ONCE)

    def __getitem__(self, rows: np.ndarray) -> tuple[Tensor, Tensor]:
        steps = self.buffer[rows]
        return steps.observations, steps.actions
