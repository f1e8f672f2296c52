"""Reward models. Configs name them by the paths here, wherever their code lives."""

from imitation.rewards.airl import AIRL
from imitation.rewards.base import RewardModel
from imitation.rewards.constant import ConstantReward
from imitation.rewards.csil import CSIL
from imitation.rewards.density import Density
from imitation.rewards.drex import DREX
from imitation.rewards.env import EnvReward
from imitation.rewards.function import RewardFunction
from imitation.rewards.gail import GAIL
from imitation.rewards.gail_proximity import GAILProximity
from imitation.rewards.gcl import GCL
from imitation.rewards.icm import ICM
from imitation.rewards.implied import SoftValues
from imitation.rewards.mce import MCE
from imitation.rewards.ngu import NGU
from imitation.rewards.ot import OptimalTransport
from imitation.rewards.pdeil import PDEIL
from imitation.rewards.preferences import Preferences
from imitation.rewards.proximity import Proximity
from imitation.rewards.pwil import PWIL
from imitation.rewards.red import RED
from imitation.rewards.rnd import RND
from imitation.rewards.saved import SavedReward
from imitation.rewards.sqil import SQIL
from imitation.rewards.success import Success
from imitation.rewards.trex import TREX

__all__ = [
    "AIRL",
    "CSIL",
    "DREX",
    "GAIL",
    "GCL",
    "ICM",
    "MCE",
    "NGU",
    "PDEIL",
    "PWIL",
    "RED",
    "RND",
    "SQIL",
    "TREX",
    "ConstantReward",
    "Density",
    "EnvReward",
    "GAILProximity",
    "OptimalTransport",
    "Preferences",
    "Proximity",
    "RewardFunction",
    "RewardModel",
    "SavedReward",
    "SoftValues",
    "Success",
]
