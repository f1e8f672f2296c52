"""MATLAB's files: up to version 7 through scipy, and version 7.3, which is HDF5."""

import io
import pickle
import struct
import sys
from collections.abc import Mapping
from subprocess import DEVNULL, PIPE, Popen
from typing import IO, Any

import numpy as np

from imitation.demos.readers.smoothness import time_runs_across
from imitation.demos.readers.source import Node, Source, check_depth, inflated, innermost, pieces
from imitation.errors import import_extra

COMPRESSED = 15
LOADER = """
import io, pickle, sys, scipy.io
while sys.stdin.buffer.peek():
    file = io.BytesIO(pickle.load(sys.stdin.buffer))
    pickle.dump(scipy.io.loadmat(file, simplify_cells=True), sys.stdout.buffer)
    sys.stdout.flush()
"""


def read(file: IO[bytes], where: str, source: Source) -> Node:
    import_extra("scipy", "matlab", "Reading a MATLAB file")
    source.saw("MATLAB")
    # scipy knows no limits, so each variable is measured first.
    order = "<" if file.read(128).endswith(b"IM") else ">"
    while tag := file.read(8):
        kind, size = struct.unpack(f"{order}II", tag)
        stored = io.BytesIO(file.read(min(size, source.stored + source.unpacked)))
        for piece in inflated(stored) if kind == COMPRESSED else pieces(stored):
            source.spend(len(piece))
    file.seek(0)
    loader = source.recent(_loader, source)
    pickle.dump(file.read(), loader.stdin)
    loader.stdin.flush()
    if not loader.stdout.peek():
        raise ValueError("scipy could not load its variables")
    variables = pickle.load(loader.stdout)
    return tidied({name: value for name, value in variables.items() if name[:2] != "__"})


def _loader(source: Source) -> Any:
    """A process of its own, since a damaged file can crash scipy."""
    command = [sys.executable, "-P", "-c", LOADER]
    return source.enter_context(Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL))


def tidied(node: Node, depth: int = 0) -> Node:
    """Cells become lists, and time the first axis where it was the last."""
    check_depth(depth)
    if isinstance(node, list) or (getattr(node, "dtype", None) == "O" and node.ndim):
        return [tidied(item, depth + 1) for item in node]
    if not isinstance(node, Mapping):
        return node
    fields = {name: tidied(value, depth + 1) for name, value in node.items()}
    arrays = {name: v for name, v in fields.items() if getattr(innermost(v), "size", 0) > 1}
    if arrays and _is_time_last([*arrays.values()]):
        fields |= {name: _transposed(values) for name, values in arrays.items()}
    return fields


def _is_time_last(fields: list[Node]) -> bool:
    """Fields agree in their number of steps, in which a cell's episodes differ."""
    largest = max(fields, key=lambda field: (innermost(field).ndim > 1, innermost(field).size))
    matrix, shapes = innermost(largest), [innermost(field).shape for field in fields]
    if matrix.ndim < 2 or matrix.dtype.kind not in "biuf":
        return False
    cell = [item.shape for item in largest if isinstance(largest, list) and np.ndim(item) > 1]
    first, last = (
        # Observations may have one step more than the rest.
        (len({s[axis] for s in cell}), sum(abs(s[axis] - matrix.shape[axis]) <= 1 for s in shapes))
        for axis in (0, -1)
    )
    if first != last:
        return last > first
    return time_runs_across(matrix) if matrix.ndim == 2 else matrix.shape[-1] > 10 * len(matrix)


def _transposed(node: Node) -> Node:
    return [*map(_transposed, node)] if isinstance(node, list) else np.transpose(node)
