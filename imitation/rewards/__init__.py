"""Reward models. Configs name them by the paths here, wherever their code lives."""

from imitation.rewards.airl import AIRL as AIRL
from imitation.rewards.base import RewardModel as RewardModel
from imitation.rewards.constant import ConstantReward as ConstantReward
from imitation.rewards.csil import CSIL as CSIL
from imitation.rewards.density import Density as Density
from imitation.rewards.drex import DREX as DREX
from imitation.rewards.env import EnvReward as EnvReward
from imitation.rewards.function import RewardFunction as RewardFunction
from imitation.rewards.gail import GAIL as GAIL
from imitation.rewards.gail_proximity import GAILProximity as GAILProximity
from imitation.rewards.gcl import GCL as GCL
from imitation.rewards.icm import ICM as ICM
from imitation.rewards.implied import SoftValues as SoftValues
from imitation.rewards.mce import MCE as MCE
from imitation.rewards.ngu import NGU as NGU
from imitation.rewards.ot import OptimalTransport as OptimalTransport
from imitation.rewards.pdeil import PDEIL as PDEIL
from imitation.rewards.preferences import Preferences as Preferences
from imitation.rewards.proximity import Proximity as Proximity
from imitation.rewards.pwil import PWIL as PWIL
from imitation.rewards.red import RED as RED
from imitation.rewards.rnd import RND as RND
from imitation.rewards.saved import SavedReward as SavedReward
from imitation.rewards.sqil import SQIL as SQIL
from imitation.rewards.success import Success as Success
from imitation.rewards.trex import TREX as TREX
