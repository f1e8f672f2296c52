"""Behaviour cloning: supervised learning on the demonstrations, with no env steps."""

from dataclasses import dataclass
from typing import ClassVar

from torch import Tensor

from imitation.agents.base import Agent
from imitation.compiling import compiled
from imitation.data.arguments import Positive, Rows, Size, Weight
from imitation.data.experience import Experience
from imitation.demos.buffer import DemoBuffer
from imitation.nets.cloning import Cloning
from imitation.nets.optimizer import Adam
from imitation.nets.policies import CloningLoss
from imitation.protocols import Metrics, Need, Needs


@dataclass(kw_only=True, eq=False)
class BC(Agent):
    name = "bc"
    state = ("optimizer",)
    gamma: ClassVar[float] = 0.0
    round_steps: ClassVar[int] = 0
    replay_size: ClassVar[int] = 0

    updates: Size = 2000
    batch_size: Rows = 128
    learning_rate: Positive = 1e-3
    weight_decay: Weight = 0.0
    observation_noise: Weight = 0.0
    loss: CloningLoss = "mse"

    def setup(self) -> None:
        parameters = self.policy.parameters()
        self.optimizer = Adam("cloning", parameters, self.learning_rate, self.weight_decay)
        rows = self.batch_size, self.observation_noise, self.loss
        self.lessons = Cloning(self.policy, self.demos, self.stream, self.compiler, *rows)

    @property
    def planned_updates(self) -> int:
        return self.updates // 4  # Each saves much less than an actor-critic's does.

    @property
    def guided(self) -> bool:
        return True

    @property
    def demos(self) -> DemoBuffer:
        return self.context.require_demos("agent=bc")

    @property
    def needs(self) -> Needs:
        return {Need.DEMO_ACTIONS: "agent=sac guidance=none discriminator.inputs=state"}

    def method(self, reward: str) -> str:
        return "bc"

    def pretrain(self) -> Metrics:
        metrics = super().pretrain()
        for update in range(self.updates):
            metrics["cloning_loss"] = self.clone(self.rate_scale(update / self.updates))
        return metrics

    @compiled
    def clone(self, rate_scale: float) -> Tensor:
        loss = self.optimizer.minimize(self.lessons.loss(), rate_scale)
        self.average.update()
        return loss

    def learn(self, experience: Experience) -> Metrics:
        raise AssertionError("With round_steps=0 the loop gives cloning no turn.")
