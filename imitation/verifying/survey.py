"""What an env shows of itself in a few hundred random steps."""

from collections.abc import Iterator
from copy import deepcopy
from functools import cached_property
from itertools import count, islice
from typing import Any, NamedTuple

import numpy as np

from imitation.data.nested import as_rows
from imitation.data.pacing import Phase
from imitation.envs import Environment
from imitation.verifying.variables import Variables

STARTS, OPENING = 24, 8  # Short episodes, so that what differs between starts shows too.
LONGEST = 200  # Steps of an episode. A fit needs more than one.
AGREEING = 0.9  # The share of a state's numbers that must be like a start's.
LONGER_PLAY = 1000  # Steps.
MOST_NUMBERS = 400  # Of an observation. A fit to so few steps knows nothing of more.


class Steps(NamedTuple):
    """One row a step, in the env's own units. Actions are None where they are unknown."""

    before: np.ndarray
    actions: np.ndarray | None
    after: np.ndarray

    def some(self, rows: np.ndarray | slice) -> "Steps":
        actions = None if self.actions is None else self.actions[rows]
        return Steps(self.before[rows], actions, self.after[rows])


class Played(NamedTuple):
    steps: Steps
    is_first: np.ndarray
    terminated: np.ndarray
    variables: list[dict[Any, float]]
    """The simulator's own, before each step."""


class Survey:
    """It has an env of its own, and fixed seeds, so that it changes nothing in a run."""

    def __init__(self, environment: Environment) -> None:
        self.environment, self.spaces = environment, environment.spaces
        self.env = environment.make()
        self.variables = Variables(self.env)
        self.actions = deepcopy(self.spaces.action_space)  # Some envs make theirs anew at a reset.
        self.actions.seed(0)
        codec = self.spaces.observations
        self.is_numeric = (
            not (codec.images or self.spaces.encoder) and len(codec.low) <= MOST_NUMBERS
        )
        """If not, it shows only whether episodes end."""

    def close(self) -> None:
        self.env.close()

    def row(self, observation: Any) -> np.ndarray:
        return as_rows(self.spaces.observations.stack([observation]))[0].astype(float)

    def command(self, action: np.ndarray) -> Any:
        """A row as the env takes it, clipped as a run would."""
        codec = self.spaces.actions
        return action.clip(codec.low, codec.high).astype(codec.dtype).reshape(codec.shape)[()]

    def step(self, action: np.ndarray) -> tuple[np.ndarray, bool, bool]:
        observation, _, terminated, truncated, _ = self.env.step(self.command(action))
        return self.row(observation), terminated, truncated

    @cached_property
    def starts(self) -> np.ndarray:
        return self.openings.steps.before[self.openings.is_first]

    def like_starts(self, rows: np.ndarray) -> np.ndarray:
        """For each number: whether it is about one that a reset gives."""
        low, high = self.starts.min(axis=0), self.starts.max(axis=0)
        margin = (high - low) / 2 + 1e-3 * np.maximum(abs(low), abs(high)) + 1e-6
        return (rows >= low - margin) & (rows <= high + margin)

    @cached_property
    def openings(self) -> Played:
        return self._play(STARTS * OPENING, OPENING, first_seed=0)

    @cached_property
    def longer_play(self) -> Played:
        return self._play(LONGER_PLAY, LONGEST, first_seed=1000)

    @cached_property
    def ever_terminates(self) -> bool:
        """In random play. Some envs end an episode only just before their time limit."""
        if self.openings.terminated.any() or self.longer_play.terminated.any():
            return True
        whole = self.environment.time_limit
        return bool(self._play(min(2 * whole, 5 * LONGER_PLAY), whole, 3000).terminated.any())

    def _play(self, steps: int, longest: int, first_seed: int) -> Played:
        taken = (
            step for seed in count(first_seed) for step in islice(self._episode(seed), longest)
        )
        phase, played = Phase("trying the env"), []
        for step in islice(taken, steps):
            played.append(step)
            phase.tell(len(played) / steps)
        *arrays, first, terminated, variables = zip(*played, strict=True)
        return Played(
            Steps(*map(np.array, arrays)), np.array(first), np.array(terminated), list(variables)
        )

    def _episode(self, seed: int) -> Iterator[tuple[Any, ...]]:
        before, is_first, ended = self.row(self.env.reset(seed=seed)[0]), True, False
        while not ended:
            variables = self.variables.read()
            action = np.ravel(self.actions.sample()).astype(float)
            after, terminated, truncated = self.step(action)
            step = (before, action, after) if self.is_numeric else ((), action, ())
            yield *step, is_first, terminated, variables
            before, is_first, ended = after, False, terminated or truncated
