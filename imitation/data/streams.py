"""Owned random streams. Nothing in training draws from a global generator."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor

from imitation.data.seeds import draw_seed, named_generator
from imitation.data.staging import drawn


class Stream:
    """A generator that depends only on the seed and on its name.

    It draws on the CPU, so a seed means the same numbers on every device.
    """

    def __init__(self, seed: int, name: str) -> None:
        self.generator = named_generator(seed, name)

    def normal(self, like: Tensor) -> Tensor:
        return self._floats("standard_normal", like.shape, like.device)

    def uniform(self, like: Tensor) -> Tensor:
        return self._floats("random", like.shape, like.device)

    def _floats(self, method: str, shape: torch.Size, device: torch.device) -> Tensor:
        is_cpu = device.type == "cpu"

        def draw() -> Tensor:
            values = getattr(self.generator, method)(shape, dtype=np.float32)
            return torch.from_numpy(values) if is_cpu else torch.from_numpy(values).to(device)

        return drawn(draw)

    def integers(self, low: int, high: int, count: int) -> np.ndarray:
        return self.generator.integers(low, high, count)

    def shuffled(self, values: np.ndarray) -> np.ndarray:
        return self.generator.permutation(values)

    def seed(self) -> int:
        return draw_seed(self.generator)

    @contextmanager
    def initializing(self) -> Iterator[None]:
        """Seeds torch's layer initialisers, which only know the global generator."""
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(self.seed())
            yield

    def state_dict(self) -> dict[str, Any]:
        return dict(self.generator.bit_generator.state)

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.generator.bit_generator.state = state
