"""A frozen clone, and a learned part that acts on top of it."""

from torch import Tensor

from imitation.data.streams import Stream
from imitation.nets.policy import Policy


class FrozenBasePolicy(Policy):
    def __init__(self, base: Policy) -> None:
        super().__init__(base.spaces, base.normalizer)
        self.base, self.window = base, base.window
        self.memory_size, self.noise_size = base.memory_size, base.noise_size

    @property
    def is_plain(self) -> bool:
        return False

    def held_out_error(self, observations: Tensor, actions: Tensor, stream: Stream) -> Tensor:
        """Of the last decision of each window, which is played from its start."""
        memory = actions.new_zeros(len(actions), self.memory_size)
        for seen in observations.unbind(dim=1):
            noise = stream.normal(actions.new_empty(len(actions), self.noise_size))
            taken, memory = self.step(seen, memory, noise)
        return (taken - actions[:, -self.window.chunk]).square().mean()
