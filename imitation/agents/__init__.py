"""Update rules. Configs name them by the paths here, wherever their code lives."""

from imitation.agents.base import Agent
from imitation.agents.bc import BC
from imitation.agents.bco import BCO
from imitation.agents.choice import Choice
from imitation.agents.dagger import DAgger
from imitation.agents.dqn import DQN
from imitation.agents.guidance import Guidance
from imitation.agents.iq import IQ
from imitation.agents.ppo import PPO
from imitation.agents.r2d2 import R2D2
from imitation.agents.sac import SAC
from imitation.agents.td3 import DDPG, TD3

__all__ = [
    "BC",
    "BCO",
    "DDPG",
    "DQN",
    "IQ",
    "PPO",
    "R2D2",
    "SAC",
    "TD3",
    "Agent",
    "Choice",
    "DAgger",
    "Guidance",
]
