"""How a reward model draws its batches of the expert's rows and the agent's, and is judged."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from imitation.data.arguments import ProperShare, Rows, Size
from imitation.data.buffer import Buffer
from imitation.data.transitions import Transitions
from imitation.errors import ImitationError
from imitation.protocols import Metrics
from imitation.rewards.base import JointRewardModel


@dataclass(kw_only=True, eq=False)
class TwoSidedRewardModel(JointRewardModel):
    batch_size: Rows = 128
    updates: Size = 3
    window: Size | None = 10_000
    epochs: Size | None = None
    cover_window: bool = False
    held_out_share: ProperShare = 0.0

    def hold_out(self) -> None:
        count = int(np.ceil(self.held_out_share * len(self.demos)))
        if count >= len(self.demos):
            raise ImitationError(
                f"reward_model.held_out_share={self.held_out_share} leaves none of the "
                f"{len(self.demos)} demonstration rows to train on. Lower it."
            )
        rows = self.stream.shuffled(self.demos.newest())
        self.held_out_rows, self.training_rows = rows[:count], rows[count:]

    def batch_pairs(self, replay: Buffer) -> Iterator[tuple[Transitions, Transitions]]:
        """One turn's (expert, agent) batches."""
        for _ in range(self.epochs or 1):
            expert_batches = self._expert_batches()
            agent_batches = self._agent_batches(replay, len(expert_batches))
            for expert, agent in zip(expert_batches, agent_batches, strict=True):
                yield self.demos[expert], replay[agent]

    def _expert_batches(self) -> list[np.ndarray]:
        """One pass over the demonstrations if `epochs` is set, else `updates` random batches."""
        rows = self.training_rows
        if self.epochs:
            return np.array_split(self.stream.shuffled(rows), max(1, len(rows) // self.batch_size))
        drawn = rows[self.stream.integers(0, len(rows), self.updates * self.batch_size)]
        return list(drawn.reshape(self.updates, -1))

    def _agent_batches(self, replay: Buffer, count: int) -> list[np.ndarray]:
        if self.cover_window:
            rows = self.stream.shuffled(replay.newest(self.window))
            return np.array_split(np.resize(rows, max(len(rows), count)), count)
        drawn = replay.draw(count * self.batch_size, self.stream, self.window)
        return list(drawn.reshape(count, -1))


def diagnose(expert_logits: Tensor, agent_logits: Tensor) -> Metrics:
    return {
        "expert_logit": expert_logits.mean(),
        "agent_logit": agent_logits.mean(),
        "expert_accuracy": (expert_logits > 0).float().mean(),
        "agent_accuracy": (agent_logits < 0).float().mean(),
    }
