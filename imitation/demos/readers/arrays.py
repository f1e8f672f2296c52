"""numpy's .npy, alone or as a member of an .npz."""

import io
import math
from typing import IO

import numpy as np
from numpy.lib import format as npy

from imitation.demos.readers import pickles
from imitation.demos.readers.source import Node, Source


def read_npy(file: IO[bytes], where: str, source: Source) -> Node:
    """`numpy.save` may have been called on one file several times, as once an episode."""
    source.saw("npy")
    size, arrays = file.seek(0, io.SEEK_END), []
    file.seek(0)
    while file.tell() < size:
        arrays.append(read_array(file, size, source))
    return arrays[0] if len(arrays) == 1 else arrays


def read_array(file: IO[bytes], size: int, source: Source) -> Node:
    start, version = file.tell(), npy.read_magic(file)
    read_header = npy.read_array_header_1_0 if version == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    if dtype.hasobject:
        source.spend(size - start)
        return pickles.load(file, size, source)
    if (wanted := math.prod(shape) * dtype.itemsize) > size:
        raise EOFError(f"an array of {wanted:,} bytes is declared in {size:,}")
    source.spend(max(wanted, math.prod(filter(None, shape))))
    file.seek(start)
    values: np.ndarray = npy.read_array(file, allow_pickle=False)
    return values
