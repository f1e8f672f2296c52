"""Networks. Configs name them by the paths here, wherever their code lives."""

from imitation.nets.discriminators import Discriminator, MlpDiscriminator, ShapedDiscriminator
from imitation.nets.policies import MlpPolicy, Policy

__all__ = ["Discriminator", "MlpDiscriminator", "MlpPolicy", "Policy", "ShapedDiscriminator"]
