"""Cuts a stretch of steps into episodes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from imitation.demos.episodes import Episode, Recording
from imitation.demos.keys import Demos
from imitation.demos.layouts.boundaries import find_stops, find_terminations
from imitation.demos.layouts.stretch import FLAGS, VECTORS, Stretch
from imitation.demos.readers.source import Unreadable


def cut(stretch: Stretch, is_episode: bool, keys: Demos, recording: Recording) -> None:
    """Add its episodes to the recording. `is_episode` says that the file's structure bounds it."""
    if stretch.steps == 0:
        return
    marked = find_stops(stretch, is_episode)
    given = _given_stops(keys.episode_length, stretch.steps)
    stops = np.unique(np.concatenate([*marked.values(), given, [0, stretch.steps]]))[1:]
    terminated = find_terminations(stretch, stops)
    episodes = list(_episodes(stretch, stops, terminated))
    if _continues(stretch, recording):
        episodes[0] = _joined(recording.episodes.pop(), episodes[0])
        recording.unfinished = [n for n in recording.unfinished if n < len(recording.episodes)]
    recording.episodes += episodes

    recording.has_boundaries &= bool(marked or is_episode or keys.episode_length)
    recording.has_endings |= terminated is not None
    flags = [role for role in FLAGS if role in marked]
    could_flag = "truncations" in stretch.columns or "dones" in stretch.columns or len(marked) == 1
    if flags and could_flag and not is_episode:
        first = len(recording.episodes) - len(stops)
        unflagged = stops > max(marked[role][-1] for role in flags)
        recording.unfinished += (first + np.flatnonzero(unflagged)).tolist()
    if flags:
        recording.flags_key = stretch.labels[flags[0]]
    for role in (*VECTORS, "rewards", *FLAGS, *marked):
        if role in stretch.columns or role in marked:
            recording.note(f"{role}: {stretch.labels[role]}")


def _continues(stretch: Stretch, recording: Recording) -> bool:
    """Whether it is a shard of a table, which was cut within an episode. Notes its own last row."""
    ids, counter = stretch.per_step("episode_ids"), stretch.per_step("step_numbers")
    before, recording.last_row = recording.last_row, None
    if ids is None:
        return False
    recording.last_row = (ids[-1], None if counter is None else counter[-1], ids[0] != ids[-1])
    if before is None or before[0] != ids[0]:
        return False
    return bool(before[2] if counter is None or before[1] is None else counter[0] > before[1])


def _joined(first: Episode, second: Episode) -> Episode:
    between = second.observations[: len(first) - first.num_transitions]
    arrays = {
        "next_observations": np.concatenate(
            [first.next_observations, between, second.next_observations]
        )
    }
    for name in ("observations", "actions", "rewards"):
        parts = [getattr(first, name), getattr(second, name)]
        if all(part is not None for part in parts):
            arrays[name] = np.concatenate(parts)
    return replace(second, **arrays)  # type: ignore[arg-type]


def _given_stops(lengths: int | Sequence[int] | None, steps: int) -> np.ndarray:
    if lengths is None or isinstance(lengths, int):
        return np.arange(0, steps, lengths or steps)
    if sum(lengths) != steps:
        raise Unreadable(
            f"demos.episode_length adds up to {sum(lengths)}, and there are {steps} steps. Mend it."
        )
    return np.cumsum(lengths)


def _episodes(
    stretch: Stretch, stops: np.ndarray, terminated: np.ndarray | None
) -> Iterator[Episode]:
    observations, columns = stretch.observations, stretch.columns
    extra = len(observations) - stretch.steps
    if extra not in (0, 1, len(stops)):
        raise Unreadable(
            f"{stretch.labels['observations']} has {len(observations)} rows, for {stretch.steps} "
            f"steps in {len(stops)} episodes. Give one a step, and at most one more an episode."
        )
    if extra:
        stretch.note("T + 1 observations")
    # One extra row after several episodes may be the reset that followed the last.
    each_has_last, known = extra == len(stops), columns.get("has_next_observation")
    for index, (start, stop) in enumerate(pairwise([0, *stops.tolist()])):
        own = observations[start + index * each_has_last : stop + (index + 1) * each_has_last]
        reached = own[1:]
        if "next_observations" in columns:
            reached = columns["next_observations"][
                start : stop - (known is not None and not known[stop - 1])
            ]
        yield Episode(
            own[: stop - start],
            columns["actions"][start:stop] if "actions" in columns else None,
            columns["rewards"][start:stop] if "rewards" in columns else None,
            reached,
            terminated is not None and bool(terminated[index]),
        )
