"""Faults of shapes and values."""

from dataclasses import replace

import numpy as np

from imitation.data.codecs import Codec, OneHot
from imitation.data.nested import as_rows, width
from imitation.demos.audit.findings import Audit, Severity, counted
from imitation.demos.audit.statistics import MOST_WIDTH, ranges_of, sample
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
    (low, high), least, most = _widened(codec), ranges.low.min(), ranges.high.max()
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
    again = "A policy would meet other numbers in the env. Record them again without the wrapper."
    code = "observations_out_of_range"
    ranges, normalised = audit.ranges["observations"], _look_normalised(audit)
    if audit.target is not None:
        low, high = _widened(codec := audit.target.spaces.observations)
        if len(columns := np.flatnonzero((ranges.low < low) | (ranges.high > high))):
            at = columns[0]
            cause = "They look normalised." if normalised else "They may be normalised or scaled."
            seen = f"The observations leave the env's space in {counted(len(columns), 'column')}"
            span = f"column {at} runs from {ranges.low[at]:.3g} to {ranges.high[at]:.3g}"
            bounds = f"not within {codec.low[at]:.3g} to {codec.high[at]:.3g}"
            severity: Severity = "error" if codec.whole[columns].any() else "warning"
            audit.report(code, severity, f"{seen}: {span}, {bounds}. {cause} {again}")
            return
        if codec.whole.any() and _have_fractions(column(audit.episodes, "observations"), codec):
            seen = "The observations have fractions, but the env's are whole numbers."
            audit.report("shape_mismatch", "error", f"{seen} Choose another env.")
            return
    if normalised:
        seen = "The observations look normalised: every column has about the same scale."
        audit.report(code, "warning", f"{seen} {again}")


def _are_one_hot(arrays: list[np.ndarray], codec: Codec) -> bool:
    if not isinstance(codec, OneHot) or arrays[0].shape[1:] != (codec.size,):
        return False
    return all(np.isin(r, (0, 1)).all() and (r.sum(axis=1) == 1).all() for r in blocks(arrays))


def _widened(codec: Codec) -> tuple[np.ndarray, np.ndarray]:
    return codec.low - SLACK * (1 + abs(codec.low)), codec.high + SLACK * (1 + abs(codec.high))


def _have_fractions(arrays: list[np.ndarray], codec: Codec) -> bool:
    return any((rows[:, codec.whole] % 1).any() for rows in blocks(arrays))


def _look_normalised(audit: Audit) -> bool:
    varying = audit.ranges["observations"].std > 1e-6
    if not 2 <= varying.sum() <= len(varying) <= MOST_WIDTH:
        return False
    low, high, mean, std = (each[varying] for each in audit.ranges["observations"])
    exactly = (abs(mean) < 0.05).all() and (abs(std - 1) < 0.05).all()
    stretched = np.allclose(high, 1, atol=1e-6) and np.isin(low.round(6), (0, -1)).all()
    roughly = np.mean((abs(mean) < 1.5) & (std > 0.25) & (std < 3)) >= 0.9
    if not (exactly or stretched or roughly):
        return False
    rows = as_rows(np.concatenate(column(sample(audit.episodes), "observations")))[:, varying]
    # Noise and grids have such moments by nature. A trajectory moves in small steps.
    is_noise = len(rows) < 50 or (np.diff(rows, axis=0).std(axis=0) >= 0.7 * std).all()
    if is_noise or not (rows % 1).any():
        return False
    if audit.target is None:
        return bool(exactly or (stretched and varying.sum() > 3))
    starts = as_rows(audit.target.draw_starts())[:, varying]
    tolerance = 4 * starts.std(axis=0) + 0.1 * std
    return not (abs(rows - starts.mean(axis=0)) <= tolerance).all(axis=1).any()
