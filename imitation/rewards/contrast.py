"""Reward models that learn by telling batches of expert rows from batches of the agent's."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from imitation.data.arguments import Positive, ProperShare, Size, Weight
from imitation.data.buffer import Buffer
from imitation.data.transitions import Transitions
from imitation.errors import ImitationError
from imitation.nets.optimizer import Adam
from imitation.rewards.base import JointRewardModel


@dataclass(kw_only=True, eq=False)
class ContrastiveRewardModel(JointRewardModel):
    state = ("optimizer",)

    learning_rate: Positive = 1e-3
    weight_decay: Weight = 0.0
    batch_size: Size = 128
    updates: Size = 4
    epochs: Size | None = None
    cover_rollout: bool = False
    held_out: ProperShare = 0.0

    def __post_init__(self) -> None:
        self.demos = self.context.require_demos(f"reward_model={self.name}")
        super().__post_init__()
        parameters = self.function.parameters()
        self.optimizer = Adam("discriminator", parameters, self.learning_rate, self.weight_decay)
        count = int(np.ceil(self.held_out * len(self.demos)))
        if count >= len(self.demos):
            raise ImitationError(
                f"reward_model.held_out={self.held_out} leaves none of the {len(self.demos)} "
                "demonstration rows to train on. Lower it."
            )
        self.held_out_rows, self.training_rows = np.split(
            self.stream.shuffled(self.demos.newest()), [count]
        )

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
        if self.cover_rollout:
            rows = self.stream.shuffled(replay.newest(self.window))
            return np.array_split(np.resize(rows, max(len(rows), count)), count)
        drawn = replay.draw(count * self.batch_size, self.stream, self.window)
        return list(drawn.reshape(count, -1))
