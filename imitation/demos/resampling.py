"""Brings a recording to the env's rate."""

from dataclasses import replace

import numpy as np
from gymnasium.spaces import Box

from imitation.data.nested import as_rows
from imitation.data.rotations import Turning, TurningBox, with_rotations
from imitation.demos.episodes import Episode
from imitation.errors import ImitationError


def resampled(episodes: list[Episode], ratio: float, is_continuous: bool) -> list[Episode]:
    """With `ratio` times as many steps. Actions and rewards hold only at their own rate, so go.

    Continuous states are interpolated, rotations the short way round. Others take the nearest.
    """
    paths = [np.concatenate([e.observations, e.next_observations[len(e) - 1 :]]) for e in episodes]
    turning = None
    if is_continuous:
        paths = [as_rows(path) for path in paths]
        box = with_rotations(Box(-np.inf, np.inf, paths[0].shape[1:]), paths)
        turning = Turning(box) if isinstance(box, TurningBox) else None
    result = []
    for episode, path in zip(episodes, paths, strict=True):
        times = np.arange(int(round((len(path) - 1) * ratio, 6)) + 1) / ratio
        states = path[times.round().astype(int)]
        if is_continuous:
            columns = (turning.encode(path) if turning else path).T
            states = as_rows(np.transpose([np.interp(times, range(len(path)), x) for x in columns]))
            states = turning.decode(states) if turning else states
        if len(states) > 1:
            flags, steps = episode.interventions, times[:-1].astype(int)
            own = replace(episode, interventions=None if flags is None else flags[steps])
            own = replace(own, observations=states[:-1], next_observations=states[1:])
            result.append(replace(own, actions=None, rewards=None))
    if not result:
        raise ImitationError("At the env's rate no episode lasts a step. Check demos.fps.")
    return result
