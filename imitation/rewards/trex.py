"""Trajectory-ranked reward extrapolation (Brown et al. 2019)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from imitation.data.arguments import Finite
from imitation.demos.episodes import mean_return
from imitation.errors import ImitationError
from imitation.rewards.ranking import EnsembleReward, RankingRewardModel, ordered_pairs
from imitation.task.buffer import DemoBuffer


@dataclass(kw_only=True, eq=False)
class TREX(RankingRewardModel):
    name = "trex"

    ranks: Sequence[Finite] | None = None

    def setup(self) -> EnsembleReward:
        ensemble, episodes = super().setup(), self.demos.episodes
        if self.ranks is None and not self.dataset.has_rewards:
            raise ImitationError(
                "reward_model=trex ranks episodes by their returns, and these have no rewards. "
                "Give reward_model.ranks=[...], one number an episode, higher for better."
            )
        ranks = [mean_return([e]) for e in episodes] if self.ranks is None else self.ranks
        if len(ranks) != len(episodes):
            raise ImitationError(
                f"reward_model.ranks has {len(ranks)} numbers for {len(episodes)} episodes. "
                "Give one an episode."
            )
        self.pairs = ordered_pairs(np.array(ranks))
        if not len(self.pairs):
            raise ImitationError(
                f"reward_model=trex needs episodes of different rank, and got {len(episodes)} of "
                "one rank. Give more with demos.episodes or demos.path, or use reward_model=drex."
            )
        return ensemble

    def ranked_episodes(self) -> tuple[DemoBuffer, np.ndarray]:
        return self.demos, self.pairs
