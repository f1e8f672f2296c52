"""What a recipe is given besides the task's facts, and what it writes into."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from imitation.data.arguments import Count, Positive, Share, Size, Weight

NULL_IS_OFF = ("env.training_time_limit", "reward_model.memory", "reward_model.proximity_memory")
"""Only `auto` leaves these open."""


@dataclass(frozen=True, kw_only=True)
class Constants:
    """The `recipe` keys, which conf/config.yaml explains."""

    least_horizon: Size
    horizon_growth: Weight
    most_horizon: Size
    n_step_growth: Weight
    most_n_step: Size
    n_step_share: Share
    episode_horizons: Size
    arrival_margin: Positive
    most_steps: Size
    fixed_steps: Size
    least_steps: Count
    expected_steps: Size
    warm_start_updates: Count
    cloning_updates: Size
    cloning_updates_per_step: Weight
    most_cloning_updates: Size
    goal_cloning_updates: Size
    reward_updates: Size
    on_policy_reward_updates: Size
    updates_per_step: Positive
    demo_share: Share
    residual_scale: Positive
    patience: Weight
    most_observed: Size
    visit_memory: Size
    validation_steps: Size
    least_episodes: Size
    most_episodes: Size
    validation_share: Share
    clone_margin: Weight
    goal_rest: Weight
    goal_steps: Size
    goal_residual_steps: Size
    goal_residual_scale: Positive
    goal_updates_per_step: Positive
    goal_patience: Weight
    goal_validation_episodes: Size
    goal_retargeting_steps: Count
    goal_retargeting_share: Share
    style_steps: Size
    motion_gamma: Share
    motion_steps: Size
    motion_episode_steps: Size
    motion_validation_episodes: Size
    motion_rest: Weight
    robust_gamma: Share
    robust_steps: Size
    rl_horizons: Positive
    rl_gammas: tuple[Share, Share]
    rl_n_step: Size


@dataclass(frozen=True, kw_only=True)
class Method:
    """What the chosen agent, reward model and policy say of themselves, whoever wrote them."""

    defaults: Mapping[str, Any]
    """Their constructors', by key."""
    imitates: bool
    takes_steps: bool
    is_on_policy: bool
    replays_demos: bool
    reward_reads_policy: bool
    judges_by: str | None
    """The kind of success that the reward pays for, if it does."""
    chooses_samples: bool
    needs_residual: bool
    """The policy has a memory or samples, or has a residual already."""


def is_open(key: str, value: object) -> bool:
    return value == "auto" or (value is None and key not in NULL_IS_OFF)


class Draft:
    def __init__(self, keys: Mapping[str, Any]) -> None:
        self.name, self.asked = "", keys
        self.values: dict[str, Any] = {}
        self.reasons: dict[str, str] = {}

    def __getitem__(self, key: str) -> Any:
        """None for a key that this method does not have."""
        return self.values.get(key, self.asked.get(key))

    def is_open(self, key: str) -> bool:
        return key in self.asked and key not in self.values and is_open(key, self.asked[key])

    def choose(self, values: Mapping[str, Any], why: str = "") -> None:
        """Of those keys that the method has, and that nobody has set."""
        for key in filter(self.is_open, values):
            self.values[key], self.reasons[key] = values[key], why

    def overrule(self, values: Mapping[str, Any], why: str) -> None:
        """No other value could work. A user who asked for one is refused."""
        for key, value in values.items():
            if key in self.asked and self[key] != value:
                self.values[key], self.reasons[key] = value, why
