"""A frozen policy that samples, and a critic that picks the best of several of its chunks."""

from collections.abc import Sequence

import torch
from torch import Tensor

from imitation.nets.frozen import FrozenBasePolicy
from imitation.nets.heads import ResidualMlp
from imitation.nets.robot_policies import RobotPolicy

LEAST_SPREAD = 0.02  # Of the endings, in standardised units.


class ChoosingPolicy(FrozenBasePolicy):
    """A decision is a row of what the critic sees of a state, and the actions to be executed."""

    kind = "choosing_policy"
    base: RobotPolicy
    goal: Tensor
    goal_spread: Tensor

    def __init__(self, base: RobotPolicy, candidates: int, hidden_sizes: Sequence[int]) -> None:
        super().__init__(base)
        self.candidates, self.hidden_sizes = candidates, list(hidden_sizes)
        self.noise_size = candidates * base.noise_size
        self.executed = base.window.interval * base.spaces.actions.size
        numbers = base.normalizer.size - base.normalizer.pixels
        self.register_buffer("goal", torch.zeros(numbers))
        self.register_buffer("goal_spread", torch.ones(numbers))
        self.decision_size = base.summary_size + numbers + self.executed
        self.critic = ResidualMlp(self.decision_size, hidden_sizes, 1, "silu")
        for parameter in self.critic.last.parameters():  # Until it learns, it is the clone.
            torch.nn.init.zeros_(parameter)

    def step(self, observations: Tensor, memory: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
        return self.base.step(observations, memory, noise, self._best_chunks)

    def aim_at(self, endings: Tensor) -> None:
        """From the last observations of the demonstrations."""
        numbers = self.base.numbers(endings)
        self.goal.copy_(numbers.mean(dim=0))
        self.goal_spread.copy_((numbers - self.goal).square().mean(dim=0).sqrt())
        self.goal_spread.clamp_(min=LEAST_SPREAD)

    def close_up(self, observations: Tensor) -> Tensor:
        """Magnified near the goal, where success turns on very small differences."""
        return torch.asinh((self.base.numbers(observations) - self.goal) / self.goal_spread) / 2

    def choose(self, summary: Tensor, observations: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
        """The best chunks, and the decisions that they are. A tie goes to the first sample."""
        seen = torch.cat([summary, self.close_up(observations)], dim=1)
        repeated = seen[:, None].expand(-1, self.candidates, -1).flatten(0, 1)
        samples = self.base.head.predict(
            repeated[:, : self.base.summary_size], noise.reshape(-1, self.base.noise_size)
        )
        values = self.critic(torch.cat([repeated, samples[:, : self.executed]], dim=1))
        best = values.reshape(-1, self.candidates, 1).argmax(dim=1, keepdim=True)
        samples = samples.unflatten(0, (-1, self.candidates))
        chosen = samples.gather(1, best.expand(-1, -1, samples.shape[2]))[:, 0]
        decisions = torch.cat([seen, chosen[:, : self.executed]], dim=1)
        return self.base.as_chunks(observations, chosen), decisions

    def _best_chunks(self, summary: Tensor, observations: Tensor, noise: Tensor) -> Tensor:
        return self.choose(summary, observations, noise)[0]
