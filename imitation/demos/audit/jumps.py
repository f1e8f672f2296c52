"""Finds the steps at which an episode does not go on from where it was.

A jump is judged by the features that a linear model of the dynamics predicts well, such as
positions. A collision upsets a few of them a little, and a reset most of them a lot.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise

import numpy as np

from imitation.data.nested import as_rows, rows_in_memory, width
from imitation.data.on_disk import is_on_disk
from imitation.data.outliers import fences
from imitation.data.rotations import find_rotations
from imitation.demos.audit.statistics import rows_at, sample
from imitation.demos.episodes import Episode, blocks, column

LEAST_STEPS, MOST_FEATURES = 40, 32
MOST_WIDTH = 1000  # Wider observations are images, of which a linear model knows nothing.
USUAL = 0.8  # The quantile that stands for a usual step or error.
PREDICTABLE, FAR = 0.25, 0.3  # Errors, in deviations of the feature.
SURPRISE, LEAP = 3.5, 4.0  # Spikes of the error, and of the change.
HOLD = 4  # A slow sensor holds its value for up to this many steps, and then leaps.
CERTAIN = 8  # An error times its spike. An ant's drop from its starting pose reaches 6.
TURN = 2 * np.pi  # A feature with just this range is an angle, which wraps around.

Places = set[tuple[int, int]]
"""Each as the place of its episode in the list, and its own in the episode."""


def find_breaks(episodes: Sequence[Episode]) -> tuple[Places, Places]:
    """Where the next observation cannot have followed, and where it is not the following row's."""
    mismatches = _mismatches(episodes)
    if (dynamics := _fitted(episodes)) is None:
        return set(), mismatches
    beside = sum(map(width, column(episodes[:1], "actions")))
    after = column(episodes, "next_observations")
    before = blocks([e.observations[: len(e.next_observations)] for e in episodes], beside)
    jumped = [dynamics.jumps(*pair) for pair in zip(before, blocks(after, beside), strict=True)]
    return _like_resets(episodes, _places(jumped, [*map(len, after)])), mismatches


def _like_resets(episodes: Sequence[Episode], jumps: Places) -> Places:
    """Without collisions, slips, glitches and changes of sign. A reset moves more."""
    if not jumps:
        return jumps
    some = [as_rows(each.observations).astype(float) for each in sample(episodes)]
    quaternions = [int(first) for first, *_ in find_rotations(some).quaternions]

    def change(before: np.ndarray, after: np.ndarray) -> np.ndarray:
        sizes = abs(after - before)
        for own in (slice(first, first + 4) for first in quaternions):
            is_flipped = (before[:, own] * after[:, own]).sum(axis=1) < 0
            sizes[is_flipped, own] = abs(after + before)[is_flipped, own]
        return sizes

    steps = np.vstack([change(rows[:-1], rows[1:]) for rows in some] + [some[0][:1] * 0])
    usual, places = np.quantile(steps, USUAL, axis=0) + 1e-12, sorted(jumps)
    jumped = [(episodes[at], step) for at, step in places]
    sides = rows_at(jumped, "observations"), rows_at(jumped, "next_observations")
    leaps = change(*sides) / usual > LEAP / 2
    low, high = fences(np.vstack(some))
    is_glitch = np.any([(each < low) | (each > high) for each in sides], axis=0)
    is_halt = (sides[1] == 0) & (leaps.sum(axis=1, keepdims=True) == 1)
    keep = (leaps & ~is_glitch & ~is_halt).any(axis=1)
    if len(some) > 2:  # The marked resets show which columns a reset moves.
        marked = np.vstack([change(a[-1:], b[:1]) for a, b in pairwise(some)]) / usual
        least = np.quantile(marked, 0.1, axis=0)
        if (moved := least >= LEAP).any():
            keep &= leaps[:, least.argmax()] | (leaps[:, moved].mean(axis=1) > 0.5)
    return {place for place, kept in zip(places, keep, strict=True) if kept}


def _mismatches(episodes: Sequence[Episode]) -> Places:
    """Pictures on disk would be slow to compare, and are left out."""
    seen = rows_in_memory if all(is_on_disk(e.observations) for e in episodes) else lambda x: x
    longer = [episode for episode in episodes if len(episode) > 1]
    given = blocks([seen(e.next_observations[: len(e) - 1]) for e in longer])
    following = blocks([seen(e.observations[1:]) for e in longer])
    return _places([*map(_differ, given, following)], [len(e) - 1 for e in episodes])


def _differ(given: np.ndarray, following: np.ndarray) -> np.ndarray:
    differs = (given != following).any(axis=1)
    # One of the two may have been rounded.
    close = np.isclose(given[differs], following[differs], rtol=1e-3, atol=1e-6, equal_nan=True)
    differs[differs] = ~close.all(axis=1)
    return differs


def _places(flags: list[np.ndarray], lengths: list[int]) -> Places:
    rows, stops = np.flatnonzero(np.concatenate([[False], *flags])) - 1, np.cumsum(lengths)
    episodes = np.searchsorted(stops, rows, side="right")
    return set(zip(episodes.tolist(), (rows - (stops - lengths)[episodes]).tolist(), strict=True))


def _fitted(episodes: Sequence[Episode]) -> "_Dynamics | None":
    if width(episodes[0].observations) > MOST_WIDTH:
        return None
    some = sample(episodes)
    before = as_rows(np.concatenate([e.observations[: e.num_transitions] for e in some]))
    after = as_rows(np.concatenate([e.next_observations for e in some]))
    finite = np.isfinite(before).all(axis=1) & np.isfinite(after).all(axis=1)
    before, after = before[finite].astype(float), after[finite].astype(float)
    if len(before) < LEAST_STEPS:
        return None
    columns = np.flatnonzero(before.std(axis=0) > 1e-6 * abs(before).max(axis=0))[:MOST_FEATURES]
    is_grid = not (before[:, columns] % 1).any()  # On which every move is a leap.
    if is_grid or len(before) < 10 * len(columns):
        return None
    return dynamics if len((dynamics := _Dynamics(before, after, columns)).watched) else None


class _Dynamics:
    """Predicts each feature's change from the state and the other features' changes."""

    def __init__(self, before: np.ndarray, after: np.ndarray, columns: np.ndarray) -> None:
        self.columns, size = columns, len(columns)
        self.mean, self.std = before[:, columns].mean(axis=0), before[:, columns].std(axis=0)
        self.angles = np.flatnonzero(
            np.isclose(np.ptp(before[:, columns], axis=0), TURN, rtol=0.01)
        )
        change, inputs = self._inputs(before, after)
        self.step = np.quantile(np.abs(change), USUAL, axis=0)
        moving = self.step > 1e-6
        kept = (_spikes(np.abs(change), self.step)[:, moving] < LEAP).all(axis=1)
        for _ in range(3):  # Each fit leaves out what surprised the last.
            rows = inputs[kept] if kept.mean() > 0.5 else inputs
            precision = np.linalg.inv(rows.T @ rows / len(rows) + 1e-9 * np.eye(rows.shape[1]))
            self.weights = precision[:, :size] / precision.diagonal()[:size]
            errors = np.abs(inputs @ self.weights)
            self.error = np.quantile(errors, USUAL, axis=0) + 1e-3 * self.step + 1e-9
            kept &= (errors < 8 * self.error).mean(axis=1) > 0.75
        good = np.flatnonzero(moving & (self.error < PREDICTABLE))
        self.watched = good[np.argsort(self.error[good])][: max(2, (size + 1) // 2)]

    def jumps(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        (change, inputs), watched = self._inputs(before, after), self.watched
        errors = np.abs(inputs @ self.weights[:, watched])
        spikes = _spikes(errors, self.error[watched])
        found = 2 * np.count_nonzero(spikes > SURPRISE, axis=1) >= len(watched)
        if found.any():
            leaps = _spikes(np.abs(change[:, watched]), self.step[watched], HOLD)[found] > LEAP
            error, spike = np.median(errors[found], axis=1), np.median(spikes[found], axis=1)
            broke_the_law = (error > FAR) & (error * spike > CERTAIN)
            leapt = (error > FAR / 2) & (leaps.sum(axis=1) >= 2)
            found[found] = (spike > SURPRISE) & (broke_the_law | leapt)
        return found

    def _inputs(self, before: np.ndarray, after: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        start, end = ((rows[:, self.columns] - self.mean) / self.std for rows in (before, after))
        change, turn = end - start, TURN / self.std[self.angles]
        change[:, self.angles] -= turn * (change[:, self.angles] / turn).round()
        return change, np.column_stack([change, start, np.ones(len(start))])


def _spikes(sizes: np.ndarray, usual: np.ndarray, reach: int = 1) -> np.ndarray:
    """How far each row stands out from its neighbours. Fast or unusual motion lasts longer."""
    padded = np.pad(sizes, ((reach, reach), (0, 0)))
    around = (padded[k : k + len(sizes)] for k in range(2 * reach + 1) if k != reach)
    return sizes / (usual + reduce(np.maximum, around) + 1e-30)
