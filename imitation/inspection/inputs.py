"""What a reward may read of a step, by name, and how each such input is read and changed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import torch

from imitation.data.codecs import Codec, Nested, OneHot, Scaled
from imitation.data.spaces import Spaces
from imitation.data.transitions import Transitions
from imitation.errors import ImitationError, one_line, suggestion

PATCHES = 4  # Along each side of an image.


@dataclass(frozen=True, eq=False)
class Input:
    name: str
    role: str
    """The field of `Transitions` that holds it. Of an observation, the next one changes with it."""
    columns: Any
    """Its index into each of that field's rows. None for a field with one number a step."""

    @property
    def roles(self) -> list[str]:
        return [self.role, *["next_observations"] * (self.role == "observations")]

    def swapped(self, steps: Transitions, others: Transitions) -> Transitions:
        """With the values that it has in other steps."""
        changes: dict[str, Any] = {role: getattr(steps, role).clone() for role in self.roles}
        for role, rows in changes.items():
            rows[:, self.columns] = getattr(others, role)[:, self.columns]
        return replace(steps, **changes)


@dataclass(frozen=True, eq=False)
class Number(Input):
    """One that a map can have for an axis. Its values are in the env's own units."""

    zero: float = 0.0
    unit: float = 1.0
    is_choice: bool = False

    def read(self, steps: Transitions) -> np.ndarray:
        held = getattr(steps, self.role)[:, self.columns].contiguous().view(torch.float32).numpy()
        return self.zero + self.unit * (held.argmax(axis=1) if self.is_choice else held[:, 0])

    def set(self, steps: Transitions, values: np.ndarray) -> Transitions:
        """A next observation keeps its difference from the observation."""
        encoded = torch.from_numpy((values - self.zero) / self.unit).float()[:, None]
        changes: dict[str, Any] = {role: getattr(steps, role).clone() for role in self.roles}
        for rows in changes.values():
            if self.is_choice:
                rows[:, self.columns] = (encoded == torch.arange(len(self.columns))).float()
            else:
                rows[:, self.columns] += encoded - getattr(steps, self.role)[:, self.columns]
        return replace(steps, **changes)


BESIDES = [Input("the env's reward", "env_rewards", None), Input("is a demo", "is_demo", None)]
"""Few rewards read these, so they are shown only where they matter."""


def inputs_of(spaces: Spaces, named: Mapping[str, Sequence[str]]) -> list[Input]:
    """`named` holds the names of the demonstrations' columns, which serve where they fit."""
    found: list[Input] = []
    for role in ("observations", "actions"):
        own, names = list(_inputs(role, getattr(spaces, role))), named.get(role, ())
        if len(names) == len(own) == len({*names} - {each.name for each in found}):
            own = [replace(each, name=name) for each, name in zip(own, names, strict=True)]
        found += own
    return found


def number_called(name: str, key: str, inputs: Sequence[Input]) -> Number:
    """A bare index is one of the observation's."""
    numbers = {each.name: each for each in inputs if isinstance(each, Number)}
    observed = [each for each in numbers.values() if each.role == "observations"]
    known = {str(index): each for index, each in enumerate(observed)} | numbers
    if name not in known:
        hint = one_line(suggestion(name, numbers), 200) if numbers else "Leave it out."
        raise ImitationError(f"{key}={one_line(name, 60)} is no number of a step. {hint}")
    return known[name]


def _inputs(role: str, whole: Codec) -> Iterator[Input]:
    """In a row with images those come first, and each other number is four bytes."""
    start, width = 0, 4 if whole.images else 1
    for name, codec in sorted(_leaves(role, whole), key=lambda leaf: not leaf[1].images):
        columns = start + np.arange(codec.size * (1 if codec.images else width))
        start += len(columns)
        if codec.images:
            yield from _patches(name, role, columns.reshape(codec.images[0]))
            continue
        groups = np.split(columns, width * np.cumsum(codec.choices or [1] * codec.size)[:-1])
        for index, own in enumerate(groups):
            label = f"{name}.{index}" if codec.shape else name
            if isinstance(codec, OneHot):
                yield Number(label, role, own, codec.low[index], is_choice=True)
            elif isinstance(codec, Scaled):
                yield Number(label, role, own, codec.middle[index], codec.radius[index])
            else:
                yield Number(label, role, own)


def _leaves(name: str, codec: Codec) -> Iterator[tuple[str, Codec]]:
    if not isinstance(codec, Nested):
        yield name, codec
        return
    for key, part in codec.parts.items():
        yield from _leaves(f"{name}.{key}", part)


def _patches(name: str, role: str, pixels: np.ndarray) -> Iterator[Input]:
    for down, across in product(range(PATCHES), repeat=2):
        patch = np.array_split(np.array_split(pixels, PATCHES, 1)[down], PATCHES, 2)[across]
        yield Input(f"{name}, row {down + 1}, column {across + 1}", role, patch.ravel())
