"""The take in hand."""

from typing import Any

import numpy as np

from imitation.data.nested import leaves
from imitation.demos.episodes import Episode
from imitation.envs import Environment
from imitation.envs.guard import refuse_non_finite
from imitation.envs.wrappers import Env


class Take:
    def __init__(self, environment: Environment, env: Env, seed: int) -> None:
        self.game, self.codec = environment.play(env, seed), environment.spaces.observations
        self.states = [self.codec.stack([self.game.observation])]
        self.rewards: list[float] = []
        self.by_person: list[bool] = []
        self.terminated = self.truncated = False

    def __len__(self) -> int:
        return len(self.rewards)

    def step(self, action: Any, by_person: bool) -> None:
        reward, self.terminated, self.truncated = self.game.step(action)
        self.states.append(self.codec.stack([self.game.observation]))
        refuse_non_finite([*leaves(self.states[-1])])
        self.rewards.append(reward)
        self.by_person.append(by_person)

    def episode(self, succeeded: bool, has_policy: bool) -> Episode:
        states, actions = np.concatenate(self.states), np.array(self.game.actions)
        steps = states[:-1], actions, np.array(self.rewards, np.float32), states[1:]
        interventions = np.array(self.by_person) if has_policy else None
        return Episode(
            *steps, self.terminated, quality=float(succeeded), interventions=interventions
        )
