"""All that agents and reward models know of the run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

import torch
from torch import Tensor

from imitation.compiling import Compiler
from imitation.data.spaces import Spaces
from imitation.data.streams import Stream
from imitation.demos.episodes import Episode
from imitation.envs import Environment
from imitation.errors import MissingDemosError
from imitation.goals.goal import Goal
from imitation.nets.discriminators import Discriminator
from imitation.nets.policy import Policy
from imitation.task.dataset import Dataset
from imitation.task.pairs import Pairs
from imitation.task.reaching import Shown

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
    demos: Dataset | None
    compiler: Compiler
    initial_policy: Policy | None = None
    """That of an earlier run, to start from."""
    environment: Environment | None = None
    expert: Callable[[list[Any]], Any] | None = None
    """From observations to its actions, all in the env's own terms."""
    folder: Path | None = None
    """The run's, for what must be saved at once and cannot wait for a checkpoint."""
    held_out: Pairs | None = None
    all_demos: Dataset | None = None
    """With the episodes that are held out of `demos`."""
    keep: Literal["best", "last"] = "last"
    shown: Shown | None = None
    goal: Goal | None = None

    def require_demos(self, user: str) -> Dataset:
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
    has_plain_policy: bool
    """Whether the agent acts by that policy's distribution alone."""
    make_discriminator: Callable[..., Discriminator]
    play: Callable[[Callable[[Any], Any], int], list[Episode]]
    """Plays whole episodes of a batched actor, in the env's own terms. They count as env steps."""
    demo_rows_in_batches: bool
    """Whether the agent will ask for the reward of demonstration rows."""
    heed_signals: Callable[[], None] = lambda: None
    """Call it while waiting for a person, so that the run can be stopped meanwhile."""

    def make_encoder(self, size: int, **keys: Any) -> Discriminator:
        """The network that the `discriminator` group configures, with `size` outputs."""
        return self.make_discriminator(outputs=size, **keys)


class Kept(NamedTuple):
    """The policy that a run would end with, and the time at which it was the agent's."""

    policy: Policy
    step: int
    held_out_loss: float | None = None
    """Where the policy has learned from the held-out episodes: that of its twin, which has not."""
