"""Places that hold a Python value, each with the value that it held at first."""

from abc import ABC, abstractmethod
from collections import deque
from copy import copy
from typing import Any

import numpy as np

from imitation.compiling.snapshots import ABSENT


class Variable(ABC):
    def __init__(self, name: str, holder: Any, key: str = "") -> None:
        self.name, self.holder, self.key = name, holder, key
        self.first = self.read()

    @abstractmethod
    def read(self) -> Any: ...

    def has_changed(self) -> bool:
        return not _is_same(self.read(), self.first)

    def restore(self) -> None:
        if self.first is ABSENT:
            delattr(self.holder, self.key)
        else:
            setattr(self.holder, self.key, self.first)


class Attribute(Variable):
    """In the `__dict__` of an object, a class or a module, so that reading it runs no code."""

    def read(self) -> Any:
        return vars(self.holder).get(self.key, ABSENT)


class Slot(Variable):
    """Of an object with `__slots__`, or a closure's cell."""

    def read(self) -> Any:
        try:
            return getattr(self.holder, self.key)
        except (AttributeError, ValueError):  # It is empty.
            return ABSENT


class Global(Variable):
    def read(self) -> Any:
        return self.holder.get(self.key, ABSENT)

    def restore(self) -> None:
        self.holder[self.key] = self.first


class Contents(Variable):
    """Of a dict, list, set, deque or array."""

    def read(self) -> Any:
        return copy(self.holder)

    def has_changed(self) -> bool:
        if isinstance(self.holder, np.ndarray):
            return self.holder.tobytes() != self.first.tobytes()
        try:  # Items that are the same objects are equal at once.
            return self.holder != self.first
        except (RuntimeError, ValueError):  # Two tensors or arrays were compared.
            return True

    def restore(self) -> None:
        if isinstance(self.holder, np.ndarray):
            self.holder[...] = self.first
        else:
            self.holder.clear()
            is_ordered = isinstance(self.holder, list | deque)
            (self.holder.extend if is_ordered else self.holder.update)(self.first)


def _is_same(value: Any, first: Any) -> bool:
    is_plain = isinstance(first, int | float | str) and type(value) is type(first)
    return value is first or (is_plain and value == first)
