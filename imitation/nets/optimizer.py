"""Adam, and copies of a network that follow it slowly."""

import math
from collections.abc import Iterable
from copy import deepcopy
from typing import Generic, TypeVar

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from imitation.data.staging import when_known
from imitation.data.state import Stateful
from imitation.errors import NonFiniteError
from imitation.nets.normalizer import Normalizer

M = TypeVar("M", bound=nn.Module)
NEGLIGIBLE = 1e-32  # As a moment, far too small to move a weight.
FLUSH_EVERY = 100  # Steps. In that many, a moment above NEGLIGIBLE cannot decay to a subnormal.


class Adam(Stateful):
    """torch's fused kernel, with decoupled weight decay.

    torch.optim.Adam would import the compiler, which adds a second to every start.
    """

    state = ("means", "squares", "steps")

    def __init__(
        self,
        name: str,
        parameters: Iterable[Tensor],
        learning_rate: float,
        weight_decay: float = 0.0,
        max_grad_norm: float | None = None,
    ) -> None:
        self.name, self.parameters = name, list(parameters)
        self.learning_rate, self.weight_decay = learning_rate, weight_decay
        self.max_grad_norm = max_grad_norm
        self.means = [torch.zeros_like(parameter) for parameter in self.parameters]
        self.squares = [torch.zeros_like(parameter) for parameter in self.parameters]
        self.steps = [parameter.new_zeros(()) for parameter in self.parameters]

    def minimize(self, loss: Tensor, rate_scale: float = 1.0) -> Tensor:
        """Take one step and return the loss. No other parameter gets a gradient."""
        when_known(loss, self._refuse_non_finite)
        gradients = torch.autograd.grad(loss, self.parameters, materialize_grads=True)
        with torch.no_grad():
            adam(
                self.parameters,
                # The fused kernel reads memory in order, whatever the strides say.
                self._clipped([gradient.contiguous() for gradient in gradients]),
                self.means,
                self.squares,
                [],
                self.steps,
                fused=True,
                decoupled_weight_decay=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.999,
                lr=self.learning_rate * rate_scale,
                weight_decay=self.weight_decay,
                eps=1e-8,
                maximize=False,
            )
        when_known(self.steps[0], self._flush)
        return loss.detach()

    def _refuse_non_finite(self, loss: float) -> None:
        if not math.isfinite(loss):
            raise NonFiniteError(f"The {self.name} loss")

    def _flush(self, step: float) -> None:
        """A dead unit's moments decay to subnormal numbers, which slow the kernel down tenfold."""
        for moment in () if step % FLUSH_EVERY else (*self.means, *self.squares):
            moment.masked_fill_(moment.abs() < NEGLIGIBLE, 0)

    def _clipped(self, gradients: list[Tensor]) -> list[Tensor]:
        if self.max_grad_norm is None:
            return gradients
        norm = torch.cat([gradient.view(-1) for gradient in gradients]).norm()
        scale = (self.max_grad_norm / (norm + 1e-6)).clamp(max=1.0)
        return [gradient * scale for gradient in gradients]


class MovingAverage(Stateful, Generic[M]):
    """A network whose weights are an exponential average of another's. They share normalisers."""

    state = ("network",)

    def __init__(self, source: M, rate: float) -> None:
        shared = {id(part): part for part in source.modules() if isinstance(part, Normalizer)}
        self.network: M = deepcopy(source, shared).requires_grad_(False)
        self.rate = rate
        self._pairs = list(zip(self.network.parameters(), source.parameters(), strict=True))

    @torch.no_grad()
    def update(self, rate: float | None = None) -> None:
        for average, current in self._pairs:
            average.lerp_(current, self.rate if rate is None else rate)
