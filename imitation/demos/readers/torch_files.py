"""What `torch.save` writes, as a zip archive or in its old form. torch itself is not needed."""

import io
import zipfile
from collections.abc import Callable
from typing import IO, Any

from imitation.demos.readers.inert import InertUnpickler, Record
from imitation.demos.readers.rebuilding import Rebuilder, storage_type
from imitation.demos.readers.source import Node, Source

OLD_MAGIC = b"\x80\x02\x8a\x0a" + (0x1950A86A20F9469CFC6C).to_bytes(10, "little")


class _Unpickler(InertUnpickler):
    """Notes the size of each storage's numbers, which the old form states nowhere else."""

    def __init__(self, file: IO[bytes], size: int) -> None:
        super().__init__(file, size, lambda record: None)
        self.itemsizes: dict[str, int] = {}

    def persistent_load(self, key: Any) -> Record:
        if key[0] == "storage":
            self.itemsizes[key[2]] = storage_type(key[1]).itemsize
        return super().persistent_load(key)


def is_archive(names: list[str]) -> bool:
    return bool(names) and names[0].endswith("/data.pkl") and any("/version" in n for n in names)


def read_archive(archive: zipfile.ZipFile, source: Source) -> Node:
    source.saw("torch file")
    root, members = archive.namelist()[0].removesuffix("data.pkl"), {}

    def member(name: str) -> bytes:
        if name not in members:
            source.spend(archive.getinfo(root + name).file_size)
            members[name] = archive.read(root + name)
        return members[name]

    inert = _Unpickler(io.BytesIO(pickled := member("data.pkl")), len(pickled)).load()
    return Rebuilder(source, lambda key: member(f"data/{key}"), embedded_reader(source)).node(inert)


def read_old(file: IO[bytes], where: str, source: Source) -> Node:
    source.saw("torch file")
    return _load_old(file, source)


def embedded_reader(source: Source) -> Callable[[bytes], Node]:
    """A plain pickle holds each tensor's storage as a whole torch file of the old form."""
    return lambda data: _load_old(io.BytesIO(data), source)


def _load_old(file: IO[bytes], source: Source) -> Node:
    """Five pickles (magic, version, platform, content, keys), then each key's storage."""
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    unpickler = _Unpickler(file, size)
    *_, inert, keys = (unpickler.load() for _ in range(5))
    storages = {}
    for key in keys:
        count = int.from_bytes(file.read(8), "little") * unpickler.itemsizes[key]
        storages[key] = file.read(min(count, size))
        if len(storages[key]) < count:
            raise EOFError("a tensor is incomplete")
    return Rebuilder(source, storages.__getitem__, embedded_reader(source)).node(inert)
