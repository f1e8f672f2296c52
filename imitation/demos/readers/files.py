"""Tells a file's container by its first bytes, and opens those that hold other files."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, Any

from imitation.demos.readers import arrow, hdf5, matlab, pickles, text, zarr
from imitation.demos.readers.source import (
    Folder,
    Lazy,
    Node,
    Source,
    Unreadable,
    blaming,
    check_depth,
    inflated,
    pieces,
)

HEAD = 2**16
HELD_IN_MEMORY = 2**24  # Smaller files are closed at once: a folder may have thousands.
COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    **dict.fromkeys((b"]\0\0", b"\xfd7zXZ"), lzma.open),
}
READERS: dict[bytes, Callable[[IO[bytes], str, Source], Node]] = {
    pickles.OLD_TORCH: pickles.read_old_torch,
    b"MATLAB 5.0 MAT-file": matlab.read,
    b"PAR1": arrow.read_parquet,
    **dict.fromkeys((b"ARROW1", b"\xff\xff\xff\xff"), arrow.read_arrow),
}
NOT_DATA = {
    *(".md", ".rst", ".html", ".pdf", ".log", ".yaml", ".yml", ".toml", ".py", ".ipynb", ".sh"),
    *(".png", ".jpg", ".jpeg", ".gif", ".svg", ".bmp", ".tif", ".tiff", ".webp", ".m", ".lock"),
    *(".mp4", ".avi", ".webm", ".mkv", ".mov", ".wav", ".mp3", ".partial"),
    *("license", "licence", "readme", "notes", "thumbs", "desktop", "__macosx", "__pycache__"),
    *("meta", "metadata", "namespace_metadata", "info", "dataset_info", "config", "stats"),
}


def read_file(path: Path, source: Source) -> Node:
    with blaming(str(path)):
        source.stored += (size := path.stat().st_size)
        small = size < HELD_IN_MEMORY
        file = io.BytesIO(path.read_bytes()) if small else source.enter_context(path.open("rb"))
        return _read(file, str(path), source, depth=0)


def is_data(path: PurePath) -> bool:
    """Any other file must be readable, so that a damaged episode is never left out in silence."""
    words = {word.lower() for word in (*path.parts[:-1], path.stem, path.suffix)}
    return not words & NOT_DATA and not any(part.startswith((".", "~$")) for part in path.parts)


def tree_of(where: str, files: Mapping[Any, Callable[[], Node]]) -> Folder:
    """Keys are the paths' names without their suffixes, unless two differ in nothing else."""
    folders: dict[str, dict[PurePath, Callable[[], Node]]] = defaultdict(dict)
    entries: dict[str, Callable[[], Node]] = {}
    stems = Counter(map(_stem, files))
    for path, read in files.items():
        if len(path.parts) > 1:
            folders[path.parts[0]][PurePath(*path.parts[1:])] = read
        else:
            entries[_stem(path) if stems[_stem(path)] == 1 else path.name] = read
    entries |= {name: partial(tree_of, f"{where}/{name}", each) for name, each in folders.items()}
    return Folder(where, entries)


def _stem(path: PurePath) -> str:
    stem = PurePath(path.stem).stem if path.suffix in (".gz", ".bz2", ".xz") else path.stem
    return stem if len(path.parts) == 1 else path.parts[0]


def _read(file: IO[bytes], where: str, source: Source, depth: int) -> Node:
    check_depth(depth)
    if not (head := file.read(HEAD)):
        raise Unreadable("it is empty. Copy or save it again.")
    file.seek(0)
    if head.startswith(b"version https://git-lfs"):
        raise Unreadable("it is a Git LFS pointer. Fetch the data with `git lfs pull`.")
    path = None if depth else Path(where)  # By which it can be opened again.
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        if zarr.is_zarr((archive := zipfile.ZipFile(file)).namelist()):
            return zarr.read_zip(archive, path, source)
        return _read_zip(archive, where, source, depth)
    for magic, open_compressed in COMPRESSIONS.items():
        if head.startswith(magic):
            return _read_pieces(pieces(open_compressed(file)), where, source, depth)
    if _is_zlib(head):
        return _read_pieces(inflated(file), where, source, depth)
    for magic, read in READERS.items():
        if head.startswith(magic):
            return read(file, where, source)
    if hdf5.is_hdf5(file):
        return hdf5.read(file, where, path, source)
    if head.startswith(b"\x93NUMPY") or pickles.begins(head):
        return pickles.read(file, source)
    return text.read(file, head, Path(where).parent, source)


def _read_pieces(unpacked: Iterator[bytes], where: str, source: Source, depth: int) -> Node:
    whole = io.BytesIO()
    for piece in unpacked:
        source.spend(whole.write(piece))
    whole.seek(0)
    return _read(whole, where, source, depth + 1)


def _is_zlib(head: bytes) -> bool:
    """joblib's own compression. Its first bytes might as well be text."""
    with suppress(zlib.error):
        return head.startswith(b"x") and len(zlib.decompressobj().decompress(head, 64)) == 64
    return False


def _read_zip(archive: zipfile.ZipFile, where: str, source: Source, depth: int) -> Node:
    names = [name for name in archive.namelist() if not name.endswith("/")]
    if names and names[0].endswith("/data.pkl") and any("/version" in name for name in names):
        return pickles.read_torch(archive, source)
    if {"[Content_Types].xml", "mimetype"} & set(names):
        raise Unreadable("it is a spreadsheet or a document. Save it as CSV.")
    npz = all(name.endswith(".npy") for name in names)
    source.saw("npz" if npz else "zip")

    def read_member(name: str) -> Node:
        if npz:
            return pickles.read_array(archive.open(name), archive.getinfo(name).file_size, source)
        return _read_pieces(pieces(archive.open(name)), f"{where}/{name}", source, depth)

    members = [name for name in names if npz or is_data(PurePosixPath(name))]
    tree = tree_of(where, {PurePosixPath(name): partial(read_member, name) for name in members})
    return Lazy(where, tree.readers) if npz else tree  # An npz keeps its arrays in order.
