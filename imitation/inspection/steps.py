"""The steps that an inspection looks at, and what the reward pays for them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from imitation.data.experience import NUMBERS_AT_ONCE, REWARDS_AT_ONCE
from imitation.data.streams import Stream
from imitation.data.transitions import Transitions
from imitation.demos.episodes import Episode
from imitation.errors import ImitationError
from imitation.rewards.function import RewardFunction
from imitation.task.buffer import DemoBuffer

CPU = torch.device("cpu")
MOST_SAMPLED, MOST_NUMBERS = 3000, 2**23  # Rows of one side, and their observations' numbers.
OPENING_STEPS = 200


def taken(steps: Transitions, rows: np.ndarray | slice) -> Transitions:
    return Transitions.from_columns({k: v[rows].copy() for k, v in steps.columns().items()}, CPU)


def joined(parts: Sequence[Transitions]) -> Transitions:
    columns = [part.columns() for part in parts]
    whole = {name: np.concatenate([each[name] for each in columns]) for name in columns[0]}
    return Transitions.from_columns(whole, CPU)


def length(steps: Transitions) -> int:
    return len(steps.terminated)


@dataclass(frozen=True)
class Payer:
    """A reward as its run's agent saw it last. One with memory takes the rows for one episode."""

    function: RewardFunction
    gamma: float

    @torch.no_grad()
    def __call__(self, steps: Transitions) -> np.ndarray:
        return self.of_annotated(self.annotated(steps))

    def annotated(self, steps: Transitions) -> Transitions:
        return replace(steps, notes=self.function.annotate_episode(steps))

    def of_annotated(self, steps: Transitions) -> np.ndarray:
        size = max(1, min(4 * REWARDS_AT_ONCE, NUMBERS_AT_ONCE // steps.observations.shape[1]))
        parts = (taken(steps, slice(at, at + size)) for at in range(0, length(steps), size))
        try:
            rewards = torch.cat([self.function(part) for part in parts])
        except KeyError as error:
            raise ImitationError(
                f"This reward reads the note {error}, which only its run made. "
                "Give its RewardFunction an `annotate_episode`."
            ) from error
        return (rewards.double() * self.function.scale).numpy()

    def after_ending(self, ending: Transitions) -> float:
        """What each step after this termination would pay."""
        rewards = self.function.absorbing_rewards(ending)
        return 0.0 if rewards is None else float(rewards * self.function.scale)


@dataclass(frozen=True)
class Course:
    """One episode."""

    rewards: np.ndarray
    true: np.ndarray
    """NaN where the env's reward is not known."""
    terminated: bool
    after_ending: float
    """As if it had terminated, where it did not."""


@dataclass(frozen=True, eq=False)
class Side:
    """The expert's, the policy's or a random policy's episodes."""

    name: str
    courses: list[Course]
    sample: Transitions
    """Some of their steps, since all may be too large to hold."""
    sample_rewards: np.ndarray
    opening: Transitions
    """The start of the first episode, in order."""

    @classmethod
    @torch.no_grad()
    def of(cls, name: str, episodes: Iterable[Episode], count: int, payer: Payer) -> "Side":
        spaces, stream = payer.function.spaces, Stream(0, name)
        quota = max(1, min(MOST_SAMPLED, MOST_NUMBERS // spaces.observations.size) // count)
        courses: list[Course] = []
        samples, paid = [], []
        for episode in episodes:
            steps = DemoBuffer([episode], 1, spaces, CPU).all()
            steps.is_demo.fill_(name == "expert")
            if episode.rewards is None:
                steps.env_rewards.fill_(torch.nan)
            if not courses:
                opening = taken(steps, slice(OPENING_STEPS))
            rewards = payer.of_annotated(noted := payer.annotated(steps))
            (last := taken(noted, slice(-1, None))).terminated.fill_(True)
            true = steps.env_rewards.double().numpy()
            courses.append(Course(rewards, true, episode.terminated, payer.after_ending(last)))
            rows = stream.shuffled(np.arange(length(steps)))[:quota]
            samples.append(taken(steps, rows))
            paid.append(rewards[rows])
        return cls(name, courses, joined(samples), np.concatenate(paid), opening)

    @property
    def rewards(self) -> np.ndarray:
        return np.concatenate([course.rewards for course in self.courses])

    @property
    def true(self) -> np.ndarray:
        return np.concatenate([course.true for course in self.courses])


def mixture(samples: Sequence[Transitions], count: int, stream: Stream) -> Transitions:
    """As many random rows from each, in a random order."""
    share = -(-count // len(samples))
    rows = joined([taken(each, stream.integers(0, length(each), share)) for each in samples])
    return taken(rows, stream.shuffled(np.arange(length(rows))))
