"""Opens what a run saved. No code runs from the files."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import ArrayLike

from imitation.data.spaces import Codec
from imitation.data.storage import POLICY
from imitation.data.transitions import Transitions
from imitation.errors import ImitationError
from imitation.nets.policies import Policy
from imitation.nets.stored import unpack
from imitation.rewards.function import RewardFunction
from imitation.rewards.saved import read_reward


def load_policy(run: str | Path) -> Policy:
    """The final policy of a run, given its folder or its policy file. Call `act(observation)`."""
    policy = unpack(POLICY.load(POLICY.locate(run)))
    assert isinstance(policy, Policy)
    return policy


def load_reward(run: str | Path) -> "LoadedReward":
    """The final reward of a run, given its folder or its reward file."""
    return LoadedReward(read_reward(run))


class LoadedReward:
    """Scores arrays of transitions, in the env's own units, as the run's agent saw them last.

    A bonus comes without the env's reward. A reward with memory (PWIL, NGU) takes the rows
    for one episode, in order.
    """

    def __init__(self, function: RewardFunction) -> None:
        self.function = function

    @torch.no_grad()
    def __call__(
        self, observations: ArrayLike, actions: ArrayLike, next_observations: ArrayLike
    ) -> np.ndarray:
        spaces, count = self.function.spaces, np.shape(observations)[:1]
        given = {
            "observations": (spaces.observations, observations),
            "actions": (spaces.actions, actions),
            "next_observations": (spaces.observations, next_observations),
        }
        columns = {name: _encoded(name, *pair, count) for name, pair in given.items()}
        columns |= dict.fromkeys(("terminated", "truncated", "is_demo"), np.zeros(count, bool))
        columns["env_rewards"] = np.zeros(count, np.float32)
        transitions = Transitions.from_columns(columns, self.function.scale.device)
        transitions = replace(transitions, notes=self.function.annotate_episode(transitions))
        rewards: torch.Tensor = self.function(transitions) * self.function.scale
        return rewards.cpu().numpy()


def _encoded(name: str, codec: Codec, values: ArrayLike, count: tuple[int, ...]) -> np.ndarray:
    shape = np.shape(values)
    if not shape or shape[:1] != count or not codec.fits(shape[1:]):
        expected = ", ".join(["N", *map(str, codec.shape)])
        raise ImitationError(
            f"{name} has shape {shape}, but the reward takes ({expected}), "
            "with one row a transition in every array."
        )
    return codec.encode(values)
