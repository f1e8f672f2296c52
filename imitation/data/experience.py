"""What an agent learns from: the buffer, relabelled with the reward as it is now."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor

from imitation.data.buffer import Buffer
from imitation.data.streams import Stream
from imitation.data.transitions import Transitions

NUMBERS_AT_ONCE = 2**21  # Of the observations of batches that are drawn and relabelled together.
REWARDS_AT_ONCE = 2048  # More rows would not fit in the CPU's cache.


class Reward(Protocol):
    @property
    def demo_share(self) -> float:
        """The least share of demonstration rows that a batch must have."""

    def reward(self, transitions: Transitions) -> Tensor:
        """The reward of each transition. Pure: it moves no statistic."""

    def bonus_part(self, transitions: Transitions, rewards: Tensor) -> Tensor:
        """How much of their `rewards` only serves exploration."""

    def terminal_values(self, endings: Transitions) -> Tensor:
        """The discounted value of all that follows each of these terminations."""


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
    """The share of the agent's budget that was spent before this round."""
    window: int | None = None
    """How many of the newest rows the agent replays. The reward model may keep more."""
    rescale: Callable[[Batch], Batch] | None = None
    """Is given the batches that are drawn together, before they are handed out."""
    view: Callable[[Transitions], Transitions] | None = None
    """How the agent sees rows, if not as the env and the reward model do."""

    @property
    def env_steps(self) -> int:
        return self.replay.added

    def new_observations(self) -> Tensor:
        return self.replay[self.replay.newest(self.new_steps)].observations

    def rollout(self) -> Batch:
        """This round's steps in order, shaped (time, envs)."""
        rows = self._relabelled(self.replay, self.replay.newest(self.new_steps), n_step=1)
        return Batch(*(column.unflatten(0, (-1, self.replay.num_envs)) for column in rows))

    def returns_from(self, positions: np.ndarray, n_step: int) -> Batch:
        """For an agent that draws rows of the replay itself."""
        return self._relabelled(self.replay, positions, n_step)

    def batches(
        self, count: int, size: int, stream: Stream, n_step: int = 1, demo_share: float = 0.0
    ) -> Iterator[Batch]:
        """Random batches of n-step returns, each ending with its share of demonstration rows."""
        demo_rows = min(size - 1, round(size * max(demo_share, self.reward_model.demo_share)))
        sources = [(self.replay, size - demo_rows, self.window, n_step)]
        if demo_rows:
            assert self.demonstrations is not None
            # Longer returns would credit the agent with what the expert did next.
            sources.append((self.demonstrations, demo_rows, None, 1))
        numbers = size * self.replay.observation_size
        while count:
            together = min(count, max(1, NUMBERS_AT_ONCE // numbers))
            parts = [
                self._relabelled(source, source.draw(together * rows, stream, window), steps)
                for source, rows, window, steps in sources
            ]
            columns = [
                torch.cat([piece.unflatten(0, (together, -1)) for piece in pieces], dim=1)
                for pieces in zip(*parts, strict=True)
            ]
            rows = self.rescale(Batch(*columns)) if self.rescale else columns
            yield from map(Batch._make, zip(*rows, strict=True))
            count -= together

    @torch.no_grad()
    def _relabelled(self, source: Buffer, positions: np.ndarray, n_step: int) -> Batch:
        ahead, lengths = source.following(positions, n_step)
        first, last = source[ahead[0]], source[ahead[-1]]
        if self.view:
            first, last = self.view(first), self.view(last)
        offsets = np.arange(n_step)[:, None]
        weights, discounts = (
            torch.from_numpy(values.astype(np.float32)).to(source.device)
            for values in (self.gamma**offsets * (offsets < lengths), self.gamma**lengths)
        )
        returns = (weights * self._rewards(source, ahead)).sum(dim=0)
        if (over := last.terminated).any():
            endings = source[ahead[-1][over.cpu().numpy()]]
            returns[over] += discounts[over] * self.reward_model.terminal_values(endings)
        return Batch(
            observations=first.observations,
            actions=first.actions,
            returns=returns,
            discounts=discounts * ~last.terminated,
            next_observations=last.next_observations,
            ended=last.ended,
            is_demo=first.is_demo,
        )

    def _rewards(self, source: Buffer, positions: np.ndarray) -> Tensor:
        """Each row is scored once: a round draws those of one demonstration many times over."""
        distinct, places = np.unique(positions, return_inverse=True)
        at_once = max(1, min(REWARDS_AT_ONCE, NUMBERS_AT_ONCE // source.observation_size))
        parts = np.split(distinct, range(at_once, len(distinct), at_once))
        rewards = torch.cat([self.reward_model.reward(source[part]) for part in parts])
        return rewards[torch.from_numpy(places.reshape(positions.shape))]
