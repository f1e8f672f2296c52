"""A network that stands in for the env's reward on steps that never happened."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from imitation.data.streams import Stream
from imitation.data.transitions import Transitions
from imitation.nets.layers import mlp
from imitation.nets.normalizer import population_moments
from imitation.nets.optimizer import Adam

HIDDEN_SIZES, UPDATES, BATCH_SIZE, LEARNING_RATE = (64, 64), 1500, 128, 1e-2
HELD_OUT_SHARE = 0.1


class StandIn:
    """r(s, a), fitted to real steps. An env cannot be put in a state of our choice."""

    def __init__(self, steps: Transitions, stream: Stream) -> None:
        features, rewards = _features(steps), steps.env_rewards
        self.inputs, self.outputs = population_moments(features), population_moments(rewards)
        with stream.initializing():
            self.network = mlp(features.shape[1], HIDDEN_SIZES, 1, "silu")
        optimizer = Adam("true reward's stand-in", self.network.parameters(), LEARNING_RATE)
        order = stream.shuffled(np.arange(len(rewards)))
        held, kept = np.split(order, [int(np.ceil(HELD_OUT_SHARE * len(order)))])
        for update in range(UPDATES):
            rows = kept[stream.integers(0, len(kept), BATCH_SIZE)]
            errors = (self._predicted(features[rows]) - rewards[rows]) / self.outputs[1]
            optimizer.minimize(errors.square().mean(), 1 - update / UPDATES)
        errors = (self._predicted(features[held]).detach() - rewards[held]) / self.outputs[1]
        self.fit = 1 - float(errors.square().mean())
        """The share of the reward's variance that it explains, on steps that it has not seen."""

    @torch.no_grad()
    def completed(self, imagined: Transitions) -> Transitions:
        return replace(imagined, env_rewards=self._predicted(_features(imagined)))

    def _predicted(self, features: Tensor) -> Tensor:
        (mean, deviation), (level, spread) = self.inputs, self.outputs
        return level + spread * self.network((features - mean) / deviation).squeeze(-1)


def _features(steps: Transitions) -> Tensor:
    return torch.cat([steps.observations, steps.actions], dim=-1)
