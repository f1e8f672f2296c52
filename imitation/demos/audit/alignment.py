"""Which row's action caused each change of state.

A cause is told by two states together: neither alone reveals it as well. The next action can also
explain a change, since the policy chose it from the new state, but that state alone then suffices.
"""

from collections.abc import Sequence

import numpy as np

from imitation.data.nested import as_rows, width
from imitation.demos.audit import statistics
from imitation.demos.audit.findings import Target
from imitation.demos.audit.statistics import residuals, standardized, varying_columns, with_bias
from imitation.demos.episodes import Episode

SHIFTS = (-2, -1, 0, 1, 2)
SAMPLE, LEAST_STEPS = 6000, 150
RANDOM_FEATURES = 96
FACTOR, MARGIN, OWN_MARGIN = 1.5, 0.05, 0.2


def find_shift(episodes: Sequence[Episode], target: Target | None) -> int:
    """1 if a change is due to the following row's action, -1 if to the previous row's, else 0."""
    if episodes[0].actions is None or width(episodes[0].observations) > statistics.MOST_WIDTH:
        return 0
    windows = [_window(e) for e in statistics.sample(episodes, SAMPLE) if e.num_transitions > 4]
    if sum(len(window[0]) for window in windows) < LEAST_STEPS:
        return 0
    before, after, *actions = (np.vstack(part, dtype=float) for part in zip(*windows, strict=True))
    if target is not None:  # The env felt only the clipped action.
        actions = [a.clip(target.spaces.actions.low, target.spaces.actions.high) for a in actions]
    if not len(columns := varying_columns(before)) or not actions[2].std(axis=0).any():
        return 0
    before, after, actions = before[:, columns], after[:, columns], _encoded(actions)
    forward, backward = _gains(before, after, actions)
    together = dict(zip(SHIFTS, np.minimum(forward, backward), strict=True))
    peaks = SHIFTS[forward.argmax()], SHIFTS[backward.argmax()]
    chance = 2 * len(columns) / len(before)
    for shift in (1, -1):
        stands_out = together[shift] > FACTOR * together[0] + MARGIN + chance
        if stands_out and peaks[0] in (shift, shift + 1) and peaks[1] in (shift, shift - 1):
            # A script's action says little that its state does not, but it still acts at once.
            own, other = (_miss(before, after, actions[2 + k]) for k in (0, shift))
            return shift if other < own + OWN_MARGIN else 0
    return 0


def _window(episode: Episode) -> list[np.ndarray]:
    """The states before and after each step, and the actions at each shift from it."""
    assert episode.actions is not None
    steps = np.arange(2, episode.num_transitions - 2)
    states = (episode.observations[steps], episode.next_observations[steps])
    return [*map(as_rows, states), *(as_rows(episode.actions[steps + k]) for k in SHIFTS)]


def _encoded(actions: list[np.ndarray]) -> list[np.ndarray]:
    """One-hot, if they are one of a few whole numbers."""
    values = np.unique(actions[2])
    if actions[2].shape[1] > 1 or len(values) > 32 or (values % 1).any():
        return actions
    return [(each == values).astype(float) for each in actions]


def _miss(before: np.ndarray, after: np.ndarray, actions: np.ndarray) -> float:
    """The log of the usual error with which the state and these actions predict the change."""
    inputs = with_bias(standardized(before), standardized(actions))
    errors = np.abs(residuals(inputs, standardized(after - before)))
    return float(np.log(np.quantile(errors, 0.8, axis=0) + 1e-3).mean())


def _gains(before: np.ndarray, after: np.ndarray, actions: list[np.ndarray]) -> np.ndarray:
    """For each end of a step and each shift: the log of how much the change cuts the error."""
    count, size = before.shape
    generator = np.random.default_rng(0)
    weights = generator.normal(size=(size + 1, min(RANDOM_FEATURES, count // 10))) / size**0.5
    states = [(each - before.mean(axis=0)) / before.std(axis=0) for each in (before, after)]
    ends = [with_bias(each, np.tanh(with_bias(each) @ weights)) for each in states]
    change, targets = standardized(after - before), np.hstack(actions)

    # A few resets or collisions would outweigh all other steps.
    surprise = np.abs(residuals(np.hstack([ends[0], standardized(targets)]), change)).mean(axis=1)
    usual = surprise <= np.quantile(surprise, 0.95)
    change, targets = standardized(change[usual]), targets[usual]

    def errors(inputs: np.ndarray) -> np.ndarray:
        left = residuals(inputs, targets).var(axis=0) + 1e-4 * targets.var(axis=0) + 1e-30
        return left.reshape(len(SHIFTS), -1).sum(axis=1)

    return np.log([errors(end[usual]) / errors(np.hstack([end[usual], change])) for end in ends])
