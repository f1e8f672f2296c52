"""Networks. Configs name them by the paths here, wherever their code lives."""

from imitation.nets.choosing import ChoosingPolicy as ChoosingPolicy
from imitation.nets.discriminators import CnnDiscriminator as CnnDiscriminator
from imitation.nets.discriminators import Discriminator as Discriminator
from imitation.nets.discriminators import MlpDiscriminator as MlpDiscriminator
from imitation.nets.discriminators import ShapedDiscriminator as ShapedDiscriminator
from imitation.nets.policies import CnnPolicy as CnnPolicy
from imitation.nets.policies import MlpPolicy as MlpPolicy
from imitation.nets.policy import Policy as Policy
from imitation.nets.residual import ResidualPolicy as ResidualPolicy
from imitation.nets.robot_policies import DiffusionPolicy as DiffusionPolicy
from imitation.nets.robot_policies import FlowPolicy as FlowPolicy
from imitation.nets.robot_policies import GmmPolicy as GmmPolicy
from imitation.nets.robot_policies import RnnPolicy as RnnPolicy
