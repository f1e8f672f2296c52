"""What the user's keys change in episodes once they are read."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from imitation.data.nested import as_rows, width
from imitation.demos.audit.findings import Target
from imitation.demos.audit.jumps import Places, find_breaks
from imitation.demos.episodes import Episode, Recording
from imitation.demos.keys import DemoKeys
from imitation.errors import ImitationError

EDITS = (
    *("drop_episodes", "skip_steps", "shift_actions", "terminated", "rescale_actions"),
    *("action_order", "flip_actions", "scale_columns", "columns", "fps"),
)


def reshaped(recording: Recording, keys: DemoKeys) -> Recording:
    """By the keys that say how to read a file, and so count for its digest."""
    if columns := np.atleast_1d(keys.drop_columns).tolist():
        recording.episodes = [_without(columns, episode) for episode in recording.episodes]
        recording.note(f"columns {columns} dropped")
    if keys.split_at_jumps:
        recording = split(recording, *find_breaks(recording.episodes))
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
    if keys.action_range:
        episodes = [_rescaled(episode, keys.action_range, target) for episode in episodes]
    if keys.action_order or keys.flip_actions:
        episodes = [_with_the_envs_actions(episode, keys) for episode in episodes]
    if keys.scale_columns or keys.columns:
        episodes = [_as_the_envs(episode, keys) for episode in episodes]
    if not (kept := [n for n, episode in enumerate(episodes) if len(episode) and n not in dropped]):
        raise ImitationError(
            "No step is left of the demonstrations. Lower demos.skip_steps or demos.drop_episodes."
        )
    left, unfinished = [episodes[n] for n in kept], recording.unfinished.intersection(kept)
    return replace(recording, episodes=left, numbers=kept, unfinished=unfinished)


def in_file_order(recording: Recording) -> Recording:
    """With the parts of a nested observation side by side, as they were written."""
    keys = DemoKeys(columns=np.argsort(recording.file_order).tolist())
    return edited(recording, keys) if recording.file_order else recording


def describe_edits(keys: DemoKeys) -> list[str]:
    asked = [name for name in EDITS if getattr(keys, name) not in (getattr(DemoKeys, name), [])]
    return [override(name, getattr(keys, name)) for name in asked]


def override(key: str, value: object) -> str:
    return f"demos.{key}={json.dumps(value, separators=(',', ':'))}"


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


def rearranged(rows: np.ndarray, order: Sequence[int], flipped: Sequence[int]) -> np.ndarray:
    """An order for a single column is one of its values, which are discrete."""
    rows = np.where(np.isin(range(rows.shape[1]), flipped), -rows, rows)
    if rows.shape[1] == 1 and len(order) > 1:
        return np.take(order, rows.astype(int)).astype(rows.dtype)
    return rows[:, np.argsort(order)] if order else rows


def _with_the_envs_actions(episode: Episode, keys: DemoKeys) -> Episode:
    if episode.actions is None or episode.actions.dtype.names:
        raise ImitationError("The actions are not one array. Leave out their order and flips.")
    rows, order = episode.actions.reshape(len(episode), -1), keys.action_order
    size = rows.shape[1]
    fits = len(order) == size or (size == 1 and np.isin(rows, range(len(order))).all())
    is_whole = not order or (fits and sorted(order) == [*range(len(order))])
    if not is_whole or max(keys.flip_actions, default=0) >= size:
        raise ImitationError(
            f"Actions have columns 0 to {size - 1}. List each once in demos.action_order, or each "
            "value of one discrete action, and no other column in demos.flip_actions."
        )
    rows = rearranged(rows, order, keys.flip_actions)
    return replace(episode, actions=rows.reshape(episode.actions.shape))


def _as_the_envs(episode: Episode, keys: DemoKeys) -> Episode:
    size, factors = width(episode.observations), dict(keys.scale_columns)
    if max(factors, default=0) >= size or {len(keys.columns), len({*keys.columns})} - {0, size}:
        raise ImitationError(
            f"The file's observations have columns 0 to {size - 1}. In demos.columns name one of "
            "the env's for each, and in demos.scale_columns no other. To read fewer, use "
            "demos.drop_columns."
        )
    scales = np.array([factors.get(column, 1) for column in range(size)], np.float32)
    both, order = (episode.observations, episode.next_observations), keys.columns or range(size)
    before, after = ((as_rows(values) * scales)[:, np.argsort(order)] for values in both)
    return replace(episode, observations=before, next_observations=after)


def split(recording: Recording, jumps: Places, mismatches: Places) -> Recording:
    """After each of these steps. A piece keeps its episode's number, if that has one."""
    pieces, numbers, unfinished = [], list[int](), set()
    inner: dict[int, set[int]] = defaultdict(set)
    for index, step in jumps | mismatches:
        inner[index].add(step + 1)
    for index, episode in enumerate(recording.episodes):
        for start, stop in pairwise(sorted({0, *inner[index], len(episode)})):
            piece = episode.part(start, stop)
            # After a jump comes a reset, and not where the step led.
            pieces.append(piece.without_last_observation() if (index, stop - 1) in jumps else piece)
            numbers += recording.numbers[index : index + 1]
        if (numbers[-1] if numbers else index) in recording.unfinished:
            unfinished.add(numbers[-1] if numbers else len(pieces) - 1)
    return replace(
        recording, episodes=pieces, numbers=numbers, unfinished=unfinished, has_boundaries=True
    )


def _shifted(episode: Episode, shift: int) -> Episode:
    """Each state gets the action and the reward of a later row, or of an earlier one."""
    early, late = episode.part(0, -abs(shift)), episode.part(abs(shift), len(episode))
    states, acts = (early, late) if shift > 0 else (late, early)
    states = replace(states, terminated=episode.terminated, interventions=acts.interventions)
    return replace(states, actions=acts.actions, rewards=acts.rewards)


def _rescaled(episode: Episode, span: tuple[float, float], target: Target | None) -> Episode:
    codec = target.spaces.actions if target and not target.spaces.discrete else None
    if codec is None or episode.actions is None or not codec.accepts(episode.actions):
        raise ImitationError(
            "demos.rescale_actions needs an env with continuous actions of the demonstrations' "
            "shape. Give one, or leave the key out."
        )
    if span[0] == span[1]:
        raise ImitationError("demos.rescale_actions has no range. Give it as [LOW,HIGH].")
    unit = (as_rows(episode.actions) - sum(span) / 2) * (2 / (span[1] - span[0]))
    return replace(episode, actions=codec.decode(unit))
