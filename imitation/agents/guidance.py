"""The agent's direct use of the demonstrations: the `guidance` group."""

from dataclasses import dataclass

from torch import Tensor

from imitation.data.arguments import Count, Positive, ProperShare, Rows, Weight
from imitation.data.buffer import Buffer
from imitation.data.streams import Stream
from imitation.nets.cloning import predict_demos
from imitation.nets.optimizer import Adam
from imitation.nets.policies import Policy
from imitation.protocols import Metrics


@dataclass(frozen=True, kw_only=True)
class Guidance:
    """Three parts, each off at 0. With all off, a method is as published."""

    warm_start_updates: Count = 0
    cloning_weight: Weight = 0.0
    demo_share: ProperShare = 0.0
    observation_noise: Weight = 0.0
    batch_size: Rows = 128
    learning_rate: Positive = 3e-3

    def cloning_loss(self, policy: Policy, demos: Buffer, stream: Stream) -> Tensor:
        noise = self.observation_noise
        predicted, actions = predict_demos(policy, demos, self.batch_size, noise, stream)
        return predicted.cloning_error(actions)

    def warm_start(self, policy: Policy, demos: Buffer, stream: Stream) -> Metrics:
        optimizer = Adam("warm start", policy.parameters(), self.learning_rate)
        metrics = {}
        for update in range(self.warm_start_updates):
            loss = self.cloning_loss(policy, demos, stream)
            metrics["cloning_loss"] = optimizer.minimize(loss, 1 - update / self.warm_start_updates)
        return metrics
