"""Behaviour cloning: supervised learning on the demonstrations, with no env steps."""

import math
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import ClassVar

from imitation.agents.base import Agent
from imitation.cloning import held_out_loss
from imitation.data.arguments import Positive, Rows, Size, Weight
from imitation.data.experience import Experience
from imitation.data.streams import Stream
from imitation.nets.optimizer import Adam
from imitation.nets.policy import CloningLoss, Policy
from imitation.protocols import Kept, Metrics, Need, Needs
from imitation.task.dataset import Dataset

JUDGEMENTS, FIRST_JUDGED = 50, 8  # On the held-out episodes: how many, and the first's update.
# Of the fall in held-out loss. A clone that gives back less has become more exact, and acts better.
MEMORISING = 0.03


@dataclass(kw_only=True, eq=False)
class BC(Agent):
    """With `refit` it learns from held-out episodes too, and a twin that does not is judged."""

    name = "bc"
    state = ("optimizer", "twin", "done", "best", "best_update", "near_best_at", "losses")
    needs_plain_policy = False
    gamma: ClassVar[float] = 0.0
    round_steps: ClassVar[int] = 0
    replay_size: ClassVar[int] = 0

    updates: Size
    batch_size: Rows = 128
    learning_rate: Positive = 1e-3
    weight_decay: Weight = 0.0
    observation_noise: Weight = 0.0
    loss: CloningLoss = "mse"
    refit: bool = True
    patience: Positive | None = 0.2

    def setup(self) -> None:
        parameters = self.policy.parameters()
        self.optimizer = Adam("cloning", parameters, self.learning_rate, self.weight_decay)
        self.stage = replace(
            self.cloning,
            batch_size=self.batch_size,
            observation_noise=self.observation_noise,
            kind=self.loss,
            optimizer=self.optimizer,
            average=self.average,
        )
        self.twin = self._make_twin() if self.refit and self.context.held_out else None
        chooses = self.context.keep == "best" and self.context.held_out
        self.best = deepcopy(self.final_policy) if chooses else None
        self.done, self.best_update, self.near_best_at = 0, 0, 0
        self.losses = dict.fromkeys(("first", "least", "last"), math.inf)

    def _make_twin(self) -> "BC":
        context = replace(self.context, held_out=None, stream=Stream(self.stream.seed(), "twin"))
        twin = replace(self, context=context, refit=False)
        for theirs, ours in zip(twin.policy.parameters(), self.policy.parameters(), strict=True):
            theirs.detach().copy_(ours)
        return twin

    def pretrain(self) -> Metrics:
        if self.twin:
            self.twin.pretrain()
        metrics = super().pretrain()
        if self.best is not None:
            self.losses["first"] = self._held_out_loss()
        return metrics

    def update_offline(self, progress: float) -> Metrics:
        if self.twin:
            self.twin.update_offline(progress)
        loss, self.done = self.stage.update(self.rate_scale(progress)), self.done + 1
        if self.best is not None and self._is_judged:
            self._keep_if_best(self.best)
        return {"cloning_loss": loss}

    @property
    def _is_judged(self) -> bool:
        """At even intervals, and also early, since a few noisy labels are soon memorised."""
        done, end = self.done, self.offline_updates
        is_early = done >= FIRST_JUDGED and done.bit_count() == 1
        return is_early or done == end or done % max(1, end // JUDGEMENTS) == 0

    def _held_out_loss(self) -> float:
        assert self.context.held_out is not None
        return held_out_loss(self.untaught_policy, self.context.held_out)

    def _keep_if_best(self, best: Policy) -> None:
        loss = self.losses["last"] = self._held_out_loss()
        if loss <= self.losses["least"]:
            best.load_state_dict(self.final_policy.state_dict())
            self.best_update, self.losses["least"] = self.done, loss
        if not self.kept:
            self.near_best_at = self.done

    @property
    def gains_nothing(self) -> bool:
        """It has been memorising for as long as it learned, and for its patience."""
        if not (self.patience and self.kept):
            return False
        return self.done - self.near_best_at >= max(self.near_best_at, self.patience * self.updates)

    @property
    def kept(self) -> Kept | None:
        """The policy of the least held-out loss, once the last one has begun to memorise."""
        first, least, last = (self.losses[each] for each in ("first", "least", "last"))
        if (
            self.best is None
            or not self.best_update
            or last - least <= MEMORISING * (first - least)
        ):
            return None
        return Kept(self.best, self.best_update, least)

    @property
    def untaught_policy(self) -> Policy:
        return (self.twin or self).final_policy

    def learn(self, experience: Experience) -> Metrics:
        raise AssertionError("With round_steps=0 the loop collects no experience.")

    @property
    def offline_updates(self) -> int:
        return self.updates

    @property
    def planned_updates(self) -> int:
        return self.offline_updates // 2  # Compiling saves less on each than on an actor-critic's.

    @property
    def guided(self) -> bool:
        return True

    @property
    def dataset(self) -> Dataset:
        shown = self.context.require_demos("agent=bc")
        return (self.refit and self.context.all_demos) or shown

    @property
    def needs(self) -> Needs:
        return {Need.DEMO_ACTIONS: "agent=sac"}

    def method(self, reward: str) -> str:
        return self.name
