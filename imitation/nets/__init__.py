"""Networks. Configs name them by the paths here, wherever their code lives."""

from imitation.nets.discriminators import (
    CnnDiscriminator,
    Discriminator,
    MlpDiscriminator,
    ShapedDiscriminator,
)
from imitation.nets.policies import CnnPolicy, MlpPolicy, Policy

__all__ = [
    "CnnDiscriminator",
    "CnnPolicy",
    "Discriminator",
    "MlpDiscriminator",
    "MlpPolicy",
    "Policy",
    "ShapedDiscriminator",
]
