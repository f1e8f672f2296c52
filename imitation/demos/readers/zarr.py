"""zarr's formats 2 and 3, as a folder or a zip, and Diffusion Policy's replay buffers in them."""

import json
import math
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any
from zipfile import ZipFile

import numpy as np

from imitation.demos.readers.pictures import frames, has_frames
from imitation.demos.readers.source import Lazy, Node, Source, Unreadable, check_depth, shown
from imitation.errors import import_extra

MARKS = (".zgroup", ".zarray", "zarr.json")
BYTES_A_CHUNK = 1000  # A small file can declare a vast number of them, so each costs.
Place = tuple[str, ...]


def is_zarr(names: Sequence[str]) -> bool:
    return any(PurePosixPath(name).name in MARKS for name in names)


def read_folder(folder: Path, source: Source) -> Node:
    files = [path for path in folder.rglob("*") if path.is_file()]
    source.stored += sum(path.stat().st_size for path in files)
    names = [path.relative_to(folder).as_posix() for path in files]
    store = _zarr().storage.LocalStore(folder, read_only=True)
    return _read(store, _arrays(names, lambda name: (folder / name).read_bytes()), folder, source)


def read_zip(archive: ZipFile, path: Path | None, source: Source) -> Node:
    if path is None:
        raise Unreadable("it is a zipped zarr within another archive. Unpack the outer one.")

    def content(name: str) -> bytes:
        source.spend(archive.getinfo(name).file_size)
        return archive.read(name)

    store = _zarr().storage.ZipStore(path, mode="r")
    return _read(store, _arrays(archive.namelist(), content), path, source)


def _zarr() -> Any:
    return import_extra("zarr", "zarr", "Reading zarr")


def _arrays(names: Sequence[str], content: Callable[[str], bytes]) -> dict[Place, Any]:
    """Each array's metadata. zarr's own listing would fail on an unused array's codec."""
    paths = [path for path in map(PurePosixPath, names) if path.name in MARKS[1:]]
    described = {path.parent.parts: json.loads(content(str(path))) for path in paths}
    return {place: each for place, each in described.items() if "shape" in each}


def _read(store: Any, arrays: dict[Place, Any], path: Path, source: Source) -> Node:
    source.saw("zarr")

    def node(place: Place) -> Node:
        check_depth(len(place))
        if place in arrays:
            return _values(_opened(store, "/".join(place), arrays[place]), str(path), source)
        is_replay = (ends := (*place, "meta", "episode_ends")) in arrays
        place = (*place, "data") if is_replay else place
        names = sorted({each[len(place)] for each in arrays if each[: len(place)] == place})
        entries = {name: partial(node, (*place, name)) for name in names}
        entries |= {"episode_ends": partial(node, ends)} if is_replay else {}
        return Lazy(str(path), entries, lambda name: (*place, name) not in arrays)

    return node(())


def _opened(store: Any, name: str, metadata: Any) -> Any:
    """None for an array of objects. Nothing is ever unpickled."""
    if metadata.get("dtype") == "|O":
        return None
    known = import_extra("numcodecs.registry", "zarr", "Reading zarr").codec_registry
    for codec in filter(None, [metadata.get("compressor"), *(metadata.get("filters") or ())]):
        if codec["id"] == "pickle" or codec["id"] not in known:
            raise Unreadable(
                f"{shown(name)} needs the codec {shown(codec['id'])}. Save it with Blosc or zstd."
            )
    return _zarr().open_array(store, path=name, mode="r", zarr_format=metadata["zarr_format"])


def _values(array: Any, where: str, source: Source) -> Node:
    if array is None or array.dtype.kind not in "biuf":
        return None
    size = math.prod(array.shape) * array.dtype.itemsize
    source.spend(BYTES_A_CHUNK * array.nchunks)
    source.leave_on_disk(math.prod(array.chunks) * array.dtype.itemsize)
    if has_frames(array.shape):
        source.leave_on_disk(size)
        if array.dtype == np.uint8 or _are_bytes(array[0]):
            return _frames(array, where, source)
    source.spend(size)
    return array[...]


def _are_bytes(picture: np.ndarray) -> bool:
    """PushT's pictures are stored as floats."""
    return bool(picture.shape[-1] == 3 and picture.max() > 1 and np.isin(picture, range(256)).all())


def _frames(array: Any, where: str, source: Source) -> Node:
    length = array.chunks[0]

    def chunk(number: int) -> np.ndarray:
        values = array[number * length : (number + 1) * length]
        if values.dtype != np.uint8 and not np.array_equal(values, values.clip(0, 255).round()):
            raise Unreadable(f"only some of {shown(array.path)} is pixels. Save it as uint8.")
        return values.astype(np.uint8, copy=False)

    def frame(row: int) -> np.ndarray:
        return source.recent(chunk, row // length)[row % length].copy()

    return frames(where, array.shape[0], frame, array.shape[1:])
