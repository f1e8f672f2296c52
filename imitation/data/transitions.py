"""The one shape in which experience travels, whether the agent's or the expert's."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

NOTE = "notes/"


@dataclass(frozen=True)
class Transitions:
    """Tensors with the same leading axes: (rows,) in a batch, (time, envs) in a rollout.

    Observations are unnormalised, and bytes where they hold images. Actions are scaled to
    [-1, 1] or one-hot. `next_observations` holds the true successor also where an episode ends,
    never a reset.
    """

    observations: Tensor
    actions: Tensor
    next_observations: Tensor
    env_rewards: Tensor
    terminated: Tensor
    truncated: Tensor
    is_demo: Tensor
    notes: dict[str, Tensor] = field(default_factory=dict)
    """What the reward model's `annotate` returned."""

    @property
    def ended(self) -> Tensor:
        return self.terminated | self.truncated

    def as_rollout(self) -> "Transitions":
        """One env's steps, shaped (time, 1)."""
        columns = {name: values[:, None] for name, values in self.columns().items()}
        return self.from_columns(columns, self.actions.device)

    @classmethod
    def from_columns(cls, columns: Mapping[str, np.ndarray], device: torch.device) -> "Transitions":
        tensors = {name: torch.from_numpy(values).to(device) for name, values in columns.items()}
        noted = [name for name in tensors if name.startswith(NOTE)]
        notes = {name.removeprefix(NOTE): tensors.pop(name) for name in noted}
        return cls(**tensors, notes=notes)

    def columns(self) -> dict[str, np.ndarray]:
        tensors = {name: value for name, value in vars(self).items() if name != "notes"}
        tensors |= {NOTE + name: value for name, value in self.notes.items()}
        return {name: value.cpu().numpy() for name, value in tensors.items()}
