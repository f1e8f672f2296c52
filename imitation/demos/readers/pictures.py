"""A camera's frames, which are read as they are needed, however a file stores them."""

import io
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from glob import escape
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
from PIL import Image

from imitation.data.on_disk import OnDisk
from imitation.data.resizing import has_channels_last, resized_picture
from imitation.data.scratch import remembered
from imitation.data.spaces import SMALLEST_IMAGE
from imitation.demos.readers.source import Node, Unreadable, blaming, innermost, is_list, shown

JPEG = b"\xff\xd8\xff"
SUFFIX = re.compile(r"\.(jpe?g|png)\b", re.I)


class Picture(str):
    """The name of a picture's file, as a log gives it."""

    beside: Path
    """The log's folder."""
    within: Path
    """The dataset's."""

    @cached_property
    def file(self) -> Path | None:
        """The longest end of the name that is there, since logs keep another machine's paths."""
        parts = [part for part in PureWindowsPath(self).parts if not {"/", "\\", ":"} & set(part)]
        ends = [Path(*parts[start:]) for start in range(len(parts))]
        places = (folder / end for end in ends for folder in (self.beside, self.within))
        if found := next(filter(self._is_in_dataset, places), None):
            return found
        below = [*filter(self._is_in_dataset, self.beside.glob(f"*/{escape(str(ends[-1]))}"))]
        return below[0] if len(below) == 1 else None

    def _is_in_dataset(self, path: Path) -> bool:
        return path.resolve().is_relative_to(self.within.resolve()) and path.is_file()


def as_picture(value: Node, beside: Path, within: Path) -> Node:
    """Anything but the name of a picture stays as it is."""
    if not isinstance(value, str) or not SUFFIX.fullmatch(value[value.rfind(".") :]):
        return value
    picture = Picture(value)
    picture.beside, picture.within = beside, within
    return picture


def picture_file(name: Node) -> Path:
    if not (isinstance(name, Picture) and name.file):
        raise Unreadable(
            f"the picture {shown(repr(name), 80)} is not in the dataset's folder, or is in several "
            "of its folders. Put it beside the log, or mend the name."
        )
    return name.file


def named_camera(names: Node) -> Node:
    """One frame, a camera, or one an episode. None if the pictures did not come with the log."""
    if not innermost(names).file:
        return None
    if not is_list(names):
        return named_camera([names])[0]
    if is_list(names[0]):
        return [*map(named_camera, names)]

    def frame(row: int) -> np.ndarray:
        with blaming(str(file := picture_file(names[row]))):
            return decoded(file.read_bytes())

    return frames(str(names[0].beside), len(names), frame)


def has_frames(shape: Sequence[int]) -> bool:
    """Whether it is that of one picture a step, with its channels first or last."""
    return len(shape) == 4 and min(shape[1:]) > 0 and sorted(shape[1:])[1] >= SMALLEST_IMAGE


def is_camera(values: Any) -> bool:
    is_array = isinstance(values, np.ndarray | OnDisk)
    return is_array and values.dtype == np.uint8 and has_frames(values.shape)


def frames(
    where: str, count: int, frame: Callable[[int], np.ndarray], shape: Sequence[int] = ()
) -> OnDisk:
    """Without a `shape`, the first frame shows it."""
    shape = tuple(shape) or frame(0).shape

    def read(rows: np.ndarray) -> np.ndarray:
        with blaming(where):
            pictures = [frame(row) for row in rows.tolist()]
            if any(picture.shape != shape for picture in pictures):
                raise Unreadable("a camera's frames differ in size. Save them in one size.")
            return np.stack(pictures)

    return OnDisk(read, np.arange(count), shape, np.dtype(np.uint8))


def decoded(data: bytes) -> np.ndarray:
    return np.asarray(Image.open(io.BytesIO(data), formats=["JPEG", "PNG"]).convert("RGB"))


def resized(camera: Any, size: Sequence[int]) -> OnDisk:
    """To this height and width. Each frame is decoded and resized once."""
    channels_last = has_channels_last(camera.shape[1:])
    shape = (*size, camera.shape[3]) if channels_last else (camera.shape[1], *size)
    frame = remembered(lambda row: resized_picture(np.asarray(camera[row]), size), shape)
    return OnDisk(
        lambda rows: np.stack([*map(frame, rows.tolist())]),
        np.arange(len(camera)),
        shape,
        camera.dtype,
    )
