"""Reads the goal from where demonstrations end: in what they agree, and had to travel to reach."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from imitation.goals.goal import Condition, Goal, rounded
from imitation.goals.scene import MOST_WINDING, Scene, Take, own_columns

AGREEMENT = 1 / 3  # The ends' greatest spread, as a share of how far earlier states lie from them.
MARGIN = 0.2  # Of that travel, over the root of the number of ends, is added to their spread.
BEYOND, LAST_STEPS = 0.7, 5  # Of the margin. The goal lies on in the way that such steps went.
FARTHEST = 0.4  # A single number is aimed at up to this far from its median, as a quantile.
MOST_NUMBERS = 32  # Of single numbers, only the sharpest count.
MANY = 10  # With fewer ends, some single number agrees by chance.
APPROACH = 0.5  # The least share of a demonstration's motion that comes before its arrival.
LEAST_NOVELTY = 0.12  # With less, the demonstrations repeat themselves, as a gait does.

Paths = Sequence[np.ndarray]
"""Each demonstration's states, up to the moment of its success."""


def infer_goal(takes: Sequence[Take], scene: Scene) -> Goal | None:
    """None for a gait, and where the demonstrations agree in nothing."""
    if not scene.things and np.median([_novelty(take.states) for take in takes]) < LEAST_NOVELTY:
        return None
    of_the_robot = None
    for moments in _moments(takes, scene):
        if not (goal := _goal_at_moments(moments, takes, scene)):
            continue
        if not scene.things:  # A door swings back, so each is judged where it came nearest.
            nearest = [int(goal.distance(take.states).argmin()) for take in takes]
            goal = _goal_at_moments(nearest, takes, scene) or goal
        if np.mean([_is_approached(goal, take.states) for take in takes]) > 0.5:
            if not scene.things or is_about_things(goal, scene):
                return goal
            of_the_robot = of_the_robot or goal
    return of_the_robot


def goal_of_examples(ends: np.ndarray, takes: Sequence[Take], scene: Scene) -> Goal | None:
    """These states stand in for the demonstrations' ends, which now give only the travel."""
    return _goal_at(ends, [take.states for take in takes], takes, scene, beyond=0)


def is_about_things(goal: Goal, scene: Scene) -> bool:
    """And not only about the robot's own pose."""
    points = {each[0] for c in goal.conditions for each in (c.columns, c.minus) if each}
    return not points.isdisjoint(scene.things)


def _moments(takes: Sequence[Take], scene: Scene) -> Iterator[list[int]]:
    """When each may have succeeded. Those that drift afterwards do not agree at their ends."""
    yield [len(take.states) - 1 for take in takes]
    if scene.things:
        moved, still = _moved_and_still(takes, scene)
        for point in moved or [scene.hand]:
            for target in still:
                yield [int(scene.apart(t.states, point, target).argmin()) for t in takes]
    seen = _of_the_world(takes, scene)
    unit = np.vstack([take.states for take in takes])[:, seen].std(axis=0) + 1e-9
    away = ((take.states - take.states[0])[:, seen] / unit for take in takes)
    yield [int(np.square(each).sum(axis=1).argmax()) for each in away]


def _of_the_world(takes: Sequence[Take], scene: Scene) -> np.ndarray:
    """A mask of the columns that change and are not the robot's own, or else of all."""
    own, world = (
        own_columns(takes),
        np.any([np.ptp(t.states, axis=0) > 1e-3 for t in takes], axis=0),
    )
    world[[*scene.body.columns]] = False
    return own & world if (own & world).any() else own


def _moved_and_still(takes: Sequence[Take], scene: Scene) -> tuple[list[int], list[int]]:
    moved = [p for p in scene.things if np.mean([scene.is_moved(t.states, p) for t in takes]) > 0.5]
    return moved, [point for point in scene.things if point not in moved]


def _goal_at_moments(moments: list[int], takes: Sequence[Take], scene: Scene) -> Goal | None:
    paths = [take.states[: moment + 1] for take, moment in zip(takes, moments, strict=True)]
    return _goal_at(np.array([path[-1] for path in paths]), paths, takes, scene, BEYOND)


def _goal_at(
    ends: np.ndarray, paths: Paths, takes: Sequence[Take], scene: Scene, beyond: float
) -> Goal | None:
    conditions, usable = [], _of_the_world(takes, scene)
    if scene.things and (conditions := [*_of_points(ends, paths, takes, scene, beyond)]):
        usable[[c for point in (scene.hand, *scene.things) for c in scene.columns(point)]] = False
        # A gripper starts and ends alike whatever the goal. A thing's angle starts anywhere.
        usable &= np.array([path[0] for path in paths]).std(axis=0) > ends.std(axis=0) / AGREEMENT
    if not conditions or len(ends) >= MANY:
        conditions += _of_numbers(ends, paths, np.flatnonzero(usable), beyond)
    return Goal(conditions) if conditions else None


def _of_points(
    ends: np.ndarray, paths: Paths, takes: Sequence[Take], scene: Scene, beyond: float
) -> Iterator[Condition]:
    """Each thing that was moved ends by a target, or else at a place. With none, the hand does."""
    moved, still = _moved_and_still(takes, scene)
    for point in moved or [scene.hand]:
        targets = sorted(still, key=lambda target: scene.apart(ends, point, target).mean())
        for minus in [*map(scene.columns, targets[:1]), *[[]] * bool(moved)]:
            form = Condition(columns=scene.columns(point), minus=minus, centre=[], radii=[])
            centre = np.median(form.values(ends), axis=0)
            spread = np.quantile(np.linalg.norm(form.values(ends) - centre, axis=1), 0.9)
            away = [np.linalg.norm(form.values(path) - centre, axis=1).max() for path in paths]
            if spread < AGREEMENT * (travel := np.median(away)):
                margin = MARGIN * travel / len(ends) ** 0.5
                if minus:  # Those who were let off so near the target show how near is enough.
                    margin = np.clip(np.linalg.norm(centre), margin / 2, margin)
                heading = np.mean([_heading(form.values(path), travel) for path in paths], axis=0)
                centre, radii = centre + beyond * margin * heading, [spread + margin] * scene.width
                yield replace(form, centre=rounded(centre), radii=rounded(np.array(radii)))
                break


def _heading(path: np.ndarray, travel: float) -> np.ndarray:
    """A unit vector if it was stopped on its way, and shorter if it had come to rest."""
    move = path[-1] - path[max(0, len(path) - 1 - LAST_STEPS)]
    return move / max(float(np.linalg.norm(move)), travel / len(path))


def _of_numbers(
    ends: np.ndarray, paths: Paths, columns: np.ndarray, beyond: float
) -> list[Condition]:
    ends, centre = ends[:, columns], np.median(ends[:, columns], axis=0)
    spread, shares = np.quantile(abs(ends - centre), 0.9, axis=0), np.linspace(0, APPROACH, 16)
    earlier = np.vstack([path[_motion(path).searchsorted(shares)] for path in paths])[:, columns]
    travel = np.median(abs(earlier - centre), axis=0)
    ratios = np.divide(spread, travel, out=np.full(len(columns), np.inf), where=travel > 1e-6)
    kept = np.sort(ratios.argsort(kind="stable")[:MOST_NUMBERS])
    if not len(kept := kept[ratios[kept] < AGREEMENT]):
        return []
    # Where all came from one side, those that went farthest show the aim.
    levels = 0.5 + FARTHEST * bool(beyond) * np.sign(centre - earlier).mean(axis=0)
    centre = np.array([*map(np.quantile, ends.T, levels)])
    widths = (spread + MARGIN * travel / len(ends) ** 0.5)[kept]
    size = max(1, np.quantile(np.linalg.norm((ends - centre)[:, kept] / widths, axis=1), 0.9))
    radii = rounded(widths * size * (1 + 1 / len(ends)))
    return [Condition(columns=columns[kept].tolist(), centre=rounded(centre[kept]), radii=radii)]


def _moves(states: np.ndarray) -> np.ndarray:
    """The length of each step, in units in which the path's extent is 1."""
    extent = np.ptp(states, axis=0)
    moves = np.diff(states, axis=0, prepend=states[:1]) / (extent + 1e-3)
    return np.linalg.norm(moves, axis=1) / (np.linalg.norm(extent / (extent + 1e-3)) or 1)


def _motion(states: np.ndarray) -> np.ndarray:
    """The share that is done by each state. Squares make the jitter of waiting count for little."""
    done = np.square(_moves(states)).cumsum() + 1e-12
    return done / done[-1]


def _novelty(states: np.ndarray) -> float:
    """How far its later motion lies from its earlier, as a share of its extent."""
    extent, done = np.ptp(states, axis=0) + 1e-3, _motion(states)
    late = states[done.searchsorted(np.linspace(0.7, 1, 8))] / extent
    early = states[: done.searchsorted(0.5) + 1] / extent
    nearest = [np.linalg.norm(early - state, axis=1).min() for state in late]
    return float(np.median(nearest) / (np.linalg.norm(np.ptp(states, axis=0) / extent) or 1))


def _is_approached(goal: Goal, states: np.ndarray) -> bool:
    """A gait is soon in its last state, such as its speed, or has passed by it again and again."""
    arrival = goal.arrival(states)
    return _motion(states)[arrival] > APPROACH / 2 and _moves(states)[:arrival].sum() < MOST_WINDING
