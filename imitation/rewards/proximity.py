"""The nearest-neighbour reward: a step earns more the more it is like a demonstrated one nearby."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from imitation.data.arguments import Positive, Size, Weight
from imitation.data.buffer import Buffer
from imitation.data.spaces import Spaces
from imitation.data.transitions import Transitions
from imitation.nets.neighbours import Neighbours
from imitation.nets.normalizer import STD_FLOOR, Normalizer
from imitation.protocols import Metrics
from imitation.rewards.base import RewardModel
from imitation.rewards.function import RewardFunction

MOST_NUMBERS, MOST_STATES = 2**23, 5000  # Of the demonstrations that are kept.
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
    moves: Tensor  # Into each state.
    sizes: Tensor  # The moves' squared norms.
    visits: Tensor
    """The expert's and the agent's density at each state."""

    def __init__(
        self,
        spaces: Spaces,
        count: int,
        width: float,
        progress: bool = False,
        memory: int | None = None,
        waiting: float = 0.1,
        neighbourhood: float = 0.2,
    ) -> None:
        super().__init__(spaces)
        self.normalizer = Normalizer(spaces.observations, True, STD_FLOOR)
        self.width, self.progress, self.memory = width, progress, memory
        self.waiting, self.neighbourhood = waiting, neighbourhood
        self.register_buffer("states", torch.zeros(count, spaces.observations.size))
        self.register_buffer("is_goal", torch.zeros(count, dtype=torch.bool))
        self.register_buffer("moves", torch.zeros_like(self.states) if progress else None)
        self.register_buffer("visits", torch.ones(2, count) if memory else None)
        self.register_load_state_dict_post_hook(ProximityFunction._index)  # type: ignore[no-untyped-call]

    def keep(self, rows: Transitions, is_goal: Tensor) -> None:
        self.normalizer.update(rows.next_observations)
        self.states.copy_(self.normalizer(rows.next_observations))
        self.is_goal.copy_(is_goal)
        if self.progress:
            self.moves.copy_(self.states - self.normalizer(rows.observations))
        if self.memory:
            self.visits.copy_(self.density_of(self.states))
        self._index()

    def _index(self, *_: object) -> None:
        self.nearest = Neighbours(self.states - self.moves / 2 if self.progress else self.states)
        sizes = self.moves.square().sum(dim=1) if self.progress else None
        self.register_buffer("sizes", sizes, persistent=False)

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
            nearest = self.nearest((before + after) / 2)
            agreement = self._agreement(after - before, nearest)
        else:
            nearest, agreement = self.nearest(after), after.new_ones(())
        likeness = self._nearness(after, self.states[nearest]) * agreement
        return {LIKENESS: likeness} | ({NEAREST: nearest} if self.memory else {})

    def count_visits(self, rollout: Transitions, steps_so_far: int) -> None:
        if self.memory:
            visited = self.states[rollout.notes[NEAREST].flatten()]
            rate = min(1, len(visited) / min(steps_so_far, self.memory))
            self.visits[1].lerp_(self.density_of(visited), rate).clamp_(min=1e-30)

    def density_of(self, points: Tensor) -> Tensor:
        """At each demonstrated state."""
        width = self.neighbourhood * points.shape[1] ** 0.5
        return (-torch.cdist(points, self.states) / width).exp().mean(dim=0)

    def absorbing_rewards(self, endings: Transitions) -> Tensor | None:
        """To end as the expert does is to stay there, or hovering before the goal would pay."""
        if not self.is_goal.any():
            return None
        after, goals = self.normalizer(endings.next_observations), self.states[self.is_goal]
        return self._nearness(after, goals[Neighbours(goals)(after)])

    def _nearness(self, points: Tensor, others: Tensor) -> Tensor:
        distances = torch.linalg.vector_norm(points - others, dim=-1) / points.shape[-1] ** 0.5
        return (-distances / self.width).exp()

    def _agreement(self, moves: Tensor, nearest: Tensor) -> Tensor:
        """1 for the expert's own move, 0 for none, and -1 for the way back. 1 where it waits."""
        products, sizes = (moves * self.moves[nearest]).sum(dim=-1), self.sizes[nearest]
        agreement = 2 * products / (moves.square().sum(dim=-1) + sizes + 1e-12)
        is_moving = sizes / (sizes + self.waiting**2 * self.sizes.mean() + 1e-12)
        return 1 - is_moving * (1 - agreement)


@dataclass(kw_only=True, eq=False)
class Proximity(RewardModel):
    name = "proximity"

    width: Positive = 1.0
    progress: bool = True
    waiting: Weight = 0.1
    memory: Size | None = None
    neighbourhood: Positive = 0.2

    def setup(self) -> ProximityFunction:
        demos, spaces = self.demos, self.context.spaces
        most = min(MOST_STATES, max(1, MOST_NUMBERS // spaces.observations.size))
        endings = demos.endings[:most]
        kept = np.union1d(demos.newest()[:: -(-len(demos) // most)], endings)
        keys = self.width, self.progress, self.memory, self.waiting, self.neighbourhood
        self.proximity = ProximityFunction(spaces, len(kept), *keys).to(demos.device)
        self.proximity.keep(demos[kept], torch.from_numpy(np.isin(kept, endings)))
        return self.proximity

    def annotate(self, rollout: Transitions) -> dict[str, Tensor]:
        return self.proximity.measure(rollout)

    def update(self, replay: Buffer, rollout: Transitions) -> Metrics:
        self.proximity.count_visits(rollout, replay.added)
        return {}
