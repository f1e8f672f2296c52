"""Pickles, including joblib's and those with torch's tensors."""

import math
import pickletools
from itertools import islice
from typing import IO

import numpy as np

from imitation.demos.readers.inert import InertUnpickler, Record
from imitation.demos.readers.rebuilding import Rebuilder, dtype_of, name_of
from imitation.demos.readers.source import Node, Source, read_to_the_end
from imitation.demos.readers.torch_files import embedded_reader


def begins(head: bytes) -> bool:
    if head[0] == 0x80:
        return head[1:2] in (b"\2", b"\3", b"\4", b"\5")
    if head[:1] not in b"(]}c":
        return False
    try:  # The first two protocols have no signature, but soon store something in the memo.
        names = [opcode.name for opcode, _, _ in islice(pickletools.genops(head), 4)]
    except ValueError:
        return False
    return bool({"PUT", "BINPUT"} & set(names))


def read(file: IO[bytes], source: Source) -> Node:
    source.saw("pickle")
    return read_to_the_end(file, lambda size: load(file, size, source))


def load(file: IO[bytes], size: int, source: Source) -> Node:
    def read_joblib_array(record: Record) -> None:
        """joblib writes an array's bytes straight after the object that describes it."""
        if name_of(record) != "NumpyArrayWrapper":
            return
        layout, dtype = record.state, dtype_of(record.state["dtype"])
        if dtype.hasobject:
            record.state = InertUnpickler(file, size, lambda record: None).load()
            return
        if layout.get("numpy_array_alignment_bytes"):
            file.read(file.read(1)[0])
        raw = file.read(min(size, math.prod(layout["shape"]) * dtype.itemsize))
        shape, order = tuple(layout["shape"]), layout["order"]
        record.state = np.frombuffer(raw, dtype).reshape(shape, order=order)

    inert = InertUnpickler(file, size, read_joblib_array).load()
    return Rebuilder(source, dict[str, bytes]().__getitem__, embedded_reader(source)).node(inert)
