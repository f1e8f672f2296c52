"""The intrinsic curiosity module (Pathak et al. 2017): the error of a forward model."""

from dataclasses import dataclass

import torch
from torch import Tensor

from imitation.data.arguments import Weight, Width
from imitation.data.transitions import Transitions
from imitation.nets.layers import learning, mlp
from imitation.rewards.bonus import BonusRewardModel, Novelty
from imitation.rewards.inverse import InverseModel


class Curiosity(Novelty):
    kind = "icm_novelty"

    def __init__(
        self, inverse: InverseModel, hidden_size: int, inverse_weight: float, forward_weight: float
    ) -> None:
        super().__init__()
        self.inverse, self.weights = inverse, (inverse_weight, forward_weight)
        inputs = inverse.size + inverse.spaces.actions.size
        self.dynamics = mlp(inputs, [hidden_size], inverse.size, "relu")

    def forward_error(self, embeddings: Tensor, actions: Tensor) -> Tensor:
        predicted = self.dynamics(torch.cat([embeddings[0], actions], dim=-1))
        return (predicted - embeddings[1].detach()).square().mean(dim=-1)

    def forward(self, transitions: Transitions) -> Tensor:
        return self.forward_error(self.inverse(transitions), transitions.actions)

    def loss(self, transitions: Transitions) -> Tensor:
        with learning(self.inverse.encoder):
            embeddings = self.inverse(transitions)
        inverse = self.inverse.loss(embeddings, transitions.actions)
        forward = self.forward_error(embeddings, transitions.actions).mean()
        return self.weights[0] * inverse + self.weights[1] * forward


@dataclass(kw_only=True, eq=False)
class ICM(BonusRewardModel):
    name = "icm"

    head_hidden_size: Width = 64
    inverse_weight: Weight = 0.8
    forward_weight: Weight = 0.2

    def make_novelty(self) -> Novelty:
        spaces, encoder = self.context.spaces, self.make_encoder()
        inverse = InverseModel(spaces, encoder, self.embedding_size, self.head_hidden_size)
        return Curiosity(inverse, self.head_hidden_size, self.inverse_weight, self.forward_weight)
