"""Behaviour cloning: supervised learning on the demonstrations, with no env steps."""

from dataclasses import dataclass
from typing import ClassVar

from imitation.agents.base import PRECISE_UPDATES, Agent
from imitation.cloning import Cloning
from imitation.compiling import compiled
from imitation.data.arguments import Positive, Rows, Size, Weight
from imitation.data.experience import Experience
from imitation.demos.lessons import Lessons
from imitation.nets.optimizer import Adam
from imitation.nets.policy import CloningLoss
from imitation.protocols import Metrics, Need, Needs

UPDATES = 2000


@dataclass(kw_only=True, eq=False)
class BC(Agent):
    name = "bc"
    state = ("optimizer",)
    needs_plain_policy = False
    gamma: ClassVar[float] = 0.0
    round_steps: ClassVar[int] = 0
    replay_size: ClassVar[int] = 0

    updates: Size | None = None
    batch_size: Rows = 128
    learning_rate: Positive = 1e-3
    weight_decay: Weight = 0.0
    observation_noise: Weight = 0.0
    loss: CloningLoss = "mse"

    def setup(self) -> None:
        parameters = self.policy.parameters()
        self.optimizer = Adam("cloning", parameters, self.learning_rate, self.weight_decay)
        rows = self.batch_size, self.observation_noise, self.loss
        self.own_cloning = Cloning(self.policy, self.lessons, self.stream, self.compiler, *rows)

    def update_offline(self, progress: float) -> Metrics:
        return self.clone(self.rate_scale(progress))

    @compiled
    def clone(self, rate_scale: float) -> Metrics:
        loss = self.optimizer.minimize(self.own_cloning.loss(), rate_scale)
        self.average.update()
        return {"cloning_loss": loss}

    def learn(self, experience: Experience) -> Metrics:
        raise AssertionError("With round_steps=0 the loop collects no experience.")

    @property
    def offline_updates(self) -> int:
        return self.updates or (PRECISE_UPDATES if self.context.has_goal else UPDATES)

    @property
    def planned_updates(self) -> int:
        return self.offline_updates // 2  # Compiling saves less on each than on an actor-critic's.

    @property
    def guided(self) -> bool:
        return True

    @property
    def lessons(self) -> Lessons:
        return self.context.require_demos("agent=bc")

    @property
    def needs(self) -> Needs:
        return {Need.DEMO_ACTIONS: "agent=sac"}

    def method(self, reward: str) -> str:
        return self.name
