"""Making envs, stepping them, and their state. Configs name wrappers by the paths here."""

from imitation.envs.absent import NoEnvironment
from imitation.envs.making import Environment
from imitation.envs.wrappers import (
    ActionNoise,
    ActionRepeat,
    DropFallPenalty,
    FreshWorld,
    GridCodes,
    RewardScale,
)

__all__ = [
    "ActionNoise",
    "ActionRepeat",
    "DropFallPenalty",
    "Environment",
    "FreshWorld",
    "GridCodes",
    "NoEnvironment",
    "RewardScale",
]
