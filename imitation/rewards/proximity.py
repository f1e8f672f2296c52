"""The nearest-step reward: a step earns more the more it is like a demonstrated one nearby."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from imitation.data.arguments import Positive, Size
from imitation.data.buffer import Buffer
from imitation.data.spaces import Spaces
from imitation.data.transitions import Transitions
from imitation.demos.buffer import DemoBuffer
from imitation.nets.normalizer import Normalizer
from imitation.protocols import Metrics, RewardContext
from imitation.rewards.base import RewardModel
from imitation.rewards.function import RewardFunction

MOST_NUMBERS, MOST_STATES = 2**23, 5000  # Of the demonstrations that are kept.
WAITING = 0.1  # Of the usual demonstrated move. In a shorter one the expert waits.
NEIGHBOURHOOD = 0.2  # The distance over which a visit counts for other demonstrated states too.
LIKENESS, NEAREST = "proximity", "proximity_nearest"


class ProximityFunction(RewardFunction):
    """exp(-distance / width), where distance is the root mean square in standard deviations.

    That alone pays for standing still at the start, which is a demonstrated state. So with
    `progress` a step must also move as the expert's did, and with a `memory` of visits a place
    pays less the more often the agent is there than the expert.
    """

    kind = "proximity_reward"
    states: Tensor
    is_goal: Tensor
    moves: Tensor
    """Into each state."""
    visits: Tensor
    """The expert's and the agent's density at each state."""

    def __init__(
        self,
        spaces: Spaces,
        count: int,
        width: float,
        progress: bool = False,
        memory: int | None = None,
    ) -> None:
        super().__init__(spaces)
        self.normalizer = Normalizer(spaces.observations, True, 0.1)
        self.width, self.progress, self.memory = width, progress, memory
        self.register_buffer("states", torch.zeros(count, spaces.observations.size))
        self.register_buffer("is_goal", torch.zeros(count, dtype=torch.bool))
        self.register_buffer("moves", torch.zeros_like(self.states) if progress else None)
        self.register_buffer("visits", torch.ones(2, count) if memory else None)

    @classmethod
    def of(
        cls, demos: DemoBuffer, spaces: Spaces, width: float, progress: bool, memory: int | None
    ) -> "ProximityFunction":
        most = min(MOST_STATES, max(1, MOST_NUMBERS // spaces.observations.size))
        positions, every = demos.newest(), -(-len(demos) // most)
        endings = demos.endings[:most]
        rows = demos[kept := np.union1d(positions[::every], endings)]
        function = cls(spaces, len(kept), width, progress, memory).to(demos.device)
        function.normalizer.update(rows.next_observations)
        function.states.copy_(function.normalizer(rows.next_observations))
        function.is_goal.copy_(torch.from_numpy(np.isin(kept, endings)))
        if progress:
            function.moves.copy_(function.states - function.normalizer(rows.observations))
        if memory:
            function.visits.copy_(function.density_of(function.states))
        return function

    def forward(self, transitions: Transitions) -> Tensor:
        notes = transitions.notes if LIKENESS in transitions.notes else self.measure(transitions)
        if not self.memory:
            return notes[LIKENESS]
        expert, agent = self.visits[:, notes[NEAREST]]
        return notes[LIKENESS] * (expert / agent).clamp(max=1)

    def measure(self, transitions: Transitions) -> dict[str, Tensor]:
        """What never changes of a step, and so is noted once and not whenever it is replayed."""
        after = self.normalizer(transitions.next_observations)
        if self.progress:
            before = self.normalizer(transitions.observations)
            nearest = _nearest((before + after) / 2, self.states - self.moves / 2)
            agreement = self._agreement(after - before, nearest)
        else:
            nearest, agreement = _nearest(after, self.states), after.new_ones(())
        likeness = self._nearness(after, self.states[nearest]) * agreement
        return {LIKENESS: likeness} | ({NEAREST: nearest} if self.memory else {})

    def count_visits(self, rollout: Transitions, steps_so_far: int) -> None:
        if self.memory:
            nearest = rollout.notes[NEAREST].flatten()
            rate = min(1, len(nearest) / min(steps_so_far, self.memory))
            self.visits[1].lerp_(self.density_of(self.states[nearest]), rate).clamp_(min=1e-30)

    def density_of(self, points: Tensor) -> Tensor:
        """At each demonstrated state."""
        width = NEIGHBOURHOOD * points.shape[1] ** 0.5
        return (-torch.cdist(points, self.states) / width).exp().mean(dim=0)

    def absorbing_rewards(self, endings: Transitions) -> Tensor | None:
        """To end as the expert does is to stay there, or hovering before the goal would pay."""
        if not self.is_goal.any():
            return None
        after, goals = self.normalizer(endings.next_observations), self.states[self.is_goal]
        return self._nearness(after, goals[_nearest(after, goals)])

    def _nearness(self, points: Tensor, others: Tensor) -> Tensor:
        distances = torch.linalg.vector_norm(points - others, dim=-1) / points.shape[-1] ** 0.5
        return (-distances / self.width).exp()

    def _agreement(self, moves: Tensor, nearest: Tensor) -> Tensor:
        """1 for the expert's own move, 0 for none, and -1 for the way back. 1 where it waits."""
        sizes = self.moves.square().sum(dim=1)
        products = (moves * self.moves[nearest]).sum(dim=-1)
        agreement = 2 * products / (moves.square().sum(dim=-1) + sizes[nearest] + 1e-12)
        is_moving = sizes / (sizes + WAITING**2 * sizes.mean() + 1e-12)
        return 1 - is_moving[nearest] * (1 - agreement)


def memory_in(context: RewardContext, memory: int | None) -> int | None:
    """Demonstration rows show the way out of a place, and so must keep their worth there."""
    return None if context.demo_rows_in_batches else memory


def _nearest(points: Tensor, among: Tensor) -> Tensor:
    rows = points.reshape(-1, points.shape[-1])
    nearest = torch.addmm(among.square().sum(dim=1), rows, among.T, alpha=-2).argmin(dim=1)
    return nearest.reshape(points.shape[:-1])


@dataclass(kw_only=True, eq=False)
class Proximity(RewardModel):
    name = "proximity"
    imitates = True

    width: Positive = 1.0
    progress: bool = True
    memory: Size | None = 10_000

    def setup(self) -> ProximityFunction:
        keys = self.width, self.progress, memory_in(self.context, self.memory)
        self.proximity = ProximityFunction.of(self.demos, self.context.spaces, *keys)
        return self.proximity

    def annotate(self, rollout: Transitions) -> dict[str, Tensor]:
        return self.proximity.measure(rollout)

    def take_turn(self, replay: Buffer, rollout: Transitions) -> Metrics:
        self.proximity.count_visits(rollout, replay.added)
        return super().take_turn(replay, rollout)
