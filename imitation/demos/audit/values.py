"""Faults of shapes and values."""

from dataclasses import replace

import numpy as np

from imitation.data.codecs import Codec, OneHot
from imitation.data.nested import as_rows, width
from imitation.demos.audit.findings import Audit, counted
from imitation.demos.audit.statistics import ranges_of
from imitation.demos.episodes import ARRAYS, blocks, column

SLACK = 1e-4  # Of a bound, for rounding.


def check_shapes(audit: Audit) -> None:
    """Forgets the env if the episodes do not fit it."""
    if audit.target is None:
        return
    for role in ("observations", "actions"):
        arrays, codec = column(audit.episodes, role), getattr(audit.target.spaces, role)
        if not arrays or codec.accepts(values := arrays[0]):
            continue
        if role == "actions" and _are_one_hot(arrays, codec):
            message = "The actions are one-hot, and are read as the env's discrete ones."
            audit.report("actions_one_hot", "info", message)
            audit.repair(replace(e, actions=codec.decode(e.actions)) for e in audit.episodes)
            continue
        fix, extra = "Choose the env that they were recorded in", range(codec.size, width(values))
        is_wider = role == "observations" and len(codec.shape) == 1 and extra
        if codec.shape and values.shape[2:] == codec.shape and audit.keys.layout != "episodes":
            fix = "If the first two axes are episode and time, use demos.layout=episodes"
        elif is_wider and "tasks" in audit.recording.columns:
            fix = "The last is the task. If the env has only one, use demos.fields.tasks=[]"
        elif is_wider and (override := audit.dropping("drop_columns", extra)):
            fix = f"If the last columns were added, such as a clock, use {override}"
            fix += ". Else choose another env"
        shape = f"parts {values.dtype.names}" if values.dtype.names else f"shape {values.shape[1:]}"
        message = f"The {role} have {shape}, but the env's have {codec}. {fix}."
        audit.report("shape_mismatch", "error", message)
    if audit.errors or "actions_one_hot" in {f.code for f in audit.findings} - {*audit.repairs}:
        audit.target = None


def check_finite(audit: Audit) -> bool:
    audit.ranges = {role: ranges_of(a) for role in ARRAYS if (a := column(audit.episodes, role))}
    broken = [role for role, ranges in audit.ranges.items() if not np.isfinite(ranges.mean).all()]
    for role in broken:
        if role != "next_observations" or "observations" not in broken:
            _report_non_finite(audit, role)
    return not broken


def _report_non_finite(audit: Audit, role: str) -> None:
    rows = (~np.isfinite(as_rows(values)) for values in column(audit.episodes, role))
    found = {n: bad for n, bad in zip(audit.recording.numbers, rows, strict=True) if bad.any()}
    (episode, first), fix = next(iter(found.items())), "Mend the file"
    columns = np.flatnonzero(~np.isfinite(audit.ranges[role].mean))
    # One hole in a file's only episode says nothing against its column.
    useless = len(columns) < first.shape[1] and (len(found) > 1 or first[:, columns].mean() > 0.5)
    if len(found) < len(audit.episodes):
        override = audit.dropping("drop_episodes", found)
        fix = f"Leave them out with {override}" if override else fix
    elif not any(bad[1:].any() for bad in found.values()):
        fix = f"Leave that step out with demos.skip_steps={audit.keys.skip_steps + 1}"
        if role in ("actions", "rewards") and not audit.keys.shift_actions:
            fix = "If each row holds the action that led to it, use demos.shift_actions=1"
    elif role in ("rewards", "next_observations"):
        fix = f"Ignore them with demos.fields.{role}=[]"
    elif role == "observations" and useless and (drop := audit.dropping("drop_columns", columns)):
        fix = f"Drop {counted(len(columns), 'column')} with {drop}"
    seen = f"The {role} are NaN or infinite in {counted(len(found), 'episode')}"
    where = "first in episode {}, step {}, column {}".format(episode, *np.argwhere(first)[0])
    cause = "A cell is empty, or a simulation diverged"
    audit.report("non_finite", "error", f"{seen}, {where}. {cause}. {fix}.")


def check_actions(audit: Audit) -> None:
    if audit.target is None or not (arrays := column(audit.episodes, "actions")):
        return
    codec, ranges = audit.target.spaces.actions, audit.ranges["actions"]
    low, high = codec.low - SLACK * (1 + abs(codec.low)), codec.high + SLACK * (1 + abs(codec.high))
    least, most = ranges.low.min(), ranges.high.max()
    outside = sum(int(np.count_nonzero((rows < low) | (rows > high))) for rows in blocks(arrays))
    span, bounds = f"{least:.3g} to {most:.3g}", f"{codec.low.min():.3g} to {codec.high.max():.3g}"
    is_unit = np.allclose(codec.low, -1) and np.allclose(codec.high, 1)
    scalable = np.isfinite([low, high]).all() and not is_unit and not codec.whole.any()
    if codec.whole.any() and (outside or _have_fractions(arrays, codec)):
        seen = f"The actions run from {span}, but the env's are the whole numbers {bounds}"
        fix = "Choose the env that they were recorded in, or another demos.fields.actions"
        code = "actions_out_of_bounds" if outside else "shape_mismatch"
        audit.report(code, "error", f"{seen}. {fix}.")
    elif scalable and -1 <= least < -0.995 and 0.995 < most <= 1:
        seen = f"The actions stop at -1 and 1, but the env's run from {bounds}"
        fix = "They may be a policy's outputs before scaling: then use demos.rescale_actions=true"
        audit.report("actions_rescaled", "warning", f"{seen}. {fix}.")
    elif outside:
        count = f"{counted(outside, 'action value')} ({outside / sum(map(np.size, arrays)):.0%})"
        seen = f"{count} are outside the env's {bounds}, and run from {span}"
        cause = "They were probably saved before clipping. They will be clipped, as the env would"
        audit.report("actions_out_of_bounds", "warning", f"{seen}. {cause}.")


def check_observations(audit: Audit) -> None:
    """Discrete ones. Where continuous ones may lie, only the env's own steps show."""
    if audit.target is None:
        return
    ranges, codec = audit.ranges["observations"], audit.target.spaces.observations
    if (outside := codec.whole & ((ranges.low < codec.low) | (ranges.high > codec.high))).any():
        at, fix = outside.argmax(), "Choose the env that they were recorded in"
        ours, theirs = (f"from {x.low[at]:.3g} to {x.high[at]:.3g}" for x in (ranges, codec))
        seen = f"Column {at} of the observations runs {ours}, and the env's {theirs}"
        audit.report("observations_out_of_range", "error", f"{seen}. {fix}.")
    elif codec.whole.any() and _have_fractions(column(audit.episodes, "observations"), codec):
        seen = "The observations have fractions, but the env's are whole numbers."
        audit.report("shape_mismatch", "error", f"{seen} Choose another env.")


def _are_one_hot(arrays: list[np.ndarray], codec: Codec) -> bool:
    if not isinstance(codec, OneHot) or arrays[0].shape[1:] != (codec.size,):
        return False
    return all(np.isin(r, (0, 1)).all() and (r.sum(axis=1) == 1).all() for r in blocks(arrays))


def _have_fractions(arrays: list[np.ndarray], codec: Codec) -> bool:
    return any((rows[:, codec.whole] % 1).any() for rows in blocks(arrays))
