"""Lets a learner improve any cloned policy, by a residual (Silver et al. 2018).

The learner is given another problem: its observations include the frozen clone's proposals, and
its actions are corrections to them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import torch
from torch import Tensor

from imitation.agents.base import Agent
from imitation.agents.wrappers.base_actions import BaseActions
from imitation.data.arguments import Positive, construct
from imitation.data.experience import Experience
from imitation.data.spaces import Spaces
from imitation.data.staging import drawn
from imitation.data.transitions import NOTE, Transitions
from imitation.demos.episodes import Episode
from imitation.errors import ImitationError
from imitation.nets.adoption import adopt
from imitation.nets.policies import CnnPolicy, MlpPolicy
from imitation.nets.policy import Policy
from imitation.nets.residual import ResidualPolicy, joined, with_proposals
from imitation.protocols import Metrics, Needs

PROPOSAL, NEXT_PROPOSAL = "agent/proposal", "agent/next_proposal"


def make_correction(spaces: Spaces, initial_log_std: float, state_dependent_std: bool) -> Policy:
    """It starts at zero, so that fine-tuning begins with the clone's own actions."""
    kind = CnnPolicy if spaces.observations.images else MlpPolicy
    correction = kind(spaces, initial_log_std, state_dependent_std)
    for parameter in correction.body[-1].parameters():
        torch.nn.init.zeros_(parameter)
    return correction


@dataclass(kw_only=True, eq=False)
class Residual(Agent):
    """Its own `policy` is the clone."""

    needs_plain_policy = False

    make_learner: partial[Agent]
    residual_scale: Positive = 0.2

    def __post_init__(self) -> None:
        """The clone has the outputs that the learner would have given it."""
        kind, keys = self.make_learner.func, self.make_learner.keywords
        for key in ("initial_log_std", "state_dependent_std", "replays"):
            setattr(self, key, keys.get(key, getattr(kind, key)))
        super().__post_init__()

    def start_from(self, earlier: Policy) -> None:
        adopt(self.policy, earlier.base if isinstance(earlier, ResidualPolicy) else earlier)

    def setup(self) -> None:
        clone, context, earlier = self.policy, self.context, self.context.initial_policy
        if context.spaces.discrete or not self.starts_from_clone:
            raise ImitationError(
                "This policy is fine-tuned by corrections to a clone, which needs continuous "
                "actions, and init=RUN or guidance=bc. Give those, or use agent=bc."
            )
        if self.inferred:
            raise ImitationError("There are no actions to clone. Use policy=mlp with its defaults.")
        spaces = with_proposals(context.spaces)
        start = (
            earlier.correction
            if isinstance(earlier, ResidualPolicy)
            else make_correction(spaces, 0.0, False)
        )
        self.learner = learner = construct(
            "agent",
            self.make_learner,
            context=replace(context, spaces=spaces, initial_policy=start),
            make_policy=make_correction,
            guidance=replace(self.guidance, warm_start_updates=0),
        )
        learner.policy.normalizer.read_as(clone.normalizer)
        learner.cloning_loss = self.cloning_loss  # type: ignore[method-assign]
        self.live = ResidualPolicy(clone, learner.policy, self.residual_scale)
        self.averaged = ResidualPolicy(clone, learner.final_policy, self.residual_scale)
        self.proposals = BaseActions(clone, clone.step, context.spaces.actions.size, context)
        for key in ("name", "gamma", "round_steps", "replay_size", "stochastic"):
            setattr(self, key, getattr(learner, key))
        if context.demos and context.demos.has_actions:
            # A demonstrated action is taken for a proposal that needed no correction.
            demos = self.demos
            actions, following = demos.columns["actions"], demos.following(demos.newest(), 2)[0][1]
            demos.columns |= {NOTE + PROPOSAL: actions, NOTE + NEXT_PROPOSAL: actions[following]}

    def pretrain(self) -> Metrics:
        return self.warm_start() | self.learner.pretrain()

    def clone_also(self, episodes: Sequence[Episode], updates: int) -> Metrics:
        metrics = super().clone_also(episodes, updates)
        self.learner.policy.normalizer.read_as(self.policy.normalizer)
        return metrics

    def explore(self, observations: Tensor, env_steps: int) -> Tensor:
        proposals = self.proposals.at(observations)
        corrections = self.learner.act(joined(observations, proposals), env_steps)
        return self.live.corrected(proposals, corrections)

    @torch.no_grad()
    def observe(self, next_observations: Tensor, ended: Tensor) -> dict[str, Tensor]:
        before, after = self.proposals.advance(next_observations, ended)
        return {PROPOSAL: before, NEXT_PROPOSAL: after}

    def learn(self, experience: Experience) -> Metrics:
        return self.learner.update(replace(experience, view=self.view))

    def view(self, rows: Transitions) -> Transitions:
        return replace(
            rows,
            observations=joined(rows.observations, rows.notes[PROPOSAL]),
            actions=self.live.corrections(rows.notes[PROPOSAL], rows.actions),
            next_observations=joined(rows.next_observations, rows.notes[NEXT_PROPOSAL]),
        )

    def cloning_loss(self) -> Tensor:
        """Where the clone proposes what the expert did, any correction is an error."""
        demos, count = self.demos, self.guidance.batch_size
        seen = drawn(lambda: self.view(demos[demos.draw(count, self.stream)]).observations)
        return (self.residual_scale * self.learner.policy.distribution(seen).mode()).square().mean()

    @property
    def final_policy(self) -> Policy:
        return self.averaged

    @property
    def planned_updates(self) -> int:
        return self.learner.planned_updates

    @property
    def demo_share(self) -> float:
        return self.guidance.demo_share * self.replays

    @property
    def needs(self) -> Needs:
        return {**super().needs, **self.learner.needs}

    def method(self, reward: str) -> str:
        return f"{super().method(reward)}+residual"

    def state_dict(self) -> dict[str, Any]:
        own = {"base": self.policy.state_dict(), "ahead": self.proposals.state_dict()}
        return self.learner.state_dict() | {"practice": own}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.learner.load_state_dict(state)
        self.policy.load_state_dict(state["practice"]["base"])
        self.proposals.load_state_dict(state["practice"]["ahead"])
