"""Saved replay buffers: their filled rows, oldest first, with actions in the env's units."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from imitation.demos.layouts.fields import Fields
from imitation.demos.readers.source import Node

SIZES = ("_size", "size", "current_size")
POSITIONS = ("pos", "_index", "_insertion_idx", "ptr", "idx")
CAPACITIES = ("maxsize", "buffer_size", "max_size", "capacity")


class Ring(NamedTuple):
    size: int
    position: int
    """Of the next row to be written, which is the oldest once the ring is full."""
    offset: int = 0
    overwritten: int = 0
    """How many of the oldest rows no longer hold their own observation."""


def rings_of(node: Mapping[str, Node]) -> list[Ring]:
    """One for each env that has rows of its own. Empty if the mapping is no replay buffer."""
    if all(name in node for name in ("_offset", "_lengths", "last_index")):  # tianshou's.
        each = zip(node["_lengths"], node["last_index"], node["_offset"], strict=True)
        return [Ring(int(size), int(last + 1 - offset), int(offset)) for size, last, offset in each]
    size, position = _count(node, SIZES), _count(node, POSITIONS)
    if position is None:
        return []
    if size is None and isinstance(full := node.get("full"), bool | np.bool_):
        size = _count(node, CAPACITIES) if full else position
        # Stable-Baselines3 then writes each next observation over the following row's own.
        if size and full and node.get("optimize_memory_usage"):
            return [Ring(size, position, overwritten=1)]
    return [] if size is None else [Ring(size, position)]


def filled_rows(fields: Fields, rings: list[Ring]) -> Iterator[Fields]:
    available = fields["observations"].shape[0]
    stored = {r: v for r, v in fields.items() if v.shape[:1] == (available,) and not v.is_ragged}
    for size, position, offset, overwritten in rings:
        size = max(0, min(size, available - offset))
        rows = offset + np.roll(np.arange(size), -position if position < size else 0)
        yield {role: values[rows[overwritten:]] for role, values in stored.items()}


def in_env_units(node: Mapping[str, Node], fields: Fields) -> Fields | None:
    """Stable-Baselines3's off-policy agents store actions in [-1, 1]. None if nothing changes."""
    space = node.get("action_space") if "dones" in node and "actions" in fields else None
    if not isinstance(space, Mapping) or not {"low", "high"} <= space.keys():
        return None
    low, high, actions = np.ravel(space["low"]), np.ravel(space["high"]), fields["actions"]
    if not np.isfinite([low, high]).all() or ((low == -1) & (high == 1)).all():
        return None
    # A buffer that was filled by other code, such as CleanRL's, holds the env's own actions.
    if actions.shape[-1:] != low.shape or (np.abs(actions.first) > 1 + 1e-6).any():
        return None
    unscaled = (high + low) / 2 + (high - low) / 2 * np.asarray(actions.first)
    return fields | {"actions": replace(actions, parts={(): unscaled})}


def _count(node: Mapping[str, Node], names: tuple[str, ...]) -> int | None:
    values = (node[name] for name in names if name in node)
    scalars = (np.asarray(v) for v in values if isinstance(v, int | np.integer | np.ndarray))
    counts = (int(v) for v in scalars if v.shape == () and v.dtype.kind in "iu")
    return next((count for count in counts if count >= 0), None)
