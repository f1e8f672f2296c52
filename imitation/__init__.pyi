# The public names. Type checkers read this file, and so does __init__.py.
from .agents import Agent as Agent
from .api import check_method as check_method
from .api import train as train
from .compiling import compiled as compiled
from .data.buffer import Buffer as Buffer
from .data.experience import Batch as Batch
from .data.experience import Experience as Experience
from .data.spaces import Spaces as Spaces
from .data.streams import Stream as Stream
from .data.transitions import Transitions as Transitions
from .demos.episodes import Episode as Episode
from .demos.reading import load_demos as load_demos
from .errors import ImitationError as ImitationError
from .loading import LoadedReward as LoadedReward
from .loading import Run as Run
from .loading import load_policy as load_policy
from .loading import load_reward as load_reward
from .loading import load_run as load_run
from .loading import load_runs as load_runs
from .nets import Discriminator as Discriminator
from .nets import MlpPolicy as MlpPolicy
from .nets import Policy as Policy
from .nets.optimizer import Adam as Adam
from .protocols import Need as Need
from .rewards import RewardFunction as RewardFunction
from .rewards import RewardModel as RewardModel
from .rewards.gail import AdversarialRewardModel as AdversarialRewardModel

__version__: str
__all__: list[str]
