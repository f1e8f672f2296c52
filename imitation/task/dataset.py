"""The demonstrations as a run uses them: some to learn from, and some held out to judge by."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch

from imitation.data.spaces import Spaces
from imitation.data.streams import Stream
from imitation.demos.episodes import Episode
from imitation.demos.quality.takeovers import without_lead_ups
from imitation.task.buffer import DemoBuffer
from imitation.task.features import pairs_of
from imitation.task.pairs import Pairs, ShownSteps
from imitation.task.trajectories import Trajectories


@dataclass(eq=False)
class Dataset:
    """Each form is made when a method first asks for it, since it may be large."""

    episodes: Sequence[Episode]
    stride: int
    spaces: Spaces
    device: torch.device
    columns: Sequence[int] = ()
    """Of the env's observation, if `spaces` and the episodes have only some."""
    actions_are_inferred: bool = False
    reaction_steps: int = 0
    """How many steps before each takeover are not imitated."""
    avoided: "Dataset | None" = None
    """The file's poor episodes."""
    avoided_share: float = 0.0

    @cached_property
    def imitated(self) -> list[Episode]:
        return without_lead_ups(self.episodes, self.reaction_steps)

    @cached_property
    def buffer(self) -> DemoBuffer:
        return DemoBuffer(self.imitated, self.stride, self.spaces, self.device)

    @cached_property
    def pairs(self) -> Pairs:
        if not self.has_actions:
            return ShownSteps(self.buffer, self.buffer.lottery)
        return pairs_of(self.imitated, self.stride, self.spaces, self.device)

    @cached_property
    def trajectories(self) -> Trajectories:
        return Trajectories(self.episodes, self.spaces.observations, self.stride, self.columns)

    @property
    def has_actions(self) -> bool:
        return all(episode.actions is not None for episode in self.episodes)

    @property
    def has_rewards(self) -> bool:
        return all(episode.rewards is not None for episode in self.episodes)


def split(
    episodes: Sequence[Episode], share: float, at_least_one: bool
) -> tuple[list[Episode], list[Episode]]:
    """Those to learn from, and those held out. They are the same for every seed and setting.

    The share is rounded down. Where one must be held out and there is only one, its end is.
    """
    count = max(int(round(share * len(episodes), 9)), at_least_one and share > 0)
    if count == len(episodes):
        (only,) = episodes
        cut = max(1, len(only) - max(1, int(share * len(only))))
        return [only.part(0, cut)], [only.part(cut, len(only))] * (cut < len(only))
    held = set(Stream(0, "held out").shuffled(np.arange(len(episodes)))[:count].tolist())
    return (
        [episode for index, episode in enumerate(episodes) if index not in held],
        [episode for index, episode in enumerate(episodes) if index in held],
    )
