"""HDF5. Links and storage outside the file are not followed."""

import math
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np

from imitation.demos.keys import JUDGEMENTS
from imitation.demos.readers import matlab
from imitation.demos.readers.pictures import JPEG, decoded, frames, has_frames
from imitation.demos.readers.source import Lazy, Node, Source, Unreadable, check_depth, size_of
from imitation.errors import import_extra

MAGIC = b"\x89HDF\r\n\x1a\n"
BYTES_A_GROUP = 10_000  # Links can make a small file a vast tree, so each visit costs.


def is_hdf5(file: IO[bytes]) -> bool:
    """A user block of any content may come first, of 512 bytes times a power of two."""
    size, found = size_of(file), False
    for offset in (0, *(2**power for power in range(9, size.bit_length()))):
        file.seek(offset)
        found = found or file.read(len(MAGIC)) == MAGIC
    file.seek(0)
    return found


def read(file: IO[bytes], where: str, path: Path | None, source: Source) -> Node:
    """Pictures stay in a file that has a `path`."""
    h5py = import_extra("h5py", "hdf5", "Reading HDF5")
    is_matlab = file.read(10) == b"MATLAB 7.3"
    wanted = [*JUDGEMENTS["quality"], source.keys.fields.get("quality")]
    source.saw("MATLAB" if is_matlab else "HDF5")

    def entry(parent: Any, name: Any, depth: int) -> Node:
        """`name` may be a reference, by which MATLAB stores cells and arrays of structs."""
        if isinstance(name, str) and isinstance(parent.get(name, getlink=True), h5py.ExternalLink):
            raise _elsewhere(name)
        if isinstance(item := parent[name], h5py.Group):
            return group(item, depth + 1)
        if item.is_virtual or item.external:
            raise _elsewhere(item.name)
        if not is_matlab and (camera := _camera(item, where, path, source)) is not None:
            return camera
        values = _dataset(item, source)
        if not is_matlab:
            return values.tolist() if item.dtype.hasobject and item.shape else values
        if item.attrs.get("MATLAB_class") == b"char" or "MATLAB_empty" in item.attrs:
            return None
        if h5py.check_ref_dtype(item.dtype):
            check_depth(depth)
            source.spend(BYTES_A_GROUP * values.size)
            return [entry(item.file, each, depth + 1) for each in values.ravel()]
        return values.T.squeeze()

    def group(item: Any, depth: int) -> Lazy:
        check_depth(depth)
        source.spend(BYTES_A_GROUP)
        # tianshou keeps a buffer's size in attributes. Others may be named like a field.
        sizes = {name: partial(_number, item.attrs, name) for name in item.attrs if name[:1] == "_"}
        # Isaac Lab keeps an episode's success there.
        labels = {name: partial(_label, item.attrs, name) for name in item.attrs if name in wanted}
        names = [name for name in item if not (is_matlab and name.startswith("#"))]
        entries = {name: partial(entry, item, name, depth) for name in names}
        return Lazy(where, sizes | labels | entries, partial(_is_group, item))

    root = group(source.enter_context(h5py.File(file, "r")), 0)
    return matlab.tidied(root) if is_matlab else root


def _is_group(parent: Any, name: str) -> bool:
    h5py = import_extra("h5py", "hdf5", "Reading HDF5")
    is_own = isinstance(parent.get(name, getlink=True), h5py.HardLink)
    return is_own and parent.get(name, getclass=True) is h5py.Group


def _number(attributes: Any, name: str) -> Node:
    stored = attributes.get_id(name)
    return attributes[name] if stored.shape == () and stored.dtype.kind in "iu" else None


def _label(attributes: Any, name: str) -> Node:
    return attributes[name] if attributes.get_id(name).shape == () else None


def _camera(item: Any, where: str, path: Path | None, source: Source) -> Node:
    """None for any other dataset."""
    if item.dtype != np.uint8 or not item.size:
        return None
    is_aloha_jpeg = item.ndim == 2 and "compress" in item.file.attrs and bytes(item[0, :3]) == JPEG
    if not (is_aloha_jpeg or (path and has_frames(item.shape))):
        return None
    source.leave_on_disk(item.size)
    name, held = item.name, None if path else _dataset(item, source)

    def frame(row: int) -> np.ndarray:
        stored = (source.recent(_reopened, path, name) if held is None else held)[row]
        # OpenCV encoded it, and took the camera's first channel for blue.
        return decoded(stored.tobytes())[..., ::-1] if is_aloha_jpeg else stored

    return frames(where, len(item), frame, () if is_aloha_jpeg else item.shape[1:])


def _reopened(path: Path, name: str) -> Any:
    return import_extra("h5py", "hdf5", "Reading HDF5").File(path, "r")[name]


def _dataset(item: Any, source: Source) -> Node:
    if item.shape is None:
        return None
    source.spend(math.prod(filter(None, item.shape)) * item.dtype.itemsize)
    return item[()]


def _elsewhere(name: str) -> Unreadable:
    return Unreadable(f"{name!r} lies in another file. Give that file, or copy the data in.")
