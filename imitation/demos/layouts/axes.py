"""Takes fields apart along their leading axes, into stretches of consecutive steps."""

from collections.abc import Iterator

import numpy as np

from imitation.data.on_disk import is_on_disk
from imitation.demos.columns.fields import Fields
from imitation.demos.columns.leading import leading_axes
from imitation.demos.columns.names import FLAGS, MARKS
from imitation.demos.columns.search import Found
from imitation.demos.episodes import Note
from imitation.demos.keys import JUDGEMENTS, DemoKeys
from imitation.demos.layouts.collectors import untangled
from imitation.demos.layouts.replay import filled_rows
from imitation.demos.layouts.stretch import Columns, Stretch
from imitation.demos.readers.smoothness import CORNER, time_runs_down
from imitation.demos.readers.source import Unreadable


def stretches(found: Found, keys: DemoKeys, note: Note) -> Iterator[Stretch]:
    labels = {role: values.name for role, values in found.fields.items()}
    tasks = found.fields.get("tasks")
    codes = np.unique(tasks.flat) if tasks else np.zeros(0)
    # One task for all the steps fits any layout.
    only: Columns = {"tasks": codes} if len(codes) == 1 else {}
    only |= {r: v.flat for r, v in found.fields.items() if r in JUDGEMENTS and v.shape == ()}
    given = {role: values for role, values in found.fields.items() if role not in only}
    rings = filled_rows(found.holder, given, keys, note)
    for fields in rings or [given]:
        observations, layout = fields["observations"], keys.layout
        if layout is None and leading_axes(found.fields) == 2:
            layout = "parallel" if rings or _is_time_first(fields) else "episodes"
        if layout in (None, "steps") or len(observations.shape) < 2:
            columns = _by_step(fields)
            if not (rings or (found.is_episode and is_on_disk(columns["observations"]))):
                columns = untangled(columns, found.holder, note)
            yield Stretch(columns | only, labels, found.is_episode, note)
        elif layout == "parallel" and not observations.is_ragged:
            note("axes (time, env)")
            for columns, is_episode in _envs(fields):
                yield Stretch(columns | only, labels, found.is_episode or is_episode, note)
        else:
            note("axes (episode, time)")
            for columns in _episodes(fields, note):
                yield Stretch(columns | only, labels, True, note)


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
    grids = {
        role: np.asarray(values.first)
        for role, values in fields.items()
        if values.shape[:2] == shape[:2] and not values.is_ragged
    }
    corner = grids["observations"][:CORNER, :CORNER]
    if "next_observations" in grids and fields["next_observations"].shape == shape:
        reached = grids["next_observations"][:CORNER, :CORNER]
        return bool((reached[:-1] == corner[1:]).mean() > (reached[:, :-1] == corner[:, 1:]).mean())
    for flags in [grids[role] for role in FLAGS if role in grids]:
        if flags[-1].all() != flags[:, -1].all():
            return bool(flags[-1].all())
    return shape[0] > shape[1] and time_runs_down(corner)


def _envs(fields: Fields) -> Iterator[tuple[Columns, bool]]:
    """Each env's steps, and whether padding shows them to be one episode."""
    envs, lengths = fields["observations"].shape[1:2], fields.get("lengths")
    wide = {role: v for role, v in fields.items() if v.shape[1:2] == envs and not v.is_ragged}
    for env in range(*envs):
        columns = _by_step({role: values[:, env] for role, values in wide.items()})
        own: Columns = {r: v for r, v in columns.items() if r in ("observations", "actions")}
        if lengths and lengths.shape == envs:
            own["lengths"] = lengths[env].by_step()
        padding = _count_padding(own)
        yield _shortened(columns, padding), bool(padding or "lengths" in own)


def _episodes(fields: Fields, note: Note) -> Iterator[Columns]:
    count = fields["observations"].shape[0]
    fitting = {role: values for role, values in fields.items() if values.shape[:1] == (count,)}
    for role in fields.keys() - fitting.keys() - {*MARKS, *JUDGEMENTS, "tasks"}:
        raise Unreadable(
            f"{fields[role].name} has shape {fields[role].shape}, for {count} episodes. Leave it "
            f"out with demos.fields.{role}=[], or say what the axes are with demos.layout."
        )
    for index in range(count):
        columns = _by_step({role: values[index] for role, values in fitting.items()})
        if not fields["observations"].is_ragged and (padding := _count_padding(columns)):
            note("padding removed")
            columns = _shortened(columns, padding)
        columns.pop("lengths", None)
        # Sequence models pad on the left, and say so by a mask.
        if (mask := columns.pop("continues", None)) is not None and mask.size > 1:
            start = int(np.argmax(mask.ravel() != 0))
            columns = {role: v[start:] if len(v) >= mask.size else v for role, v in columns.items()}
        yield columns


def _count_padding(columns: Columns) -> int:
    """How many rows fill a short episode up to the longest."""
    observations = columns["observations"]
    steps = len(columns.get("actions", columns.get("rewards", observations)))
    if "lengths" in columns and columns["lengths"].size == 1:
        if not 0 <= (length := columns["lengths"].item()) <= len(observations):
            raise Unreadable(f"an episode of {steps} rows has length {length}. Mend its lengths.")
        return max(0, steps - int(length))
    for used in _rows_in_use(columns, steps) if 1 < steps <= len(observations) else ():
        if not used[-1]:
            return steps - (int(np.flatnonzero(used)[-1]) + 1 if used.any() else 0)
    return 0


def _rows_in_use(columns: Columns, steps: int) -> Iterator[np.ndarray]:
    """By each way of padding: with a mask, with 0 or NaN, or with a flagged last step again."""
    if "continues" in columns and columns["continues"].size == steps:
        yield columns["continues"].ravel() != 0
    arrays = [columns[role][-steps:] for role in ("observations", "actions") if role in columns]
    plain = arrays[0].ndim > 1 and all(array.size and not array.dtype.names for array in arrays)
    if plain and not any(np.nan_to_num(array[-1]).any() for array in arrays):
        yield np.any([np.nan_to_num(a.reshape(steps, -1)).any(axis=1) for a in arrays], axis=0)
    flags = columns.get("dones", columns.get("terminations"))
    if flags is not None and flags.size == steps and np.array_equal(*arrays[0][-2:]):
        yield np.append(True, flags.ravel()[:-1].cumsum() == 0)


def _shortened(columns: Columns, padding: int) -> Columns:
    least = max(2, len(columns["observations"]) - 1)  # Shorter fields describe the whole episode.
    return {role: v[: len(v) - padding] if len(v) >= least else v for role, v in columns.items()}
