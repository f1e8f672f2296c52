"""Demonstrated episodes as trajectories, in a space where distances mean the same on any task.

A distance is the root mean square of the features' differences, in their standard deviations.
"""

import zlib
from collections.abc import Sequence

import numpy as np

from imitation.data.codecs import Codec
from imitation.data.nested import as_rows, rows_in_memory
from imitation.data.outliers import tamed
from imitation.data.streams import Stream
from imitation.demos.episodes import Episode
from imitation.nets.normalizer import STD_FLOOR

MOST_STATES, MOST_FEATURES = 1000, 256  # Of an episode, and of a state.
MOST_EPISODES, MOST_SHOWN_STATES, MOST_FRAMES = 250, 50_000, 5000
FARTHER_WHEN_NEW = 2.5  # Than other states are from each other.


class Trajectories:
    """Of the steps that `stride` keeps, and of a sample of them where they are many."""

    def __init__(
        self, episodes: Sequence[Episode], codec: Codec, stride: int = 1, view: Sequence[int] = ()
    ) -> None:
        """`view` are the env's columns that the demonstrations have, if they have only some."""
        self.codec, self.view = codec, view
        episodes = some_of(episodes, stride, MOST_FRAMES if codec.images else MOST_SHOWN_STATES)
        self.columns = np.sort(
            Stream(0, "closeness").shuffled(np.arange(codec.size))[:MOST_FEATURES]
        )
        self.steps = [_steps(episode, stride) for episode in episodes]
        pairs = list(zip(episodes, self.steps, strict=True))
        states = np.vstack([self._features(e.observations[steps]) for e, steps in pairs])
        states = tamed(states)
        floor = STD_FLOOR * np.minimum(codec.radius, 1)[self.columns]
        spread = np.maximum(states.std(axis=0), floor)
        self.centre, self.scale = states.mean(axis=0), 1 / (spread * len(spread) ** 0.5)
        self.points = [self.place(episode.observations[steps]) for episode, steps in pairs]
        self.moves = [self._moves(episode, steps) for episode, steps in pairs]
        """How far each point is from the state after it. Infinite where that is unknown."""
        self.lengths = [len(episode) for episode in episodes]
        self.terminated = [episode.terminated for episode in episodes]

    def place(self, observations: np.ndarray) -> np.ndarray:
        return (self._features(observations) - self.centre) * self.scale

    def of(self, episode: Episode) -> np.ndarray:
        """One that was played in the env."""
        observations = episode.observations[_steps(episode, 1)]
        return self.place(as_rows(observations)[:, self.view] if self.view else observations)

    def repeats_after(self, step: int) -> bool:
        """Whether the states from this step on lie among the earlier ones."""
        points, is_early = np.vstack(self.points), np.concatenate(self.steps) < step
        early, late = (
            each[:: len(each) // 2000 + 1] for each in (points[is_early], points[~is_early])
        )
        if not len(late):
            return False
        among = distances(early, early) + np.diag(np.full(len(early), np.inf))
        beyond = distances(late, early).min(axis=1).mean()
        return bool(beyond < FARTHER_WHEN_NEW * among.min(axis=1).mean())

    def _moves(self, episode: Episode, steps: np.ndarray) -> np.ndarray:
        known, moves = steps[steps < episode.num_transitions], np.full(len(steps), np.inf)
        if len(known):
            before, after = episode.observations[known], episode.next_observations[known]
            moves[: len(known)] = np.linalg.norm(self.place(after) - self.place(before), axis=1)
        return moves

    def _features(self, observations: np.ndarray) -> np.ndarray:
        rows, pixels = self.codec.encode(observations), self.codec.pixels
        if not pixels:
            return rows[:, self.columns].astype(float)
        numbers = np.ascontiguousarray(rows[:, pixels:]).view(np.float32)
        seen, read = self.columns[self.columns < pixels], self.columns[self.columns >= pixels]
        return np.hstack([rows[:, seen] / 255, numbers[:, read - pixels]])


def some_of(episodes: Sequence[Episode], stride: int, most_states: int) -> list[Episode]:
    """Drawn by their content, so that their order in the file changes nothing."""

    def lot(episode: Episode) -> tuple[int, int]:
        shown = rows_in_memory(episode.observations), episode.actions
        ends = [as_rows(each[[0, -1]]).tobytes() for each in shown if each is not None]
        return zlib.crc32(b"".join(ends)), len(episode)

    drawn = sorted(episodes, key=lot)[:MOST_EPISODES]
    states = np.cumsum([len(_steps(episode, stride)) for episode in drawn])
    return drawn[: max(1, int(states.searchsorted(most_states, side="right")))]


def _steps(episode: Episode, stride: int) -> np.ndarray:
    """Evenly spaced, the last included."""
    last = (len(episode) - 1) // stride
    return stride * np.linspace(last, 0, min(last + 1, MOST_STATES))[::-1].round().astype(int)


def distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    squares = np.square(first).sum(axis=1)[:, None] + np.square(second).sum(axis=1)
    return np.sqrt(np.maximum(squares - 2 * first @ second.T, 0))
