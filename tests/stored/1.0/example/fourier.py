"""Networks from outside the package: both read sines of random projections of their inputs."""

import torch
from torch import Tensor, nn

from imitation import Discriminator, MlpPolicy, Spaces


class Sines(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.register_buffer("weight", torch.randn(inputs, outputs) / inputs**0.5)
        self.register_buffer("phase", 2 * torch.pi * torch.rand(outputs))

    def forward(self, rows: Tensor) -> Tensor:
        return torch.sin(rows @ self.weight + self.phase)


class FourierPolicy(MlpPolicy):
    def make_encoder(self) -> tuple[nn.Module, int]:
        return Sines(self.spaces.observations.size, 64), 64


class FourierDiscriminator(Discriminator):
    def __init__(self, spaces: Spaces, size: int = 256) -> None:
        super().__init__(spaces, inputs="state_action")
        self.body = nn.Sequential(Sines(self.features.size, size), nn.Linear(size, 1))

    def forward(self, features: Tensor) -> Tensor:
        return self.body(features).squeeze(-1)
