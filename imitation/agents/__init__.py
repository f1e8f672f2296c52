"""Update rules. Configs name them by the paths here, wherever their code lives."""

from imitation.agents.base import Agent
from imitation.agents.bc import BC
from imitation.agents.guidance import Guidance
from imitation.agents.ppo import PPO
from imitation.agents.sac import SAC

__all__ = ["BC", "PPO", "SAC", "Agent", "Guidance"]
