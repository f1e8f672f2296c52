"""Saved replay buffers: their filled rows, oldest first, with actions in the env's units."""

from collections.abc import Mapping

import numpy as np

from imitation.demos.columns.fields import Fields
from imitation.demos.columns.values import Values
from imitation.demos.episodes import Note
from imitation.demos.keys import DemoKeys
from imitation.demos.readers.source import Node

SIZES = ("_size", "size", "current_size")
POSITIONS = ("pos", "_index", "_insertion_idx", "ptr", "idx")
CAPACITIES = ("maxsize", "buffer_size", "max_size", "capacity")
BOOKKEEPING = {*SIZES, *POSITIONS, *CAPACITIES, "full", "action_space", "optimize_memory_usage"}
NOTE = "a replay buffer's filled rows"


def filled_rows(
    holder: Mapping[str, Node], fields: Fields, keys: DemoKeys, note: Note
) -> list[Fields]:
    """One for each env that has a ring of its own. Empty if the holder is no replay buffer."""
    length = fields["observations"].shape[:1]
    if not length or fields["observations"].is_ragged or not (rings := _rings(holder, *length)):
        return []
    note(NOTE)
    stored = {r: v for r, v in fields.items() if v.shape[:1] == length and not v.is_ragged}
    is_sb3 = "dones" in holder and "actions" in stored and not keys.rescale_actions
    if is_sb3 and (actions := _unscaled(stored["actions"], holder.get("action_space"))):
        note("actions scaled from [-1, 1] to the buffer's action space")
        stored["actions"] = actions
    return [{role: values[rows] for role, values in stored.items()} for rows in rings]


def _rings(node: Mapping[str, Node], available: int) -> list[np.ndarray]:
    def rows(size: int, position: int, offset: int = 0) -> np.ndarray:
        """`position` is that of the next row to be written, which is the oldest in a full ring."""
        size = max(0, min(size, available - offset))
        return offset + np.roll(np.arange(size), -position if position < size else 0)

    if "_offset" in node and "_lengths" in node and "last_index" in node:  # tianshou's.
        each = zip(node["_lengths"], node["last_index"], node["_offset"], strict=True)
        return [rows(int(size), int(last + 1 - start), int(start)) for size, last, start in each]
    if (position := _count(node, POSITIONS)) is None:
        return []
    if (size := _count(node, SIZES)) is None and isinstance(node.get("full"), bool | np.bool_):
        size = _count(node, CAPACITIES) if node["full"] else position
        # Stable-Baselines3 then writes each next observation over the following row's own.
        if size and node["full"] and node.get("optimize_memory_usage"):
            return [rows(size, position)[1:]]
    return [] if size is None else [rows(size, position)]


def _unscaled(actions: Values, space: Node) -> Values | None:
    """Stable-Baselines3's off-policy agents store actions in [-1, 1]. None if nothing changes."""
    if not isinstance(space, Mapping) or not {"low", "high"} <= space.keys():
        return None
    low, high, unit = np.ravel(space["low"]), np.ravel(space["high"]), np.asarray(actions.first)
    if not np.isfinite([low, high]).all() or ((low == -1) & (high == 1)).all():
        return None
    # A buffer that was filled by other code, such as CleanRL's, holds the env's own actions.
    if unit.shape[-1:] != low.shape or (np.abs(unit) > 1 + 1e-6).any():
        return None
    return Values(actions.name, {(): (high + low) / 2 + (high - low) / 2 * unit})


def _count(node: Mapping[str, Node], names: tuple[str, ...]) -> int | None:
    values = (node[name] for name in names if name in node)
    scalars = (np.asarray(v) for v in values if isinstance(v, int | np.integer | np.ndarray))
    counts = (int(v) for v in scalars if v.shape == () and v.dtype.kind in "iu")
    return next((count for count in counts if count >= 0), None)
