"""Moves values into and out of a program's fixed tensors.

This avoids torch's dispatcher, whose code a step has just pushed out of the cache.
"""

import ctypes
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor


def filler(place: Tensor) -> Callable[[Any], None]:
    array, address, size = place.numpy(), place.data_ptr(), place.nbytes

    def fill(value: Any) -> None:
        if not isinstance(value, Tensor):
            array.fill(value)
        elif value.is_contiguous() and value.nbytes == size:
            ctypes.memmove(address, value.data_ptr(), size)
        else:
            place.copy_(value)

    return fill


def copier(place: Any) -> Callable[[], Any]:
    if not isinstance(place, Tensor):
        return lambda: place
    array = place.numpy()
    return lambda: torch.from_numpy(array.copy())
