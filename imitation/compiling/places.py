"""Moves values into and out of a program's fixed tensors.

On the CPU this avoids torch's dispatcher, whose code a step has just pushed out of the cache.
"""

import ctypes
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor


def filler(place: Tensor) -> Callable[[Any], None]:
    if not place.is_cpu:
        return lambda value: (place.copy_ if isinstance(value, Tensor) else place.fill_)(value)  # type: ignore[return-value]
    array, address, size = place.numpy(), place.data_ptr(), place.nbytes

    def fill(value: Any) -> None:
        if not isinstance(value, Tensor):
            array.fill(value)
        elif value.is_cpu and value.is_contiguous() and value.nbytes == size:
            ctypes.memmove(address, value.data_ptr(), size)
        else:
            place.copy_(value)

    return fill


def number_reader(place: Tensor) -> Callable[[], float]:
    return place.numpy().item if place.is_cpu else place.item


def copier(place: Any) -> Callable[[], Any]:
    if not isinstance(place, Tensor):
        return lambda: place
    if not place.is_cpu:
        return place.clone
    array = place.numpy()
    return lambda: torch.from_numpy(array.copy())
