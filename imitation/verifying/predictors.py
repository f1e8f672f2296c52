"""What the env would do from a recorded state: by being put there, or by a fit to its steps."""

import warnings
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Any

import numpy as np

from imitation.data.outliers import tamed
from imitation.verifying.survey import Steps, Survey
from imitation.verifying.variables import revealed

TRIED = 80  # Steps of the env's own, to try the simulator on.
TRIMMED = 0.05  # The share of the worst steps that is left out, as resets and collisions.
USABLE, SURE = 0.5, 0.25  # A column's error on the env's own steps, as a share of its motion.
FURTHEST = 1000  # Times the largest number of random play.
MOST_COLUMNS = 2 / 3  # Of those that move.
KNOTS = (-0.5, 0.0, 0.5)
STEPS_A_RESET = 25  # Some simulators take as long to reset as for a hundred steps.
SLACK = 0.1  # Of the env's usual motion. An expert that holds still moves by little but rounding.


class Predictor(ABC):
    """It judges only by the columns that it predicts well on the env's own steps."""

    is_simulator = False
    """If so, it is as right in the expert's states as in those of random play."""

    def __init__(self, own: Steps) -> None:
        own = own._replace(after=own.before + tamed(own.after - own.before))
        self.error = _trimmed_means(abs(self.predict(own) - own.after))[0]
        self.motion = abs(own.after - own.before).mean(axis=0)
        self.usable = self.error < USABLE * self.motion

    @abstractmethod
    def predict(self, steps: Steps) -> np.ndarray:
        """The observations that would follow. NaN where the env cannot go on from one."""

    def misses(self, steps: Steps) -> np.ndarray:
        """For each column: 0 if its changes are the env's, and near 1 if they are nothing like."""
        expected, actual = self._changes(steps)
        error, theirs, ours = _trimmed_means(abs(expected - actual), abs(expected), abs(actual))
        excess = np.maximum(error - np.nan_to_num(self.error), 0)
        return self.usable * excess / (theirs + ours + SLACK * self.motion + 1e-300)

    def slopes(self, steps: Steps) -> np.ndarray:
        """For each column: how far the file moves for each unit that the env does.

        A sensor's noise leaves that at 1, so it is as near to 1 as three standard errors allow.
        """
        expected, actual = (tamed(each, self.motion) for each in self._changes(steps))
        squares = np.square(expected).sum(axis=0) + len(actual) * np.square(self.error) + 1e-300
        excess = ((actual - expected) * expected).sum(axis=0) / squares
        doubt = 3 * (actual - (1 + excess) * expected).std(axis=0) / squares**0.5
        return np.where(self.usable, 1 + excess - excess.clip(-doubt, doubt), 1)

    def biases(self, steps: Steps) -> np.ndarray:
        """The part of each column's miss that the state and the action foretell, as no noise is."""
        expected, actual = (tamed(each, self.motion) for each in self._changes(steps))
        known = [each for each in (steps.before[:, self.usable], steps.actions) if each is not None]
        inputs, errors = np.column_stack([*known, np.ones(len(actual))]), actual - expected
        if 3 * inputs.shape[1] > len(inputs):
            return np.zeros(len(self.usable))
        left = errors - inputs @ np.linalg.lstsq(inputs, errors)[0]
        by_chance = 1 - inputs.shape[1] / len(inputs)
        explained = 1 - left.var(axis=0) / by_chance / (errors.var(axis=0) + 1e-300)
        return self.misses(steps) * explained.clip(0)

    def _changes(self, steps: Steps) -> tuple[np.ndarray, np.ndarray]:
        expected = np.nan_to_num(self.predict(steps) - steps.before, nan=1e30).clip(-1e30, 1e30)
        return expected, steps.after - steps.before


def _trimmed_means(errors: np.ndarray, *others: np.ndarray) -> list[np.ndarray]:
    kept = np.argsort(errors, axis=0)[: len(errors) - int(TRIMMED * len(errors))]
    return [np.take_along_axis(each, kept, axis=0).mean(axis=0) for each in (errors, *others)]


class Simulated(Predictor):
    """Writes the variables that an observation reveals into the simulator, and steps it."""

    is_simulator = True

    def __init__(self, survey: Survey, has_actions: bool) -> None:
        steps, _, terminated, variables = survey.openings
        self.survey, self.formulas = survey, revealed(variables, steps.before)
        codec = survey.spaces.actions
        self.neutral = np.where(codec.whole, codec.low, np.clip(0, codec.low, codec.high))
        most, seen = FURTHEST * (1 + abs(steps.after).max()), survey.spaces.observations
        self.limits = (
            np.minimum(seen.low.clip(-most), steps.after.min(axis=0)),
            np.maximum(seen.high.clip(None, most), steps.after.max(axis=0)),
        )
        tried = steps.some(np.random.default_rng(0).permutation(len(terminated))[:TRIED])
        super().__init__(tried)
        is_repeated = self.error < SURE * self.motion
        self.is_sure = np.count_nonzero(is_repeated) > MOST_COLUMNS * np.count_nonzero(self.motion)
        """Whether the observation reveals enough of the state."""
        if not has_actions:
            super().__init__(tried._replace(actions=None))
        self.knows_endings = self.stepped(steps.some(terminated))[1].all()

    def place(self, observation: np.ndarray) -> None:
        """Whatever the observation does not reveal stays as it is."""
        sane = observation.clip(*self.limits)  # From an absurd state, a step may never return.
        self.survey.variables.write({at: get(sane) for at, get in self.formulas.items()})

    def predict(self, steps: Steps) -> np.ndarray:
        return self.stepped(steps)[0]

    def stepped(self, steps: Steps) -> tuple[np.ndarray, np.ndarray]:
        after, terminated = np.full(steps.before.shape, np.nan), np.zeros(len(steps.before), bool)
        has_ended = True
        for row, before in enumerate(steps.before if self.formulas else ()):
            action = self.neutral if steps.actions is None else steps.actions[row]
            if has_ended or row % STEPS_A_RESET == 0:
                self.survey.env.reset(seed=2000 + row)
            has_ended = True
            # An env may object in any way to a state that it could never be in.
            with suppress(Exception), warnings.catch_warnings(action="ignore"):
                self.place(before)
                after[row], terminated[row], truncated = self.survey.step(action)
                has_ended = terminated[row] or truncated or not np.isfinite(after[row]).all()
        return after, terminated


class Fitted(Predictor):
    """Linear in the state, since that strays least in the states that random play never saw."""

    def __init__(self, survey: Survey, has_actions: bool) -> None:
        self.encode = survey.spaces.actions.encode if has_actions else None
        steps = survey.longer_play.steps
        inputs = tamed(self._inputs(steps))
        self.mean, spread = inputs.mean(axis=0), inputs.std(axis=0)
        # What random play rarely moves, such as a foot's contact, it teaches nothing about.
        is_known = np.ptp(np.quantile(inputs, (0.05, 0.95), axis=0), axis=0) > 1e-9
        self.scale = np.where(is_known, 1 / (spread + 1e-30), 0)
        design, changes = self._design(steps), tamed(steps.after - steps.before)
        self.weights = np.column_stack([_robust_fit(design, each) for each in changes.T])
        both: Any = zip(survey.openings.steps, steps.some(slice(None, None, 4)), strict=True)
        super().__init__(Steps(*(np.concatenate(each) for each in both)))

    def predict(self, steps: Steps) -> np.ndarray:
        return steps.before + self._design(steps) @ self.weights

    def _inputs(self, steps: Steps) -> np.ndarray:
        """Actions are bounded, so their effect may bend and step, as at a motor's dead zone."""
        if self.encode is None:
            return steps.before
        actions = self.encode(steps.actions)
        return np.hstack([steps.before, actions, abs(actions), *(actions > at for at in KNOTS)])

    def _design(self, steps: Steps) -> np.ndarray:
        inputs = (self._inputs(steps) - self.mean) * self.scale
        return np.column_stack([inputs, np.ones(len(inputs))])


def _robust_fit(design: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Least absolute errors, by reweighted ridge regression, so that collisions count little."""
    trust = 1 / (1 + np.square(design).mean(axis=1))
    for _ in range(4):
        weighted = design.T * (trust / trust.mean())
        ridge = 1e-3 * len(design) * np.eye(design.shape[1])
        weights = np.linalg.solve(weighted @ design + ridge, weighted @ targets)
        errors = abs(design @ weights - targets)
        trust = 1 / (errors + np.median(errors) + 1e-30)
    return weights


def predictor_of(survey: Survey, has_actions: bool) -> Predictor:
    simulated = Simulated(survey, has_actions)
    return simulated if simulated.is_sure else Fitted(survey, has_actions)
