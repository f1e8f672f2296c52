"""Networks. Configs name them by the paths here, wherever their code lives."""

from imitation.nets.choosing import ChoosingPolicy
from imitation.nets.discriminators import (
    CnnDiscriminator,
    Discriminator,
    MlpDiscriminator,
    ShapedDiscriminator,
)
from imitation.nets.policies import CnnPolicy, MlpPolicy
from imitation.nets.policy import Policy
from imitation.nets.residual import ResidualPolicy
from imitation.nets.robot_policies import DiffusionPolicy, FlowPolicy, GmmPolicy, RnnPolicy

__all__ = [
    "ChoosingPolicy",
    "CnnDiscriminator",
    "CnnPolicy",
    "DiffusionPolicy",
    "Discriminator",
    "FlowPolicy",
    "GmmPolicy",
    "MlpDiscriminator",
    "MlpPolicy",
    "Policy",
    "ResidualPolicy",
    "RnnPolicy",
    "ShapedDiscriminator",
]
