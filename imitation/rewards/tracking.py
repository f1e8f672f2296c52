"""The tracking reward of DeepMimic (Peng et al. 2018): a sum of w * exp(-|error / width|^2)."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
import torch
from torch import Tensor

from imitation.data.arguments import Positive, Weight
from imitation.data.spaces import Spaces
from imitation.data.transitions import Transitions
from imitation.errors import ImitationError
from imitation.motion import RobotEnvironment
from imitation.protocols import Metrics
from imitation.rewards.base import RewardModel
from imitation.rewards.function import RewardFunction

if TYPE_CHECKING:
    from imitation.motion.setup import Setup

Term = Literal["angles", "speeds", "posture", "velocity", "spin", "limbs", "drift", "effort"]
LEAST_ANGLE, LEAST_SPEED, LEAST_VELOCITY = 0.05, 0.5, 0.5  # Of a clip that hardly moves.
LEAST_HEIGHT = 0.1


class TrackingFunction(RewardFunction):
    """It reads the errors against the clip, which an observation holds, and the action."""

    kind = "tracking_reward"
    precisions: Tensor
    """For each column and term, 1 / width^2, or 0."""
    weights: Tensor

    def __init__(self, spaces: Spaces, terms: list[str]) -> None:
        super().__init__(spaces)
        self.terms, columns = terms, spaces.observations.size + spaces.actions.size
        self.register_buffer("precisions", torch.zeros(columns, len(terms)))
        self.register_buffer("weights", torch.zeros(len(terms)))

    def each_term(self, transitions: Transitions) -> Tensor:
        rows = torch.cat([transitions.next_observations, transitions.actions], dim=-1)
        return (-rows.square() @ self.precisions).exp()

    def forward(self, transitions: Transitions) -> Tensor:
        terms = self.each_term(transitions)
        if "angles" not in self.terms:
            return terms @ self.weights
        # Or a robot would earn the clip's speed in a gait of its own, such as hopping.
        return terms @ self.weights * terms[..., self.terms.index("angles")].sqrt()


@dataclass(kw_only=True, eq=False)
class Tracking(RewardModel):
    name = "tracking"
    reads_demos = False

    weights: dict[Term, Weight]
    widths: dict[Term, Positive]

    def setup(self) -> TrackingFunction:
        env = self.context.environment
        if not (isinstance(env, RobotEnvironment) and env.setup.keys.tracks):
            raise ImitationError(
                "reward_model=tracking needs env=robot, with env.tracks=true. For another env, "
                "use the default reward_model."
            )
        terms = [term for term, weight in self.weights.items() if weight]
        self.tracking, units = TrackingFunction(self.context.spaces, [*terms]), _units(env.setup)
        errors = self.tracking.precisions[env.setup.layout.size :]
        for index, term in enumerate(terms):
            self.tracking.weights[index] = self.weights[term]
            for columns, unit in units[term]:
                errors[columns, index] = (self.widths[term] * unit) ** -2
        return self.tracking

    def observe(self, rollout: Transitions) -> Metrics:
        means = self.tracking.each_term(rollout).flatten(0, 1).mean(dim=0).tolist()
        return dict(zip(self.tracking.terms, means, strict=True))


def _units(setup: "Setup") -> dict[Term, list[tuple[slice, float]]]:
    """Each term's columns among the errors, with a unit that suits a robot of any size."""
    at, states, joints = setup.layout, setup.states, len(setup.joints) ** 0.5
    height, limbs = max(states[:, at.height].mean(), LEAST_HEIGHT), at.size - at.limbs.start
    pace = max(np.linalg.norm(states[:, at.velocity], axis=1).mean(), LEAST_VELOCITY)
    poses, speeds = (np.linalg.norm(states[:, each].std(axis=0)) for each in (at.angles, at.speeds))
    travel, turn = slice(at.size, at.size + 2), slice(at.size + 2, at.size + 3)
    return {
        "angles": [(at.angles, max(poses, LEAST_ANGLE * joints))],
        "speeds": [(at.speeds, max(speeds, LEAST_SPEED * joints))],
        "posture": [(at.up, 1), (at.height, height)],
        "velocity": [(at.velocity, pace)],
        "spin": [(at.spin, 1)],
        "limbs": [(at.limbs, height * limbs**0.5)],
        "drift": [(travel, pace), (turn, 2)],
        "effort": [(slice(turn.stop, None), joints)],
    }
