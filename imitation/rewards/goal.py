"""Pays for reaching the goal that the demonstrations show, and for progress along them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import torch
from torch import Tensor

from imitation.data.arguments import Positive, Weight
from imitation.data.spaces import Spaces
from imitation.data.transitions import NOTE, Transitions
from imitation.errors import ImitationError
from imitation.goals.scene import Scene, own_columns
from imitation.rewards.base import RewardModel
from imitation.rewards.function import RewardFunction

PAID = "goal/paid"
MOST_STATES, MOST_FEATURES = 600, 256  # Of the demonstrations, and of a state.
HALVING = 0.3  # In radii. The env's own test may be narrower, so the centre pays most.
FLOOR = 0.1  # Of the greatest deviation, so that a nearly constant feature rules no distance.


class GoalFunction(RewardFunction):
    """r = 1 / (1 + d / 0.3) + max_k progress_k exp(-|features - shown_k|^2)."""

    kind = "goal_reward"
    projection: Tensor
    """From a state to its features."""
    origin: Tensor
    shown: Tensor
    progress: Tensor
    errors: Tensor
    """From a state to each condition's numbers, in their radii."""
    centres: Tensor
    members: Tensor

    def __init__(
        self, spaces: Spaces, conditions: Sequence[Mapping[str, Any]], features: int, states: int
    ) -> None:
        super().__init__(spaces)
        size = spaces.observations.size
        unit, sizes = torch.eye(size), [len(each["columns"]) for each in conditions]
        errors = [
            (unit[:, c["columns"]] - (unit[:, c["minus"]] if c["minus"] else 0))
            / torch.tensor(c["radii"])
            for c in conditions
        ]
        centres = [torch.tensor(c["centre"]) / torch.tensor(c["radii"]) for c in conditions]
        self.register_buffer("errors", torch.cat(errors, dim=1))
        self.register_buffer("centres", torch.cat(centres))
        self.register_buffer("members", torch.block_diag(*(torch.ones(n, 1) for n in sizes)))
        self.register_buffer("projection", torch.zeros(size, features))
        self.register_buffer("origin", torch.zeros(features))
        self.register_buffer("shown", torch.zeros(states, features))
        self.register_buffer("progress", torch.zeros(states))

    def forward(self, transitions: Transitions) -> Tensor:
        if PAID in transitions.notes:
            return transitions.notes[PAID]
        states = transitions.next_observations
        distance = ((states @ self.errors - self.centres).square() @ self.members).amax(-1).sqrt()
        features = states @ self.projection - self.origin
        apart = features.square().sum(-1, keepdim=True) + self.shown.square().sum(-1)
        apart = apart - 2 * features @ self.shown.T
        progress = (self.progress * (-apart).exp()).amax(-1)
        # Or the demonstrations' arrivals, at the goal's edge, would pay more than its centre.
        progress = torch.where(distance <= 1, self.progress.max(), progress)
        return 1 / (1 + distance / HALVING) + progress

    def absorbing_rewards(self, endings: Transitions) -> Tensor:
        """Or an env that ends at its goal would pay least for reaching it."""
        return self.forward(endings)


@dataclass(kw_only=True, eq=False)
class GoalReward(RewardModel):
    name = "goal"
    judges_by = "inferred_success"

    progress_weight: Weight = 0.5
    width: Positive = 0.7

    def setup(self) -> RewardFunction:
        _, shown, goal = self.dataset, self.context.shown, self.context.goal
        if not (shown and goal):
            raise ImitationError(
                "reward_model=goal found no goal: the demonstrations must end alike in something "
                "that they travel to, and pictures need env.image_encoder. Give states of success "
                "as success.examples=FILE, or use the default reward_model."
            )
        paths = [take.states[: goal.arrival(take.states) + 1] for take in shown.takes]
        every = -(-sum(map(len, paths)) // MOST_STATES)
        states = np.vstack([path[::-every] for path in paths])
        progress = np.concatenate([np.linspace(0, 1, len(path))[::-every] for path in paths])
        projection = _features(shown.scene, own_columns(shown.takes))
        spread = (states @ projection).std(axis=0)
        spread = np.maximum(spread, FLOOR * np.median(spread[spread > 0] if spread.any() else 1))
        projection = projection / (spread * self.width * len(spread) ** 0.5)
        features = states @ projection
        function = GoalFunction(self.context.spaces, goal.as_keys(), *features.shape[::-1])
        function.projection.copy_(torch.from_numpy(projection))
        function.origin.copy_(torch.from_numpy(features.mean(axis=0)))
        function.shown.copy_(torch.from_numpy(features - features.mean(axis=0)))
        function.progress.copy_(torch.from_numpy(self.progress_weight * progress))
        if self.context.demo_rows_in_batches:
            demos = self.demos
            paid = [function(demos[rows]) for rows in np.array_split(demos.newest(), 20)]
            demos.columns[NOTE + PAID] = torch.cat(paid).numpy()
        return function

    @torch.no_grad()
    def annotate(self, rollout: Transitions) -> dict[str, Tensor]:
        """It never changes, so each step is paid once, and not whenever it is replayed."""
        return {PAID: self.function(rollout)}


def _features(scene: Scene, usable: np.ndarray) -> np.ndarray:
    """The gaps between points, which are the same from any start. Or else the observed numbers."""
    unit = np.eye(len(usable))
    if not (scene.things and scene.body.hands[0].gain):
        return unit[:, np.flatnonzero(usable)[:: -(-usable.sum() // MOST_FEATURES)]]
    pairs = combinations((scene.hand, *scene.things), 2)
    return np.hstack([scene.at(unit, first) - scene.at(unit, second) for first, second in pairs])
