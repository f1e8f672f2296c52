"""MATLAB's files: up to version 7 through scipy, and version 7.3, which is HDF5."""

import io
import struct
from collections.abc import Mapping
from typing import IO

import numpy as np

from imitation.demos.readers.source import Node, Source, check_depth, inflated, pieces
from imitation.errors import import_extra

COMPRESSED = 15


def read(file: IO[bytes], where: str, source: Source) -> Node:
    scipy = import_extra("scipy.io", "matlab", "Reading a MATLAB file")
    source.saw("MATLAB")
    # scipy knows no limits, and may crash on damage that unpacking a variable first reveals.
    order = "<" if file.read(128).endswith(b"IM") else ">"
    while tag := file.read(8):
        kind, size = struct.unpack(f"{order}II", tag)
        stored = io.BytesIO(file.read(min(size, source.stored + source.unpacked)))
        for piece in inflated(stored) if kind == COMPRESSED else pieces(stored):
            source.spend(len(piece))
    file.seek(0)
    variables = scipy.loadmat(file, simplify_cells=True)
    return tidied({name: value for name, value in variables.items() if name[:2] != "__"})


def tidied(node: Node, depth: int = 0) -> Node:
    """Cells become lists, and time the first axis where matrices agree only in their last."""
    check_depth(depth)
    if isinstance(node, list) or (getattr(node, "dtype", None) == "O" and node.ndim):
        return [tidied(item, depth + 1) for item in node]
    if not isinstance(node, Mapping):
        return node
    fields = {name: tidied(value, depth + 1) for name, value in node.items()}
    arrays = {name: v for name, v in fields.items() if isinstance(v, np.ndarray) and v.size > 1}
    shapes = [values.shape for values in arrays.values()]
    if matrix := next((shape for shape in shapes if len(shape) > 1), None):
        # Observations may have one step more than the rest.
        first, last = (sum(abs(shape[i] - matrix[i]) <= 1 for shape in shapes) for i in (0, -1))
        if last > first or (last == first and matrix[-1] > 10 * matrix[0]):
            fields |= {name: values.T for name, values in arrays.items()}
    return fields
