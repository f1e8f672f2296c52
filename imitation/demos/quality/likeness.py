"""How unlike a set of episodes another one is, in where it goes and in what it does there."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from imitation.data.nested import as_rows, rows_in_memory
from imitation.data.outliers import tamed
from imitation.data.seeds import named_generator
from imitation.demos.episodes import Episode

MOST_STEPS, LEAST_STEPS, MOST_IN_ALL = 80, 8, 20_000  # That stand for one episode, and for all.
MOST_COLUMNS, MOST_CLASSES = 128, 32
MOST_COVERED, MOST_EXAMPLES, MOST_OTHERS = 64, 5, 24  # Episodes.
WAVES, FREQUENCY, RIDGE = 128, 1.33, 0.01  # Of the regression's random Fourier features.
JUMP = 1.25  # Times the greatest unlikeness so far.
LEAST_JUMP = 0.2  # Of the unlikeness between a good episode's own halves.
FEW = 4  # A smaller set does not yet show how much good episodes differ.
GROWTH = 6  # A set takes in one more episode at once for every so many that it has.


class Likeness:
    """A set that grows. All distances are root mean squares, in standard deviations."""

    def __init__(self, states: np.ndarray, actions: np.ndarray) -> None:
        """Both are shaped (episodes, steps, numbers). Without actions, those have no numbers."""
        self.points, self.actions = np.concatenate([states, actions], axis=2), actions
        generator = named_generator(0, "likeness")
        angles = states @ generator.normal(0, FREQUENCY, (states.shape[2], WAVES)).astype("f4")
        angles += generator.uniform(0, 2 * np.pi, WAVES)
        waves = np.cos(angles) * (2 / WAVES) ** 0.5
        self.features = np.concatenate([waves, states, np.ones_like(states[..., :1])], axis=2)
        self.gram = RIDGE * np.eye(self.features.shape[2])
        self.moments = np.zeros((len(self.gram), actions.shape[2]))
        self.members: list[int] = []
        self.uncovered = np.full(len(states), np.inf)
        """For each episode: how far from it lie the steps of the member that it covers best."""

    def add(self, index: int) -> None:
        features = self.features[index].astype(float)
        self.gram += features.T @ features
        self.moments += features.T @ self.actions[index]
        self.members.append(index)
        if len(self.members) <= MOST_COVERED:
            self.uncovered = np.minimum(self.uncovered, _apart(self.points, index)[0])

    def unlikeness(self) -> np.ndarray:
        """Of each episode. An action's error counts less where the members say little of it."""
        inverse, features = np.linalg.inv(self.gram), self.features
        errors = np.square(features @ (inverse @ self.moments).astype("f4") - self.actions).sum(2)
        rows = features.reshape(-1, len(inverse))
        variances = 1 + ((rows @ inverse.astype("f4")) * rows).sum(1).reshape(errors.shape)
        error = np.sqrt((errors / variances**2).sum(1) / (1 / variances).sum(1))
        return self.uncovered + error


def like_the_good(episodes: Sequence[Episode], good: np.ndarray, unknown: np.ndarray) -> np.ndarray:
    """Which of the unknown episodes belong with the good ones.

    The set grows by whichever is least unlike it, so it can reach episodes that start elsewhere.
    It stops at the first clear jump in unlikeness.
    """
    states, actions = _sampled(episodes)
    known, waiting = np.flatnonzero(good).tolist(), unknown.copy()
    own = float(np.median([_between_halves(states[i], actions[i]) for i in known[:MOST_COVERED]]))
    likeness, accepted = Likeness(states, actions), list[float]()
    for place, index in enumerate(known):
        if place >= max(1, len(known) - MOST_EXAMPLES):  # They show how unlike a good one may be.
            accepted.append(likeness.unlikeness()[index])
        likeness.add(index)
    ceiling = JUMP * max([own, *accepted])
    while waiting.any():
        unlikeness = np.where(waiting, likeness.unlikeness(), np.inf)
        count = min(max(1, len(likeness.members) // GROWTH), waiting.sum())
        for index in np.argsort(unlikeness, kind="stable")[:count].tolist():
            most = max([*accepted, own * (len(likeness.members) < FEW)])
            if unlikeness[index] > min(max(JUMP * most, most + LEAST_JUMP * own), ceiling):
                return unknown & ~waiting
            likeness.add(index)
            accepted = [max([*accepted, unlikeness[index]])]
            waiting[index] = False
    return unknown


def unlike_the_others(episodes: Sequence[Episode]) -> np.ndarray:
    """Each one's median distance from some of the others, where the usual episode has 1."""
    points = np.concatenate(_sampled(episodes), axis=2)
    others = np.unique(np.linspace(0, len(points) - 1, MOST_OTHERS).astype(int))
    apart = np.array([sum(_apart(points, index)) for index in others])
    apart[np.arange(len(others)), others] = np.nan
    distances = np.nanmedian(apart, axis=0)
    return (distances + 1e-3) / (np.median(distances) + 1e-3)


def _apart(points: np.ndarray, index: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean distance from that episode's steps to the nearest of each episode, and back."""
    own, rows = points[index], points.reshape(-1, points.shape[2])
    squares = np.square(rows).sum(1)[:, None] + np.square(own).sum(1) - 2 * rows @ own.T
    squares = squares.reshape(len(points), -1, len(own))
    there, back = (np.sqrt(squares.min(axis).clip(0)).mean(1) for axis in (1, 2))
    return there, back


def _between_halves(states: np.ndarray, actions: np.ndarray) -> float:
    """Of an episode's first and third quarters, and its second and fourth."""
    quarters = np.arange(len(states) // 4 * 4).reshape(4, -1)
    halves = quarters[[0, 2, 1, 3]].reshape(2, -1)
    likeness = Likeness(states[halves], actions[halves])
    likeness.add(0)
    return float(likeness.unlikeness()[1])


def _sampled(episodes: Sequence[Episode]) -> tuple[np.ndarray, np.ndarray]:
    """The states and actions of evenly spaced steps, of which each episode has as many."""
    count = min(max(MOST_IN_ALL // len(episodes), LEAST_STEPS), MOST_STEPS)
    steps = [np.linspace(0, len(episode) - 1, count).astype(int) for episode in episodes]
    pairs = list(zip(episodes, steps, strict=True))
    states = np.array([_some_columns(each.observations[rows]) for each, rows in pairs])
    if episodes[0].actions is None:
        return _standard(states), states[..., :0]
    actions = np.array([_some_columns(np.asarray(each.actions)[rows]) for each, rows in pairs])
    if actions.shape[2] == 1 and len(classes := np.unique(actions)) <= MOST_CLASSES:
        actions = (actions == classes).astype("f4")
    return _standard(states), _standard(actions)


def _some_columns(values: Any) -> np.ndarray:
    rows = as_rows(rows_in_memory(values))
    if not rows.shape[1]:  # Only pictures, which are on disk.
        return np.zeros((len(rows), 1), "f4")
    return rows[:, :: -(-rows.shape[1] // MOST_COLUMNS)]


def _standard(values: np.ndarray) -> np.ndarray:
    rows = tamed(np.nan_to_num(values.reshape(-1, values.shape[2]), posinf=0, neginf=0))
    rows = rows - rows.mean(0, dtype=float)
    spread = rows.std(0)
    scale = np.maximum(spread, 1e-6 * spread.max() + 1e-12) * len(spread) ** 0.5
    return (rows / scale).reshape(values.shape).astype("f4")
