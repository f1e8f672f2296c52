"""Places that hold a Python value, each with the value that it held at first."""

from collections import deque
from collections.abc import Iterable, Iterator
from copy import copy
from typing import Any

from torch import nn

from imitation.data.state import Stateful

ABSENT = object()


class Variable:
    """In the `__dict__` of an object, a class or a module, so that reading it runs no code."""

    def __init__(self, name: str, holder: Any, key: str = "") -> None:
        self.name, self.holder, self.key = name, holder, key
        self.first = self.read()

    def read(self) -> Any:
        return vars(self.holder).get(self.key, ABSENT)

    def has_changed(self) -> bool:
        if (value := self.read()) is self.first:
            return False
        is_plain = isinstance(value, int | float | str) and type(value) is type(self.first)
        return not (is_plain and value == self.first)

    def restore(self) -> None:
        if self.first is ABSENT:
            delattr(self.holder, self.key)
        else:
            setattr(self.holder, self.key, self.first)


class Slot(Variable):
    """Of an object with `__slots__`, or a closure's cell."""

    def read(self) -> Any:
        try:
            return getattr(self.holder, self.key)
        except (AttributeError, ValueError):  # It is empty.
            return ABSENT


class Contents(Variable):
    """Of a list of dicts, lists, sets and deques, which one comparison then covers."""

    def read(self) -> Any:
        return [copy(container) for container in self.holder]

    def has_changed(self) -> bool:
        try:  # Items that are the same objects are equal at once.
            return self.holder != self.first
        except (RuntimeError, ValueError):  # Two tensors or arrays were compared.
            return True

    def restore(self) -> None:
        for container, first in zip(self.holder, self.first, strict=True):
            container.clear()
            (container.extend if isinstance(container, list | deque) else container.update)(first)


class Array(Variable):
    def read(self) -> Any:
        return self.holder.copy()

    def has_changed(self) -> bool:
        return self.holder.tobytes() != self.first.tobytes()

    def restore(self) -> None:
        self.holder[...] = self.first


def attributes_of(owner: Any, names: Iterable[str]) -> Iterator[Variable]:
    """Down through networks, optimisers, lists and dicts.

    A name that the object lacks is watched too: it may yet come to hide its class's value.
    """
    for name in names:
        yield (attribute := Variable(f"self.{name}", owner, name))
        if containers := [*_within(attribute.first, {id(owner), id(owner.compiler)})]:
            yield Contents(attribute.name, containers)


def _within(value: Any, seen: set[int]) -> Iterator[dict[Any, Any] | list[Any]]:
    if id(value) in seen:
        return
    seen.add(id(value))
    if isinstance(value, nn.Module | Stateful):
        value = vars(value)
    if isinstance(value, dict | list):
        yield value
        for name, item in value.items() if isinstance(value, dict) else enumerate(value):
            if "_hooks" not in str(name):  # A module has a dozen such dicts, which are empty.
                yield from _within(item, seen)
