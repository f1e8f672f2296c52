"""Recurrent replay DQN (Kapturowski et al. 2019), with NGU's family (Badia et al. 2020).

Each member of the family has its own weight for a bonus, discount and output head, and all learn
from every sequence. The first member ignores the bonus, and is the run's policy.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from imitation.agents.base import Agent, Rate
from imitation.data.arguments import Count, Positive, ProperShare, Rows, Share, Size, Width
from imitation.data.experience import Experience
from imitation.data.sequences import PrioritizedStarts
from imitation.data.transitions import NOTE, Transitions
from imitation.errors import ImitationError
from imitation.nets.distributions import Categorical, uniform_actions
from imitation.nets.optimizer import Adam, MovingAverage
from imitation.nets.robot_policies import RnnPolicy
from imitation.nets.windows import Span
from imitation.protocols import Metrics, Need, Needs

HIDDEN, AGE = "agent/hidden", "agent/age"
SLOPE = 1e-3
PEAK_SHARE = 0.9  # Of the largest error in a sequence's priority. The rest is the mean.


def rescaled(values: Tensor) -> Tensor:
    return values.sign() * ((values.abs() + 1).sqrt() - 1) + SLOPE * values


def unscaled(values: Tensor) -> Tensor:
    # The usual closed form, with its difference of roots multiplied out for float32's sake.
    level = values.abs() + 1 + SLOPE
    root = 2 * level / ((1 + 4 * SLOPE * level).sqrt() + 1)
    return values.sign() * (root.square() - 1)


def priorities(errors: Tensor, is_real: Tensor) -> Tensor:
    sizes = errors.abs() * is_real
    return PEAK_SHARE * sizes.amax(dim=1) + (1 - PEAK_SHARE) * sizes.sum(dim=1) / is_real.sum(dim=1)


def family(members: int, gamma: float, least_gamma: float) -> tuple[Tensor, Tensor]:
    """Each member's share of the bonus, and its discount. The curious look less far ahead."""
    places = torch.arange(members) / max(members - 1, 1)
    shares = torch.sigmoid(10 * (2 * torch.arange(members) / max(members - 2, 1) - 1))
    shares[0], shares[-1] = 0.0, 1.0
    return shares, 1 - (1 - gamma) ** (1 - places) * (1 - min(least_gamma, gamma)) ** places


class FamilyValues(nn.Module):
    """Dueling heads on the policy's recurrent state. The policy's own is the first member's."""

    def __init__(self, policy: RnnPolicy, members: int) -> None:
        super().__init__()
        self.policy, self.members, self.actions = policy, members, policy.spaces.actions.size
        self.rest = policy.network(policy.summary_size, members + (members - 1) * self.actions)

    def forward(self, observations: Tensor, hidden: Tensor) -> tuple[Tensor, Tensor]:
        """Q, shaped (rows, steps, members, actions), and the state after the last step."""
        summaries = self.policy.summaries(observations, hidden)
        values, others = self.rest(summaries).tensor_split([self.members], dim=-1)
        first = self.policy.chunk_distribution(summaries).logits.flatten(-2)
        advantages = torch.cat([first, others], dim=-1).unflatten(-1, (self.members, -1))
        q = values[..., None] + advantages - advantages.mean(dim=-1, keepdim=True)
        return q, summaries[:, -1, -hidden.shape[1] :]


@dataclass(kw_only=True, eq=False)
class R2D2(Agent):
    name = "r2d2"
    state: ClassVar[tuple[str, ...]] = (
        *("q", "target", "optimizer", "starts", "updates", "hidden", "ages"),
    )
    stochastic = False
    needs_plain_policy = False

    gamma: ProperShare = 0.99
    least_gamma: ProperShare = 0.95
    members: Width = 4
    n_step: Span = 5
    sequence_steps: Span = 20
    burn_in: Count = 10
    priority_exponent: Share = 0.9
    importance_exponent: Share = 0.6
    epsilon: Share = 0.4
    learning_rate: Positive = 1e-3
    batch_size: Rows = 32
    tau: Rate = 0.02
    round_steps: Size = 64
    updates_per_step: Positive = 0.03
    start_steps: Count = 500
    replay_size: Size = 200_000

    def setup(self) -> None:
        policy, count, device = self.policy, self.context.num_envs, self.context.device
        is_recurrent = isinstance(policy, RnnPolicy) and policy.recurrent_size
        if not (is_recurrent and policy.window.history == policy.window.chunk == 1):
            raise ImitationError("agent=r2d2 needs policy=rnn, with no history and no chunks.")
        assert isinstance(policy, RnnPolicy) and policy.recurrent_size
        if self.guidance.demo_share:
            raise ImitationError("agent=r2d2 replays no demonstrations. Set guidance.demo_share=0.")
        self.q = FamilyValues(policy, self.members).to(device)
        self.target, self.updates = MovingAverage(self.q, self.tau), 0
        self.followers.append(self.target)
        self.optimizer = Adam("Q", self.q.parameters(), self.learning_rate, max_grad_norm=10)
        self.starts = PrioritizedStarts(self.priority_exponent, self.importance_exponent)
        self.shares, self.gammas = (
            each.to(device) for each in family(self.members, self.gamma, self.least_gamma)
        )
        self.hidden = torch.zeros(count, policy.recurrent_size, device=device)
        self.ages = torch.zeros(count, dtype=torch.int64, device=device)
        # As in Ape-X, some envs explore much and others hardly.
        self.envs = torch.arange(count, device=device)
        self.epsilons = self.epsilon ** (1 + 3 * self.envs / max(count - 1, 1))

    @property
    def needs(self) -> Needs:
        return {Need.DISCRETE_ACTIONS: "agent=sac", **super().needs}

    @property
    def planned_updates(self) -> int:
        return 0  # Its time goes into torch's recurrent kernel, so compiling gains little.

    def explore(self, observations: Tensor, env_steps: int) -> Tensor:
        q, self.next_hidden = self.q(observations[:, None], self.hidden)
        # The most curious member plays in the first env, so that a lone env explores.
        greedy = self._greedy(q[self.envs, 0, self.members - 1 - self.envs % self.members])
        is_random = self.stream.uniform(self.epsilons) < self.epsilons
        is_random |= env_steps < self.start_steps
        random = uniform_actions(self.context.spaces, greedy, self.stream)
        return torch.where(is_random[:, None], random, greedy)

    def observe(self, next_observations: Tensor, ended: Tensor) -> dict[str, Tensor]:
        notes = {HIDDEN: self.hidden, AGE: self.ages}
        self.hidden, self.ages = self.next_hidden * ~ended[:, None], (self.ages + 1) * ~ended
        return notes

    def learn(self, experience: Experience) -> Metrics:
        replay, new = experience.replay, experience.replay.newest(experience.new_steps)
        ages = replay.columns[NOTE + AGE][new % replay.capacity]
        oldest = replay.added - min(replay.capacity, self.replay_size)
        overlap = -(-self.sequence_steps // 2)
        self.starts.add(new[ages % overlap == 0], oldest + self.burn_in * replay.num_envs)
        due = int((experience.env_steps - self.start_steps) * self.updates_per_step)
        metrics: Metrics = {}
        while self.updates < due and len(self.starts):
            self.updates += 1
            metrics = self.learn_from(experience)
        return metrics

    def learn_from(self, experience: Experience) -> Metrics:
        replay = experience.replay
        places, weights = self.starts.draw(self.batch_size, self.stream)
        starts = self.starts.positions[places]
        ahead, lengths = replay.following(starts, self.sequence_steps + self.n_step - 1)
        ahead = ahead[: lengths.max()].T
        rows, ends = replay[ahead], torch.from_numpy(lengths).to(replay.device)
        seen = torch.cat([rows.observations[:, :1], rows.next_observations], dim=1)
        live, lagging = self._burnt_in(experience, starts)
        q, _ = self.q(seen, live)
        with torch.no_grad():
            values = unscaled((self.target.network(seen, lagging)[0] * self._greedy(q)).sum(dim=-1))
            rewards, values = self._rewarded(experience, ahead, rows, values, ends)
            targets = rescaled(n_step_returns(rewards, values, ends, self.gammas, self.n_step))
        steps = min(self.sequence_steps, rewards.shape[1])
        errors = ((q[:, :-1] * rows.actions[:, :, None]).sum(dim=-1) - targets)[:, :steps]
        is_real = torch.arange(steps, device=ends.device) < ends[:, None]
        counted = is_real * torch.from_numpy(weights).to(ends.device)[:, None]
        metrics: Metrics = {"q": q[:, 0, 0].detach().amax(dim=-1).mean()}
        loss = self.with_cloning(
            (errors.square().mean(dim=-1) * counted).sum() / is_real.sum(), metrics
        )
        metrics["critic_loss"] = self.optimizer.minimize(loss, self.rate_scale(experience.progress))
        sizes = errors.detach().abs().mean(dim=-1)
        self.starts.priorities[places] = priorities(sizes, is_real).cpu().numpy()
        self.target.update()
        self.average.update()
        return metrics

    @torch.no_grad()
    def _burnt_in(self, experience: Experience, starts: np.ndarray) -> list[Tensor]:
        """Each network's state at these starts, refreshed from a stored one further back."""
        replay, first = experience.replay, experience.replay[starts]
        states = [first.notes[HIDDEN].clone() for _ in range(2)]
        if self.burn_in and (is_late := first.notes[AGE] >= self.burn_in).any():
            back = replay.num_envs * np.arange(self.burn_in, 0, -1)
            before = replay[starts[is_late.cpu().numpy(), None] - back]
            for state, q in zip(states, (self.q, self.target.network), strict=True):
                summaries = q.policy.summaries(before.observations, before.notes[HIDDEN][:, 0])
                state[is_late] = summaries[:, -1, -state.shape[1] :]
        return states

    def _rewarded(
        self,
        experience: Experience,
        positions: np.ndarray,
        rows: Transitions,
        values: Tensor,
        ends: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """Each member's rewards, and the values with those after a termination put in."""
        model = experience.reward_model
        total = model.reward(rows)
        bonus = model.bonus_part(rows, total)
        if (over := rows.terminated[:, -1]).any():
            endings = experience.replay[positions[over.cpu().numpy(), -1]]
            values[over, ends[over]] = model.terminal_values(endings)[:, None]
        return total[..., None] - (1 - self.shares) * bonus[..., None], values

    def _greedy(self, q: Tensor) -> Tensor:
        return Categorical(q, self.context.spaces.actions.choices).mode()


def n_step_returns(rewards: Tensor, values: Tensor, ends: Tensor, gammas: Tensor, n: int) -> Tensor:
    """Rewards are (rows, steps, members), of which `ends` are real. Values have one more step."""
    is_real = (torch.arange(rewards.shape[1], device=ends.device) < ends[:, None])[..., None]
    final = values[torch.arange(len(ends)), ends][:, None]
    returns = values
    for _ in range(n):
        earlier = torch.where(is_real, rewards + gammas * returns[:, 1:], final)
        returns = torch.cat([earlier, final], dim=1)
    return returns[:, :-1]
