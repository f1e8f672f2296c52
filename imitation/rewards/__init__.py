"""Reward models. Configs name them by the paths here, wherever their code lives."""

from imitation.rewards.base import RewardFunction, RewardModel
from imitation.rewards.constant import ConstantReward
from imitation.rewards.env import EnvReward
from imitation.rewards.gail import GAIL

__all__ = ["GAIL", "ConstantReward", "EnvReward", "RewardFunction", "RewardModel"]
