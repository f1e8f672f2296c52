"""`agent=dagger expert=person`: each round of the loop is one take at the page."""

import logging
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from imitation.agents.dagger import UNLABELLED, DAgger
from imitation.data.transitions import NOTE, Transitions
from imitation.envs.playing import Outcome
from imitation.errors import ImitationError
from imitation.experts.person.keys import PersonKeys
from imitation.experts.person.sitting import Sitting
from imitation.experts.person.takes import Takes
from imitation.runs.folder import RunFolder
from imitation.training import NestedAlgorithm

log = logging.getLogger(__name__)


class TakingOver(NestedAlgorithm):
    """The folder may have takes that the checkpoint lacks. Those are learned again first."""

    state = ("takes_learned",)

    def __init__(self, person: PersonKeys, **others: Any) -> None:
        others["expert"] = _absent
        super().__init__(**others)
        self.person, self.takes_learned = person, 0
        self.sitting: Sitting | None = None
        if isinstance(self.agent, DAgger):  # Any other agent is refused, since it asks no expert.
            self.agent.is_supervised = True
            if self.environment.num_envs > 1:
                raise ImitationError("A person watches one env. Leave out env.num_envs.")

    @cached_property
    def takes(self) -> Takes:
        return Takes(RunFolder(self.agent.context.folder or Path()).takes, self.environment)

    @property
    def finished(self) -> bool:
        return super().finished or bool(self.sitting and self.sitting.is_stopped)

    def close(self) -> None:
        super().close()
        if self.sitting:
            self.sitting.close()

    def _fine_tune(self, left: int) -> None:
        if self.takes_learned < len(self.takes) or self._seated().next_take() is not None:
            super()._fine_tune(left)

    def _collect(self, env_steps: int) -> Transitions:
        """A whole take, however long. The person's action is the label wherever they acted."""
        take, spaces = self.takes.kept[self.takes_learned], self.task.spaces
        self.takes_learned += 1
        assert take.rewards is not None and take.interventions is not None
        self.note(Outcome(float(take.rewards.sum()), len(take), bool(take.quality), {}))
        is_last = np.arange(len(take)) == len(take) - 1
        columns = {
            "observations": spaces.observations.encode(take.observations),
            "actions": spaces.actions.encode(take.actions),
            "next_observations": spaces.observations.encode(take.next_observations),
            "env_rewards": take.rewards.astype(np.float32),
            "terminated": is_last & take.terminated,
            "truncated": is_last & (not take.terminated),
            "is_demo": np.zeros(len(take), bool),
            NOTE + UNLABELLED: ~take.interventions,
        }
        return Transitions.from_columns(columns, self.device).as_rollout()

    def _seated(self) -> Sitting:
        if self.sitting is None:
            act = self.agent.final_policy.act
            self.sitting = Sitting(self.environment, self.person, self.takes, self.seed, policy=act)
            log.warning("The policy waits for you at %s", self.sitting.page.address)
        return self.sitting


def _absent(observations: list[Any]) -> list[None]:
    """A person answers only within a take."""
    return [None] * len(observations)
