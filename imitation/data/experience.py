"""What an agent learns from: the buffer, relabelled with the reward as it is now."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor

from imitation.data.buffer import Buffer
from imitation.data.streams import Stream
from imitation.data.transitions import Transitions

# Relabelling several batches together saves calls, for as long as they fit in the CPU's cache.
ROWS_AT_ONCE = 2560


class Reward(Protocol):
    @property
    def demo_share(self) -> float:
        """The least share of demonstration rows that a batch must have."""

    def reward(self, transitions: Transitions) -> Tensor:
        """The reward of each transition. Pure: it moves no statistic."""

    def terminal_value(self) -> float:
        """The discounted value of all that follows a termination."""


class Batch(NamedTuple):
    """Rows whose value target is `returns + discounts * V(next_observations)`.

    Terminations need no case of their own: their discount is 0, and their return includes the
    reward model's terminal value.
    """

    observations: Tensor
    actions: Tensor
    returns: Tensor
    discounts: Tensor
    next_observations: Tensor
    ended: Tensor
    is_demo: Tensor


@dataclass(frozen=True)
class Experience:
    replay: Buffer
    demonstrations: Buffer | None
    reward_model: Reward
    gamma: float
    new_steps: int
    """How many of the replay's rows this round added."""
    progress: float = 0.0
    """The share of the run's budget that was spent before this round."""
    window: int | None = None
    """How many of the newest rows the agent replays. The reward model may keep more."""

    @property
    def env_steps(self) -> int:
        return self.replay.added

    def new_observations(self) -> Tensor:
        return self.replay[self.replay.newest(self.new_steps)].observations

    def rollout(self) -> Batch:
        """This round's steps in order, shaped (time, envs)."""
        rows = self._relabelled(self.replay, self.replay.newest(self.new_steps), n_step=1)
        return Batch(*(column.unflatten(0, (-1, self.replay.num_envs)) for column in rows))

    def batches(
        self, count: int, size: int, stream: Stream, n_step: int = 1, demo_share: float = 0.0
    ) -> Iterator[Batch]:
        """Random batches of n-step returns, each ending with its share of demonstration rows."""
        demo_rows = round(size * max(demo_share, self.reward_model.demo_share))
        sources = [(self.replay, size - demo_rows, self.window)]
        if demo_rows:
            assert self.demonstrations is not None
            sources.append((self.demonstrations, demo_rows, None))
        while count:
            together = min(count, max(1, ROWS_AT_ONCE // (size * n_step)))
            parts = [
                self._relabelled(source, source.draw(together * rows, stream, window), n_step)
                for source, rows, window in sources
            ]
            columns = [
                torch.cat([piece.unflatten(0, (together, -1)) for piece in pieces], dim=1)
                for pieces in zip(*parts, strict=True)
            ]
            yield from map(Batch._make, zip(*columns, strict=True))
            count -= together

    @torch.no_grad()
    def _relabelled(self, source: Buffer, positions: np.ndarray, n_step: int) -> Batch:
        ahead, lengths = source.following(positions, n_step)
        steps = source[ahead]
        offsets = np.arange(n_step)[:, None]
        weights, discounts = (
            torch.from_numpy(values.astype(np.float32)).to(source.device)
            for values in (self.gamma**offsets * (offsets < lengths), self.gamma**lengths)
        )
        returns = (weights * self.reward_model.reward(steps)).sum(dim=0)
        terminated = steps.terminated[-1]
        return Batch(
            observations=steps.observations[0],
            actions=steps.actions[0],
            returns=returns + discounts * terminated * self.reward_model.terminal_value(),
            discounts=discounts * ~terminated,
            next_observations=steps.next_observations[-1],
            ended=steps.ended[-1],
            is_demo=steps.is_demo[0],
        )
