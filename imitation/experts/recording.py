"""Plays an expert for its episodes."""

from typing import Any

import numpy as np
import torch

from imitation.data.spaces import Spaces
from imitation.data.streams import Stream
from imitation.errors import ImitationError
from imitation.nets.distributions import sometimes_uniform
from imitation.training.evaluation import Actor


def noisy(expert: Actor, spaces: Spaces, probability: float, stream: Stream) -> Actor:
    """Each of its actions is uniformly random with this probability."""
    if probability and not spaces.bounded:
        raise ImitationError("Random actions need finite bounds. Leave out noise=.")

    def act(observations: list[Any]) -> np.ndarray:
        actions = np.array(expert(observations))
        rows = torch.from_numpy(spaces.actions.encode(actions))
        mixed = sometimes_uniform(rows, probability, spaces, stream)
        replaced = (mixed != rows).any(dim=1).numpy()
        actions[replaced] = spaces.actions.decode(mixed.numpy())[replaced]
        return actions

    return act
