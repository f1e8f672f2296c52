"""A term that reads only those columns of the observation that the demonstrations have."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from torch import Tensor

from imitation.data.buffer import Buffer
from imitation.data.spaces import Spaces
from imitation.data.transitions import Transitions
from imitation.nets.stored import StoredModule
from imitation.protocols import Metrics
from imitation.rewards.function import RewardFunction
from imitation.rewards.sum import Sum, SumReward


def seen(rows: Transitions, columns: Sequence[int]) -> Transitions:
    before, after = rows.observations[..., columns], rows.next_observations[..., columns]
    return replace(rows, observations=before, next_observations=after)


class ViewedReward(SumReward):
    """It takes whole observations."""

    kind = "viewed_reward"

    def __init__(self, spaces: Spaces, term: RewardFunction, columns: list[int]) -> None:
        super().__init__(spaces, [term], {"term": 1.0})
        self.columns = columns

    def forward(self, transitions: Transitions) -> Tensor:
        return super().forward(seen(transitions, self.columns))

    def absorbing_rewards(self, endings: Transitions) -> Tensor | None:
        return super().absorbing_rewards(seen(endings, self.columns))

    def logits(self, transitions: Transitions) -> Tensor | None:
        return super().logits(seen(transitions, self.columns))

    def annotate_episode(self, steps: Transitions) -> dict[str, Tensor]:
        return super().annotate_episode(seen(steps, self.columns))


class ViewedBuffer(Buffer):
    """It shares its rows with another."""

    def __init__(self, whole: Buffer, seen_columns: list[int]) -> None:
        vars(self).update(vars(whole), seen_columns=seen_columns)

    def __getitem__(self, positions: np.ndarray) -> Transitions:
        return seen(super().__getitem__(positions), vars(self)["seen_columns"])


@dataclass(kw_only=True, eq=False)
class View(Sum):
    """A sum of one term, which was built for the narrower observation."""

    columns: list[int]

    def setup(self) -> ViewedReward:
        super().setup()
        self.sum = ViewedReward(self.context.spaces, self.terms[0].function, self.columns)
        return self.sum

    def unscaled_reward(self, transitions: Transitions) -> Tensor:
        return super().unscaled_reward(seen(transitions, self.columns))

    def annotate(self, rollout: Transitions) -> dict[str, Tensor]:
        return super().annotate(seen(rollout, self.columns))

    def update(self, replay: Buffer, rollout: Transitions) -> Metrics:
        return super().update(ViewedBuffer(replay, self.columns), seen(rollout, self.columns))

    def stored(self) -> dict[str, StoredModule]:
        return {"reward": self.function}
