"""The `schedule` and `selection` keys, which conf/config.yaml explains."""

from dataclasses import dataclass
from typing import Literal

from imitation.data.arguments import Count, ProperShare, Share, Size, Weight


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """Intervals count env steps, or updates if the agent takes none."""

    log_every: Size
    evaluate_every: Size
    checkpoint_every: Size
    video_every: Size | None
    episodes: Size
    final_episodes: Size


@dataclass(frozen=True, kw_only=True)
class SelectionKeys:
    by: Literal["closeness", "inferred_success", "success"]
    stop: bool
    episodes: Count
    episode_steps: Count
    least_steps: Count
    interval: Size
    interval_share: Share
    rest: Weight
    rest_after_loss: Weight
    margin: Weight
    depth: ProperShare
    enough: Weight
    gain: Weight
    patience: Weight
    patience_share: Weight
