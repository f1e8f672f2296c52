"""Update rules. Configs name them by the paths here, wherever their code lives."""

from imitation.agents.base import Agent as Agent
from imitation.agents.bc import BC as BC
from imitation.agents.bco import BCO as BCO
from imitation.agents.dagger import DAgger as DAgger
from imitation.agents.dqn import DQN as DQN
from imitation.agents.guidance import Guidance as Guidance
from imitation.agents.iq import IQ as IQ
from imitation.agents.ppo import PPO as PPO
from imitation.agents.r2d2 import R2D2 as R2D2
from imitation.agents.sac import SAC as SAC
from imitation.agents.td3 import DDPG as DDPG
from imitation.agents.td3 import TD3 as TD3
from imitation.agents.wrappers.best_of_n import Choice as Choice
