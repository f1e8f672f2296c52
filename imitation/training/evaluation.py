"""Plays whole episodes in envs of their own, and scores them."""

from collections.abc import Callable, Iterator
from contextlib import closing
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from imitation.data.codecs import Codec
from imitation.data.nested import leaves
from imitation.data.streams import Stream
from imitation.demos.episodes import Episode, mean_return
from imitation.envs.guard import refuse_non_finite
from imitation.envs.making import Environment
from imitation.envs.wrappers import Env
from imitation.nets.policies import Policy
from imitation.training.repeatability import repeatable

ENVS_AT_ONCE = 10
RANDOM_EPISODES = 20

Actor = Callable[[list[Any]], Any]
"""From the observations of several envs to their actions, all in the env's own terms."""


class Player:
    """The n-th episode always starts from the same state, so it keeps no random state."""

    def __init__(self, environment: Environment, seed: int, purpose: str = "evaluation") -> None:
        # Purposes start from different states, so no policy is scored on its demonstration's.
        self.environment, self.seed, self.purpose = environment, seed, purpose
        self.envs: list[Env] = []

    def play(self, actor: Actor, episodes: int, skip: int = 0) -> Iterator[Episode]:
        stream = Stream(self.seed, self.purpose)
        seeds = [stream.seed() for _ in range(skip + episodes)][skip:]
        while len(self.envs) < min(episodes, ENVS_AT_ONCE):
            self.envs.append(self.environment.make())
        for start in range(0, episodes, ENVS_AT_ONCE):
            with repeatable(threads=1):  # More only wait for each other, on such small batches.
                played = self._play_together(actor, seeds[start : start + ENVS_AT_ONCE])
            yield from played

    def close(self) -> None:
        for env in self.envs:
            env.close()

    def _play_together(self, actor: Actor, seeds: list[int]) -> list[Episode]:
        tapes = [_Tape(env, seed) for env, seed in zip(self.envs, seeds, strict=False)]
        while running := [tape for tape in tapes if not tape.ended]:
            actions = actor([tape.observations[-1] for tape in running])
            for tape, action in zip(running, actions, strict=True):
                tape.step(action)
        return [tape.episode(self.environment.spaces.observations) for tape in tapes]


def _copied(observation: Any) -> Any:
    """An env may write its next observation into the same arrays."""
    return observation.copy() if isinstance(observation, np.ndarray) else deepcopy(observation)


class _Tape:
    def __init__(self, env: Env, seed: int) -> None:
        self.env = env
        self.observations = [_copied(env.reset(seed=seed)[0])]
        self.actions: list[Any] = []
        self.rewards: list[float] = []
        self.terminated = self.ended = False

    def step(self, action: Any) -> None:
        observation, reward, self.terminated, truncated, _ = self.env.step(action)
        self.observations.append(_copied(observation))
        self.actions.append(action)
        self.rewards.append(float(reward))
        self.ended = self.terminated or truncated

    def episode(self, codec: Codec) -> Episode:
        observations = codec.stack(self.observations)
        refuse_non_finite([*leaves(observations)])
        actions, rewards = np.array(self.actions), np.array(self.rewards, dtype=np.float32)
        return Episode(observations[:-1], actions, rewards, observations[1:], bool(self.terminated))


@dataclass(frozen=True)
class Anchors:
    """The returns that score 0 and 1. Neither depends on the run's seed."""

    random_return: float | None
    reference_return: float | None

    @classmethod
    def measure(cls, environment: Environment, reference_return: float | None) -> "Anchors":
        player, space = Player(environment, seed=0), deepcopy(environment.spaces.action_space)
        space.seed(0)
        with closing(player):
            episodes = player.play(
                lambda running: [space.sample() for _ in running], RANDOM_EPISODES
            )
            returns = [mean_return([episode]) for episode in episodes]  # Frames are not kept.
        return cls(float(np.array(returns, dtype=float).mean()), reference_return)

    def score(self, episode_return: float) -> float | None:
        low, high = self.random_return, self.reference_return
        if low is None or high is None or not high > low:
            return None
        return (episode_return - low) / (high - low)


def evaluate(policy: Policy, player: Player, episodes: int, anchors: Anchors) -> dict[str, Any]:
    """The deterministic policy's results under the env's own reward."""
    returns, lengths = [], []
    for episode in player.play(policy.act_on_batch, episodes):
        returns.append(mean_return([episode]))
        lengths.append(len(episode))
    values = np.array(returns, dtype=float)
    return {
        "return_mean": float(values.mean()),
        "return_std": float(values.std()),
        "length_mean": float(np.mean(lengths)),
        "score": anchors.score(float(values.mean())),
    }
