"""Notices a change of the Python values that a program was recorded with."""

from collections.abc import Collection, Iterator
from typing import Any

from torch import nn

from imitation.data.state import Stateful

ABSENT = object()
Container = dict[Any, Any] | list[Any]


class Snapshot:
    """Of an object's attributes, down through networks, optimisers, lists and dicts."""

    def __init__(self, owner: Any) -> None:
        self.owner, self.values, self.is_whole = owner, dict(vars(owner)), True
        own = {id(owner), id(owner.compiler)}
        self.containers = {name: [*_within(v, set(own))] for name, v in self.values.items()}
        self.copies = {name: [c.copy() for c in each] for name, each in self.containers.items()}

    def keep_only(self, names: Collection[str]) -> None:
        """A name that the object lacks is kept too: it may yet come to hide its class's value."""
        self.values, self.is_whole = {name: self.values.get(name, ABSENT) for name in names}, False

    def changed(self) -> str | None:
        """The name of an attribute that is no longer as it was."""
        current = vars(self.owner)
        for name in {*current, *self.values} if self.is_whole else self.values:
            if current.get(name, ABSENT) is not self.values.get(name, ABSENT):
                return f"self.{name}"
            try:  # Items that are the same objects are equal at once.
                if self.containers.get(name) != self.copies.get(name):
                    return f"self.{name}"
            except (RuntimeError, ValueError):  # Two tensors or arrays were compared.
                return f"self.{name}"
        return None

    def restore(self) -> None:
        pairs = [(vars(self.owner), self.values)]
        for name, containers in self.containers.items():
            pairs += zip(containers, self.copies[name], strict=True)  # type: ignore[arg-type]
        for container, copy in pairs:
            container.clear()
            (container.extend if isinstance(container, list) else container.update)(copy)


def _within(value: Any, seen: set[int]) -> Iterator[Container]:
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
