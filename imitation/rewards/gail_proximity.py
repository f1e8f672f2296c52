"""GAIL's reward plus the nearest-step reward.

A discriminator says nothing far from the demonstrations, where distance still shows the way back.
"""

from dataclasses import dataclass

from torch import Tensor

from imitation.data.arguments import Positive, Size, Weight
from imitation.data.buffer import Buffer
from imitation.data.spaces import Spaces
from imitation.data.transitions import Transitions
from imitation.protocols import Metrics
from imitation.rewards.function import RewardFunction
from imitation.rewards.gail import GAIL
from imitation.rewards.logit import LogitReward
from imitation.rewards.proximity import ProximityFunction, memory_in


class LogitAndProximity(RewardFunction):
    kind = "logit_and_proximity_reward"

    def __init__(
        self, spaces: Spaces, learned: LogitReward, proximity: ProximityFunction, weight: float
    ) -> None:
        super().__init__(spaces)
        self.learned, self.proximity, self.weight = learned, proximity, weight

    def forward(self, transitions: Transitions) -> Tensor:
        return self.learned(transitions) + self.weight * self.proximity(transitions)

    def logits(self, transitions: Transitions) -> Tensor:
        return self.learned.logits(transitions)

    def absorbing_rewards(self, endings: Transitions) -> Tensor | None:
        learned = self.learned.absorbing_rewards(endings)
        if learned is None or (near := self.proximity.absorbing_rewards(endings)) is None:
            return learned
        return learned + self.weight * near


@dataclass(kw_only=True, eq=False)
class GAILProximity(GAIL):
    name = "gail+proximity"

    proximity_weight: Weight = 2.0
    proximity_width: Positive = 1.0
    proximity_progress: bool = True
    proximity_memory: Size | None = 10_000

    def setup(self) -> RewardFunction:
        spaces = self.context.spaces
        memory = memory_in(self.context, self.proximity_memory)
        keys = self.proximity_width, self.proximity_progress, memory
        self.proximity = ProximityFunction.of(self.demos, spaces, *keys)
        super().setup()
        return LogitAndProximity(spaces, self.logit_reward, self.proximity, self.proximity_weight)

    def annotate(self, rollout: Transitions) -> dict[str, Tensor]:
        return self.proximity.measure(rollout)

    def take_turn(self, replay: Buffer, rollout: Transitions) -> Metrics:
        if not self.frozen:
            self.proximity.count_visits(rollout, replay.added)
        return super().take_turn(replay, rollout)
