"""Disturbance-based reward extrapolation (Brown et al. 2019): T-REX on ever noisier clones."""

import logging
import math
from copy import deepcopy
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from imitation.cloning import Cloning, standardize
from imitation.data.arguments import Share, Size
from imitation.demos.episodes import mean_return
from imitation.errors import ImitationError
from imitation.nets.policy import Policy
from imitation.protocols import Need, Needs
from imitation.rewards.ranking import EnsembleReward, RankingRewardModel, ordered_pairs
from imitation.task.buffer import DemoBuffer

log = logging.getLogger(__name__)


@dataclass(kw_only=True, eq=False)
class DREX(RankingRewardModel):
    name = "drex"
    reads_policy = True

    cloning_updates: Size = 1000
    noise_levels: Annotated[int, Field(ge=2)] = 10
    episodes_per_level: Size = 5
    margin: Share = 0.3

    def setup(self) -> EnsembleReward:
        levels = np.repeat(np.arange(self.noise_levels), self.episodes_per_level)
        self.pairs = level_pairs(levels, self.noise_levels, self.margin)
        if not len(self.pairs):
            raise ImitationError("No noise levels are reward_model.margin apart. Lower it.")
        if (most := len(levels) * self.context.horizon) >= self.context.steps:
            raise ImitationError(
                f"D-REX's {len(levels)} noisy episodes may take {most:,} env steps, which count "
                "towards steps. Raise steps, or lower reward_model.episodes_per_level."
            )
        return super().setup()

    @property
    def needs(self) -> Needs:
        return {Need.DEMO_ACTIONS: "reward_model=trex", Need.BOUNDED_ACTIONS: "reward_model=trex"}

    def ranked_episodes(self) -> tuple[DemoBuffer, np.ndarray]:
        clone, context = self.clone(), self.context
        groups = [
            context.play(
                clone.noisy(level / self.noise_levels, self.stream), self.episodes_per_level
            )
            for level in range(self.noise_levels)
        ]
        returns, half = [mean_return(group) or 0.0 for group in groups], len(groups) // 2
        if np.mean(returns[:half]) <= np.mean(returns[half:]):  # Only reported, never learned from.
            log.warning(
                "The clone's return does not fall as its noise rises, and D-REX relies on that. "
                "Give better demonstrations, or raise reward_model.cloning_updates."
            )
        episodes = [episode for group in groups for episode in group]
        return DemoBuffer(episodes, 1, context.spaces, context.device), self.pairs

    def clone(self) -> Policy:
        """A copy of the agent's network, so the agent itself learns nothing from this."""
        policy = deepcopy(self.context.policy)
        cloning = Cloning(policy, self.dataset, self.stream, self.compiler)
        if self.context.initial_policy is None:
            standardize(cloning.policy, self.dataset.pairs)
        cloning.fit(self.cloning_updates, self.learning_rate, anneal_to=1)
        return policy


def level_pairs(levels: np.ndarray, count: int, margin: float) -> np.ndarray:
    """Less noise is better. Levels are compared as integers, since 0.35 - 0.05 < 0.3 in floats."""
    return ordered_pairs(-levels, math.ceil(round(margin * count, 9)))
