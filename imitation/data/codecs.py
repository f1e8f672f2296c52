"""From an env's values to the rows that buffers hold, and back. One codec a kind of space."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from imitation.data.nested import as_rows, leaves, natural_order, structured, width
from imitation.data.on_disk import OnDisk
from imitation.data.resizing import is_enlarged, resized_picture, sides_of
from imitation.errors import ImitationError

if TYPE_CHECKING:
    from imitation.data.pretrained import ResNet

ImageShape = tuple[int, int, int]
"""Channels, height and width."""


class Codec:
    """Maps a batch of a space's values to rows, which stand for `size` numbers each.

    Rows are float32. With images they are bytes: the pixels, then the other numbers' float32.
    `arranged` and `decode` compute with `xp`, which is numpy, or torch for an exported policy.
    """

    images: Sequence[ImageShape] = ()
    choices: Sequence[int] = ()
    """For one-hot rows: how many values each of their groups has."""
    frames = 0
    """How many equal pieces of a row may also occur in other steps' rows."""

    def __init__(self, low: np.ndarray, high: np.ndarray, dtype: Any, whole: bool = False) -> None:
        self.shape, self.dtype, self.size = low.shape, dtype, low.size
        # Of each number of a value, before encoding.
        self.low, self.high = low.reshape(-1).astype(float), high.reshape(-1).astype(float)
        self.whole = np.full(low.size, whole)
        # Half the range of each encoded number. It may be infinite.
        self.radius = np.where(self.high > self.low, self.high / 2 - self.low / 2, 1.0)

    def encode(self, values: Any) -> np.ndarray:
        """From a list of the env's values, or from an array with one a row."""
        return np.ascontiguousarray(self.arranged(_plain(values)))

    def arranged(self, batch: Any, xp: Any = np) -> Any:
        """A copy of a plain array of values, as rows."""
        raise NotImplementedError("A nested value is arranged part by part.")

    def decode(self, rows: Any, xp: Any = np) -> Any:
        raise NotImplementedError("Only actions are decoded.")

    def _as_values(self, numbers: Any, xp: Any) -> Any:
        return xp.asarray(numbers, dtype=getattr(xp, self.dtype.name)).reshape(-1, *self.shape)

    @property
    def pixels(self) -> int:
        return sum(map(math.prod, self.images))

    @property
    def leaves(self) -> list["Codec"]:
        return [self]

    def stack(self, values: Sequence[Any]) -> np.ndarray:
        """A copy of the env's values, as a demonstration holds them."""
        array = np.array(values)
        return array.astype(np.float32) if array.dtype == np.float64 else array

    def _batch(self, values: Any) -> np.ndarray:
        return np.asarray(values) if isinstance(values, np.ndarray | OnDisk) else self.stack(values)

    def accepts(self, values: np.ndarray) -> bool:
        """Whether a batch has the space's shape, but for axes of length 1, or is that flattened."""
        if values.dtype.names is not None or values.ndim == 2:
            return width(values) == math.prod(self.shape)
        return [n for n in values.shape[1:] if n != 1] == [n for n in self.shape if n != 1]

    def fitted(self, batch: np.ndarray) -> np.ndarray:
        """With any pictures that are only too large shrunk, as a dataset's are."""
        return batch

    def checked(self, values: Any, name: str) -> np.ndarray:
        """`encode`, for values from a user."""
        try:
            batch = self.fitted(self._batch(values))
            given = f"shape {batch.shape[1:]}" if batch.ndim else "no rows"
            if batch.ndim and self.accepts(batch):
                self.refuse_meaningless(batch, name)
                return self.encode(batch)
        except (KeyError, IndexError, TypeError, ValueError):
            given = "another structure"
        raise ImitationError(
            f"{name} has {given}, but the env's has {self}. Pass values of that env."
        )

    def refuse_meaningless(self, batch: np.ndarray, name: str) -> None:
        if not all(part.dtype.kind != "f" or np.isfinite(part).all() for part in leaves(batch)):
            raise ImitationError(f"{name} has NaN or infinity. Pass only finite numbers.")

    def __str__(self) -> str:
        return f"shape {self.shape}"


def _plain(values: Any) -> np.ndarray:
    array = np.asarray(values)
    return as_rows(array) if array.dtype.names else array


class Flat(Codec):
    """Numbers as they are. Decoding clips to whatever bounds are finite."""

    def arranged(self, batch: Any, xp: Any = np) -> Any:
        return xp.asarray(batch, dtype=xp.float32, copy=True).reshape(-1, self.size)

    def decode(self, rows: Any, xp: Any = np) -> Any:
        clipped = xp.minimum(xp.maximum(rows, xp.asarray(self.low)), xp.asarray(self.high))
        return self._as_values(clipped if self.dtype.kind == "f" else clipped.round(), xp)


class Clipped(Flat):
    """Actions with an infinite bound: clipped as the env would, but not scaled."""

    def encode(self, values: Any) -> np.ndarray:
        return super().encode(values).clip(self.low, self.high).astype(np.float32)


class Scaled(Flat):
    """Actions with finite bounds, clipped and scaled to [-1, 1]."""

    def __init__(self, low: np.ndarray, high: np.ndarray, dtype: Any) -> None:
        super().__init__(low, high, dtype)
        self.middle = (self.high + self.low) / 2

    def encode(self, values: Any) -> np.ndarray:
        return self.unclipped(values).clip(-1, 1)

    def unclipped(self, values: Any) -> np.ndarray:
        return ((super().encode(values) - self.middle) / self.radius).astype(np.float32)

    def decode(self, rows: Any, xp: Any = np) -> Any:
        return super().decode(xp.asarray(self.middle) + xp.asarray(self.radius) * rows, xp)


class OneHot(Codec):
    """One group of a row for each discrete number."""

    def __init__(self, counts: np.ndarray, starts: np.ndarray, dtype: Any) -> None:
        super().__init__(starts, starts + counts - 1, dtype, whole=True)
        self.choices = counts.reshape(-1).tolist()
        self.size, self.radius = sum(self.choices), np.ones(sum(self.choices))
        # For each column of a row: which number it belongs to, and which value it stands for.
        self.groups = np.repeat(np.arange(counts.size), self.choices)
        self._firsts = np.cumsum(self.choices) - self.choices
        self.values = np.arange(self.size) + (self.low - self._firsts)[self.groups]

    def encode(self, values: Any) -> np.ndarray:
        numbers = _plain(values).reshape(-1, len(self.choices))
        rows = super().encode(numbers)
        if np.count_nonzero(rows) < numbers.size:
            row, group = np.argwhere(~np.logical_or.reduceat(rows > 0, self._firsts, axis=1))[0]
            raise ImitationError(
                f"{numbers[row, group]} is not one of the env's discrete values, "
                f"{self.low[group]:.0f} to {self.high[group]:.0f}. "
                "Check that the data is this env's."
            )
        return rows

    def arranged(self, batch: Any, xp: Any = np) -> Any:
        numbers = batch.reshape(-1, len(self.choices))[:, xp.asarray(self.groups)]
        return xp.asarray(numbers == xp.asarray(self.values), dtype=xp.float32)

    def decode(self, rows: Any, xp: Any = np) -> Any:
        groups = zip(self._firsts.tolist(), self.choices, strict=True)
        chosen = [rows[:, first : first + count].argmax(1) for first, count in groups]
        return self._as_values(xp.stack(chosen, 1) + xp.asarray(self.low), xp)


class Image(Codec):
    """Bytes, with the channels first wherever the env has them. A stack's frames are channels."""

    def __init__(self, low: np.ndarray, high: np.ndarray) -> None:
        super().__init__(low, high, np.dtype(np.uint8))
        shape = self.shape
        self.channels_last = len(shape) > 2 and shape[-1] <= shape[-3] and shape[-1] < shape[-2]
        height, breadth = shape[-3:-1] if self.channels_last else shape[-2:]
        self.images = [(self.size // (height * breadth), height, breadth)]
        self.radius = np.ones(self.size)
        self.frames = self.images[0][0]

    def fitted(self, batch: np.ndarray) -> np.ndarray:
        is_camera = batch.dtype == np.uint8 and batch.ndim == 4 and len(self.shape) == 3
        if is_camera and is_enlarged(sides_of(batch.shape[1:]), size := sides_of(self.shape)):
            return np.stack([resized_picture(each, size) for each in batch])
        return batch

    def refuse_meaningless(self, batch: np.ndarray, name: str) -> None:
        """As bytes, a picture from 0 to 1 would be black."""
        if batch.dtype == np.uint8:
            return
        pixels = as_rows(batch)
        is_shares = batch.dtype.kind == "f" and pixels.max(initial=0) == 1
        if is_shares or not np.array_equal(pixels, pixels.round().clip(0, 255)):
            raise ImitationError(
                f"{name} has pixels from {pixels.min():.3g} to {pixels.max():.3g}. "
                "Pass whole numbers from 0 to 255, such as (255 * frame).round().astype('uint8')."
            )

    def arranged(self, batch: Any, xp: Any = np) -> Any:
        batch = batch.reshape(-1, *self.shape)
        batch = xp.moveaxis(batch, -1, -3) if self.channels_last else batch
        return xp.asarray(batch.reshape(-1, len(self.low)), dtype=xp.uint8, copy=True)


class Embedded(Image):
    """An image as a frozen encoder's features, which networks take for any other numbers."""

    def __init__(self, low: np.ndarray, high: np.ndarray, encoder: "ResNet") -> None:
        super().__init__(low, high)
        (channels, *sides), self.encoder = self.images[0], encoder
        # Each frame of a stack is a picture of its own, in colour or grey.
        self.picture = (1 if channels % 3 else 3, *sides)
        self.images, self.size = (), encoder.size * channels // self.picture[0]
        self.radius = np.ones(self.size)
        self.frames = 0

    def arranged(self, batch: Any, xp: Any = np) -> Any:
        pictures = super().arranged(batch, xp).reshape(-1, *self.picture)
        encode: Any = self.encoder.features if xp is np else self.encoder
        return encode(pictures).reshape(-1, self.size)


class Nested(Codec):
    """A Dict or a Tuple. Its parts stand in the order of their names, as in a demonstration."""

    def __init__(self, parts: Mapping[str, Codec]) -> None:
        self.parts = {name: parts[name] for name in sorted(parts, key=natural_order)}
        low, high, whole = (
            np.hstack([getattr(leaf, key) for leaf in self.leaves])
            for key in ("low", "high", "whole")
        )
        super().__init__(low, high, None)
        self.whole, self.size = whole, sum(leaf.size for leaf in self.leaves)
        self.images = [shape for leaf in self.leaves for shape in leaf.images]
        others = [leaf.radius for leaf in self.leaves if not leaf.images]
        self.radius = np.hstack([np.ones(self.pixels), *others])
        self.frames = self.leaves[0].frames if len(self.leaves) == 1 else int(bool(self.images))

    @cached_property
    def leaves(self) -> list[Codec]:
        return [leaf for part in self.parts.values() for leaf in part.leaves]

    def stack(self, values: Sequence[Any]) -> np.ndarray:
        if len(self.leaves) == 1 and not isinstance(values[0], Mapping | tuple | list | np.void):
            return self.leaves[0].stack(values)  # A demonstration holds a lone part as it is.

        def entry(value: Any, name: str) -> Any:
            return value[int(name)] if isinstance(value, tuple | list) else value[name]

        return structured(
            {n: part.stack([entry(v, n) for v in values]) for n, part in self.parts.items()}
        )

    def accepts(self, values: np.ndarray) -> bool:
        if values.dtype.names is None:
            return (
                self.leaves[0].accepts(values) if len(self.leaves) == 1 else super().accepts(values)
            )
        named = values.dtype.names == tuple(self.parts)
        return named and all(part.accepts(values[name]) for name, part in self.parts.items())

    def fitted(self, batch: np.ndarray) -> np.ndarray:
        if batch.dtype.names == tuple(self.parts):
            return structured({name: part.fitted(batch[name]) for name, part in self.parts.items()})
        return self.leaves[0].fitted(batch) if len(self.leaves) == 1 else batch

    def _parts_of(self, batch: np.ndarray) -> Iterator[tuple[Codec, np.ndarray]]:
        arrays = list(leaves(batch))
        if len(arrays) != len(self.leaves):  # The parts lie side by side.
            arrays = np.split(
                as_rows(batch), np.cumsum([len(leaf.low) for leaf in self.leaves])[:-1], axis=1
            )
        return zip(self.leaves, arrays, strict=True)

    def refuse_meaningless(self, batch: np.ndarray, name: str) -> None:
        for leaf, array in self._parts_of(batch):
            leaf.refuse_meaningless(array, name)

    def encode(self, values: Any) -> np.ndarray:
        rows = [leaf.encode(array) for leaf, array in self._parts_of(self._batch(values))]
        if not self.images:
            return np.hstack(rows)
        rows.sort(key=lambda part: part.dtype != np.uint8)
        return np.hstack([np.ascontiguousarray(part).view(np.uint8) for part in rows])

    def __str__(self) -> str:
        return "parts {" + ", ".join(f"{name}: {part}" for name, part in self.parts.items()) + "}"
