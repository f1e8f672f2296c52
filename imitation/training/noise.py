"""Noise between a policy and its env, to measure how robust the policy is."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from imitation.data.codecs import Codec, Image, Nested
from imitation.data.streams import Stream
from imitation.errors import ImitationError
from imitation.nets.policy import Policy


class NoisyPolicy:
    """The env's state, and so its reward and the closeness, are those of what really happened."""

    def __init__(self, policy: Policy, observations: float, actions: float, seed: int) -> None:
        self.policy, self.observation_noise, self.action_noise = policy, observations, actions
        self.generator, codec = Stream(seed, "noise").generator, policy.spaces.observations
        if observations and not any(map(_is_continuous, codec.leaves)):
            raise ImitationError("These observations are discrete. Leave out observation_noise=.")
        if policy.spaces.discrete and actions > 1:
            raise ImitationError("For discrete actions, action_noise is a probability, up to 1.")

    def begin(self, seeds: Sequence[int]) -> Callable[[Any, Sequence[int]], np.ndarray]:
        act, codec = self.policy.begin(seeds), self.policy.spaces.observations

        def noisy(observations: Any, places: Sequence[int]) -> np.ndarray:
            if self.observation_noise:
                observations = [self._seen(each, codec) for each in observations]
            return self._done(act(observations, places))

        return noisy

    def _done(self, actions: np.ndarray) -> np.ndarray:
        codec = self.policy.spaces.actions
        if not self.action_noise:
            return actions
        rows = codec.encode(actions)
        if not self.policy.spaces.discrete:
            return codec.decode(
                rows + self.action_noise * self.generator.standard_normal(rows.shape)
            )
        is_random = self.generator.random((len(rows), 1)) < self.action_noise
        return codec.decode(np.where(is_random, self.generator.random(rows.shape), rows))

    def _seen(self, value: Any, codec: Any) -> Any:
        if isinstance(codec, Nested):
            named = (
                value if isinstance(value, Mapping) else {str(i): v for i, v in enumerate(value)}
            )
            return {name: self._seen(named[name], part) for name, part in codec.parts.items()}
        if not _is_continuous(codec):
            return value
        noisy = value + self.observation_noise * self.generator.standard_normal(np.shape(value))
        return noisy.round().clip(0, 255).astype(np.uint8) if isinstance(codec, Image) else noisy


def _is_continuous(codec: Codec) -> bool:
    return isinstance(codec, Image) or codec.dtype.kind == "f"
