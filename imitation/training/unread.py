"""Keys that a user set and that the run would ignore, which would void an ablation."""

import logging
from collections.abc import Iterator, Sequence

import torch

from imitation.compiling import is_users
from imitation.errors import ImitationError
from imitation.protocols import Need
from imitation.runs.settings import values_by_key
from imitation.training.algorithm import NestedAlgorithm

log = logging.getLogger(__name__)

WHILE_LEARNING = ("gradient_penalty", "random_shift")
"""Keys of a discriminator that do nothing unless the reward model applies them."""


class UnreadKeys:
    def __init__(self, algorithm: NestedAlgorithm, overrides: Sequence[str]) -> None:
        self.algorithm = algorithm
        self.given = values_by_key(each.lstrip("+") for each in overrides if "=" in each)
        keys = [key for key in WHILE_LEARNING if self._is_on(f"discriminator.{key}")]
        self.pending, self.initial = keys, self._weights() if keys else []

    def warnings(self) -> Iterator[str]:
        """About whole groups. A sweep may well give them to a control that has no use for them."""
        algorithm = self.algorithm
        if algorithm.offline and "steps" in self.given:
            yield f"{algorithm.method} takes no env steps, and ignores steps=. Set agent.updates."
        if algorithm.reward_model.gives_policy and "steps" in self.given:
            yield f"{algorithm.method} plans its policy without env steps, and ignores steps=."
        if "expert" in self.given and Need.EXPERT not in algorithm.agent.needs:
            yield f"{algorithm.method} asks no expert, and ignores expert=. Use agent=dagger."
        chosen = self.given.get("guidance"), self.given.get("reward_model"), algorithm.method
        if chosen == ("none", None, "gail+proximity"):  # In release 1.0 this meant GAIL.
            yield (
                "guidance=none keeps the default's proximity reward, which can teach an unguided "
                "agent to stand still. For GAIL as published, use experiment=gail."
            )
        if not algorithm.rewarded and self.given.get("reward_model", "env") != "env":
            reason = "takes no env steps" if algorithm.offline else "reads no reward"
            yield f"{algorithm.method} {reason}, and ignores {self._of('reward_model')}"
        elif not algorithm.discriminators and (unread := self._of("discriminator")):
            yield f"{algorithm.method} has no discriminator, and ignores {unread}"

    def refuse_before_training(self) -> None:
        algorithm = self.algorithm
        for key, value in algorithm.imposed.items():
            if self.given.get(f"discriminator.{key}", str(value)) != str(value):
                self._refuse(key)
        if self.pending and not algorithm.discriminators and is_users(algorithm.reward_model):
            self._refuse(self.pending[0])

    def refuse_once_trained(self) -> None:
        """A network whose weights have moved without a key being read never will read it."""
        if self.pending and not all(map(torch.equal, self.initial, self._weights())):
            keys, self.pending = self.pending, []
            read = {key for each in self.algorithm.discriminators for key in each.keys_read}
            if "gradient_penalty" in set(keys) - read:
                self._refuse("gradient_penalty")
            if "random_shift" in set(keys) - read:  # It is often set for the policy and all else.
                log.warning("%s ignores discriminator.random_shift.", self.algorithm.method)

    def _refuse(self, key: str) -> None:
        raise ImitationError(
            f"reward_model={self.algorithm.reward_model.name} never reads discriminator.{key}, so "
            "setting it would change nothing. Leave it out."
        )

    def _is_on(self, key: str) -> bool:
        try:
            return float(self.given.get(key, 0)) != 0
        except ValueError:  # An interpolation.
            return True

    def _of(self, group: str) -> str:
        return " ".join(f"{k}={v}" for k, v in self.given.items() if k.partition(".")[0] == group)

    def _weights(self) -> list[torch.Tensor]:
        networks = self.algorithm.discriminators
        return [weight.detach().clone() for each in networks for weight in each.parameters()]
