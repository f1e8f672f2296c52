"""Best-of-N: a learned critic chooses among the chunks that a frozen clone samples.

IBRL (Hu et al. 2023) chooses so between two policies, and EMaQ (Ghasemipour et al. 2021) among the
samples of one. Every action is still the clone's, so a poor critic can do little harm.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar

import numpy as np
import torch
from pydantic import Field
from torch import Tensor
from torch.nn import functional

from imitation.agents.base import Agent, Rate
from imitation.agents.reward_scale import RewardScale
from imitation.agents.wrappers.base_actions import BaseActions
from imitation.compiling import compiled
from imitation.data.arguments import Count, Positive, ProperShare, Rows, Size, Width
from imitation.data.buffer import Buffer
from imitation.data.experience import Batch, Experience
from imitation.data.transitions import NOTE, Transitions
from imitation.errors import ImitationError
from imitation.nets.adoption import adopt
from imitation.nets.choosing import ChoosingPolicy
from imitation.nets.optimizer import Adam, MovingAverage
from imitation.nets.policy import Policy
from imitation.nets.robot_policies import RobotPolicy
from imitation.nets.windows import Span
from imitation.protocols import Metrics

DECIDES, DECISION, NEXT_DECISION = "agent/decides", "agent/decision", "agent/next_decision"
MOST_ENDINGS = 256


@dataclass(kw_only=True, eq=False)
class Choice(Agent):
    name = "choice"
    state: ClassVar[tuple[str, ...]] = (
        *("chooser", "critic", "optimizer", "ahead", "reward_scale", "updates"),
    )
    stochastic = False
    needs_plain_policy = False

    gamma: ProperShare
    candidates: Span = 8
    critic_hidden_sizes: Annotated[Sequence[Width], Field(min_length=1)] = (128, 128)
    learning_rate: Positive = 1e-3
    batch_size: Rows = 256
    tau: Rate = 0.02
    reward_memory: Size = 300
    round_steps: Size = 256
    updates_per_step: Positive = 0.03
    start_steps: Count = 2000
    replay_size: Size = 1_000_000

    def start_from(self, earlier: Policy) -> None:
        adopt(self.policy, earlier.base if isinstance(earlier, ChoosingPolicy) else earlier)

    def setup(self) -> None:
        clone, earlier = self.policy, self.context.initial_policy
        samples = isinstance(clone, RobotPolicy) and clone.noise_size
        if not (samples and self.starts_from_clone) or self.inferred:
            raise ImitationError(
                "agent=choice chooses among a clone's samples. It needs policy=flow, diffusion or "
                "gmm, and init=RUN or guidance=bc with demonstrated actions. Or use agent=sac."
            )
        assert isinstance(clone, RobotPolicy)
        self.chooser = ChoosingPolicy(clone, self.candidates, self.critic_hidden_sizes)
        self.critic = self.chooser.to(self.context.device).critic
        if isinstance(earlier, ChoosingPolicy):
            self._go_on_from(earlier)
        elif self.context.demos:
            pairs = self.context.demos.pairs
            self.chooser.aim_at(pairs[pairs.starts[1:][:MOST_ENDINGS] - 1][0])
        self.optimizer = Adam("critic", self.critic.parameters(), self.learning_rate)
        self.target = MovingAverage(self.critic, self.tau)
        self.chooser.critic = self.target.network  # It is the steadier of the two.
        self.widths = [self.context.spaces.actions.size, 1, self.chooser.decision_size]
        self.ahead = BaseActions(self.chooser, self._step, sum(self.widths), self.context)
        self.updates, self.reward_scale = 0, RewardScale(self.gamma, self.reward_memory)

    def _go_on_from(self, earlier: ChoosingPolicy) -> None:
        if earlier.hidden_sizes != self.chooser.hidden_sizes:
            sizes = ",".join(map(str, earlier.hidden_sizes))
            raise ImitationError(
                f"The policy of init= has another critic. Give agent.critic_hidden_sizes=[{sizes}]."
            )
        self.chooser.load_state_dict(earlier.state_dict())

    @property
    def final_policy(self) -> Policy:
        return self.chooser

    @property
    def planned_updates(self) -> int:
        return int((self.context.steps - self.start_steps) * self.updates_per_step)

    def explore(self, observations: Tensor, env_steps: int) -> Tensor:
        return self.ahead.at(observations)[:, : self.widths[0]].clone()

    @torch.no_grad()
    def observe(self, next_observations: Tensor, ended: Tensor) -> dict[str, Tensor]:
        before, after = self.ahead.advance(next_observations, ended)
        (_, decides, decision), (*_, following) = (x.split(self.widths, 1) for x in (before, after))
        return {DECIDES: decides[:, 0] > 0, DECISION: decision, NEXT_DECISION: following}

    def _step(self, observations: Tensor, memory: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
        """Each row's action, whether it is the first of a chunk, and if so the decision."""
        decides = self.chooser.base.is_due(memory)
        decisions = noise.new_zeros(len(noise), self.chooser.decision_size)

        def predict(*inputs: Tensor) -> Tensor:
            chunks, decisions[decides] = self.chooser.choose(*inputs)
            return chunks

        actions, memory = self.chooser.base.step(observations, memory, noise, predict)
        return torch.cat([actions, decides[:, None], decisions], dim=1), memory

    def learn(self, experience: Experience) -> Metrics:
        due = int((experience.env_steps - self.start_steps) * self.updates_per_step)
        experience, steps = replace(experience, view=_as_decisions), self.policy.window.interval
        starts = whole_decisions(experience.replay, steps, self.replay_size)
        metrics: Metrics = {}
        while self.updates < due and len(starts):
            self.updates += 1
            drawn = starts[self.stream.integers(0, len(starts), self.batch_size)]
            batch = self.reward_scale.standardize(experience.returns_from(drawn, steps))
            # Values are then mean rewards, which stay near 1 at any discount.
            batch = batch._replace(returns=(1 - experience.gamma) * batch.returns)
            metrics = self.update_critic(batch, self.rate_scale(experience.progress))
        return metrics

    @compiled
    def update_critic(self, batch: Batch, rate_scale: float) -> Metrics:
        """SARSA from one decision to the next."""
        with torch.no_grad():
            following = self.target.network(batch.next_observations)[:, 0]
            targets = batch.returns + batch.discounts * following
        q = self.critic(batch.observations)[:, 0]
        loss = self.optimizer.minimize(functional.mse_loss(q, targets), rate_scale)
        self.target.update()
        return {"critic_loss": loss, "q": q.detach().mean()}


def whole_decisions(replay: Buffer, steps: int, window: int) -> np.ndarray:
    """The positions of those that led to the next decision, or to a termination."""
    held = replay.newest(window)
    starts = held[replay.columns[NOTE + DECIDES][held % replay.capacity]]
    ahead, lengths = replay.following(starts, steps)
    return starts[(lengths == steps) | replay.columns["terminated"][ahead[-1] % replay.capacity]]


def _as_decisions(rows: Transitions) -> Transitions:
    return replace(
        rows, observations=rows.notes[DECISION], next_observations=rows.notes[NEXT_DECISION]
    )
