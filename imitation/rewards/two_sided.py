"""How a reward model draws its batches of the expert's rows and the agent's, and is judged."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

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
    avoids: ClassVar[bool] = True
    """Whether poor demonstrations may stand among the agent's rows."""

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
        self.lottery = self.demos.lottery.among(self.training_rows)

    def batch_pairs(self, replay: Buffer) -> Iterator[tuple[Transitions, Transitions]]:
        """One turn's (expert, agent) batches."""
        for _ in range(self.epochs or 1):
            expert_batches = self._expert_batches()
            agent_batches = self._agent_batches(replay, len(expert_batches))
            for expert, agent in zip(expert_batches, agent_batches, strict=True):
                yield self.demos[expert], self._with_poor_rows(replay[agent])

    def _with_poor_rows(self, rows: Transitions) -> Transitions:
        """In the place of a share of the agent's, so that the reward is low on them too."""
        poor, count = self.dataset.avoided, int(self.dataset.avoided_share * len(rows.actions))
        if poor and count and self.avoids:
            for name, values in vars(poor.buffer[poor.buffer.draw(count, self.stream)]).items():
                if name != "notes":
                    getattr(rows, name)[:count] = values
        return rows

    def _expert_batches(self) -> list[np.ndarray]:
        """One pass over the demonstrations if `epochs` is set, else `updates` random batches."""
        rows = self.training_rows
        if self.epochs:
            return np.array_split(self.stream.shuffled(rows), max(1, len(rows) // self.batch_size))
        drawn = rows[self.lottery.draw(self.updates * self.batch_size, self.stream)]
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
