"""How well a policy's own episodes match the demonstrations, from states and episode ends alone.

Nothing in it is learned, so a reward model cannot game it.
"""

import math
from collections.abc import Sequence

import numpy as np

from imitation.data.codecs import Codec
from imitation.data.streams import Stream
from imitation.demos.episodes import Episode

LEAST_DEVIATION = 0.1  # Of a feature, or that share of its radius if the radius is below 1.
MOST_STATES, MOST_FEATURES = 1000, 256  # Of an episode, and of a state.
MOST_EPISODES, MOST_SHOWN_STATES = 50, 5000
OTHER_ENDING = 0.5  # For an episode that runs out of time where every demonstration ended.


class Closeness:
    """From 0 to 1. An episode must stay near the demonstrations, cover one, and end as they do."""

    def __init__(self, episodes: Sequence[Episode], codec: Codec, time_limit: int) -> None:
        self.codec = codec
        shown = sum(min(len(episode), MOST_STATES) for episode in episodes)
        episodes = episodes[
            :: math.ceil(max(len(episodes) / MOST_EPISODES, shown / MOST_SHOWN_STATES))
        ]
        self.columns = np.sort(
            Stream(0, "closeness").shuffled(np.arange(codec.size))[:MOST_FEATURES]
        )
        states = [self._features(episode) for episode in episodes]
        floor = LEAST_DEVIATION * np.minimum(codec.radius, 1)[self.columns]
        spread = np.maximum(np.vstack(states).std(axis=0), floor)
        self.centre, self.scale = np.vstack(states).mean(axis=0), 1 / (spread * len(spread) ** 0.5)
        self.paths = [(each - self.centre) * self.scale for each in states]
        lengths = [min(len(episode), time_limit) for episode in episodes]
        self.shortest, self.longest = min(lengths), max(lengths)
        self.goals = [p[-1] for p, e in zip(self.paths, episodes, strict=True) if e.terminated]

    def of(self, episode: Episode) -> float:
        path = (self._features(episode) - self.centre) * self.scale
        nearest, coverage = np.full(len(path), np.inf), 0.0
        for shown in self.paths:
            distances = _distances(path, shown)
            nearest = np.minimum(nearest, distances.min(axis=1))
            coverage = max(coverage, np.exp(-distances.min(axis=0)).mean())
        return float(np.sqrt(np.exp(-nearest).mean() * coverage) * self._ending(episode, path[-1]))

    def _ending(self, episode: Episode, last: np.ndarray) -> float:
        lived = min(1, len(episode) / self.shortest) if episode.terminated else 1
        if len(self.goals) < len(self.paths):
            return lived
        # The expert ends its episodes on purpose, so a crash and hovering both fall short.
        miss = _distances(last[None], np.array(self.goals)).min()
        arrived = np.exp(-miss) * (1 if episode.terminated else OTHER_ENDING)
        return float(arrived * min(1, self.longest / len(episode)) ** 0.5)

    def _features(self, episode: Episode) -> np.ndarray:
        """Of evenly spaced states, the last included."""
        steps = np.linspace(len(episode) - 1, 0, min(len(episode), MOST_STATES))[::-1].round()
        rows, pixels = self.codec.encode(episode.observations[steps.astype(int)]), self.codec.pixels
        if not pixels:
            return rows[:, self.columns].astype(float)
        numbers = np.ascontiguousarray(rows[:, pixels:]).view(np.float32)
        seen, read = self.columns[self.columns < pixels], self.columns[self.columns >= pixels]
        return np.hstack([rows[:, seen] / 255, numbers[:, read - pixels]])


def _distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    squares = np.square(first).sum(axis=1)[:, None] + np.square(second).sum(axis=1)
    return np.sqrt(np.maximum(squares - 2 * first @ second.T, 0))
