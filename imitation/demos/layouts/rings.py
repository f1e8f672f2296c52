"""Which rows of a saved replay buffer are filled, oldest first."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from imitation.demos.readers.source import Node

SIZES = ("_size", "size", "current_size")
POSITIONS = ("pos", "_index", "_insertion_idx", "ptr", "idx")
CAPACITIES = ("maxsize", "buffer_size", "max_size", "capacity")


class Ring(NamedTuple):
    size: int
    position: int
    offset: int = 0

    def rows(self, available: int) -> np.ndarray:
        size = max(0, min(self.size, available - self.offset))
        return self.offset + np.roll(np.arange(size), -self.position if self.position < size else 0)


def filled_rows(node: Mapping[str, Node]) -> list[Ring] | None:
    """One ring a buffer. None if the mapping is not one."""
    if "_offset" in node and isinstance(members := node.get("buffers"), list):  # One for each env.
        runs = [filled_rows(member) for member in members if isinstance(member, Mapping)]
        offsets = np.ravel(node["_offset"])
        pairs = zip(offsets, runs, strict=False)
        return [rings[0]._replace(offset=int(offset)) for offset, rings in pairs if rings]
    size, position = _count(node, SIZES), _count(node, POSITIONS)
    if position is None:
        return None
    if size is None and isinstance(full := node.get("full"), bool | np.bool_):
        size = _count(node, CAPACITIES) if full else position
    return None if size is None else [Ring(size, position)]


def _count(node: Mapping[str, Node], names: tuple[str, ...]) -> int | None:
    values = (node[name] for name in names if name in node)
    scalars = (np.asarray(v) for v in values if isinstance(v, int | np.integer | np.ndarray))
    counts = (int(v) for v in scalars if v.shape == () and v.dtype.kind in "iu")
    return next((count for count in counts if count >= 0), None)
