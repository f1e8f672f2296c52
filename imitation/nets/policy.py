"""What every policy is: a way to act, step by step, and a loss to be cloned by."""

from abc import ABC
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor, nn

from imitation.data.spaces import Spaces
from imitation.data.streams import Stream
from imitation.errors import ImitationError
from imitation.nets.convolutions import randomly_shifted
from imitation.nets.distributions import ActionDistribution, Categorical, sometimes_uniform
from imitation.nets.normalizer import Normalizer
from imitation.nets.stored import StoredModule
from imitation.nets.windows import Window

CloningLoss = Literal["mse", "likelihood"]
"""Both are the cross-entropy where actions are discrete."""
USUAL_SPREAD = 0.5


def cloning_error(
    predicted: ActionDistribution, actions: Tensor, kind: CloningLoss, known: Tensor | None = None
) -> Tensor:
    if known is not None:
        if kind == "likelihood" or isinstance(predicted, Categorical):
            return -(known[..., 0] * predicted.log_prob(actions)).mean()
        return (known * (predicted.mode() - actions).square()).mean()
    if kind == "likelihood":
        return -predicted.log_prob(actions).mean()
    return predicted.cloning_error(actions)


class Policy(StoredModule, ABC):
    """Maps unnormalised observations to encoded actions."""

    memory_size = noise_size = 0
    window = Window()
    random_shift = 0
    magnify_gaps: bool | None = False
    """Between observed numbers that meet in the demonstrations."""

    def __init__(self, spaces: Spaces, normalizer: Normalizer) -> None:
        super().__init__()
        self.spaces, self.normalizer = spaces, normalizer
        self.reset()

    def distribution(self, observations: Tensor) -> ActionDistribution:
        raise ImitationError(f"A {self.kind} has no distribution over single actions. Use its act.")

    @property
    def is_plain(self) -> bool:
        """Whether it is no more than its `distribution`, which most agents need."""
        return not (self.memory_size or self.noise_size)

    @property
    def action_spread(self) -> Tensor:
        """How much each encoded action varies, beyond what the state gives away."""
        return self.normalizer.shift.new_full((self.spaces.actions.size,), USUAL_SPREAD)

    def step(self, observations: Tensor, memory: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
        """The actions and the next memory. An episode starts from a memory of zeros."""
        return self.distribution(observations).mode(), memory

    def cloning_loss(self, observations: Tensor, actions: Tensor, kind: CloningLoss) -> Tensor:
        return cloning_error(self.distribution(observations), actions, kind)

    def training_loss(
        self,
        observations: Tensor,
        actions: Tensor,
        kind: CloningLoss,
        stream: Stream,
        known: Tensor | None = None,
    ) -> Tensor:
        """On single steps if the policy is plain, and else on its windows."""
        return self.cloning_loss(observations, actions, kind)

    def held_out_error(self, observations: Tensor, actions: Tensor, stream: Stream) -> Tensor:
        """The same measure whatever loss the policy learns by, so that settings compare."""
        return self.cloning_loss(observations, actions, "mse")

    def calibrate(self, windows: Iterable[tuple[Tensor, Tensor]]) -> None:
        """Take statistics of the demonstrations, once the normaliser has."""

    def make_encoder(self) -> tuple[nn.Module, int]:
        """From normalised observations to features, and how many. Each critic has its own."""
        return nn.Identity(), self.normalizer.size

    def augmented(self, observations: Tensor, stream: Stream) -> Tensor:
        """A batch to learn from."""
        images = self.spaces.observations.images
        return randomly_shifted(observations, images, self.random_shift, stream)

    def reset(self, seed: int | None = None) -> None:
        """Start an episode. A policy that samples repeats itself after the same seed."""
        self._acting: Acting | None = None
        if seed is not None or not hasattr(self, "_seeds"):
            self._seeds = Stream(seed or 0, "episodes")

    def act(self, observation: Any) -> Any:
        """The action for one observation, as the env's `step` takes it."""
        return self._act(self.spaces.observations.checked([observation], "The observation"))[0]

    def act_on_batch(self, observations: Any) -> np.ndarray:
        """For a policy with memory, each row goes on with its own episode until `reset`."""
        return self._act(self.spaces.observations.checked(observations, "An observation"))

    def begin(self, seeds: Sequence[int]) -> Callable[[Any, Sequence[int]], np.ndarray]:
        """Acts in new episodes, given the observations and the places of those still running."""
        if self.is_plain:
            return lambda seen, _: self._act(self.spaces.observations.encode(seen))
        acting = Acting(self, seeds)
        return lambda seen, places: acting(self.spaces.observations.encode(seen), places)

    def noisy(self, probability: float, stream: Stream) -> Callable[[Any], np.ndarray]:
        """`act_on_batch`, but each action is uniformly random with this probability."""

        @torch.no_grad()
        def act_on_batch(observations: Any) -> np.ndarray:
            rows = torch.from_numpy(self.spaces.observations.encode(observations))
            modes = self.distribution(rows.to(self.normalizer.shift.device)).mode()
            actions = sometimes_uniform(modes, probability, self.spaces, stream)
            return self.spaces.actions.decode(actions.cpu().numpy())

        return act_on_batch

    def _act(self, rows: np.ndarray) -> np.ndarray:
        if self.is_plain:  # It must stay unchanged, or compiled updates that read it would stop.
            return Acting(self, [])(rows, [])
        if self._acting is None or not self.memory_size:
            self._acting = Acting(self, [self._seeds.seed() for _ in rows])
        if self.memory_size and len(rows) != len(self._acting.memory):
            raise ImitationError(
                f"The policy remembers {len(self._acting.memory)} episodes, and was given "
                f"{len(rows)} observations. Call its reset() first."
            )
        return self._acting(rows, range(len(rows)))


class Acting:
    """One policy in several episodes at once. Each has its own memory and its own noise."""

    def __init__(self, policy: Policy, seeds: Sequence[int]) -> None:
        self.policy = policy
        self.memory = policy.normalizer.shift.new_zeros(len(seeds), policy.memory_size)
        self.streams = [Stream(seed, "sampling") for seed in seeds] if policy.noise_size else []

    @torch.no_grad()
    def __call__(self, rows: np.ndarray, places: Sequence[int]) -> np.ndarray:
        policy, observations = self.policy, torch.from_numpy(rows).to(self.memory.device)
        if policy.is_plain:
            actions = policy.distribution(observations).mode()
        else:
            noise = self.memory.new_empty(len(rows), policy.noise_size)
            if self.streams:
                noise = torch.stack([self.streams[place].normal(noise[0]) for place in places])
            actions, self.memory[[*places]] = policy.step(
                observations, self.memory[[*places]], noise
            )
        return policy.spaces.actions.decode(actions.cpu().numpy())
