"""Making envs, stepping them, and their state. Configs name wrappers by the paths here."""

from imitation.envs.absent import NoEnvironment as NoEnvironment
from imitation.envs.making import Environment as Environment
from imitation.envs.wrappers import ActionNoise as ActionNoise
from imitation.envs.wrappers import ActionRepeat as ActionRepeat
from imitation.envs.wrappers import DropFallPenalty as DropFallPenalty
from imitation.envs.wrappers import FreshWorld as FreshWorld
from imitation.envs.wrappers import GridCodes as GridCodes
from imitation.envs.wrappers import RewardScale as RewardScale
