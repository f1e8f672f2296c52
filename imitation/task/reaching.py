"""A task's goal: what its demonstrations show of it, and whether an episode has reached it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from imitation.data.codecs import Codec
from imitation.data.spaces import Spaces
from imitation.demos.episodes import Episode
from imitation.demos.quality.labels import grade
from imitation.demos.reading import load_demos
from imitation.envs import Environment
from imitation.envs.playing import Playing
from imitation.errors import ImitationError
from imitation.goals.goal import Condition, Goal
from imitation.goals.inference import goal_of_examples, infer_goal, is_about_things
from imitation.goals.marks import fitted_to_marks, misjudged
from imitation.goals.probing import Body, probe
from imitation.goals.scene import Scene, Take, find_scene
from imitation.task.dataset import Dataset
from imitation.task.trajectories import MOST_FRAMES, MOST_SHOWN_STATES, some_of


@dataclass(frozen=True, kw_only=True)
class SuccessKeys:
    """The `success` keys, which conf/config.yaml explains."""

    conditions: Sequence[Condition] | None
    examples: Path | None
    marks: Path | None


class Shown:
    """The demonstrations, as far as they tell of a goal."""

    def __init__(self, dataset: Dataset, environment: Environment) -> None:
        self.dataset, self.environment, self.spaces = dataset, environment, dataset.spaces
        self.is_seen = self.spaces.encoder is not None
        self.remarks: list[str] = []

    @cached_property
    def takes(self) -> list[Take]:
        most = MOST_FRAMES if self.is_seen else MOST_SHOWN_STATES
        return [take_of(each, self.spaces) for each in some_of(self.dataset.episodes, 1, most)]

    @cached_property
    def scene(self) -> Scene:
        return find_scene(self.takes, Body() if self.is_seen else probe(self.environment))

    def goal(self, keys: SuccessKeys) -> Goal | None:
        if not keys.examples:
            goal = infer_goal(self.takes, self.scene)
        elif not (goal := goal_of_examples(self._examples(keys.examples), self.takes, self.scene)):
            raise ImitationError(
                f"The states in {keys.examples} agree in nothing that the demonstrations must "
                "travel to. Give success.examples a file in which every row is a success."
            )
        return self._corrected(goal, keys.marks) if keys.marks else goal

    def _examples(self, path: Path) -> np.ndarray:
        try:
            episodes = self._read("examples", path)
        except ImitationError:  # A bare table does not say that its rows are observations.
            episodes = self._read("examples", path, fields={"observations": "0:"})
        return np.vstack([states for states, _ in episodes])

    def _corrected(self, goal: Goal | None, path: Path) -> Goal:
        marked = self._read("marks", path)
        if {mark for _, mark in marked} - {0, 1}:
            raise ImitationError(
                f"Each episode of {path} must be labelled as a success or a failure. "
                "`imitate mark run=RUN` makes such a file."
            )
        marks = [(states, mark == 1) for states, mark in marked]
        ends = np.array([states[-1] for states, succeeded in marks if succeeded])
        if not goal and len(ends):
            goal = goal_of_examples(ends, self.takes, self.scene)
        if not goal:
            raise ImitationError(
                f"Neither the demonstrations nor the successes in {path} end alike, so there is no "
                "goal for success.marks to correct. Give success.examples or success.conditions."
            )
        fitted = fitted_to_marks(goal, marks, self.takes, self.scene)
        self.remarks = [
            f"Fitted to the {len(marks)} marked episodes, the goal misjudges "
            f"{misjudged(fitted, marks)} of them. Before, it misjudged {misjudged(goal, marks)}."
        ]
        return fitted

    def is_the_point(self, goal: Goal) -> bool:
        """A pendulum ends upright too. But here a thing is moved, or a person stopped each try."""
        episodes = self.dataset.episodes
        is_stopped = len({*map(len, episodes)}) > max(1, len(episodes) / 2)
        is_stopped &= not any(episode.terminated for episode in episodes)
        return is_stopped or bool(self.scene.things and is_about_things(goal, self.scene))

    @property
    def can_retarget(self) -> bool:
        has_hand = self.scene.things and self.scene.body.hands[0].gain
        return bool(has_hand) and self.dataset.has_actions and self.dataset.stride == 1

    def _read(self, key: str, path: Path, **keys: Any) -> list[tuple[np.ndarray, float]]:
        """Each episode's states, and its grade."""
        if not path.expanduser().exists():
            raise ImitationError(f"There is no file {path}. Check success.{key}.")
        episodes, codec = load_demos(path, **keys), self.spaces.observations
        if not all(codec.accepts(episode.observations) for episode in episodes):
            raise ImitationError(
                f"success.{key} needs whole observations of {self.environment.id}, which have "
                f"{codec}, and those in {path} have another shape. Save them as the env gives them."
            )
        return [(states_of(each, codec), grade(each.quality)) for each in episodes]


def states_of(episode: Episode, codec: Codec) -> np.ndarray:
    """With the one after its last step, if that is known."""
    parts = episode.observations, episode.next_observations[len(episode) - 1 :]
    return np.vstack([codec.encode(part) for part in parts if len(part)]).astype(float)


def take_of(episode: Episode, spaces: Spaces) -> Take:
    states = states_of(episode, spaces.observations)
    if episode.actions is None:
        return Take(states, None)
    return Take(states, spaces.actions.encode(episode.actions)[: len(states) - 1].astype(float))


class ReportedSuccess:
    """Judges episodes as closeness does, by what the env's `info` says."""

    of_expert = 1.0

    def __init__(self, environment: Environment) -> None:
        self.environment = environment

    def of(self, episode: Episode) -> float:
        return float(bool(episode.outcome.success))  # type: ignore[attr-defined]

    def is_decided(self, game: Playing) -> bool:
        """Whether the rest of this episode can change nothing."""
        return game.succeeds and not game.must_last


class InferredSuccess(ReportedSuccess):
    def __init__(self, environment: Environment, goal: Goal, depth: float | None = None) -> None:
        """A `depth` is for ranking policies."""
        super().__init__(environment)
        self.goal, self.depth, self.codec = goal, depth, environment.spaces.observations
        for each in goal.conditions:
            sizes = {*map(len, (each.columns, each.minus or each.columns, each.centre, each.radii))}
            if len(sizes) > 1 or not each.columns:
                raise ImitationError(
                    "Each of success.conditions needs columns, and for each a centre and a radius, "
                    "as in [{columns: [4, 5], minus: [7, 8], centre: [0, 0], radii: [0.1, 0.1]}]."
                )
        named = max(max([*each.columns, *each.minus]) for each in goal.conditions)
        if self.codec.pixels or named >= self.codec.size:
            raise ImitationError(
                f"success.conditions names column {named}, which is not among the numbers of "
                f"{environment.id}'s observation. They are counted from 0, and pixels are none."
            )

    def of(self, episode: Episode) -> float:
        first = -1 if self.environment.success_at == "last" else 0
        states = self.codec.encode(episode.next_observations[first:])
        return self._worth(self.goal.distance(states).min())

    def is_decided(self, game: Playing) -> bool:
        # Pictures are encoded in batches.
        if game.must_last or self.environment.spaces.encoder:
            return False
        return self._worth(self.goal.distance(self.codec.encode([game.observation]))[0]) == 1

    def _worth(self, distance: float) -> float:
        if self.depth is None:
            return float(distance <= 1)
        # The env's own test may be narrower, so the edge counts only half.
        return float(np.interp(distance, [self.depth, 1], [1, 0.5], right=0))
