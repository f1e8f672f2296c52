"""What a recorded step consists of: operations on strided views of blocks of memory."""

from dataclasses import dataclass
from typing import NamedTuple

import torch


class NotCompilable(Exception):
    """Its message completes the sentence "The step runs eager, because ..."."""


@dataclass(eq=False)
class Block:
    size: int
    """In bytes."""
    storage: torch.UntypedStorage | None = None
    """Set if it outlives the step, as weights, inputs and outputs do."""


class View(NamedTuple):
    block: Block
    dtype: torch.dtype
    offset: int
    strides: tuple[int, ...]


class Map(NamedTuple):
    """out = formula(*operands) at each index of `shape`.

    With a `reduction`, the values that fall on one place of `out` are combined by it.
    """

    shape: tuple[int, ...]
    out: View
    formula: str
    operands: tuple[View | float, ...]
    dtype: torch.dtype
    """In which the formula is computed."""
    reduction: str | None = None

    @property
    def reads(self) -> list[View]:
        return [operand for operand in self.operands if isinstance(operand, View)]


class Product(NamedTuple):
    """A batch of matrix products. Each view has three axes."""

    shape: tuple[int, ...]
    """Matrices, rows, columns, and the length of each sum."""
    out: View
    left: View
    right: View

    @property
    def reads(self) -> list[View]:
        return [self.left, self.right]


Operation = Map | Product
