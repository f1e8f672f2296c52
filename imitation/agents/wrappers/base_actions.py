"""Runs a policy with memory in the training envs, one step ahead of them."""

from collections.abc import Callable

import torch
from torch import Tensor

from imitation.data.state import Stateful
from imitation.nets.policy import Policy
from imitation.protocols import Context

Step = Callable[[Tensor, Tensor, Tensor], tuple[Tensor, Tensor]]
"""As `Policy.step`, but a row of its first result may hold more than the action."""


class BaseActions(Stateful):
    """A value target needs what the policy does next, which one that samples cannot repeat."""

    state = ("memory", "outputs", "is_new")

    def __init__(self, policy: Policy, step: Step, width: int, context: Context) -> None:
        self.step, self.noise_size, self.stream = step, policy.noise_size, context.stream
        count, device = context.num_envs, context.device
        self.memory = torch.zeros(count, policy.memory_size, device=device)
        self.outputs = torch.zeros(count, width, device=device)
        self.is_new = torch.ones(count, dtype=torch.bool, device=device)

    def at(self, observations: Tensor) -> Tensor:
        """The outputs for the present step. Only those of a new episode are not known yet."""
        if (new := self.is_new).any():
            blank = torch.zeros_like(self.memory[new])
            self.outputs[new], self.memory[new] = self._stepped(observations[new], blank)
        return self.outputs

    def advance(self, next_observations: Tensor, ended: Tensor) -> tuple[Tensor, Tensor]:
        """The outputs for the step just taken, and for the one that would follow it."""
        before = self.outputs.clone()
        after, memory = self._stepped(next_observations, self.memory)
        for held, new in ((self.outputs, after), (self.memory, memory), (self.is_new, ended)):
            held.copy_(new)  # In place, since compiled updates hold on to this object.
        return before, after

    def _stepped(self, observations: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        noise = self.stream.normal(memory.new_empty(len(memory), self.noise_size))
        outputs, memory = self.step(observations, memory, noise)
        return outputs.contiguous(), memory
