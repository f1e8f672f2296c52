"""Imitation and reward learning on gymnasium. The names in `__all__` are public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from imitation.agents import Agent
    from imitation.data.transitions import Transitions
    from imitation.demos.episodes import Episode
    from imitation.demos.reading import load_demos
    from imitation.errors import ImitationError
    from imitation.loading import load_policy, load_reward
    from imitation.nets import Discriminator, Policy
    from imitation.rewards import RewardFunction, RewardModel

__version__ = "0.1.0"

__all__ = [
    "Agent",
    "Discriminator",
    "Episode",
    "ImitationError",
    "Policy",
    "RewardFunction",
    "RewardModel",
    "Transitions",
    "load_demos",
    "load_policy",
    "load_reward",
]

# Imported on first use, so that the command line answers without torch.
_HOMES = {
    "Agent": "agents",
    "Discriminator": "nets",
    "Episode": "demos.episodes",
    "ImitationError": "errors",
    "Policy": "nets",
    "RewardFunction": "rewards",
    "RewardModel": "rewards",
    "Transitions": "data.transitions",
    "load_demos": "demos.reading",
    "load_policy": "loading",
    "load_reward": "loading",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'imitation' has no attribute {name!r}")
    return getattr(import_module(f"imitation.{_HOMES[name]}"), name)
