"""The search for the nearest of a fixed set of points."""

import torch
from torch import Tensor, nn


class Neighbours(nn.Module):
    """It keeps the points' squared norms, which for images cost more than a search does."""

    points: Tensor
    squares: Tensor

    def __init__(self, points: Tensor) -> None:
        super().__init__()
        self.register_buffer("points", points, persistent=False)
        self.register_buffer("squares", points.square().sum(dim=1), persistent=False)

    def forward(self, queries: Tensor) -> Tensor:
        """The index of the nearest point, for any leading axes."""
        rows = queries.reshape(-1, queries.shape[-1])
        nearest = torch.addmm(self.squares, rows, self.points.T, alpha=-2).argmin(dim=1)
        return nearest.reshape(queries.shape[:-1])
