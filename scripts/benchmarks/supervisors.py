"""Scripted supervisors: an expert that acts only when failure is near."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import gymnasium as gym
import numpy as np

from benchmarks.demonstrators import EXPERTS
from imitation import load_demos, load_policy
from imitation.demos.selection import BUNDLED

AT_REST = 0.01  # A runner's episode starts with every speed below this.


@dataclass
class Supervisor:
    expert: Callable[[np.ndarray], Any]
    is_in_danger: Callable[[np.ndarray], Any]
    calm_steps: int
    """After so many without danger, it hands back."""
    has_just_begun: Callable[[np.ndarray], Any]
    steps_left: int = 0
    corrected: int = 0

    def __call__(self, observation: np.ndarray) -> Any:
        if self.has_just_begun(observation):
            self.steps_left = 0
        elif self.is_in_danger(observation):
            self.steps_left = self.calm_steps
        if not self.steps_left:
            return None
        self.steps_left, self.corrected = self.steps_left - 1, self.corrected + 1
        return self.expert(observation)


def supervisor_of(env_id: str) -> Supervisor:
    name = env_id.partition("-")[0].lower()
    return _of_a_runner(name) if name in ("hopper", "walker2d") else _of_two_poles(env_id)


def _of_a_runner(name: str) -> Supervisor:
    """In 0.1 s, the torso's height or tilt would be outside 99% of the expert's."""
    states = np.concatenate([each.observations for each in load_demos(BUNDLED / f"{name}.npz")])
    speeds = states.shape[1] // 2

    def torso(seen: np.ndarray) -> np.ndarray:
        return seen[..., :2] + 0.1 * seen[..., speeds + 1 : speeds + 3]

    low, high = np.percentile(torso(states), [0.5, 99.5], axis=0)
    return Supervisor(
        load_policy(EXPERTS / f"{name}.safetensors").act,
        lambda seen: (torso(seen).clip(low, high) != torso(seen)).any(),
        calm_steps=40,
        has_just_begun=lambda seen: abs(seen[speeds:]).max() < AT_REST,
    )


def _of_two_poles(env_id: str) -> Supervisor:
    """A joint would be bent by 20 degrees in 0.1 s, or the cart 0.6 m out in 0.3 s."""
    gains = _regulator(gym.make(env_id).unwrapped)
    return Supervisor(
        lambda x: (-gains @ np.r_[x[0], np.arcsin(x[1:3]), x[5:8]]).clip(-1, 1),
        lambda x: abs(x[1:3] + 0.1 * x[6:8]).max() > 0.35 or abs(x[0] + 0.3 * x[5]) > 0.6,
        calm_steps=10,
        has_just_begun=lambda seen: False,
    )


def _regulator(env: Any) -> np.ndarray:
    """The linear-quadratic one, about the upright state."""

    def following(state_and_force: np.ndarray) -> np.ndarray:
        places, speeds, force = np.split(state_and_force, [3, 6])
        env.set_state(places, speeds)
        env.do_simulation(force, env.frame_skip)
        return env.state_vector()

    slopes = np.array([(following(d) - following(-d)) / 2e-4 for d in 1e-4 * np.eye(7)]).T
    a, b, cost = slopes[:, :6], slopes[:, 6:], np.eye(6)
    for _ in range(1000):
        gains = np.linalg.solve(100 + b.T @ cost @ b, b.T @ cost @ a)
        cost = np.eye(6) + a.T @ cost @ (a - b @ gains)
    return gains
