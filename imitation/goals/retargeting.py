"""Plays a demonstration from another start, as MimicGen does (Mandlekar et al. 2023).

The hand's path is shifted with each thing that it is about to touch, and at last with the target.
MimicGen is told where a demonstration's segments are. Here they are found in it.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from imitation.goals.goal import Condition, Goal
from imitation.goals.scene import NUDGE, Scene, Take

BLEND = 0.4  # The share of a segment's way by which the shift is complete, so its end is exact.
FEEDBACK = 0.2  # The share of the hand's error that an action corrects.
LEEWAY, SLOWEST = 0.03, 0.25  # Of the reach. With a greater error, time slows down to this rate.
WAITING = 1.25  # A demonstration is cut at this many times the steps that it took to arrive.
HOMING = 12  # Steps after its end, towards the goal's centre. It stopped as it barely succeeded.


class Retargeted:
    """A controller for one episode."""

    def __init__(self, take: Take, start: np.ndarray, scene: Scene, goal: Goal) -> None:
        assert take.actions is not None
        self.scene, self.hand = scene, scene.body.hands[0]
        self.actions = take.actions[: int(WAITING * goal.arrival(take.states)) + 3]
        states = take.states[: len(self.actions) + 1]
        path = scene.at(states, scene.hand)
        moves = np.diff(path, axis=0, prepend=path[:1])
        way, shifts = np.linalg.norm(moves, axis=1).cumsum(), _shifts(states, start, scene, goal)
        self.shift, self.change = shifts[0][1] + np.zeros_like(path), 0.0
        for (first, before), (last, after) in pairwise(shifts):
            done = (way - way[first]) / (BLEND * (way[last] - way[first]) + 1e-9)
            self.shift += np.outer(done.clip(0, 1), after - before)
            self.change += float(np.square(after - before).sum())
        # Where the hand would come to rest. That follows an action at once, so nothing overshoots.
        self.aims = path + self.shift + self.hand.lag * moves
        self.aimed = _of_points(goal, scene)
        self.time, self.place = 0.0, scene.at(start, scene.hand)

    @property
    def is_homing(self) -> bool:
        return self.time >= len(self.actions)

    @property
    def is_over(self) -> bool:
        return self.time > len(self.actions) + HOMING

    def act(self, state: np.ndarray) -> np.ndarray:
        hand, step = self.hand, int(self.time)
        before, self.place = self.place, self.scene.at(state, self.scene.hand)
        action, rate = self.actions[min(step, len(self.actions) - 1)].copy(), 1.0
        if self.is_homing and self.aimed:
            error = np.mean([each.centre - each.values(state) for each in self.aimed], axis=0)
            action[hand.actions] = (
                2 * FEEDBACK * (error - hand.lag / 2 * (self.place - before)) / hand.gain
            )
        elif not self.is_homing:
            aim = self.aims[step] + (self.time - step) * (self.aims[step + 1] - self.aims[step])
            error = aim - self.place - hand.lag * (self.place - before)
            planned = action[hand.actions] + (self.shift[step + 1] - self.shift[step]) / hand.gain
            rate = np.clip(2 - np.linalg.norm(error) / (LEEWAY * self.scene.reach), SLOWEST, 1)
            rate /= max(1, abs(planned).max())
            action[hand.actions] = rate * planned + FEEDBACK * error / hand.gain
        self.time += rate
        return action.clip(-1, 1)


def nearest_first(
    takes: Sequence[Take], start: np.ndarray, scene: Scene, goal: Goal
) -> list[Retargeted]:
    """A controller for each demonstration, by how much its path must change."""
    return sorted((Retargeted(take, start, scene, goal) for take in takes), key=lambda r: r.change)


def _of_points(goal: Goal, scene: Scene) -> list[Condition]:
    points = [*map(scene.columns, (scene.hand, *scene.things))]
    return [each for each in goal.conditions if [*each.columns] in points]


def _shifts(
    states: np.ndarray, start: np.ndarray, scene: Scene, goal: Goal
) -> list[tuple[int, np.ndarray]]:
    """The steps at which the hand gets to a thing and moves it, and that thing's shift."""
    moved = start - states[0]
    shifts = [(0, scene.at(moved, scene.hand))]
    for point in (point for point in scene.things if scene.is_moved(states, point)):
        apart, path = scene.apart(states, point, scene.hand), scene.at(states, point)
        near = int(np.argmax(apart <= apart.min() + NUDGE * scene.reach))
        has_left = np.linalg.norm(path[near:] - path[near], axis=1) > LEEWAY * scene.reach
        shifts += [(step, scene.at(moved, point)) for step in (near, near + int(has_left.argmax()))]
    for condition in _of_points(goal, scene)[:1]:
        target = moved[[*condition.minus]] if condition.minus else np.zeros(scene.width)
        shifts.append((len(states) - 1, target))
    return sorted(shifts, key=lambda shift: shift[0])
