"""What the fields' leading axes are: none for a step, time, or time with episodes or envs."""

from collections.abc import Iterator

import numpy as np

from imitation.demos.episodes import Recording
from imitation.demos.keys import Demos, Role
from imitation.demos.layouts.fields import Fields
from imitation.demos.layouts.padding import count_padding, without_leading_padding, without_padding
from imitation.demos.layouts.replay import Ring, filled_rows
from imitation.demos.layouts.stretch import FLAGS, Columns
from imitation.demos.readers.source import Unreadable

SCALARS: tuple[Role, ...] = ("rewards", *FLAGS, "continues", "starts")
MAY_MISFIT = ("continues", "starts", "lengths", "episode_ids", "step_numbers")
CORNER = 64  # Rows and columns, from which the direction of time is judged.
LEAST_JUDGED = 16

Stretches = Iterator[tuple[Columns, bool]]
"""Consecutive steps, and whether they are known to be a whole episode."""


def leading_axes(fields: Fields) -> int:
    observations, lengths = fields["observations"], fields.get("lengths")
    shape, dtype = observations.shape, observations.dtype
    if observations.is_ragged:
        return 2
    if lengths and len(shape) > 2 and lengths.shape[:1] == shape[:1] and not lengths.is_ragged:
        return 2 if np.max(lengths.first, initial=0) <= shape[1] else 1
    by_scalars = [_shared(fields[role].shape, shape) for role in SCALARS if role in fields]
    if (actions := fields.get("actions")) is None:
        own_axes = 3 if dtype == np.uint8 and len(shape) > 2 else 1  # An image, or a vector.
        return max(by_scalars, default=min(2, max(0, len(shape) - own_axes)))
    if "rewards" in fields and "next_observations" in fields:  # A step may hold the next n rewards.
        by_scalars[0] = min(by_scalars[0], _shared(fields["rewards"].shape, actions.shape))
    may_be_scalar = dtype.kind in "iu" and dtype != np.uint8
    by_actions = _shared(actions.shape, shape if may_be_scalar else shape[:-1])
    # A vector of actions may happen to be as long as an axis of the observation.
    by_actions -= "rewards" in fields and by_actions == len(actions.shape)
    # Actions and rewards that agree show time even if the observations have rows missing or spare.
    agree = "rewards" in fields and fields["rewards"].shape[:1] == actions.shape[:1] > (1,)
    return max([int(agree and len(shape) > 1), by_actions, *by_scalars])


def _shared(shape: tuple[int, ...], observed: tuple[int, ...]) -> int:
    """How many leading axes a field has in common with the observations, which may have T + 1."""
    count = 0
    for own, theirs in list(zip(shape, observed, strict=False))[:2]:
        if theirs - own not in (0, 1):
            break
        count += 1
    while count and shape[count - 1] == 1 and (observed[count - 1] == 1 or count == len(observed)):
        count -= 1
    return count


def stretches(fields: Fields, keys: Demos, rings: list[Ring], recording: Recording) -> Stretches:
    shape = fields["observations"].shape
    if not rings or not shape or fields["observations"].is_ragged:
        yield from _by_layout(fields, keys.layout, recording)
        return
    recording.note("a replay buffer's filled rows")
    layout = keys.layout or ("parallel" if leading_axes(fields) == 2 else "steps")
    for filled in filled_rows(fields, rings):
        yield from _by_layout(filled, layout, recording)


def _by_layout(fields: Fields, layout: str | None, recording: Recording) -> Stretches:
    shape = fields["observations"].shape
    if layout is None and leading_axes(fields) == 2:
        layout = "parallel" if _is_time_first(fields) else "episodes"
    if layout in (None, "steps") or len(shape) < 2:
        yield _by_step(fields), False
    elif layout == "parallel" and not fields["observations"].is_ragged:
        recording.note("axes (time, env)")
        wide = {r: v for r, v in fields.items() if v.shape[1:2] == shape[1:2] and not v.is_ragged}
        for env in range(shape[1]):
            columns = _by_step({role: values[:, env] for role, values in wide.items()})
            own: Columns = {r: v for r, v in columns.items() if r in ("observations", "actions")}
            if "lengths" in fields and fields["lengths"].shape == shape[1:2]:
                own["lengths"] = fields["lengths"][env].by_step()
            padding = count_padding(own)
            yield without_padding(columns, padding), bool(padding or "lengths" in own)
    else:
        recording.note("axes (episode, time)")
        yield from _episodes(fields, recording)


def _by_step(fields: Fields) -> Columns:
    """A vector env with one member leaves an axis of length 1 after time. An image's stays."""
    columns = {role: values.by_step() for role, values in fields.items()}
    return {r: v[:, 0] if v.ndim in (3, 5) and v.shape[1] == 1 else v for r, v in columns.items()}


def _is_time_first(fields: Fields) -> bool:
    observations, others = fields["observations"], fields.get("actions") or fields.get("rewards")
    shape = observations.shape
    if observations.is_ragged or min(shape[:2]) < 2:
        return False
    if "lengths" in fields:
        return shape[0] != shape[1] and fields["lengths"].shape[:1] == shape[1:2]
    if others is not None and others.shape[:2] != shape[:2]:  # The axis with T + 1 is time.
        return others.shape[:1] != shape[:1]
    corner = np.asarray(observations.first)[:CORNER, :CORNER]
    following = fields.get("next_observations")
    if following is not None and following.shape == shape and not following.is_ragged:
        reached = np.asarray(following.first)[:CORNER, :CORNER]
        down, across = reached[:-1] == corner[1:], reached[:, :-1] == corner[:, 1:]
        return bool(down.mean() > across.mean())
    for role in [role for role in FLAGS if role in fields and fields[role].shape[:2] == shape[:2]]:
        flags = np.asarray(fields[role].first)
        if not fields[role].is_ragged and flags[-1].all() != flags[:, -1].all():
            return bool(flags[-1].all())
    return shape[0] > shape[1] and time_runs_down(corner)


def time_runs_down(states: np.ndarray) -> bool:
    """Some feature changes little from step to step, but none from episode to episode."""

    def roughness(axis: int) -> float:
        """1 for independent rows."""
        spread = 2 * states.var(axis=axis).mean(axis=0)
        steps = np.square(np.diff(states, axis=axis)).mean(axis=(0, 1))
        judged = (spread > 0) & (states.shape[axis] >= LEAST_JUDGED)
        return float(np.min(steps / spread, initial=1, where=judged))

    states = states.reshape(*states.shape[:2], -1)[..., :CORNER].astype(float)
    with np.errstate(all="ignore"):
        return (
            states.shape[1] > 1 and bool((states % 1).any()) and roughness(0) < 0.4 * roughness(1)
        )


def _episodes(fields: Fields, recording: Recording) -> Stretches:
    count = fields["observations"].shape[0]
    fitting = {role: values for role, values in fields.items() if values.lengths == {count}}
    for role in fields.keys() - fitting.keys() - set(MAY_MISFIT):
        raise Unreadable(
            f"{fields[role].name} has shape {fields[role].shape}, for {count} episodes. Leave it "
            f"out with demos.fields.{role}=[], or say what the axes are with demos.layout."
        )
    for index in range(count):
        columns = _by_step({role: values[index] for role, values in fitting.items()})
        if not fields["observations"].is_ragged and (padding := count_padding(columns)):
            recording.note("padding removed")
            columns = without_padding(columns, padding)
        columns = without_leading_padding(columns)
        yield {role: v for role, v in columns.items() if role not in ("lengths", "continues")}, True
