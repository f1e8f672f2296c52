"""Faults in how episodes end."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from imitation.demos.audit.findings import Finding, counted, dropping_episodes
from imitation.demos.episodes import Episode, Recording
from imitation.demos.keys import Demos

ROUND = 50  # Time limits are multiples of this, and few falls come at one.


def endings(recording: Recording, time_limit: int | None, keys: Demos) -> Iterator[Finding]:
    episodes, removed = recording.episodes, keys.skip_steps + abs(keys.shift_actions)
    lengths = np.array([len(episode) + removed for episode in episodes])
    terminated = np.array([episode.terminated for episode in episodes])
    limit = _apparent_limit(lengths, time_limit)
    at_limit = np.zeros_like(terminated) if limit is None else np.isin(lengths, (limit, limit + 1))
    # A file that tells the two apart may hold a real fall at the last step.
    tells_apart = (at_limit & ~terminated).any() and (~at_limit & terminated).any()
    if (flagged := at_limit & terminated).any() and not tells_apart:
        yield Finding(
            "timeout_flagged_terminal",
            "warning",
            f"{counted(flagged.sum(), 'episode')} of exactly {limit:,} steps, the time limit, "
            "marked as terminated. One flag was probably saved for both kinds of end. Such "
            "episodes count as time-outs, unless demos.terminated=true.",
            partial(_marked, flagged, False),
        )
    early = lengths < (limit or time_limit or 0)
    early[-1] &= bool(early[:-1].any())  # Else the recording was probably just stopped.
    if not recording.has_endings and early.any() and len(set(lengths[:-1]) | {lengths.max()}) > 1:
        yield Finding(
            "no_terminations",
            "info",
            f"Nothing says why episodes end. The {counted(early.sum(), 'episode')} shorter than "
            "the time limit count as terminated, unless demos.terminated=false.",
            partial(_marked, early, True),
        )
    if recording.numbers[-1] in (unfinished := recording.unfinished):
        which = f"the last episode, of {counted(lengths[-1], 'step')}"
        which = which if len(unfinished) == 1 else counted(len(unfinished), "episode")
        override = dropping_episodes(unfinished, keys)
        yield Finding(
            "unfinished_episode",
            "info",
            f"No flag ends {which}. The recording was probably stopped. Such an episode counts as "
            "a time-out, and its return lowers the score's reference"
            + (f", unless {override}." if override else "."),
        )


def _apparent_limit(lengths: np.ndarray, time_limit: int | None) -> int | None:
    """The env's, unless the episodes show that they were recorded under another."""
    longest = int(lengths.max())
    shared = np.count_nonzero(lengths == longest)
    if longest != time_limit and longest % ROUND == 0 and shared >= max(2, len(lengths) / 3):
        return longest
    return time_limit


def _marked(chosen: np.ndarray, terminated: bool, episodes: list[Episode]) -> list[Episode]:
    pairs = zip(episodes, chosen, strict=True)
    return [replace(episode, terminated=terminated) if mark else episode for episode, mark in pairs]
