"""Demonstrations as a buffer, encoded exactly as the agent's own steps are."""

from collections.abc import Sequence

import numpy as np
import torch

from imitation.data.buffer import Buffer
from imitation.data.spaces import Spaces
from imitation.data.streams import Stream
from imitation.demos.episodes import Episode
from imitation.errors import ImitationError
from imitation.task.features import encoded
from imitation.task.lottery import Lottery


class DemoBuffer(Buffer):
    """Every `stride`-th transition of each episode. A step with no next observation is none."""

    def __init__(
        self, episodes: Sequence[Episode], stride: int, spaces: Spaces, device: torch.device
    ) -> None:
        if not any(episode.num_transitions for episode in episodes):
            raise ImitationError(
                "No step of the demonstrations has a next observation. Give longer episodes."
            )
        self.episodes = episodes
        self.lengths = np.array([len(range(0, e.num_transitions, stride)) for e in episodes])
        super().__init__(int(self.lengths.sum()), 1, device, spaces.observations.frames)
        for episode in episodes:
            if episode.num_transitions:
                self.add_rows(_columns(episode, stride, spaces))
        self.starts = self.lengths.cumsum() - self.lengths
        self.lottery = Lottery.of(episodes, self.lengths)
        self._termination_rate = sum(e.terminated for e in episodes) / sum(map(len, episodes))

    def draw(self, count: int, stream: Stream, window: int | None = None) -> np.ndarray:
        return super().draw(count, stream, window) if window else self.lottery.draw(count, stream)

    @property
    def endings(self) -> np.ndarray:
        """The last row of each episode that terminated. A file often lacks the very last step."""
        terminated = np.array([episode.terminated for episode in self.episodes])
        return (self.starts + self.lengths - 1)[terminated & (self.lengths > 0)]

    def termination_rate(self, window: int | None = None) -> float:
        """Counted before thinning, which may keep all of the last steps or none."""
        return self._termination_rate


def _columns(episode: Episode, stride: int, spaces: Spaces) -> dict[str, np.ndarray]:
    kept = np.arange(0, episode.num_transitions, stride)
    observations = encoded(episode.observations[kept], spaces)
    next_observations = encoded(episode.next_observations[kept], spaces)
    actions = np.zeros((len(kept), spaces.actions.size), np.float32)
    if episode.actions is not None:
        actions = spaces.actions.encode(episode.actions[kept])
    rewards = np.zeros(len(kept)) if episode.rewards is None else episode.rewards[kept]
    terminated = (kept == len(episode) - 1) & episode.terminated
    # An n-step return must stop wherever the following row is not the next step.
    jumps = (next_observations[:-1] != observations[1:]).any(axis=1) | (stride > 1)
    return {
        "observations": observations,
        "actions": actions,
        "next_observations": next_observations,
        "env_rewards": rewards.astype(np.float32),
        "terminated": terminated,
        "truncated": np.append(jumps, True) & ~terminated,
        "is_demo": np.ones(len(kept), dtype=bool),
    }
