"""numpy's .npy, alone or as a member of an .npz."""

import math
from typing import IO

import numpy as np
from numpy.lib import format as npy

from imitation.demos.readers import pickles
from imitation.demos.readers.source import Node, Source, read_to_the_end


def read_npy(file: IO[bytes], where: str, source: Source) -> Node:
    source.saw("npy")
    return read_to_the_end(file, lambda size: read_array(file, size, source))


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
