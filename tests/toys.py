"""Tiny envs whose right answers are known."""

import os
import time

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Discrete


class Count(gym.Env):
    """Observes its step number, in an array that it reuses. Pays 1, and may end at `ends_at`."""

    observation_space = Box(0, np.inf, (1,))

    def __init__(self, ends_at=None, discrete=False, bound=1.0, huge_reward_after=None):
        self.action_space = Discrete(2) if discrete else Box(-bound, bound, (1,))
        self.ends_at, self.huge_reward_after = ends_at, huge_reward_after
        self.observation, self.lifetime = np.zeros(1, np.float32), 0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.observation[:] = 0
        return self.observation, {}

    def step(self, action):
        self.observation += 1
        self.lifetime += 1
        broken = self.huge_reward_after is not None and self.lifetime > self.huge_reward_after
        ended = bool(self.observation[0] == self.ends_at)
        return self.observation, 1e30 if broken else 1.0, ended, False, {}


class Match(gym.Env):
    """Pays for the action that goes with the observed number. Its actions are lopsided."""

    observation_space = Box(-1, 1, (1,))

    def __init__(self, actions="bounded"):
        self.action_space = {
            "bounded": Box(np.float32([2, -30]), np.float32([3, -10])),
            "unbounded": Box(-np.inf, np.inf, (1,)),
            "discrete": Discrete(3, start=5),
        }[actions]
        self.actions = actions

    def best(self, observation):
        if self.actions == "discrete":
            return 5 + int(np.digitize(observation[0], [-1 / 3, 1 / 3]))
        if self.actions == "unbounded":
            return 1.5 * observation
        return np.float32([2.5 + 0.4 * observation[0], -20 - 8 * observation[0]])

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self._draw(), {}

    def step(self, action):
        assert self.action_space.contains(action), action
        error = np.abs(action - self.best(self.observation))
        if self.actions == "bounded":
            error = error / [0.5, 10]
        return self._draw(), -float(np.mean(error)), False, False, {}

    def _draw(self):
        self.observation = self.np_random.uniform(-1, 1, 1).astype(np.float32)
        return self.observation


class Unrepeatable(Count):
    """Ignores its seed."""

    def step(self, action):
        observation, *rest = super().step(action)
        return observation + np.random.default_rng().random(1, np.float32), *rest


class Faulty(Count):
    """Goes wrong after more steps than an evaluation takes of one env."""

    def __init__(self, fault):
        super().__init__()
        self.fault = fault

    def step(self, action):
        observation, reward, *rest = super().step(action)
        match self.fault if self.lifetime > 50 else None:
            case "raises":
                reward /= 0
            case "dies":
                os._exit(3)
            case "nan_observation":
                observation = observation * np.nan
            case "nan_reward":
                reward = np.nan
            case "shape":
                observation = np.zeros(2)
        return observation, reward, *rest


class Succeeds(gym.Env):
    """At its third step of four, if it starts above 0. A `silent` one mentions nothing else."""

    observation_space = action_space = gym.spaces.Box(-1, 1, (1,))

    def __init__(self, name="success", silent=False):
        self.name, self.silent = name, silent

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps, self.start = 0, self.np_random.uniform(-1, 1, 1).astype(np.float32)
        return self.start, {}

    def step(self, action):
        self.steps += 1
        success = np.float32(self.steps == 3 and self.start[0] > 0)
        info = {self.name: success} if success or not self.silent else {}
        return self.start, 0.0, False, False, info | {"step": self.steps, "words": "no number"}


class Approach(gym.Env):
    """A point moves a little towards a goal. Both lie anywhere, and far apart beside a move."""

    observation_space, action_space = Box(-9, 9, (4,)), Box(-1, 1, (2,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.state = self.np_random.uniform(-1, 1, 4).astype(np.float32)
        return self.state.copy(), {}

    def best(self):
        return 0.4 * (self.state[2:] - self.state[:2])

    def step(self, action):
        self.state[:2] += 0.05 * action
        return self.state.copy(), -float(np.abs(self.best()).sum()), False, False, {}


class Park(Approach):
    """It says whether the point is at the goal, where the expert then waits."""

    def best(self):
        return (20 * (self.state[2:] - self.state[:2])).clip(-1, 1)

    def step(self, action):
        *step, _ = super().step(action)
        return *step, {"success": np.abs(self.best()).max() < 0.5}


class Obstacle(gym.Env):
    """A point rises to a goal behind a wall, and must have gone round it by then."""

    observation_space, action_space = Box(-2, 2, (2,)), Box(-1, 1, (1,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.state, self.side = np.zeros(2, np.float32), self.np_random.choice([-1, 1])
        return self.state.copy(), {}

    def best(self):
        """Its side is the demonstrator's own whim, and it hesitates at first."""
        return np.float32([self.side if 0.15 < self.state[1] < 0.55 else 0])

    def step(self, action):
        self.state += [0.1 * action[0], 0.1]
        at_wall = self.state[1] > 0.75
        success = bool(at_wall and abs(self.state[0]) > 0.3)
        return self.state.copy(), float(success), bool(at_wall), False, {"success": success}


class Cue(gym.Env):
    """Shows a side at the start, and pays for naming it some steps later."""

    observation_space = Box(-1, 1, (2,))

    def __init__(self, delay=3, discrete=False):
        self.delay, self.discrete = delay, discrete
        self.action_space = Discrete(2) if discrete else Box(-1, 1, (1,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps, self.side = 0, self.np_random.choice([-1, 1])
        return np.float32([self.side, 0]), {}

    def best(self):
        return int(self.side > 0) if self.discrete else np.float32([self.side])

    def step(self, action):
        over, self.steps = self.steps == self.delay, self.steps + 1
        success = bool(over and (np.ravel(action)[0] > 0) == (self.side > 0))
        seen = np.float32([0, min(self.steps / self.delay, 1)])
        return seen, float(success), over, False, {"success": success}


class Cameras(Approach):
    observation_space = gym.spaces.Dict(
        {name: Box(0, 255, (8, 8, 3), np.uint8) for name in ("top", "wrist")}
        | {"arm": Approach.observation_space}
    )

    def reset(self, *, seed=None, options=None):
        return self._seen(super().reset(seed=seed)[0]), {}

    def step(self, action):
        state, *rest = super().step(action)
        return self._seen(state), *rest

    def _seen(self, state):
        top, wrist = self.np_random.integers(0, 256, (2, 8, 8, 3), np.uint8)
        return {"arm": state, "top": top, "wrist": wrist}


class Sealed(gym.Env):
    """A damped cart that keeps its state where nobody can set it. Its target never moves."""

    observation_space, action_space = Box(-np.inf, np.inf, (3,)), Box(-2, 2, (1,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        place, target = self.np_random.uniform(-1, 1, 2)
        self.hidden = {"place": place, "speed": 0.0, "target": target}
        return np.float32([*self.hidden.values()]), {}

    def best(self):
        place, speed, target = self.hidden.values()
        return np.float32([3 * (target - place) - speed + self.np_random.normal(0, 0.5)]).clip(
            -2, 2
        )

    def step(self, action):
        self.hidden["speed"] = 0.9 * self.hidden["speed"] + 0.1 * action[0]
        self.hidden["place"] += 0.1 * self.hidden["speed"]
        miss = abs(self.hidden["place"] - self.hidden["target"])
        return np.float32([*self.hidden.values()]), -miss, False, False, {"success": miss < 0.02}


class OwnClock(Count):
    """Times out by itself, and reports its success as a tensor."""

    def step(self, action):
        import torch

        observation, reward, terminated, _, _ = super().step(action)
        info = {"success": torch.tensor([observation[0] > 5]), "cost": torch.tensor([2.0])}
        return observation, reward, terminated, observation[0] >= 7, info


class ScaledReward(gym.RewardWrapper):
    def __init__(self, env, factor):
        super().__init__(env)
        self.factor = factor

    def reward(self, reward):
        return self.factor * reward


class ScrambledReward(gym.RewardWrapper):
    def __init__(self, env, all_nan=False):
        super().__init__(env)
        self.all_nan, self.noise = all_nan, np.random.default_rng(0)

    def reward(self, reward):
        return np.nan if self.all_nan else 100 * self.noise.normal()


gym.register("Approach-v0", Approach, max_episode_steps=10)
gym.register("Park-v0", Park, max_episode_steps=200)
gym.register("Cue-v0", Cue, max_episode_steps=50)
gym.register("Obstacle-v0", Obstacle, max_episode_steps=10)
gym.register("Cameras-v0", Cameras, max_episode_steps=10)
gym.register("Count-v0", Count, max_episode_steps=5)
gym.register("Endless-v0", Count)
gym.register("Faulty-v0", Faulty, max_episode_steps=5)
gym.register("Match-v0", Match, max_episode_steps=10)
gym.register("Succeeds-v0", Succeeds, max_episode_steps=4)
gym.register("Unrepeatable-v0", Unrepeatable, max_episode_steps=5)
gym.register("Sealed-v0", Sealed, max_episode_steps=60)
gym.register("OwnClock-v0", OwnClock)


class Slow(gym.Wrapper):
    """Each step waits, as one of a simulator in another program does."""

    def __init__(self, env, seconds):
        super().__init__(env)
        self.seconds = seconds

    def step(self, action):
        time.sleep(self.seconds)
        return self.env.step(action)
