"""Imitation and reward learning on gymnasium. The names in `__all__` are public."""

import warnings
from importlib import import_module
from typing import TYPE_CHECKING, Any

from imitation_hydra import clash

if TYPE_CHECKING:
    from imitation.agents import Agent
    from imitation.api import check_method, train
    from imitation.compiling import compiled
    from imitation.data.buffer import Buffer
    from imitation.data.experience import Batch, Experience
    from imitation.data.spaces import Spaces
    from imitation.data.streams import Stream
    from imitation.data.transitions import Transitions
    from imitation.demos.episodes import Episode
    from imitation.demos.reading import load_demos
    from imitation.errors import ImitationError
    from imitation.loading import LoadedReward, Run, load_policy, load_reward, load_run, load_runs
    from imitation.nets import Discriminator, MlpPolicy, Policy
    from imitation.nets.optimizer import Adam
    from imitation.protocols import Need
    from imitation.rewards import RewardFunction, RewardModel
    from imitation.rewards.adversarial import AdversarialRewardModel

__version__ = "1.2.0.dev0"

if _message := clash():
    warnings.warn(_message, stacklevel=2)

__all__ = [
    "Adam",
    "AdversarialRewardModel",
    "Agent",
    "Batch",
    "Buffer",
    "Discriminator",
    "Episode",
    "Experience",
    "ImitationError",
    "LoadedReward",
    "MlpPolicy",
    "Need",
    "Policy",
    "RewardFunction",
    "RewardModel",
    "Run",
    "Spaces",
    "Stream",
    "Transitions",
    "check_method",
    "compiled",
    "load_demos",
    "load_policy",
    "load_reward",
    "load_run",
    "load_runs",
    "train",
]

# Imported on first use, so that the command line answers without torch.
_HOMES = {
    "Adam": "nets.optimizer",
    "AdversarialRewardModel": "rewards.adversarial",
    "Agent": "agents",
    "Batch": "data.experience",
    "Buffer": "data.buffer",
    "Discriminator": "nets",
    "Episode": "demos.episodes",
    "Experience": "data.experience",
    "ImitationError": "errors",
    "LoadedReward": "loading",
    "MlpPolicy": "nets",
    "Need": "protocols",
    "Policy": "nets",
    "RewardFunction": "rewards",
    "RewardModel": "rewards",
    "Run": "loading",
    "Spaces": "data.spaces",
    "Stream": "data.streams",
    "Transitions": "data.transitions",
    "check_method": "api",
    "compiled": "compiling",
    "load_demos": "demos.reading",
    "load_policy": "loading",
    "load_reward": "loading",
    "load_run": "loading",
    "load_runs": "loading",
    "train": "api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'imitation' has no attribute {name!r}")
    return getattr(import_module(f"imitation.{_HOMES[name]}"), name)
