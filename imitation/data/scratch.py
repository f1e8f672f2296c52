"""Keeps pictures that were slow to make in a file, which goes when they are no longer used."""

import math
import os
from collections.abc import Callable, Sequence
from tempfile import TemporaryFile
from typing import IO
from weakref import WeakValueDictionary, finalize

import numpy as np

from imitation.data.files import cache_home, writing


class Scratch:
    def __init__(self) -> None:
        self.folder = cache_home()  # The usual folder for temporary files may be in memory.
        with writing(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            self.file: IO[bytes] = TemporaryFile(dir=self.folder)  # noqa: SIM115
        finalize(self, self.file.close)


_IN_USE = WeakValueDictionary[int, Scratch]()  # One a process, since a dataset has many cameras.


def remembered(
    picture: Callable[[int], np.ndarray], shape: Sequence[int]
) -> Callable[[int], np.ndarray]:
    scratch = _IN_USE.get(os.getpid()) or _IN_USE.setdefault(os.getpid(), Scratch())
    places: dict[int, int] = {}

    def read(row: int) -> np.ndarray:
        if row not in places:
            made = picture(row).tobytes()
            with writing(scratch.folder):
                places[row] = scratch.file.seek(0, os.SEEK_END)
                scratch.file.write(made)
        scratch.file.seek(places[row])
        return np.frombuffer(scratch.file.read(math.prod(shape)), np.uint8).reshape(shape)

    return read
