"""Tells a file's container by its first bytes, and opens those that hold other files."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from imitation.demos.readers import arrays, arrow, hdf5, pickles, text, torch_files
from imitation.demos.readers.listing import is_data, tree_of
from imitation.demos.readers.source import Lazy, Node, Source, Unreadable, blaming, check_depth

HEAD = 2**16
HELD_IN_MEMORY = 2**24  # Smaller files are closed at once: a folder may have thousands.
COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    b"]\0\0": lzma.open,
    b"\xfd7zXZ": lzma.open,
}
READERS: dict[bytes, Callable[[IO[bytes], str, Source], Node]] = {
    b"\x93NUMPY": arrays.read_npy,
    hdf5.MAGIC: hdf5.read,
    b"PAR1": arrow.read_parquet,
    b"ARROW1": arrow.read_arrow,
    b"\xff\xff\xff\xff": arrow.read_arrow,
    torch_files.OLD_MAGIC: torch_files.read_old,
}


def read_file(path: Path, source: Source) -> Node:
    with blaming(str(path), Exception):
        source.stored += (size := path.stat().st_size)
        small = size < HELD_IN_MEMORY
        file = io.BytesIO(path.read_bytes()) if small else source.enter_context(path.open("rb"))
        return _read(file, str(path), source, depth=0)


def _read(file: IO[bytes], where: str, source: Source, depth: int) -> Node:
    check_depth(depth)
    head = file.read(HEAD)
    file.seek(0)
    if not head:
        raise Unreadable("it is empty. Copy or save it again.")
    if head.startswith(b"version https://git-lfs"):
        raise Unreadable("it is a Git LFS pointer. Fetch the data with `git lfs pull`.")
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _read_zip(zipfile.ZipFile(file), where, source, depth + 1)
    for magic, open_compressed in COMPRESSIONS.items():
        if head.startswith(magic):
            return _read(_unpacked(open_compressed(file), source), where, source, depth + 1)
    if _is_zlib(head):
        return _read(_inflated(file, source), where, source, depth + 1)
    for magic, read in READERS.items():
        if head.startswith(magic):
            return read(file, where, source)
    if pickles.begins(head):
        return pickles.read(file, source)
    return text.read(file, head, source)


def _unpacked(stream: IO[bytes], source: Source) -> IO[bytes]:
    whole = io.BytesIO()
    while piece := stream.read(2**22):
        source.spend(len(piece))
        whole.write(piece)
    whole.seek(0)
    return whole


def _is_zlib(head: bytes) -> bool:
    """joblib's own compression. Its first bytes might as well be text."""
    try:
        return head.startswith(b"x") and len(zlib.decompressobj().decompress(head, 64)) == 64
    except zlib.error:
        return False


def _inflated(file: IO[bytes], source: Source) -> IO[bytes]:
    whole, inflater = io.BytesIO(), zlib.decompressobj()
    while piece := file.read(2**12):  # zlib expands a thousandfold at most.
        source.spend(whole.write(inflater.decompress(piece)))
    if not inflater.eof:
        raise EOFError("it ends before its compressed data does")
    whole.seek(0)
    return whole


def _read_zip(archive: zipfile.ZipFile, where: str, source: Source, depth: int) -> Node:
    names = [name for name in archive.namelist() if not name.endswith("/")]
    if torch_files.is_archive(names):
        return torch_files.read_archive(archive, source)
    if {"[Content_Types].xml", "mimetype"} & set(names):
        raise Unreadable("it is a spreadsheet or a document. Save it as CSV.")
    npz = all(name.endswith(".npy") for name in names)
    source.saw("npz" if npz else "zip")

    def read_member(name: str) -> Node:
        if not npz:
            return _read(_unpacked(archive.open(name), source), f"{where}/{name}", source, depth)
        return arrays.read_array(archive.open(name), archive.getinfo(name).file_size, source)

    members = [name for name in names if npz or is_data(PurePosixPath(name))]
    tree = tree_of(where, {PurePosixPath(name): partial(read_member, name) for name in members})
    return Lazy(where, tree.readers) if npz else tree  # An npz keeps its arrays in order.
