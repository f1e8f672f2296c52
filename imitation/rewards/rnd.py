"""Random network distillation (Burda et al. 2019): the error of predicting a random network."""

from dataclasses import dataclass

from torch import Tensor

from imitation.data.transitions import Transitions
from imitation.rewards.bonus import BonusRewardModel, Novelty
from imitation.rewards.distillation import Distillation


class DistillationNovelty(Novelty):
    kind = "rnd_novelty"

    def __init__(self, errors: Distillation) -> None:
        super().__init__()
        self.errors = errors

    def forward(self, transitions: Transitions) -> Tensor:
        return self.errors(self.errors.features.of_states(transitions.next_observations))

    def loss(self, transitions: Transitions) -> Tensor:
        return self.errors.loss(self.errors.features.of_states(transitions.next_observations))


@dataclass(kw_only=True, eq=False)
class RND(BonusRewardModel):
    name = "rnd"

    def make_novelty(self) -> Novelty:
        return DistillationNovelty(Distillation(self.make_encoder(), self.make_encoder()))
