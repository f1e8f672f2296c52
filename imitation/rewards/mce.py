"""Tabular maximum causal entropy inverse RL (Ziebart et al. 2010)."""

from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Discrete
from torch import Tensor, nn

from imitation.data.arguments import Positive, Size
from imitation.data.spaces import Spaces
from imitation.data.transitions import Transitions
from imitation.envs import Environment
from imitation.errors import ImitationError
from imitation.nets.optimizer import Adam
from imitation.protocols import Metrics
from imitation.rewards.base import RewardModel
from imitation.rewards.function import RewardFunction

MOST_STATES = 4096
POLICY_UPDATES, POLICY_LEARNING_RATE = 300, 3e-3


@dataclass(frozen=True)
class Dynamics:
    """For each state and action, the possible next states and their chances, padded with 0."""

    successors: np.ndarray
    chances: np.ndarray

    @classmethod
    def of(cls, table: Any, states: int, actions: int) -> "Dynamics":
        """From gymnasium's `P`. A termination in s leads to `states + s`, which is never left."""
        width = max(len(table[s][a]) for s in range(states) for a in range(actions))
        successors = np.tile(np.arange(2 * states)[:, None, None], (1, actions, width))
        chances = np.zeros(successors.shape)
        chances[states:, :, 0] = 1
        for s, a in np.ndindex(states, actions):
            for k, (chance, successor, _, terminated) in enumerate(table[s][a]):
                chances[s, a, k], successors[s, a, k] = chance, successor + states * terminated
        return cls(successors, chances)

    def soft_policies(self, rewards: np.ndarray, horizon: int, gamma: float) -> np.ndarray:
        """Soft value iteration, backwards. The result is shaped (time, states, actions)."""
        values, policies = np.zeros_like(rewards), []
        for _ in range(horizon):
            q = rewards[:, None] + gamma * (self.chances * values[self.successors]).sum(axis=-1)
            values = np.logaddexp.reduce(q, axis=1)
            policies.append(np.exp(q - values[:, None]))
        return np.array(policies[::-1])

    def visits(self, start: np.ndarray, policies: np.ndarray) -> np.ndarray:
        """The distribution of the state at each time."""
        visits = [start]
        for policy in policies[:-1]:
            flows = (visits[-1][:, None] * policy)[..., None] * self.chances
            visits.append(np.bincount(self.successors.ravel(), flows.ravel(), len(start)))
        return np.array(visits)


def discounted(visits: np.ndarray, gamma: float) -> np.ndarray:
    """One distribution over the states."""
    return np.average(visits, axis=0, weights=gamma ** np.arange(len(visits)))


def dynamics_of(environment: Environment) -> Dynamics:
    states, actions = environment.spaces.observation_space, environment.spaces.action_space
    with closing(environment.make()) as env:
        bare = env.unwrapped
    is_tabular = isinstance(states, Discrete) and isinstance(actions, Discrete)
    is_tabular &= (bare.observation_space, bare.action_space) == (states, actions)
    if not is_tabular or not hasattr(bare, "P"):
        raise ImitationError(
            f"reward_model=mce needs Discrete states and actions, and their transition table as "
            f"env.unwrapped.P, which {environment.id} lacks. Use reward_model=airl."
        )
    size = environment.spaces.observations.size
    if size > MOST_STATES:
        raise ImitationError(
            f"reward_model=mce takes at most {MOST_STATES} states, and {environment.id} has "
            f"{size}. Use reward_model=airl."
        )
    try:
        dynamics = Dynamics.of(bare.P, size, environment.spaces.actions.size)
        known = (dynamics.successors >= 0) & (dynamics.successors < 2 * size)
        if known.all() and np.allclose(dynamics.chances.sum(axis=-1), 1):
            return dynamics
    except (LookupError, TypeError, ValueError):
        pass
    raise ImitationError(
        f"The table P of {environment.id} is malformed. Make each P[state][action], counted from "
        "0, a list of (chance, next state, reward, terminated) whose chances sum to 1."
    )


class TableReward(RewardFunction):
    """One number for being in each state, and one for each step after an ending in it."""

    kind = "table_reward"

    def __init__(self, spaces: Spaces) -> None:
        super().__init__(spaces)
        self.table = nn.Parameter(torch.zeros(2, spaces.observations.size))

    def forward(self, transitions: Transitions) -> Tensor:
        return transitions.observations @ self.table[0]

    def absorbing_rewards(self, endings: Transitions) -> Tensor:
        return endings.next_observations @ self.table[1]


@dataclass(kw_only=True, eq=False)
class MCE(RewardModel):
    name = "mce"
    reads_policy = True
    schedule = "pretrain"

    updates: Size = 300
    learning_rate: Positive = 0.3
    plan: bool = True

    def setup(self) -> TableReward:
        assert self.context.environment is not None
        self.dynamics = dynamics_of(self.context.environment)
        self.context.require_demos("reward_model=mce")
        self.tabular = TableReward(self.context.spaces)
        return self.tabular

    def expert_visits(self) -> np.ndarray:
        """Up to the time at which the first demonstration stops without a termination."""
        codec, episodes = self.context.spaces.observations, self.dataset.episodes
        ended = [e.terminated and e.num_transitions == len(e) for e in episodes]
        cut = [len(e) for e, over in zip(episodes, ended, strict=True) if not over]
        horizon = min([self.context.horizon, *cut])
        visits = np.zeros((horizon, 2 * codec.size))
        for episode in episodes:
            states = codec.encode(episode.observations[:horizon]).argmax(axis=1)
            visits[np.arange(len(states)), states] += 1
            if len(states) < horizon:
                last = codec.encode(episode.next_observations[-1:]).argmax()
                visits[len(states) :, codec.size + last] += 1
        return visits / len(episodes)

    def fit(self) -> Metrics:
        shown, gamma, table = self.expert_visits(), self.context.gamma, self.tabular.table
        optimizer = Adam("table", [table], self.learning_rate)
        for update in range(self.updates):
            rewards = table.detach().cpu().double().numpy().ravel()
            policies = self.dynamics.soft_policies(rewards, len(shown), gamma)
            visits = self.dynamics.visits(shown[0], policies)
            surplus = discounted(visits - shown, gamma)  # The gradient of minus the likelihood.
            loss = table.ravel() @ torch.from_numpy(surplus).to(table)
            optimizer.minimize(loss, 1 - update / self.updates)
        if self.plan:
            self.hand_over(policies[0])
        return {"visit_distance": np.abs(surplus).sum() / 2}

    def hand_over(self, plan: np.ndarray) -> None:
        """Fit the run's policy to the first step's plan, which looks furthest ahead."""
        policy = self.context.policy
        states = torch.eye(policy.normalizer.size, device=self.context.device)
        chances = torch.from_numpy(plan[: len(states)]).to(states)
        optimizer = Adam("cloning", policy.parameters(), POLICY_LEARNING_RATE)
        for _ in range(POLICY_UPDATES):
            optimizer.minimize(policy.cloning_loss(states, chances, "likelihood"))
