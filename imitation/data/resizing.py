"""Brings pictures to another size, in the same way for a dataset and for a policy that acts."""

from collections.abc import Sequence

import numpy as np
from PIL import Image


def has_channels_last(shape: Sequence[int]) -> bool:
    """Of one picture. Otherwise they come first."""
    return shape[2] <= shape[0]


def sides_of(shape: Sequence[int]) -> tuple[int, int]:
    """The height and width of one picture."""
    return (shape[0], shape[1]) if has_channels_last(shape) else (shape[1], shape[2])


def resized_picture(picture: np.ndarray, size: Sequence[int]) -> np.ndarray:
    """To this height and width, with the channels where they were."""

    def one(pixels: np.ndarray) -> np.ndarray:
        image = Image.fromarray(pixels).resize((size[1], size[0]), Image.Resampling.BILINEAR)
        return np.asarray(image)

    axis = 2 if has_channels_last(picture.shape) else 0
    if axis and picture.shape[2] == 3:
        return one(picture)
    return np.stack([*map(one, np.moveaxis(picture, axis, 0))], axis)


def at_most(sides: tuple[int, int], pixels: int) -> tuple[int, int]:
    """In the same proportions."""
    factor = min(1, (pixels / (sides[0] * sides[1])) ** 0.5)
    return max(1, round(sides[0] * factor)), max(1, round(sides[1] * factor))


def is_enlarged(sides: tuple[int, int], small: tuple[int, int]) -> bool:
    """Whether these are larger, in the same proportions but for rounding."""
    skew = abs(sides[0] * small[1] - sides[1] * small[0])
    return sides[0] > small[0] and skew <= sum(sides) / 2
