"""Finds the points in an observation: the hand that the actions move, and the things around it.

A point is two or three adjacent columns. Nothing is assumed of their names, order or units.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from imitation.goals.probing import Body

MOST_STEPS = 3000  # That are compared.
MOST_WINDING = 10  # A path that is longer, as a multiple of its extent, goes in circles.
NUDGE = 0.1  # Of the hand's reach. A thing that moves by less has stayed where it was.
WAIT = 0.15  # Of the reach. The hand moves at least so far while a thing waits for it.
SETTLING = 8  # Steps, in which a thing may fall into place.
STILL, LEAST_ALONG = 0.2, 0.3  # A share of the hand's speed, and a cosine with its moves.


class Take(NamedTuple):
    """A demonstration as flat rows. It has one state more than it has actions."""

    states: np.ndarray
    actions: np.ndarray | None


@dataclass(frozen=True)
class Scene:
    """A point is known by its first column."""

    body: Body
    reach: float = 0.0
    """The size of the space that the hand covers in a demonstration."""
    things: tuple[int, ...] = ()
    """The points that wait for the hand. Without any, there is no hand to speak of."""

    @property
    def hand(self) -> int:
        return self.body.hands[0].columns.start

    @property
    def width(self) -> int:
        return len(self.body.hands[0].columns)

    def at(self, states: np.ndarray, point: int) -> np.ndarray:
        return states[..., point : point + self.width]

    def columns(self, point: int) -> list[int]:
        return [*range(point, point + self.width)]

    def apart(self, states: np.ndarray, first: int, second: int) -> np.ndarray:
        return np.linalg.norm(self.at(states, first) - self.at(states, second), axis=-1)

    def is_moved(self, states: np.ndarray, point: int) -> bool:
        """After it has had the time to fall into place."""
        path = self.at(states[min(SETTLING, len(states) // 4) :], point)
        return bool(np.linalg.norm(path - path[0], axis=1).max() > NUDGE * self.reach)


def find_scene(takes: Sequence[Take], body: Body) -> Scene:
    usable, scene = own_columns(takes), Scene(body)
    if not body.hands:
        return scene
    paths = [take.states[:, body.hands[0].columns] for take in takes]
    reach = float(np.mean([np.linalg.norm(np.ptp(path, axis=0)) for path in paths]))
    way = np.median([np.linalg.norm(np.diff(path, axis=0), axis=1).sum() for path in paths])
    if way >= MOST_WINDING * reach:
        return scene
    scene = replace(scene, reach=reach)
    return replace(scene, things=(*_things(takes, usable & ~_quaternions(takes), scene),))


def own_columns(takes: Sequence[Take]) -> np.ndarray:
    """A mask of those that do not merely repeat another's last value, as stacked frames do."""
    before, after = (
        np.vstack([t.states[part] for t in takes])[:MOST_STEPS] for part in np.s_[:-1, 1:]
    )
    earlier = {column.tobytes() for column in before.T}
    repeats = np.array([column.tobytes() in earlier for column in after.T])
    return ~repeats | (before == after).all(axis=0)


def _quaternions(takes: Sequence[Take]) -> np.ndarray:
    states = np.vstack([take.states for take in takes])[:MOST_STEPS]
    found = np.zeros(states.shape[1], bool)
    for first in range(len(found) - 3):
        norms = np.linalg.norm(states[:, first : first + 4], axis=1)
        found[first : first + 4] |= np.allclose(norms, 1, atol=1e-3)
    return found


def _things(takes: Sequence[Take], usable: np.ndarray, scene: Scene) -> Iterator[int]:
    """The nearest to the hand come first, since a block that is off by a column lies far away."""
    nearness = {
        point: np.mean([scene.apart(take.states, point, scene.hand).min() for take in takes])
        for point in np.flatnonzero(sliding_window_view(usable, scene.width).all(axis=1)).tolist()
    }
    taken = [scene.hand]
    for point in sorted(nearness, key=nearness.__getitem__):
        is_free = all(abs(point - other) >= scene.width for other in taken)
        if is_free and nearness[point] < scene.reach:
            taken.append(point)
            if scene.at(takes[0].states, point).any() and _waits(takes, scene, point):
                yield point


def _waits(takes: Sequence[Take], scene: Scene, point: int) -> bool:
    """Whether it typically lies still while the hand moves, and then moves along with it."""
    resting, along = [], []
    for states, _ in takes:
        own, hands = (np.diff(scene.at(states, each), axis=0) for each in (point, scene.hand))
        speed, hand_speed = np.linalg.norm(own, axis=1), np.linalg.norm(hands, axis=1)
        resting.append(hand_speed[speed < STILL * hand_speed].sum())
        cosine = (own * hands).sum() / (speed @ hand_speed or 1)
        along.append(cosine if scene.is_moved(states, point) else 1)
    return bool(np.median(resting) > WAIT * scene.reach and np.median(along) > LEAST_ALONG)
