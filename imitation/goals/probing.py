"""Tries out what the env's actions move. Demonstrations hide that, since they react to it."""

from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np

from imitation.envs import Environment
from imitation.envs.wrappers import Env

PUSH, PUSH_STEPS, STEPS = 0.3, 5, 25  # An encoded action, for so long, and then rest.
MOST_ACTIONS = 8  # With more, they are joints, and not the axes of a hand.
ALIKE = 0.3  # The most by which a hand's axes differ, or stray, as a share of its move.


class Hand(NamedTuple):
    """A point that adjacent actions move along its axes."""

    columns: range
    actions: range
    gain: float | None
    """How far a unit of action moves it in the end. None if the actions are places."""
    lag: float
    """The steps by which it follows."""


class Body(NamedTuple):
    columns: Sequence[int] = ()
    """Those that the actions move at once. The others are the world's."""
    hands: Sequence[Hand] = ()


def probe(environment: Environment) -> Body:
    size = environment.spaces.actions.size
    if environment.spaces.discrete or not environment.spaces.bounded:
        return Body()
    pushes = [*np.eye(size)] * (size <= MOST_ACTIONS) or [np.ones(size), -np.ones(size)]
    with closing(environment.make()) as env:
        at_rest, *pushed = (_played(environment, env, push) for push in [np.zeros(size), *pushes])
    steps = min(map(len, [at_rest, *pushed]))
    responses = np.array([each[:steps] - at_rest[:steps] for each in pushed])
    hands = _hands(responses) if steps == STEPS and size <= MOST_ACTIONS else []
    return Body(np.flatnonzero(abs(responses).max(axis=(0, 1)) > 1e-5).tolist(), hands)


def _played(environment: Environment, env: Env, push: np.ndarray) -> np.ndarray:
    spaces, seen = environment.spaces, []
    env.reset(seed=0)
    for action in spaces.actions.decode(np.outer(np.arange(STEPS) < PUSH_STEPS, PUSH * push)):
        observation, _, terminated, truncated, _ = env.step(action)
        seen.append(spaces.observations.encode([observation])[0].astype(float))
        if terminated or truncated:
            break
    return np.array(seen)


def _hands(responses: np.ndarray) -> list[Hand]:
    """From responses shaped (action, step, column). The widest and quickest come first."""
    hands, (actions, _, columns) = [], responses.shape
    for width in (3, 2):
        for action, column in np.ndindex(max(0, actions - width + 1), max(0, columns - width + 1)):
            own = range(column, column + width), range(action, action + width)
            block = responses[action : action + width, :, column : column + width]
            path = np.einsum("iti->t", block) / width
            peak = path.argmax()
            if abs(block[:, peak] - path[peak] * np.eye(width)).max() < ALIKE * path[peak]:
                pushed = np.minimum(1 + np.arange(STEPS), PUSH_STEPS) / PUSH_STEPS
                stays = path[-1] > (1 - ALIKE) * path[peak]
                lag = max(0, (pushed - path / path[peak]).sum()) if stays else 0
                gain = float(path[-1] / (PUSH * PUSH_STEPS)) if stays else None
                hands.append(Hand(*own, gain, float(lag)))
    return sorted(hands, key=lambda hand: (-len(hand.columns), hand.lag))
