"""Envs that one process steps."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from imitation.data.nested import leaves
from imitation.envs.guard import refuse_non_finite
from imitation.envs.making import Environment
from imitation.envs.playing import Outcome
from imitation.errors import ImitationError


class Stepped(NamedTuple):
    next_observations: np.ndarray
    env_rewards: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray
    succeeded: np.ndarray


class Group:
    """Each method takes a sequence with an item for each env, and answers likewise."""

    def __init__(self, environment: Environment, seeds: Sequence[int]) -> None:
        self.spaces = environment.spaces
        self.envs = [environment.play(environment.make_for_training(), seed) for seed in seeds]

    def step(self, actions: np.ndarray) -> Stepped:
        commands = self.spaces.actions.decode(actions)
        results = [env.step(command) for env, command in zip(self.envs, commands, strict=True)]
        rewards, terminated, truncated = zip(*results, strict=True)
        flags = np.array([terminated, truncated, [env.succeeds for env in self.envs]], dtype=bool)
        return Stepped(self.observe(), np.array(rewards, dtype=np.float32), *flags)

    def reset(self, seeds: Sequence[int | None]) -> tuple[np.ndarray, list[Outcome]]:
        """Of those that have a seed. Also gives how their episodes ended."""
        finished = []
        for env, seed in zip(self.envs, seeds, strict=True):
            if seed is not None:
                finished.append(env.outcome())
                env.reset(seed)
        return self.observe(), finished

    def episodes(self, _: Sequence[None]) -> list[dict[str, Any]]:
        return [{"seed": env.seed, "actions": np.array(env.actions)} for env in self.envs]

    def replay(self, episodes: Sequence[dict[str, Any]]) -> np.ndarray:
        for env, episode in zip(self.envs, episodes, strict=True):
            env.replay(episode["seed"], episode["actions"])
        return self.observe()

    def observe(self) -> np.ndarray:
        """A copy, since an env may write its next observation into the same array."""
        codec = self.spaces.observations
        try:
            values = codec.stack([env.observation for env in self.envs])
        except (KeyError, IndexError, TypeError, ValueError):
            values = None
        if values is None or not codec.accepts(values):
            raise ImitationError(
                f"The env returned an observation that does not have its space's {codec}. "
                "Mend its observation_space."
            )
        refuse_non_finite([*leaves(values)])
        return codec.encode(values)

    def close(self) -> None:
        for env in self.envs:
            env.env.close()
