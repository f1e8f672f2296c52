"""Faults of shapes and values."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from imitation.data.codecs import Codec, OneHot
from imitation.data.nested import as_rows, width
from imitation.demos.audit.findings import (
    Finding,
    Target,
    counted,
    dropping_columns,
    dropping_episodes,
)
from imitation.demos.audit.ranges import Ranges
from imitation.demos.audit.rows import MOST_WIDTH, block_size, blocks, sample
from imitation.demos.episodes import Episode
from imitation.demos.keys import Demos

SLACK = 1e-4  # Of a bound, for rounding.
SAMPLE = 20_000


def non_finite(
    episodes: Sequence[Episode], numbers: Sequence[int], role: str, keys: Demos
) -> Finding:
    rows = (~np.isfinite(as_rows(getattr(episode, role))) for episode in episodes)
    found = {number: bad for number, bad in zip(numbers, rows, strict=True) if bad.any()}
    episode, first = next(iter(found.items()))
    step, column = np.argwhere(first)[0]
    columns = np.flatnonzero(np.any([bad.any(axis=0) for bad in found.values()], axis=0))
    at_the_start = not any(bad[1:].any() for bad in found.values())
    # One hole in a file's only episode says nothing against its column.
    useless = len(columns) < first.shape[1] and (len(found) > 1 or first[:, columns].mean() > 0.5)
    fix = "Mend the file"
    if len(found) < len(episodes):
        if override := dropping_episodes(found, keys):
            fix = f"Leave them out with {override}"
    elif at_the_start and role in ("actions", "rewards") and not keys.shift_actions:
        fix = "If each row holds the action that led to it, use demos.shift_actions=1"
    elif at_the_start:
        fix = f"Leave that step out with demos.skip_steps={keys.skip_steps + 1}"
    elif role in ("rewards", "next_observations"):
        fix = f"Ignore them with demos.fields.{role}=[]"
    elif role == "observations" and useless:
        override = dropping_columns(columns, first.shape[1], keys)
        fix = fix if override is None else f"Drop {counted(len(columns), 'column')} with {override}"
    return Finding(
        "non_finite",
        "error",
        f"The {role} are NaN or infinite in {counted(len(found), 'episode')}, first in episode "
        f"{episode}, step {step}, column {column}. A cell is empty, or a simulation diverged. "
        f"{fix}.",
    )


def misfits(episodes: Sequence[Episode], target: Target, keys: Demos) -> Iterator[Finding]:
    for role in ("observations", "actions"):
        values, codec = getattr(episodes[0], role), getattr(target.spaces, role)
        if values is None or codec.accepts(values):
            continue
        if role == "actions" and _are_one_hot(episodes, codec):
            yield Finding(
                "actions_one_hot",
                "info",
                "The actions are one-hot, and are read as the env's discrete ones.",
                lambda episodes, codec=codec: [  # type: ignore[misc]
                    replace(e, actions=codec.decode(e.actions)) for e in episodes
                ],
            )
            continue
        fix = "Choose the env that they were recorded in."
        extra = range(codec.size, width(values) if len(codec.shape) == 1 else 0)
        override = dropping_columns(extra, width(values), keys) if extra else None
        if codec.shape and values.shape[2:] == codec.shape and keys.layout != "episodes":
            fix = "If the first two axes are episode and time, use demos.layout=episodes."
        elif role == "observations" and override:
            fix = f"If the last columns were added, such as a clock, use {override}."
            fix += " Else choose another env."
        shape = f"parts {values.dtype.names}" if values.dtype.names else f"shape {values.shape[1:]}"
        message = f"The {role} have {shape}, but the env's have {codec}. {fix}"
        yield Finding("shape_mismatch", "error", message)


def _are_one_hot(episodes: Sequence[Episode], codec: Codec) -> bool:
    actions = [np.asarray(episode.actions) for episode in episodes]
    if not isinstance(codec, OneHot) or actions[0].shape[1:] != (codec.size,):
        return False
    return all(np.isin(a, (0, 1)).all() and (a.sum(axis=1) == 1).all() for a in actions)


def out_of_bounds(episodes: Sequence[Episode], ranges: Ranges, target: Target) -> Iterator[Finding]:
    codec, size = target.spaces.actions, block_size(episodes)
    arrays = [np.asarray(episode.actions) for episode in episodes]
    low, high = _widened(codec)
    outside = sum(np.count_nonzero((rows < low) | (rows > high)) for rows in blocks(arrays, size))
    span = f"{ranges.low.min():.3g} to {ranges.high.max():.3g}"
    bounds = f"{codec.low.min():.3g} to {codec.high.max():.3g}"
    if codec.whole.any() and (outside or _have_fractions(arrays, codec, size)):
        yield Finding(
            "actions_out_of_bounds" if outside else "shape_mismatch",
            "error",
            f"The actions run from {span}, but the env's are the whole numbers {bounds}. "
            "Choose the env that they were recorded in, or another demos.fields.actions.",
        )
    elif _look_rescaled(ranges, codec):
        yield Finding(
            "actions_rescaled",
            "warning",
            f"The actions stop at -1 and 1, but the env's run from {bounds}. They may be a "
            "policy's outputs before scaling: then use demos.rescale_actions=true.",
        )
    elif outside:
        share = outside / sum(map(np.size, arrays))
        yield Finding(
            "actions_out_of_bounds",
            "warning",
            f"{counted(int(outside), 'action value')} ({share:.0%}) are outside the env's "
            f"{bounds}, and run from {span}. They were probably saved before clipping. They will "
            "be clipped, as the env would.",
        )


def _widened(codec: Codec) -> tuple[np.ndarray, np.ndarray]:
    return codec.low - SLACK * (1 + abs(codec.low)), codec.high + SLACK * (1 + abs(codec.high))


def _have_fractions(arrays: list[np.ndarray], codec: Codec, size: int) -> bool:
    return any((rows[:, codec.whole] % 1).any() for rows in blocks(arrays, size))


def _look_rescaled(ranges: Ranges, codec: Codec) -> bool:
    unit = np.allclose(codec.low, -1) and np.allclose(codec.high, 1)
    finite = np.isfinite([codec.low, codec.high]).all()
    ends = np.array([-ranges.low.min(), ranges.high.max()])
    return bool(
        finite and not unit and not codec.whole.any() and ((ends > 0.995) & (ends <= 1)).all()
    )


def out_of_range(
    episodes: Sequence[Episode], ranges: Ranges, target: Target | None
) -> Iterator[Finding]:
    again = "A policy would meet other numbers in the env. Record them again without the wrapper."
    normalised = _look_normalised(episodes, ranges, target)
    if target is not None:
        codec = target.spaces.observations
        low, high = _widened(codec)
        arrays = [episode.observations for episode in episodes]
        if len(columns := np.flatnonzero((ranges.low < low) | (ranges.high > high))):
            column = columns[0]
            cause = "They look normalised." if normalised else "They may be normalised or scaled."
            yield Finding(
                "observations_out_of_range",
                "error" if codec.whole[columns].any() else "warning",
                f"The observations leave the env's space in {counted(len(columns), 'column')}: "
                f"column {column} runs from {ranges.low[column]:.3g} to {ranges.high[column]:.3g}, "
                f"not within {codec.low[column]:.3g} to {codec.high[column]:.3g}. {cause} {again}",
            )
            return
        if codec.whole.any() and _have_fractions(arrays, codec, block_size(episodes)):
            message = "The observations have fractions, but the env's are whole numbers."
            yield Finding("shape_mismatch", "error", f"{message} Choose another env.")
            return
    if normalised:
        message = "The observations look normalised: every column has about the same scale."
        yield Finding("observations_out_of_range", "warning", f"{message} {again}")


def _look_normalised(episodes: Sequence[Episode], ranges: Ranges, target: Target | None) -> bool:
    varying = ranges.std > 1e-6
    if not 2 <= varying.sum() <= len(varying) <= MOST_WIDTH:
        return False
    low, high, mean, std = (each[varying] for each in vars(ranges).values())
    exactly = (abs(mean) < 0.05).all() and (abs(std - 1) < 0.05).all()
    stretched = np.allclose(high, 1, atol=1e-6) and np.isin(low.round(6), (0, -1)).all()
    roughly = np.mean((abs(mean) < 1.5) & (std > 0.25) & (std < 3)) >= 0.9
    if not (exactly or stretched or roughly):
        return False
    some = sample(episodes, SAMPLE)
    rows = as_rows(np.concatenate([episode.observations for episode in some]))[:, varying]
    # Noise and grids have such moments by nature. A trajectory moves in small steps.
    if (
        len(rows) < 50
        or not (np.diff(rows, axis=0).std(axis=0) < 0.7 * std).any()
        or not (rows % 1).any()
    ):
        return False
    if target is None:
        return bool(exactly or (stretched and varying.sum() > 3))
    starts = as_rows(target.draw_starts())[:, varying]
    tolerance = 4 * starts.std(axis=0) + 0.1 * std
    return not (abs(rows - starts.mean(axis=0)) <= tolerance).all(axis=1).any()
