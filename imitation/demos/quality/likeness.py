"""How unlike a set of episodes another one is: where it goes, what it does there, and how."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from imitation.data.nested import as_rows, rows_in_memory
from imitation.data.outliers import tamed
from imitation.data.seeds import named_generator
from imitation.demos.episodes import Episode

MOST_STEPS, LEAST_STEPS, MOST_IN_ALL = 80, 8, 20_000  # That stand for one episode, and for all.
MOST_COLUMNS, MOST_CLASSES = 128, 32
MOST_COMPARED, MOST_EXAMPLES, MOST_OTHERS = 64, 5, 24  # Episodes.
WAVES, FREQUENCY, RIDGE = 128, 1.33, 0.01  # Of the regression's random Fourier features.
START_SHARE = 0.5  # Of the distance between two starts, for which no policy is to blame.
JUMP = 1.25  # Times the greatest unlikeness so far.
LEAST_JUMP = 0.2  # Of the unlikeness that is to be expected.
FEW = 3  # A smaller set does not yet show how much good episodes differ.
GROWTH = 6  # A set takes in one more episode at once for every so many that it has.


class Sample(NamedTuple):
    """Shaped (episodes, steps, numbers), so that a distance is a root mean square in deviations."""

    states: np.ndarray
    actions: np.ndarray
    """With no numbers, if the file has none."""
    changes: np.ndarray
    """How far each action is from the next."""

    @property
    def points(self) -> np.ndarray:
        return np.concatenate([self.states, self.actions], axis=2)

    def between_starts(self, index: int) -> np.ndarray:
        return np.linalg.norm(self.states[:, 0] - self.states[index, 0], axis=1)


class Likeness:
    """A set of episodes that grows."""

    def __init__(self, sample: Sample) -> None:
        self.sample, self.points, states = sample, sample.points, sample.states
        generator = named_generator(0, "likeness")
        angles = states @ generator.normal(0, FREQUENCY, (states.shape[2], WAVES)).astype("f4")
        angles += generator.uniform(0, 2 * np.pi, WAVES)
        waves = np.cos(angles) * (2 / WAVES) ** 0.5
        self.features = np.concatenate([waves, states, np.ones_like(states[..., :1])], axis=2)
        self.gram = RIDGE * np.eye(self.features.shape[2])
        self.moments = np.zeros((len(self.gram), sample.actions.shape[2]))
        self.quantiles = np.sort(np.concatenate([sample.actions, sample.changes], axis=2), axis=1)
        self.size, self.to_nearest = 0, np.full(len(states), np.inf)

    def add(self, index: int, allows_for_starts: bool = True) -> None:
        features = self.features[index].astype(float)
        self.gram += features.T @ features
        self.moments += features.T @ self.sample.actions[index]
        self.size += 1
        if self.size <= MOST_COMPARED:
            allowed = allows_for_starts * START_SHARE * self.sample.between_starts(index)
            places = (_apart(self.points, index)[0] - allowed).clip(0)
            manners = np.square(self.quantiles - self.quantiles[index]).sum(2).mean(1) / 2
            self.to_nearest = np.minimum(self.to_nearest, places + np.sqrt(manners))

    def unlikeness(self) -> np.ndarray:
        """Of each episode. An action's error counts less where the set says little of it."""
        inverse, features = np.linalg.inv(self.gram), self.features
        errors = np.square(features @ (inverse @ self.moments).astype("f4") - self.sample.actions)
        rows = features.reshape(-1, len(inverse))
        variances = 1 + ((rows @ inverse.astype("f4")) * rows).sum(1).reshape(len(features), -1)
        error = (errors.sum(2) / variances**2).sum(1) / (1 / variances).sum(1)
        return self.to_nearest + np.sqrt(error)


def like_the_good(episodes: Sequence[Episode], good: np.ndarray, unknown: np.ndarray) -> np.ndarray:
    """Which of the unknown episodes belong with the good ones.

    The set grows by whichever is least unlike it, so it can reach episodes that start elsewhere.
    It stops at the first clear jump in unlikeness.
    """
    sample, known, waiting = _sampled(episodes), np.flatnonzero(good).tolist(), unknown.copy()
    expected = float(np.median([_expected(sample, index) for index in known[:MOST_COMPARED]]))
    likeness, most = Likeness(sample), 0.0
    for place, index in enumerate(known):
        if place >= max(1, len(known) - MOST_EXAMPLES):  # They show how unlike a good one may be.
            most = max(most, likeness.unlikeness()[index])
        likeness.add(index)
    ceiling = JUMP * max(expected, most)
    while waiting.any():
        unlikeness = np.where(waiting, likeness.unlikeness(), np.inf)
        count = min(max(1, likeness.size // GROWTH), waiting.sum())
        for index in np.argsort(unlikeness, kind="stable")[:count].tolist():
            jump = max(JUMP * most, most + LEAST_JUMP * expected)
            if unlikeness[index] > (ceiling if likeness.size < FEW else min(jump, ceiling)):
                return unknown & ~waiting
            likeness.add(index)
            most, waiting[index] = max(most, unlikeness[index]), False
    return unknown


def unlike_the_others(episodes: Sequence[Episode]) -> np.ndarray:
    """Each one's median distance from some of the others, where the usual episode has 1."""
    points = _sampled(episodes).points
    others = np.unique(np.linspace(0, len(points) - 1, MOST_OTHERS).astype(int))
    apart = np.array([sum(_apart(points, index)) for index in others])
    apart[np.arange(len(others)), others] = np.nan
    distances = np.nanmedian(apart, axis=0)
    return (distances + 1e-2) / (np.median(distances) + 1e-2)


def _apart(points: np.ndarray, index: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean distance from that episode's steps to the nearest of each episode, and back."""
    own, rows = points[index], points.reshape(-1, points.shape[2])
    squares = np.square(rows).sum(1)[:, None] + np.square(own).sum(1) - 2 * rows @ own.T
    squares = squares.reshape(len(points), -1, len(own))
    there, back = (np.sqrt(squares.min(axis).clip(0)).mean(1) for axis in (1, 2))
    return there, back


def _expected(sample: Sample, index: int) -> float:
    """Of another good episode: as unlike as this one's odd and even quarters, or as starts are."""
    quarters = np.arange(sample.states.shape[1] // 4 * 4).reshape(4, -1)
    halves = quarters[[0, 2, 1, 3]].reshape(2, -1)
    likeness = Likeness(Sample(*(values[index][halves] for values in sample)))
    likeness.add(0, allows_for_starts=False)
    return max(likeness.unlikeness()[1], START_SHARE * np.median(sample.between_starts(index)))


def _sampled(episodes: Sequence[Episode]) -> Sample:
    """Evenly spaced steps, of which each episode has as many."""
    count = min(max(MOST_IN_ALL // len(episodes), LEAST_STEPS), MOST_STEPS)
    pairs = [(each, np.linspace(0, len(each) - 1, count).astype(int)) for each in episodes]
    states = _standard(np.array([_some_columns(each.observations[rows]) for each, rows in pairs]))
    if episodes[0].actions is None:
        return Sample(states, states[..., :0], states[..., :0])
    both = [np.asarray(e.actions)[np.r_[rows, (rows + 1).clip(max=rows[-1])]] for e, rows in pairs]
    actions = np.array([*map(_some_columns, both)])
    if actions.shape[2] == 1 and len(classes := np.unique(actions)) <= MOST_CLASSES:
        actions = (actions == classes).astype("f4")
    now, following = np.split(_standard(actions), 2, axis=1)
    return Sample(states, now, abs(following - now))


def _some_columns(values: Any) -> np.ndarray:
    rows = as_rows(rows_in_memory(values))
    if not rows.shape[1]:  # Only pictures, which are on disk.
        return np.zeros((len(rows), 1), "f4")
    return rows[:, :: -(-rows.shape[1] // MOST_COLUMNS)].copy()  # A view would hold every pixel.


def _standard(values: np.ndarray) -> np.ndarray:
    rows = tamed(np.nan_to_num(values.reshape(-1, values.shape[2]), posinf=0, neginf=0))
    rows = rows - rows.mean(0, dtype=float)
    spread = rows.std(0)
    scale = np.maximum(spread, 1e-6 * spread.max() + 1e-12) * len(spread) ** 0.5
    return (rows / scale).reshape(values.shape).astype("f4")
