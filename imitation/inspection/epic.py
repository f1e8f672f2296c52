"""EPIC (Gleave et al. 2021): a distance between rewards that ignores shaping, scale and offset."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from imitation.data.transitions import Transitions
from imitation.inspection.steps import length, taken

DRAWS = 128  # Of an action and a next state, for each expectation.
ROUNDING = 1e-5  # Relative to a reward's size, what float32 leaves of a difference that is 0.

Reward = Callable[[Transitions], np.ndarray]


@dataclass(frozen=True)
class Epic:
    steps: Transitions
    """The coverage: steps that end no episode, in a random order."""
    gamma: float
    completed: Callable[[Transitions], Transitions] = lambda imagined: imagined
    """Gives steps that never happened their `env_rewards`."""

    def distance(self, first: Reward, second: Reward) -> float | None:
        """From 0 to 1. None if either is nothing but shaping and a constant."""
        ours, theirs = self.canonical(first), self.canonical(second)
        if ours is None or theirs is None or (rho := correlation(ours, theirs)) is None:
            return None
        return float(np.sqrt((1 - rho) / 2))

    def canonical(self, reward: Reward) -> np.ndarray | None:
        """R(s, a, s') + E[gamma R(s', A, S') - R(s, A, S')], less the paper's constant."""
        own = reward(self.steps)
        here, there = (
            self._expected(reward, role) for role in ("observations", "next_observations")
        )
        shaped = own + self.gamma * there - here
        return shaped if shaped.std() > ROUNDING * np.abs([own, here]).mean() else None

    def _expected(self, reward: Reward, role: str) -> np.ndarray:
        """Every state meets the same draws, which makes a potential cancel exactly."""
        count, states = length(self.steps), getattr(self.steps, role)
        totals = np.zeros(count)
        for draw in range(draws := min(DRAWS, count)):
            # The action comes from another step than the next state, so they are independent.
            actions = self.steps.actions[-1 - draw].expand(count, -1)
            successors = taken(self.steps, np.full(count, draw))
            imagined = replace(successors, observations=states, actions=actions)
            totals += reward(self.completed(imagined))
        return totals / draws


def is_flat(values: np.ndarray) -> bool:
    return bool(values.std() <= ROUNDING * np.abs(values).mean())


def correlation(x: np.ndarray, y: np.ndarray, weights: np.ndarray | None = None) -> float | None:
    """Pearson's. None if either never varies."""
    if is_flat(x) or is_flat(y):
        return None
    covariance = np.cov(x, y, aweights=weights)
    return float(np.clip(covariance[0, 1] / np.sqrt(covariance.diagonal().prod()), -1, 1))
