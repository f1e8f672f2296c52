"""Lets an actor-critic improve any cloned policy, by learning a residual (Silver et al. 2018).

The agent's problem becomes one whose observations include the clone's proposals, and whose actions
are the corrections. Only this file knows of that.
"""

from dataclasses import replace

import torch
from torch import Tensor

from imitation.agents.lookahead import Lookahead
from imitation.data.buffer import Buffer
from imitation.data.staging import drawn
from imitation.data.state import Stateful
from imitation.data.transitions import NOTE, Transitions
from imitation.nets.policies import CnnPolicy, MlpPolicy
from imitation.nets.policy import Policy
from imitation.nets.residual import ResidualPolicy, joined, with_proposals
from imitation.protocols import Context

PROPOSAL, NEXT_PROPOSAL = "agent/proposal", "agent/next_proposal"


def make_correction(base: Policy, initial_log_std: float, state_dependent_std: bool) -> Policy:
    """It starts at zero, so that practice begins with the clone's own actions."""
    kind = CnnPolicy if base.spaces.observations.images else MlpPolicy
    correction = kind(with_proposals(base.spaces), initial_log_std, state_dependent_std)
    for parameter in correction.body[-1].parameters():
        torch.nn.init.zeros_(parameter)
    return correction.to(base.normalizer.shift.device)


class Practice(Stateful):
    state = ("base", "ahead")

    def __init__(self, policy: ResidualPolicy, context: Context) -> None:
        self.policy, self.base, self.stream = policy, policy.base, context.stream
        self.ahead = Lookahead(self.base, self.base.step, context.spaces.actions.size, context)

    def standardize(self) -> None:
        """The correction reads an observation as the clone does."""
        self.policy.correction.normalizer.read_as(self.base.normalizer)

    def note_proposals_in(self, demos: Buffer) -> None:
        """A demonstrated action is taken for a proposal that needed no correction."""
        actions, following = demos.columns["actions"], demos.following(demos.newest(), 2)[0][1]
        demos.columns |= {NOTE + PROPOSAL: actions, NOTE + NEXT_PROPOSAL: actions[following]}

    def propose(self, observations: Tensor) -> Tensor:
        """What the correction sees."""
        return joined(observations, self.ahead.at(observations))

    def corrected(self, corrections: Tensor) -> Tensor:
        return self.policy.corrected(self.ahead.outputs, corrections)

    def observe(self, next_observations: Tensor, ended: Tensor) -> dict[str, Tensor]:
        before, after = self.ahead.advance(next_observations, ended)
        return {PROPOSAL: before, NEXT_PROPOSAL: after}

    def view(self, rows: Transitions) -> Transitions:
        return replace(
            rows,
            observations=joined(rows.observations, rows.notes[PROPOSAL]),
            actions=self.policy.corrections(rows.notes[PROPOSAL], rows.actions),
            next_observations=joined(rows.next_observations, rows.notes[NEXT_PROPOSAL]),
        )

    def cloning_loss(self, demos: Buffer, count: int) -> Tensor:
        """Where the clone proposes what the expert did, any correction is an error."""
        seen = drawn(lambda: self.view(demos[demos.draw(count, self.stream)]).observations)
        return (
            (self.policy.scale * self.policy.correction.distribution(seen).mode()).square().mean()
        )
