"""Multilayer perceptrons, alone and stacked; a convolution; and spectral norm."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from typing import Any, Literal

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.grad import conv2d_input
from torch.nn.utils import parametrizations, parametrize

Activation = Literal["relu", "tanh", "leaky_relu", "silu"]
ACTIVATIONS: dict[Activation, Callable[[], nn.Module]] = {
    "relu": partial(nn.ReLU, inplace=True),
    "tanh": nn.Tanh,
    "leaky_relu": nn.LeakyReLU,
    "silu": nn.SiLU,
}


def mlp(
    inputs: int, hidden_sizes: Sequence[int], outputs: int, activation: Activation
) -> nn.Sequential:
    layers: list[nn.Module] = []
    for fan_in, fan_out in pairwise([inputs, *hidden_sizes, outputs]):
        layers += [nn.Linear(fan_in, fan_out), ACTIVATIONS[activation]()]
    return nn.Sequential(*layers[:-1])


class Convolution(nn.Conv2d):
    """For inputs of one shape, and padded just enough that no pixel is left out."""

    def __init__(
        self, shape: tuple[int, int, int], channels: int, kernel: int, stride: int
    ) -> None:
        down, across = (((kernel - side) % stride + 1) // 2 for side in shape[1:])
        super().__init__(shape[0], channels, kernel, stride, (down, across))
        height, width = (
            (n + 2 * p - kernel) // stride + 1
            for n, p in zip(shape[1:], (down, across), strict=True)
        )
        self.input_shape, self.output_shape = shape, (channels, height, width)


class _OperatorNorm(nn.Module):
    """Power iteration on the convolution itself.

    The norm of its kernel as a matrix, which torch would take, can be several times smaller.
    """

    direction: Tensor

    def __init__(self, layer: Convolution) -> None:
        super().__init__()
        self.geometry: dict[str, Any] = {"stride": layer.stride, "padding": layer.padding}
        self.register_buffer("direction", torch.randn(1, *layer.input_shape))
        for _ in range(30):
            self._refine(layer.weight)

    def forward(self, weight: Tensor) -> Tensor:
        if self.training:
            self._refine(weight)
        return weight / functional.conv2d(self.direction.clone(), weight, **self.geometry).norm()

    @torch.no_grad()
    def _refine(self, weight: Tensor) -> None:
        image = functional.conv2d(self.direction, weight, **self.geometry)
        back = conv2d_input(self.direction.shape, weight, image, **self.geometry)
        self.direction.copy_(back / (back.norm() + 1e-12))


def apply_spectral_norm(network: nn.Module) -> None:
    """Normalise every weight layer once, however deep it is nested and however often shared."""
    for layer in list(network.modules()):
        if parametrize.is_parametrized(layer):
            continue
        if isinstance(layer, Convolution):
            parametrize.register_parametrization(layer, "weight", _OperatorNorm(layer))
        elif isinstance(layer, nn.Linear | nn.Conv2d):
            parametrizations.spectral_norm(layer)


@contextmanager
def learning(network: nn.Module) -> Iterator[None]:
    """Spectral norm refines its estimate in here, once, and never when a reward is asked for."""
    network.train()
    try:
        with parametrize.cached():
            yield
    finally:
        network.eval()


class StackedMlp(nn.Module):
    """Independent ReLU networks whose layers run as one batched product each."""

    def __init__(self, members: int, sizes: Sequence[int], layer_norm: bool) -> None:
        super().__init__()
        self.members, self.layer_norm = members, layer_norm
        self.layers: list[tuple[Tensor, Tensor]] = []
        for index, (fan_in, fan_out) in enumerate(pairwise(sizes)):
            bound = fan_in**-0.5  # As in nn.Linear.
            weight = nn.Parameter(torch.empty(members, fan_in, fan_out).uniform_(-bound, bound))
            bias = nn.Parameter(torch.empty(members, 1, fan_out).uniform_(-bound, bound))
            self.register_parameter(f"weight{index}", weight)
            self.register_parameter(f"bias{index}", bias)
            self.layers.append((weight, bias))

    def forward(self, inputs: Tensor) -> Tensor:
        """From (rows, inputs) to (members, rows, outputs)."""
        hidden = inputs.expand(self.members, -1, -1)
        for weight, bias in self.layers[:-1]:
            hidden = torch.baddbmm(bias, hidden, weight)
            if self.layer_norm:
                hidden = functional.layer_norm(hidden, hidden.shape[-1:])
            hidden = hidden.relu_()
        weight, bias = self.layers[-1]
        if weight.shape[-1] == 1:  # BLAS is several times slower than this on one column.
            return (hidden * weight.mT).sum(dim=-1, keepdim=True) + bias
        return torch.baddbmm(bias, hidden, weight)
