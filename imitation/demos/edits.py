"""What the user's keys change in episodes once they are read."""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

import numpy as np

from imitation.data.nested import as_rows, width
from imitation.demos.audit.findings import Target
from imitation.demos.audit.jumps import find_breaks
from imitation.demos.episodes import Episode, Recording
from imitation.demos.keys import DemoKeys
from imitation.errors import ImitationError

EDITS = ("drop_episodes", "skip_steps", "shift_actions", "terminated", "rescale_actions")


def reshaped(recording: Recording, keys: DemoKeys) -> Recording:
    """By the keys that say how to read a file, and so count for its digest."""
    if columns := np.atleast_1d(keys.drop_columns).tolist():
        recording.episodes = [_without(columns, episode) for episode in recording.episodes]
        recording.note(f"columns {columns} dropped")
    if keys.split_at_jumps:
        _split_at_jumps(recording)
        recording.note("split at jumps")
    return recording


def edited(recording: Recording, keys: DemoKeys, target: Target | None = None) -> Recording:
    """By the keys that repair it."""
    episodes, dropped = recording.episodes, set(np.atleast_1d(keys.drop_episodes).tolist())
    if max(dropped, default=0) >= len(episodes):
        raise ImitationError(
            f"demos.drop_episodes names {max(dropped)}, but the episodes are 0 to "
            f"{len(episodes) - 1}. Choose among those."
        )
    if keys.skip_steps:
        episodes = [episode.part(keys.skip_steps, len(episode)) for episode in episodes]
    if keys.shift_actions:
        episodes = [_shifted(episode, keys.shift_actions) for episode in episodes]
    if keys.terminated is not None:
        episodes = [replace(episode, terminated=keys.terminated) for episode in episodes]
    if keys.rescale_actions:
        episodes = [_rescaled(episode, target) for episode in episodes]
    if not (kept := [n for n, episode in enumerate(episodes) if len(episode) and n not in dropped]):
        raise ImitationError(
            "No step is left of the demonstrations. Lower demos.skip_steps or demos.drop_episodes."
        )
    left, unfinished = [episodes[n] for n in kept], recording.unfinished.intersection(kept)
    return replace(recording, episodes=left, numbers=kept, unfinished=unfinished)


def describe_edits(keys: DemoKeys) -> list[str]:
    asked = [name for name in EDITS if getattr(keys, name) not in (getattr(DemoKeys, name), [])]
    return [f"demos.{name}={getattr(keys, name)}".lower().replace(" ", "") for name in asked]


def _without(columns: list[int], episode: Episode) -> Episode:
    size = width(episode.observations)
    if not -size <= min(columns) <= max(columns) < size or len({c % size for c in columns}) == size:
        raise ImitationError(
            f"demos.drop_columns={columns}, but observations have columns 0 to {size - 1}. "
            "Choose some of those."
        )
    both = episode.observations, episode.next_observations
    before, after = (np.delete(as_rows(values), columns, axis=1) for values in both)
    return replace(episode, observations=before, next_observations=after)


def _split_at_jumps(recording: Recording) -> None:
    (jumps, mismatches), pieces, unfinished = find_breaks(recording.episodes), [], set()
    inner: dict[int, set[int]] = defaultdict(set)
    for index, step in jumps | mismatches:
        inner[index].add(step + 1)
    for index, episode in enumerate(recording.episodes):
        for start, stop in pairwise(sorted({0, *inner[index], len(episode)})):
            piece = episode.part(start, stop)
            # After a jump comes a reset, and not where the step led.
            pieces.append(piece.without_last_observation() if (index, stop - 1) in jumps else piece)
        if index in recording.unfinished:
            unfinished.add(len(pieces) - 1)
    recording.episodes, recording.unfinished, recording.has_boundaries = pieces, unfinished, True


def _shifted(episode: Episode, shift: int) -> Episode:
    """Each state gets the action and the reward of the following row, or of the previous one."""
    early, late = episode.part(0, len(episode) - 1), episode.part(1, len(episode))
    states, acts = (early, late) if shift > 0 else (late, early)
    terminated = episode.terminated
    return replace(states, actions=acts.actions, rewards=acts.rewards, terminated=terminated)


def _rescaled(episode: Episode, target: Target | None) -> Episode:
    codec = target.spaces.actions if target and not target.spaces.discrete else None
    if codec is None or episode.actions is None or not codec.accepts(episode.actions):
        raise ImitationError(
            "demos.rescale_actions needs an env with continuous actions of the demonstrations' "
            "shape. Give one, or leave the key out."
        )
    return replace(episode, actions=codec.decode(as_rows(episode.actions)))
