"""What a policy did just before a person took over is what made them do so."""

from collections.abc import Sequence

import numpy as np

from imitation.demos.episodes import Episode


def leads_to_takeover(episode: Episode, steps: int) -> np.ndarray:
    """For each step: whether the policy took it, at most so many steps before a person's."""
    if (flags := episode.interventions) is None:
        return np.zeros(len(episode), bool)
    places = np.arange(len(flags))
    next_takeover = np.minimum.accumulate(np.where(flags, places, np.inf)[::-1])[::-1]
    return ~flags & (next_takeover - places <= steps)


def without_lead_ups(episodes: Sequence[Episode], steps: int) -> list[Episode]:
    """The stretches between them, each as an episode."""
    parts = []
    for episode in episodes:
        if episode.interventions is None:
            parts.append(episode)
            continue
        edges = np.flatnonzero(np.diff(~leads_to_takeover(episode, steps), prepend=0, append=0))
        parts += [episode.part(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]
    return parts
