"""Value networks. They share the policy's normaliser, so all read an observation alike."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from imitation.data.streams import Stream
from imitation.nets.distributions import ActionDistribution, Categorical, TanhGaussian
from imitation.nets.layers import Activation, StackedMlp, mlp
from imitation.nets.policy import Policy


def _encoder(policy: Policy) -> tuple[nn.Module, int]:
    own, features = policy.make_encoder()
    is_empty = isinstance(own, nn.Identity)  # Each call of a module costs as much as a small layer.
    return policy.normalizer if is_empty else nn.Sequential(policy.normalizer, own), features


class ValueFunction(nn.Module):
    def __init__(self, policy: Policy, hidden_sizes: Sequence[int], activation: Activation) -> None:
        super().__init__()
        self.encoder, features = _encoder(policy)
        self.body = mlp(features, hidden_sizes, 1, activation)

    def forward(self, observations: Tensor) -> Tensor:
        return self.body(self.encoder(observations)).squeeze(-1)


class ActionValues(nn.Module):
    """Q(s, .) from a discrete policy's own outputs, so that its mode is the greedy action.

    With `value_sizes` it is dueling: those outputs are advantages, beside a network for V(s).
    """

    def __init__(self, policy: Policy, value_sizes: Sequence[int] | None) -> None:
        super().__init__()
        self.policy = policy
        self.value = None if value_sizes is None else ValueFunction(policy, value_sizes, "relu")

    def forward(self, observations: Tensor) -> Tensor:
        outputs = self.policy.distribution(observations)
        assert isinstance(outputs, Categorical)
        if self.value is None:
            return outputs.logits
        advantages = outputs.logits - outputs.logits.mean(dim=-1, keepdim=True)
        return self.value(observations).unsqueeze(-1) + advantages


class Critics(nn.Module, ABC):
    """An ensemble of action-value functions."""

    def __init__(self, encoder: nn.Module, body: StackedMlp) -> None:
        super().__init__()
        self.encoder, self.body = encoder, body

    @abstractmethod
    def forward(self, observations: Tensor, actions: Tensor) -> Tensor:
        """Each member's Q(s, a), shaped (members, rows)."""

    @abstractmethod
    def under(
        self, policy: ActionDistribution, observations: Tensor, stream: Stream
    ) -> tuple[Tensor, Tensor]:
        """The policy's expectation of the members' minimum, and its entropy, for each row."""


class ContinuousCritics(Critics):
    def forward(self, observations: Tensor, actions: Tensor) -> Tensor:
        return self.body(torch.cat([self.encoder(observations), actions], dim=-1)).squeeze(-1)

    def under(
        self, policy: ActionDistribution, observations: Tensor, stream: Stream
    ) -> tuple[Tensor, Tensor]:
        assert isinstance(policy, TanhGaussian)
        actions, log_probs = policy.sample_with_log_prob(stream)
        return self.forward(observations, actions).min(dim=0).values, -log_probs


class DiscreteCritics(Critics):
    """One output an action, so expectations are exact."""

    def forward(self, observations: Tensor, actions: Tensor) -> Tensor:
        return (self.body(self.encoder(observations)) * actions).sum(dim=-1)

    def under(
        self, policy: ActionDistribution, observations: Tensor, stream: Stream
    ) -> tuple[Tensor, Tensor]:
        assert isinstance(policy, Categorical)
        values = self.body(self.encoder(observations)).min(dim=0).values
        return (policy.log_probs.exp() * values).sum(dim=-1), policy.entropy(stream)


def make_critics(
    policy: Policy, members: int, hidden_sizes: Sequence[int], layer_norm: bool
) -> Critics:
    (encoder, features), actions = _encoder(policy), policy.spaces.actions.size
    if policy.spaces.discrete:
        body = StackedMlp(members, [features, *hidden_sizes, actions], layer_norm)
        return DiscreteCritics(encoder, body)
    body = StackedMlp(members, [features + actions, *hidden_sizes, 1], layer_norm)
    return ContinuousCritics(encoder, body)
