"""A predictor of a fixed random network. Its error is small where it was trained."""

from torch import Tensor

from imitation.nets.discriminators import Discriminator
from imitation.nets.layers import learning
from imitation.nets.stored import StoredModule


class Distillation(StoredModule):
    kind = "distillation"

    def __init__(self, target: Discriminator, predictor: Discriminator) -> None:
        super().__init__()
        self.target, self.predictor = target.requires_grad_(False), predictor
        self.features = predictor.features

    def forward(self, features: Tensor) -> Tensor:
        return (self.predictor(features) - self.target(features)).square().mean(dim=-1)

    def loss(self, features: Tensor) -> Tensor:
        with learning(self.predictor):
            return self(features).mean()
