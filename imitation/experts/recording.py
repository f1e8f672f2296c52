"""Plays an expert for its episodes."""

from typing import Any

import numpy as np
import torch

from imitation.data.spaces import Spaces
from imitation.data.streams import Stream
from imitation.errors import ImitationError
from imitation.nets.distributions import sometimes_uniform
from imitation.training.evaluation import Actor, PlayedEpisode, Player

TRIES = 20  # For each successful episode that is wanted.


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


def play_until_successful(
    player: Player, expert: Actor, episodes: int, skip: int
) -> tuple[list[PlayedEpisode], int]:
    """Up to that many episodes that succeeded, and how many were played for them."""
    kept: list[PlayedEpisode] = []
    played, is_told = 0, False
    while count := min(episodes - len(kept), TRIES * episodes - played):
        for episode in player.play(expert, count, skip + played):
            kept += [episode] * bool(episode.outcome.success)
            is_told |= episode.outcome.success is not None
        played += count
    if not kept:
        cause = "" if is_told else ", since the env's info never had success or is_success"
        raise ImitationError(
            f"None of {played} episodes succeeded{cause}. "
            "Check the expert and the env, or leave out only_successful=."
        )
    return kept, played
