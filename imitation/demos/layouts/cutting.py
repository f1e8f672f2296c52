"""Finds where a stretch's episodes stop and whether the env ended them, and cuts them out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from imitation.demos.columns.names import FLAGS, VECTORS
from imitation.demos.columns.tasks import UNKNOWN
from imitation.demos.episodes import ARRAYS, Episode, Recording, column
from imitation.demos.keys import DemoKeys, Role
from imitation.demos.layouts.labelling import labelled, of_both
from imitation.demos.layouts.stretch import Columns, Stretch
from imitation.demos.readers.source import Unreadable


def cut(stretch: Stretch, keys: DemoKeys, recording: Recording, masks: tuple[str, ...]) -> None:
    """Add its episodes to the recording."""
    if stretch.steps == 0:
        return
    marked = _marked_stops(stretch) or _listed_stops(stretch)
    given = _given_stops(keys.episode_length, stretch.steps)
    stops = np.unique(np.concatenate([*marked.values(), given, [0, stretch.steps]]))[1:]
    episodes = labelled(list(_episodes(stretch, stops, masks)), stretch, keys, recording)
    tasks = stretch.by_episode("tasks", stops)
    if _continues(stretch, recording):
        episodes[0] = _joined(recording.episodes.pop(), episodes[0])
        recording.unfinished.discard(place := len(recording.episodes))
        before = recording.tasks.pop(place, np.full(len(episodes[0]) - stops[0], UNKNOWN))
        tasks[:1] = [np.r_[before, codes] for codes in tasks[:1]]
    recording.tasks.update(enumerate(tasks, len(recording.episodes)))
    recording.unused |= dict.fromkeys(stretch.ignored)
    recording.episodes += episodes

    recording.has_boundaries &= bool(marked or stretch.is_episode or keys.episode_length)
    for role in (*VECTORS, "rewards", *FLAGS, *marked):
        if role in stretch.labels and (role in stretch.columns or role in marked):
            recording.note(f"{role}: {stretch.labels[role]}")
    recording.flags |= {role: stretch.labels[role] for role in FLAGS if role in stretch.columns}
    raised = [marked[role][-1] for role in FLAGS if role in marked]
    could_flag = "truncations" in stretch.columns or "dones" in stretch.columns or len(marked) == 1
    if raised and could_flag and not stretch.is_episode:
        # Only steps that had to be joined into episodes, with no ids, leave several open.
        is_joined = "episode_ids" in marked.keys() - stretch.labels.keys()
        unflagged = np.count_nonzero(stops[0 if is_joined else -1 :] > max(raised))
        count = len(recording.episodes)
        recording.unfinished.update(range(count - unflagged, count))


def _marked_stops(stretch: Stretch) -> Columns:
    """For each field that marks any, the numbers of steps up to the ends that it marks."""
    found: Columns = {}
    ids, counter = stretch.per_step("episode_ids"), stretch.per_step("step_numbers")
    if ids is not None:
        found["episode_ids"] = np.flatnonzero(ids[1:] != ids[:-1]) + 1
    if counter is not None and len(falls := np.flatnonzero(counter[1:] < counter[:-1]) + 1):
        found["step_numbers"] = falls
    if len(stretch.final_stops):
        found["actions"] = stretch.final_stops
    for role in FLAGS:
        if (flags := stretch.per_step(role)) is None or not len(raised := flags.nonzero()[0] + 1):
            continue
        # Within a known episode, a flag that stays up marks success, and not further ends.
        if not ((stretch.is_episode or ids is not None) and 1 in raised[1:] - raised[:-1]):
            found[role] = raised
    if (starts := stretch.per_step("starts")) is not None and np.isin(starts, (0, 1)).all():
        found["starts"] = np.flatnonzero(starts)
    return found


def _listed_stops(stretch: Stretch) -> Columns:
    """From one number an episode: its length, its first row, or its last."""
    roles: tuple[Role, ...] = ("lengths", "starts", "dones")
    steps = stretch.steps
    for role in roles:
        values = stretch.columns.get(role)
        if values is None or values.dtype == bool or (role == "dones" and len(values) == steps):
            continue
        if not ((values >= 0) & (values <= steps + len(values))).all():
            continue
        stops = values.astype(int)
        if role == "lengths":  # They may count each episode's last observation.
            stops = np.cumsum(stops - (stops.sum() == steps + len(stops)))
        elif role == "dones" and stops[-1:].tolist() == [steps - 1]:
            stops = stops + 1
        complete = role == "starts" or stops[-1:].tolist() == [steps]
        if complete and (np.diff(stops) >= 0).all() and stops.max(initial=0) <= steps:
            if role == "dones":
                del stretch.columns[role]  # Row numbers say nothing of why episodes end.
            return {role: stops}
    return {}


def _terminations(stretch: Stretch, stops: np.ndarray) -> np.ndarray:
    ends: Columns = {}
    for role in [role for role in FLAGS if role in stretch.columns]:
        flags = stretch.columns[role] != 0
        if len(flags) == stretch.steps:
            ends[role] = flags[stops - 1]
        elif len(flags) == len(stretch.observations) == stretch.steps + len(stops):
            ends[role] = flags[stops + np.arange(len(stops))]
        elif len(flags) == len(stops):
            ends[role] = flags
        else:
            raise stretch.misfit(role, f"{stretch.steps} rows, one a step, or one an episode")
    never = np.zeros(len(stops), bool)
    done = ends.get("dones", never) & ~ends.get("truncations", never)
    return ends.get("terminations", done)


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
    first = replace(first, next_observations=np.concatenate([first.next_observations, between]))
    names = (*ARRAYS, "interventions")
    arrays = {n: np.concatenate(each) for n in names if (each := column([first, second], n))}
    second = replace(second, quality=of_both(first, second), interventions=None)
    return replace(second, **arrays)  # type: ignore[arg-type]


def _given_stops(lengths: int | Sequence[int] | None, steps: int) -> np.ndarray:
    if lengths is None or isinstance(lengths, int):
        return np.arange(0, steps, lengths or steps)
    if sum(lengths) != steps:
        raise Unreadable(
            f"demos.episode_length adds up to {sum(lengths)}, and there are {steps} steps. Mend it."
        )
    return np.cumsum(lengths)


def _episodes(stretch: Stretch, stops: np.ndarray, masks: tuple[str, ...]) -> Iterator[Episode]:
    terminated = _terminations(stretch, stops)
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
    lacking = np.zeros(len(stops), bool) if known is None else known[stops - 1] == 0
    actions, rewards = columns.get("actions"), columns.get("rewards")
    reached = columns.get("next_observations")
    ends = zip(pairwise([0, *stops.tolist()]), lacking.tolist(), terminated.tolist(), strict=True)
    for index, ((start, stop), lacks_last, is_terminated) in enumerate(ends):
        shift = index * each_has_last
        following = slice(start + shift + 1, stop + shift + each_has_last)
        yield Episode(
            observations[start + shift : stop + shift],
            None if actions is None else actions[start:stop],
            None if rewards is None else rewards[start:stop],
            observations[following] if reached is None else reached[start : stop - lacks_last],
            is_terminated,
            masks=masks,
        )
