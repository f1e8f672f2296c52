"""Plays an expert for its episodes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from imitation.data.spaces import Spaces
from imitation.data.streams import Stream
from imitation.errors import ImitationError
from imitation.nets.distributions import sometimes_uniform
from imitation.training.evaluation import Actor, Beginner, PlayedEpisode, RolloutWorker, begun

TRIES = 20  # For each successful episode that is wanted.


@dataclass(frozen=True)
class Erratic:
    """Each of the expert's actions is uniformly random with this probability."""

    expert: Actor
    spaces: Spaces
    probability: float
    stream: Stream

    def __post_init__(self) -> None:
        if self.probability and not self.spaces.bounded:
            raise ImitationError("Random actions need finite bounds. Leave out noise=.")

    def begin(self, seeds: Sequence[int]) -> Callable[[list[Any], Sequence[int]], np.ndarray]:
        act = begun(self.expert, seeds)
        return lambda observations, places: self._mixed(np.array(act(observations, places)))

    def _mixed(self, actions: np.ndarray) -> np.ndarray:
        rows = torch.from_numpy(self.spaces.actions.encode(actions))
        mixed = sometimes_uniform(rows, self.probability, self.spaces, self.stream)
        replaced = (mixed != rows).any(dim=1).numpy()
        actions[replaced] = self.spaces.actions.decode(mixed.numpy())[replaced]
        return actions


def play_until_successful(
    player: RolloutWorker, expert: Beginner, episodes: int, skip: int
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
