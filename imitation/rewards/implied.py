"""A soft Q function, and the reward that it implies. IQ-Learn's agent trains it."""

import torch
from torch import Tensor

from imitation.data.streams import Stream
from imitation.data.transitions import Transitions
from imitation.nets.critics import ValueFunction, make_critics
from imitation.nets.policy import Policy
from imitation.rewards.function import RewardFunction


class SoftValues(RewardFunction):
    """r = Q(s, a) - gamma * V(s').

    With discrete actions Q is V + temperature * log(policy), so that the policy is Q's softmax
    and V its log-sum-exp, exactly. With continuous ones Q is a network, and the policy its actor.
    """

    kind = "implied_reward"
    ending: Tensor
    """The value of the state that follows a termination."""

    def __init__(
        self, policy: Policy, hidden_sizes: list[int], temperature: float, gamma: float
    ) -> None:
        super().__init__(policy.spaces)
        self.policy, self.temperature, self.gamma = policy, temperature, gamma
        self.register_buffer("ending", torch.zeros(()))
        if self.spaces.discrete:
            self.value = ValueFunction(policy, hidden_sizes, "relu")
        else:
            self.critic = make_critics(policy, 1, hidden_sizes, layer_norm=True)

    def of_q(self) -> list[Tensor]:
        """The parameters that Q depends on."""
        return [*(self if self.spaces.discrete else self.critic).parameters()]

    def q(self, observations: Tensor, actions: Tensor) -> Tensor:
        if self.spaces.discrete:
            log_probs = self.policy.distribution(observations).log_prob(actions)
            return self.value(observations) + self.temperature * log_probs
        return self.critic(observations, actions)[0]

    def v(self, observations: Tensor, stream: Stream | None = None) -> Tensor:
        """Without a stream to sample from, a continuous policy's mode stands for its mean."""
        if self.spaces.discrete:
            return self.value(observations)
        policy = self.policy.distribution(observations)
        if stream is None:
            return self.q(observations, policy.mode())
        q, entropy = self.critic.under(policy, observations, stream)
        return q + self.temperature * entropy

    def forward(self, transitions: Transitions) -> Tensor:
        observations, actions, successors = (
            rows.flatten(end_dim=-2)
            for rows in (
                transitions.observations,
                transitions.actions,
                transitions.next_observations,
            )
        )
        ahead = torch.where(transitions.terminated.flatten(), self.ending, self.v(successors))
        rewards = self.q(observations, actions) - self.gamma * ahead
        return rewards.reshape(transitions.terminated.shape)

    def absorbing_rewards(self, endings: Transitions) -> Tensor:
        return (1 - self.gamma) * self.ending.expand_as(endings.env_rewards)
