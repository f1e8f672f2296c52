"""What every agent shares: its policy, guidance, normalisation and annealing."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import torch
from pydantic import Field
from torch import Tensor

from imitation.agents.guidance import Guidance
from imitation.agents.inferred_actions import InferredActions
from imitation.cloning import Cloning, standardize
from imitation.data.arguments import Finite, Positive, Share, construct
from imitation.data.experience import Experience
from imitation.data.state import Stateful
from imitation.demos.episodes import Episode
from imitation.errors import ImitationError
from imitation.nets.adoption import adopt
from imitation.nets.optimizer import MovingAverage
from imitation.nets.policy import Policy
from imitation.nets.stored import StoredModule
from imitation.protocols import Context, Kept, Metrics, Named, Need, Needs
from imitation.task.buffer import DemoBuffer
from imitation.task.dataset import Dataset

Rate = Annotated[float, Field(gt=0, le=1)]


@dataclass(kw_only=True, eq=False)
class Agent(Named, Stateful, ABC):
    """A dataclass whose fields are its config keys.

    A subclass makes its networks in `setup`, lists in `state` what a checkpoint must hold, and
    writes its update rule in `learn`. It also has a `gamma`, a `round_steps` and a `replay_size`.
    """

    state: ClassVar[tuple[str, ...]] = ("policy", "average", "stream", "inferred")
    state_dependent_std: ClassVar[bool] = False
    stochastic: ClassVar[bool] = True
    """Whether it draws its actions from its policy's distribution."""
    replays: ClassVar[bool] = False
    """Whether it learns from random batches of replay."""
    reads_rewards: ClassVar[bool] = True
    needs_plain_policy: ClassVar[bool] = True
    imitates: ClassVar[bool] = True
    """As a reward model's, for an agent that reads none."""
    if TYPE_CHECKING:  # Each subclass has these as fields, constants or properties.

        @property
        def gamma(self) -> float: ...

        @property
        def round_steps(self) -> int: ...

        @property
        def replay_size(self) -> int: ...

    context: Context
    make_policy: Callable[..., Policy]
    guidance: Guidance = field(default_factory=Guidance)
    initial_log_std: Finite = -0.5
    average_rate: Rate = 1.0
    anneal_to: Share = 0.1
    observation_gain: Positive = 1.0

    def __post_init__(self) -> None:
        self.stream, self.compiler = self.context.stream, self.context.compiler
        self.policy = construct(
            "policy",
            self.make_policy,
            spaces=self.context.spaces,
            initial_log_std=self.initial_log_std,
            state_dependent_std=self.state_dependent_std,
        ).to(self.context.device)
        if self.needs_plain_policy and not self.policy.is_plain:
            raise ImitationError(
                f"agent={self.name} cannot train a policy that has a memory or samples its "
                "actions. Use agent=bc to clone it, or agent=sac to clone it and then fine-tune it."
            )
        if self.guided:
            rows = self.guidance.batch_size, self.guidance.observation_noise
            self.cloning = Cloning(self.policy, self.dataset, self.stream, self.compiler, *rows)
        if (earlier := self.context.initial_policy) is not None:
            self.start_from(earlier)
        elif self.guided:
            is_final = getattr(self, "round_steps", None) == 0
            standardize(self.policy, self.dataset.pairs, is_final)
        if self.observation_gain != 1:
            normalizer = self.policy.normalizer
            normalizer.gain = normalizer.scale.new_tensor(self.observation_gain)
        self.inferred = None
        if self.guided and self.guidance.inverse_updates_per_step and not self.dataset.has_actions:
            self.inferred = InferredActions(self.policy, self.dataset, self.context)
        self.average = MovingAverage(self.policy, self.average_rate)
        self.followers: list[MovingAverage[Any]] = [self.average]
        """Copies that hold the policy, and so must start from the clone too."""
        self.setup()

    @abstractmethod
    def setup(self) -> None: ...

    @abstractmethod
    def learn(self, experience: Experience) -> Metrics:
        """One turn. Call `self.average.update()` after changing the policy."""

    def start_from(self, earlier: Policy) -> None:
        adopt(self.policy, earlier)

    @property
    def final_policy(self) -> Policy:
        """The one that is scored and saved."""
        return self.average.network

    @property
    def kept(self) -> Kept | None:
        """If it chooses among its own policies."""
        return None

    @property
    def gains_nothing(self) -> bool:
        """Whether the rest of its offline updates can be saved."""
        return False

    @property
    def untaught_policy(self) -> Policy:
        """One that is trained alike, but never on the held-out episodes."""
        return self.final_policy

    @property
    def offline_updates(self) -> int:
        return 0

    @property
    def planned_updates(self) -> int:
        """About how many the run will make, which decides whether compiling pays."""
        return self.context.steps // 4

    @property
    def demo_share(self) -> float:
        return 0.0

    @property
    def guided(self) -> bool:
        guidance = self.guidance
        return bool(guidance.warm_start_updates or guidance.cloning_weight or self.demo_share)

    @property
    def starts_from_clone(self) -> bool:
        return self.context.initial_policy is not None or self.guidance.warm_start_updates > 0

    @property
    def dataset(self) -> Dataset:
        return self.context.require_demos("guidance=bc")

    @property
    def demos(self) -> DemoBuffer:
        return self.dataset.buffer

    @property
    def needs(self) -> Needs:
        return {Need.DEMO_ACTIONS: "guidance=none"} if self.guided else {}

    def method(self, reward: str) -> str:
        return f"{reward}+bc" if self.guided else reward

    def stored(self) -> dict[str, StoredModule]:
        return {}

    def pretrain(self) -> Metrics:
        return self.warm_start()

    def warm_start(self) -> Metrics:
        metrics: Metrics = {}
        if not self.inferred and (updates := self.guidance.warm_start_updates):
            loss = self.cloning.fit(updates, self.guidance.learning_rate, anneal_to=0)
            metrics["cloning_loss"] = loss
        self._align_followers()  # The reward model too may have given the policy its start.
        return metrics

    def clone_also(self, episodes: Sequence[Episode], updates: int) -> Metrics:
        """Goes on cloning, from these and the demonstrations."""
        dataset = replace(self.dataset, episodes=[*self.dataset.episodes, *episodes])
        # Or a target that few tries never varied is clipped.
        standardize(self.policy, dataset.pairs)
        cloning = Cloning(
            self.policy, dataset, self.stream, self.compiler, self.guidance.batch_size
        )
        loss = cloning.fit(updates, self.guidance.learning_rate, anneal_to=0)
        self._align_followers()
        return {"cloning_loss": loss}

    def _align_followers(self) -> None:
        for follower in self.followers:
            follower.update(rate=1.0)

    @torch.no_grad()
    def act(self, observations: Tensor, env_steps: int) -> Tensor:
        return self.explore(observations, env_steps)

    def explore(self, observations: Tensor, env_steps: int) -> Tensor:
        return self.policy.distribution(observations).sample(self.stream)

    def observe(self, next_observations: Tensor, ended: Tensor) -> dict[str, Tensor]:
        """Follows each `act`. The result is stored with that step, as its notes."""
        return {}

    def update(self, experience: Experience) -> Metrics:
        metrics = self.infer_actions(experience) | self.learn(experience)
        # After learning, so an on-policy agent sees a rollout as the policy that made it did.
        if not self.guided and self.context.initial_policy is None:
            self.policy.normalizer.update(experience.new_observations())
        return metrics

    def infer_actions(self, experience: Experience) -> Metrics:
        if self.inferred is None:
            return {}
        updates = math.ceil(experience.new_steps * self.guidance.inverse_updates_per_step)
        metrics = self.inferred.learn(experience.replay, updates)
        self.inferred.relabel(experience.env_steps // experience.new_steps)
        return metrics

    def update_offline(self, progress: float) -> Metrics:
        """One update of an agent whose `round_steps` is 0."""
        raise NotImplementedError

    def with_cloning(self, loss: Tensor, metrics: Metrics) -> Tensor:
        """The policy's loss plus the guidance's cloning term."""
        if not self.guidance.cloning_weight:
            return loss
        cloning = self.cloning_loss()
        metrics["cloning_loss"] = cloning.detach()
        return loss + self.guidance.cloning_weight * cloning

    def cloning_loss(self) -> Tensor:
        return self.cloning.loss()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """A checkpoint holds a residual's own state under `practice`, beside its learner's."""
        super().load_state_dict({key: state[key] for key in state if key != "practice"})

    def rate_scale(self, progress: float) -> float:
        """Falls linearly from 1 to `anneal_to` over the run."""
        return 1 + (self.anneal_to - 1) * progress
