"""HDF5. Links and storage outside the file are not followed."""

import math
from functools import partial
from typing import IO, Any

from imitation.demos.readers.source import Lazy, Node, Source, Unreadable, check_depth
from imitation.errors import import_extra

MAGIC = b"\x89HDF\r\n\x1a\n"
BYTES_A_GROUP = 10_000  # Links can make a small file a vast tree, so each visit costs.


def read(file: IO[bytes], where: str, source: Source) -> Node:
    h5py = import_extra("h5py", "hdf5", "Reading HDF5")
    source.saw("HDF5")

    def entry(parent: Any, name: str, depth: int) -> Node:
        if isinstance(parent.get(name, getlink=True), h5py.ExternalLink):
            raise _elsewhere(name)
        item = parent[name]
        return group(item, depth + 1) if isinstance(item, h5py.Group) else _dataset(item, source)

    def group(item: Any, depth: int) -> Lazy:
        check_depth(depth)
        source.spend(BYTES_A_GROUP)
        attributes = {name: partial(_number, item.attrs, name) for name in item.attrs}
        entries = {name: partial(entry, item, name, depth) for name in item}
        # tianshou keeps a buffer's size in attributes. Others may be named like a field.
        sizes = {name: read for name, read in attributes.items() if name.startswith("_")}
        return Lazy(where, sizes | entries)

    return group(source.enter_context(h5py.File(file, "r")), 0)


def _number(attributes: Any, name: str) -> Node:
    stored = attributes.get_id(name)
    return attributes[name] if stored.shape == () and stored.dtype.kind in "iu" else None


def _dataset(item: Any, source: Source) -> Node:
    if item.is_virtual or item.external:
        raise _elsewhere(item.name)
    if item.shape is None:
        return None
    source.spend(math.prod(filter(None, item.shape)) * item.dtype.itemsize)
    values = item[()]
    return values.tolist() if item.dtype.hasobject and item.shape else values


def _elsewhere(name: str) -> Unreadable:
    return Unreadable(f"{name!r} lies in another file. Give that file, or copy the data in.")
