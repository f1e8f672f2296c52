"""Tells from the two observations in an off-policy zip whether it read them unscaled.

Without VecNormalize, `_last_obs` is the one that followed `_last_original_obs`, or began the next
episode. With it, it is that same one standardised. The env shows which of these it can be.
"""

from collections.abc import Callable, Mapping
from contextlib import closing
from copy import deepcopy
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from imitation.data.codecs import Codec
from imitation.envs import Environment
from imitation.envs.wrappers import Env

STEPS, RESETS, NEIGHBOURS = 3000, 3000, 30
SLACK, DEVIATIONS, ROUNDING = 2, 4, 1e-4
DRIFT = 0.1  # Of the distance to the nearest state, since a trained policy goes elsewhere.


def were_unscaled(
    original: Any,
    last: Any,
    steps: int,
    parts: Mapping[str | None, Codec],
    environment: Environment,
) -> bool:
    """Each has a row for every env that the model trained in, for `steps` in all."""
    if last is None:  # Loading it with an env dropped that one.
        return False

    def part(values: Any, name: str | None) -> Any:
        return values if name is None else values[name]

    boxes = [n for n in parts if isinstance(part(environment.spaces.observation_space, n), Box)]
    kinds = [(part(original, name).dtype, part(last, name).dtype) for name in boxes]
    if any(before != after for before, after in kinds):  # VecNormalize gives float32.
        return False
    if all(after != np.float32 for _, after in kinds):
        return True

    def numbers(observation: Any, rows: int = 1) -> np.ndarray:
        return np.hstack([np.array(part(observation, n), float).reshape(rows, -1) for n in boxes])

    rows = len(part(last, boxes[0]))
    before, after = numbers(original, rows), numbers(last, rows)
    with closing(environment.make()) as env:
        states, successors = _random_steps(env, numbers)
        unit = np.maximum(states.std(axis=0), 1e-6)
        pairs = zip(before / unit, after / unit, strict=True)
        is_real = np.array([_is_a_step(*pair, states / unit, successors / unit) for pair in pairs])
        if not is_real.all() and steps // rows % environment.time_limit == 0:
            starts = np.vstack([numbers(env.reset(seed=seed)[0]) for seed in range(RESETS)])
            is_real |= [_is_among(each, starts / unit) for each in after / unit]
    return bool(is_real.mean() > 0.5)


def _is_a_step(
    before: np.ndarray, after: np.ndarray, states: np.ndarray, successors: np.ndarray
) -> bool:
    """By a linear model of the steps nearby."""
    near = _nearest(before, states)
    offsets, changes = states[near] - before, successors[near] - states[near]
    inputs = np.hstack([np.ones((len(near), 1)), offsets])
    model = np.linalg.lstsq(inputs, changes, rcond=1e-3)[0]
    spreads = np.abs(changes - inputs @ model).max(axis=0)
    allowed = SLACK * spreads + DRIFT * np.abs(offsets[0]).max() + ROUNDING
    return bool((np.abs(after - before - model[0]) <= allowed).all())


def _is_among(point: np.ndarray, cloud: np.ndarray) -> bool:
    """By the spread of its neighbours in each direction, since a cloud may be a thin surface."""
    neighbours = cloud[_nearest(point, cloud)]
    centre = neighbours.mean(axis=0)
    _, lengths, directions = np.linalg.svd(neighbours - centre, full_matrices=False)
    deviations = lengths / np.sqrt(len(neighbours)) + ROUNDING
    return bool(np.abs(directions @ (point - centre) / deviations).max() <= DEVIATIONS)


def _nearest(point: np.ndarray, cloud: np.ndarray) -> np.ndarray:
    return np.linalg.norm(cloud - point, axis=1).argsort()[: NEIGHBOURS + 4 * len(point)]


def _random_steps(env: Env, numbers: Callable[[Any], np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    actions, steps, state = deepcopy(env.action_space), [], None
    actions.seed(0)
    for seed in range(STEPS):
        state = numbers(env.reset(seed=seed)[0]) if state is None else state
        observation, _, terminated, truncated, _ = env.step(actions.sample())
        steps.append((state[0], (successor := numbers(observation))[0]))
        state = None if terminated or truncated else successor
    return np.array(steps)[:, 0], np.array(steps)[:, 1]
