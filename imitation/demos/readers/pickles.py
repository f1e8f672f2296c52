"""Pickles, and what holds them: the files of joblib, numpy and torch. torch is not needed."""

import io
import math
import pickletools
import zipfile
from collections.abc import Callable
from functools import cache
from itertools import islice
from typing import IO

import numpy as np
from numpy.lib import format as npy

from imitation.demos.readers.inert import InertUnpickler, Record
from imitation.demos.readers.rebuilding import Rebuilder, dtype_of, name_of, storage_type
from imitation.demos.readers.source import Node, Source, size_of

OLD_TORCH = b"\x80\x02\x8a\x0a" + (0x1950A86A20F9469CFC6C).to_bytes(10, "little")


def begins(head: bytes) -> bool:
    if head[0] == 0x80:
        return head[1:2] in (b"\2", b"\3", b"\4", b"\5")
    try:  # The first two protocols have no signature, but soon store something in the memo.
        opcodes = islice(pickletools.genops(head), 4 * (head[:1] in b"(]}c"))
        return bool({"PUT", "BINPUT"} & {opcode.name for opcode, _, _ in opcodes})
    except ValueError:
        return False


def read(file: IO[bytes], source: Source) -> Node:
    """A pickle or an .npy, which may have been saved to several times, as once an episode."""
    is_npy = file.read(6) == npy.MAGIC_PREFIX
    source.saw("npy" if is_npy else "pickle")
    size, nodes = size_of(file), []
    while file.tell() < size:
        nodes.append((read_array if is_npy else _load)(file, size, source))
    return nodes[0] if len(nodes) == 1 else nodes


def read_array(file: IO[bytes], size: int, source: Source) -> Node:
    start, version = file.tell(), npy.read_magic(file)
    read_header = npy.read_array_header_1_0 if version == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    if dtype.hasobject:
        source.spend(size - start)
        return _load(file, size, source)
    if (wanted := math.prod(shape) * dtype.itemsize) > size:
        raise EOFError(f"an array of {wanted:,} bytes is declared in {size:,}")
    source.spend(max(wanted, math.prod(filter(None, shape))))
    file.seek(start)
    return npy.read_array(file, allow_pickle=False)


def read_torch(archive: zipfile.ZipFile, source: Source) -> Node:
    source.saw("torch file")
    root = archive.namelist()[0].removesuffix("data.pkl")

    @cache
    def member(name: str) -> bytes:
        source.spend(archive.getinfo(root + name).file_size)
        return archive.read(root + name)

    inert = InertUnpickler(io.BytesIO(pickled := member("data.pkl")), len(pickled)).load()
    return _rebuilt(inert, source, lambda key: member(f"data/{key}"))


def read_old_torch(file: IO[bytes], where: str, source: Source) -> Node:
    """Five pickles (magic, version, platform, content, keys), then each key's storage."""
    source.saw("torch file" if where else "pickle")
    unpickler, storages = InertUnpickler(file, size := size_of(file)), {}
    *_, inert, keys = (unpickler.load() for _ in range(5))
    types = {stored[2]: stored[1] for stored in unpickler.stored if stored[0] == "storage"}
    for key in keys:
        count = int.from_bytes(file.read(8), "little") * storage_type(types[key]).itemsize
        storages[key] = file.read(min(count, size))
        if len(storages[key]) < count:
            raise EOFError("a tensor is incomplete")
    return _rebuilt(inert, source, storages.__getitem__)


def _load(file: IO[bytes], size: int, source: Source) -> Node:
    def read_joblib_array(record: Record) -> None:
        """joblib writes an array's bytes straight after the object that describes it."""
        if name_of(record) != "NumpyArrayWrapper":
            return
        layout, dtype = record.state, dtype_of(record.state["dtype"])
        if dtype.hasobject:
            record.state = InertUnpickler(file, size).load()
            return
        if layout.get("numpy_array_alignment_bytes"):
            file.read(file.read(1)[0])
        raw = file.read(min(size, math.prod(shape := tuple(layout["shape"])) * dtype.itemsize))
        record.state = np.frombuffer(raw, dtype).reshape(shape, order=layout["order"])

    inert = InertUnpickler(file, size, read_joblib_array).load()
    return _rebuilt(inert, source, dict[str, bytes]().__getitem__)


def _rebuilt(inert: Node, source: Source, storage: Callable[[str], bytes]) -> Node:
    """A plain pickle holds each tensor's storage as a whole torch file of the old form."""
    rebuilder = Rebuilder(source, storage, lambda raw: read_old_torch(io.BytesIO(raw), "", source))
    return rebuilder.node(inert)
