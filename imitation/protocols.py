"""All that the loop knows of agents and reward models, and all that they know of the run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, Protocol

import torch
from torch import Tensor

from imitation.compiling import Compiler
from imitation.data.buffer import Buffer
from imitation.data.experience import Experience, Reward
from imitation.data.spaces import Spaces
from imitation.data.streams import Stream
from imitation.data.transitions import Transitions
from imitation.demos.episodes import Episode
from imitation.demos.lessons import Lessons
from imitation.demos.pace import Pace
from imitation.demos.pairs import Pairs
from imitation.envs import Environment
from imitation.errors import MissingDemosError
from imitation.nets.discriminators import Discriminator
from imitation.nets.encoders import Encoder
from imitation.nets.policy import Policy
from imitation.nets.stored import StoredModule

Metrics = dict[str, float | Tensor]
"""A tensor holds one number, which is read once a turn."""


class Named:
    """`name` stands in the console and in reports. By default it is the class's, in lower case."""

    name: ClassVar[str]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.name = vars(cls).get("name", cls.__name__.lower())


class Need(Enum):
    """What an updater cannot work without. Unmet needs are refused before training."""

    DEMO_ACTIONS = auto()
    DEMO_REWARDS = auto()
    BOUNDED_ACTIONS = auto()
    CONTINUOUS_ACTIONS = auto()
    DISCRETE_ACTIONS = auto()
    LOG_PROBS = auto()
    REPLAY = auto()
    EXPERT = auto()


Needs = Mapping[Need, str]
"""Each need, with the override that would do away with it."""


@dataclass(frozen=True, kw_only=True)
class Context:
    """What is only known at run time."""

    spaces: Spaces
    num_envs: int
    steps: int
    """The most that the run takes. It may stop sooner."""
    horizon: int
    """The most steps that a training episode has."""
    device: torch.device
    stream: Stream
    demos: Lessons | None
    compiler: Compiler
    pace: Pace | None = None
    """That of the demonstrations, if the run imitates them."""
    initial_policy: Policy | None = None
    """That of an earlier run, to start from."""
    environment: Environment | None = None
    expert: Callable[[list[Any]], Any] | None = None
    """From observations to its actions, all in the env's own terms."""
    folder: Path | None = None
    """The run's, for what must be saved at once and cannot wait for a checkpoint."""
    reward_reads_policy: bool = False
    held_out: Pairs | None = None
    all_demos: Lessons | None = None
    """With the episodes that are held out of `demos`."""
    keep: Literal["best", "last"] | None = None

    @property
    def has_goal(self) -> bool:
        """Whether the task is to hit something, which takes precision."""
        return self.environment is not None and self.environment.has_goal

    def require_demos(self, user: str) -> Lessons:
        if self.demos is None:
            raise MissingDemosError(
                f"{user} needs demonstrations, and none are bundled for this env. "
                "Give demos.path=FILE."
            )
        return self.demos


@dataclass(frozen=True, kw_only=True)
class RewardContext(Context):
    gamma: float
    policy: Policy
    """The live policy, which the agent keeps changing."""
    make_discriminator: Callable[..., Discriminator]
    play: Callable[[Callable[[Any], Any], int], list[Episode]]
    """Plays whole episodes of a batched actor, in the env's own terms. They count as env steps."""
    demo_rows_in_batches: bool
    """Whether the agent will ask for the reward of demonstration rows."""
    heed_signals: Callable[[], None] = lambda: None
    """Call it while waiting for a person, so that the run can be stopped meanwhile."""

    def make_encoder(self, size: int, **keys: Any) -> Encoder:
        """The network that the `discriminator` group configures, with `size` outputs."""
        return self.make_discriminator(outputs=size, **keys)


class Kept(NamedTuple):
    """The policy that a run would end with, and the time at which it was the agent's."""

    policy: Policy
    step: int
    held_out_loss: float | None = None
    """Where the policy has learned from the held-out episodes: that of its twin, which has not."""


class Updater(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def needs(self) -> Needs: ...

    @property
    def replay_size(self) -> int:
        """How many of the newest transitions it reads."""

    def pretrain(self) -> Metrics: ...

    def stored(self) -> dict[str, StoredModule]:
        """The rewards to save with the run, by file name."""

    def state_dict(self) -> dict[str, Any]: ...

    def load_state_dict(self, state: dict[str, Any]) -> None: ...


class AgentUpdater(Updater, Protocol):
    @property
    def gamma(self) -> float: ...

    @property
    def round_steps(self) -> int:
        """Env steps between its turns. 0 if it learns without the env."""

    @property
    def offline_updates(self) -> int:
        """If it learns without the env: how often the run calls `update_offline`."""

    @property
    def planned_updates(self) -> int:
        """About how many the run will make. It decides whether compiling pays."""

    @property
    def stochastic(self) -> bool:
        """Whether it draws its actions from its policy's distribution."""

    @property
    def replays(self) -> bool:
        """Whether it learns from random batches of replay."""

    @property
    def reads_rewards(self) -> bool:
        """If not, the reward model never takes a turn."""

    @property
    def demo_share(self) -> float:
        """The share of demonstration rows in its batches."""

    @property
    def policy(self) -> Policy:
        """The policy that collects."""

    @property
    def final_policy(self) -> Policy:
        """The policy that is scored and saved."""

    @property
    def kept(self) -> Kept | None:
        """If it chooses among its own policies."""

    @property
    def untaught_policy(self) -> Policy:
        """One that is trained alike, but never on the held-out episodes."""

    def method(self, reward: str) -> str:
        """What to call training with this reward, such as `gail+bc`."""

    def act(self, observations: Tensor, env_steps: int) -> Tensor: ...

    def observe(self, next_observations: Tensor, ended: Tensor) -> dict[str, Tensor]:
        """Follows each `act`. The result is stored with that step, as its notes."""

    def update(self, experience: Experience) -> Metrics: ...

    def update_offline(self, progress: float) -> Metrics: ...


class RewardUpdater(Updater, Reward, Protocol):
    @property
    def gives_policy(self) -> bool:
        """Whether its pretraining also yields the final policy, so that no round follows."""

    def annotate(self, rollout: Transitions) -> dict[str, Tensor]:
        """Sees each transition once, in time order. The result is stored as its notes."""

    def take_turn(self, replay: Buffer, rollout: Transitions) -> Metrics:
        """Learn, if it is time to, and follow the returns of the rollout just stored."""
