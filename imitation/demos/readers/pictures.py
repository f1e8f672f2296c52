"""A camera's frames, which are read as they are needed, however a file stores them."""

import io
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from PIL import Image

from imitation.data.on_disk import OnDisk
from imitation.data.spaces import SMALLEST_IMAGE
from imitation.demos.readers.source import Unreadable, blaming

JPEG = b"\xff\xd8\xff"


def has_frames(shape: Sequence[int]) -> bool:
    """Whether it is that of one picture a step, with its channels first or last."""
    return len(shape) == 4 and min(shape) > 0 and sorted(shape[1:])[1] >= SMALLEST_IMAGE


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
    """To this height and width, with the channels where they were."""
    axis = 2 if camera.shape[3] <= camera.shape[1] else 0

    def read(rows: np.ndarray) -> np.ndarray:
        return np.stack([one(camera[row]) for row in rows])

    def one(picture: np.ndarray) -> np.ndarray:
        planes = map(Image.fromarray, np.moveaxis(picture, axis, 0))
        smaller = [each.resize((size[1], size[0]), Image.Resampling.BILINEAR) for each in planes]
        return np.stack([*map(np.asarray, smaller)], axis)

    shape = (*size, camera.shape[3]) if axis else (camera.shape[1], *size)
    return OnDisk(read, np.arange(len(camera)), shape, camera.dtype)
