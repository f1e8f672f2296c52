"""How well a policy's own episodes match the demonstrations, from states and episode ends alone.

Nothing in it is learned, so a reward model cannot game it.
"""

from collections.abc import Sequence
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

import numpy as np

from imitation.demos.episodes import Episode
from imitation.envs.playing import Playing
from imitation.motion import RobotEnvironment
from imitation.task.trajectories import Trajectories, distances

OTHER_ENDING = 0.5  # For an episode that runs out of time where every demonstration ended.
GOAL_SHARE = 0.1  # Of a demonstration. To end in any state of its last part is to arrive.
ONE_STATES_LEEWAY = 2  # A single state may by chance lie this many times as far as the mean one.
HASTE = 0.75  # Of the shortest demonstration. An earlier end is a loss, where ends look alike.
LEAST_TO_COMPARE = 3  # Demonstrations, for each to be judged by the others.
MOST_COMPARED, MOST_JUDGED = 5000, 20  # States that an episode is compared with; demonstrations.
LEAST_WINS, MARGIN = 0.75, 1.1  # The share of demonstrations that beat standing still, by that.
GOOD_TRACKING = 0.9  # As of a robot with 0.3 of the pose error of standing, at 0.95 of the speed.


class Course(NamedTuple):
    """An episode as closeness sees it."""

    points: np.ndarray
    length: int
    terminated: bool


class Closeness:
    """From 0 to 1. An episode must stay near the demonstrations, cover one, and end as they do."""

    def __init__(self, trajectories: Trajectories, time_limit: int) -> None:
        """What a demonstration does beyond the time limit, no episode can."""
        self.trajectories = shown = trajectories
        courses = zip(shown.steps, shown.points, shown.lengths, shown.terminated, strict=True)
        self.shown = [
            Course(
                points[steps <= time_limit],
                min(length, time_limit),
                ended and length <= time_limit + 1,
            )
            for steps, points, length, ended in courses
        ]

    def of(self, episode: Episode) -> float:
        return _closeness(
            Course(self.trajectories.of(episode), len(episode), episode.terminated), self.shown
        )

    def is_decided(self, game: Playing) -> bool:
        """Whether the rest of this episode can change nothing."""
        return False

    @cached_property
    def of_expert(self) -> float:
        """What a new episode of the expert would score, as far as the demonstrations tell."""
        if len(self.shown) >= LEAST_TO_COMPARE:
            return fmean(self._of_each_shown)
        # A new state would lie about as near as the shown ones do to each other.
        points = np.vstack(self.trajectories.points)
        apart = distances(points, points) + np.diag(np.full(len(points), np.inf))
        nearest = np.minimum(apart.min(axis=1), np.concatenate(self.trajectories.moves))
        return float(np.exp(-nearest).mean())

    @cached_property
    def ranks(self) -> bool:
        """False if the demonstrations differ so much that doing nothing is as close as they are."""
        if len(self.shown) < LEAST_TO_COMPARE:
            return True
        still = [Course(each.points[:1], each.length, False) for each in self.shown]
        moving, idle = self._of_each_shown, self._judged_by_the_others(still)
        return bool(np.mean(np.array(moving) >= MARGIN * np.array(idle)) >= LEAST_WINS)

    @cached_property
    def _of_each_shown(self) -> list[float]:
        return self._judged_by_the_others(self.shown)

    def _judged_by_the_others(self, courses: Sequence[Course]) -> list[float]:
        others = (self.shown[:index] + self.shown[index + 1 :] for index in range(MOST_JUDGED))
        return list(map(_closeness, courses, others))


class MotionCloseness(Closeness):
    """No robot can follow a clip exactly, so only its poses, its speed and lasting count."""

    of_expert, ranks = GOOD_TRACKING, True

    def __init__(self, trajectories: Trajectories, environment: RobotEnvironment) -> None:
        super().__init__(trajectories, environment.time_limit)
        self.measures = environment.measures

    def of(self, episode: Episode) -> float:
        return self.measures.closeness(episode)


def _closeness(own: Course, shown: Sequence[Course]) -> float:
    nearest, coverage = np.full(len(own.points), np.inf), 0.0
    for each in _most_alike(own, shown):
        apart = distances(own.points, each.points)
        nearest = np.minimum(nearest, apart.min(axis=1))
        coverage = max(coverage, np.exp(-apart.min(axis=0)).mean())
    ending = _ending(own, shown, usual_miss=nearest.mean())
    return float(np.sqrt(np.exp(-nearest).mean() * coverage) * ending)


def _most_alike(own: Course, shown: Sequence[Course]) -> Sequence[Course]:
    """As many as can be afforded, by where they begin, stay and end."""
    if sum(len(each.points) for each in shown) <= MOST_COMPARED:
        return shown
    first, *others = (
        np.r_[each.points[0], each.points.mean(axis=0), each.points[-1]] for each in (own, *shown)
    )
    ranked = [shown[index] for index in np.argsort(distances(first[None], np.array(others))[0])]
    return ranked[: np.count_nonzero(np.cumsum([len(c.points) for c in ranked]) <= MOST_COMPARED)]


def _ending(own: Course, shown: Sequence[Course], usual_miss: float) -> float:
    lengths = [each.length for each in shown]
    lived = min(1, own.length / min(lengths)) if own.terminated else 1
    if not all(each.terminated for each in shown):
        return lived
    # The expert ends its episodes on purpose, so a crash and hovering both fall short.
    goals = [each.points[int((1 - GOAL_SHARE) * len(each.points)) :] for each in shown]
    miss = distances(own.points[-1:], np.vstack(goals)).min()
    arrived = np.exp(-max(miss - ONE_STATES_LEEWAY * usual_miss, 0)) * (
        1 if own.terminated else OTHER_ENDING
    )
    early, late = own.length / (HASTE * min(lengths)), max(lengths) / own.length
    return float(arrived * min(1, early, late**0.5))
