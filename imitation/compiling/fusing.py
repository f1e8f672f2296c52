"""Joins operations into loops, so that most values never leave a register, and plans memory."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from imitation.compiling.tape import Block, Map, Operation, Product, View

ALIGNMENT = 64


@dataclass(eq=False)
class Kernel:
    """One product, or maps of one shape that share a loop."""

    operations: list[Operation] = field(default_factory=list)
    views: dict[Block, set[View]] = field(default_factory=lambda: defaultdict(set))
    written: set[Block] = field(default_factory=set)

    def prepend(self, operation: Operation) -> None:
        self.operations.insert(0, operation)
        self.written.add(operation.out.block)
        for view in (operation.out, *operation.reads):
            self.views[view.block].add(view)

    def hazards(self, earlier: Operation) -> list[View]:
        """The views for whose sake that operation cannot come after this kernel."""
        found = [view for view in earlier.reads if view.block in self.written]
        return found + [earlier.out] * (earlier.out.block in self.views)

    def admits(self, earlier: Operation) -> bool:
        """Within a loop, an element may depend only on elements at its own index."""
        first = self.operations[0]
        if not (isinstance(first, Map) and isinstance(earlier, Map)):
            return False
        if first.shape != earlier.shape or (earlier.reduction and earlier.out.block in self.views):
            return False
        return all(self.views[view.block] == {view} for view in self.hazards(earlier))


def fuse(tape: Sequence[Operation]) -> list[Kernel]:
    """From the end, each operation sinks into the first kernel that needs it, if it may."""
    kernels: list[Kernel] = []
    needed: set[Block] = set()
    for operation in reversed(tape):
        if operation.out.block.storage is None and operation.out.block not in needed:
            continue
        needed.update(view.block for view in operation.reads)
        if (home := _home(operation, kernels)) is None:
            kernels.insert(0, home := Kernel())
        home.prepend(operation)
    return kernels


def _home(operation: Operation, kernels: Sequence[Kernel]) -> Kernel | None:
    neighbour = None  # Second best: a loop that reads the same memory.
    for kernel in kernels:
        if kernel.hazards(operation):
            return kernel if kernel.admits(operation) else neighbour
        shares = any(view.block in kernel.views for view in operation.reads)
        if neighbour is None and shares and kernel.admits(operation):
            neighbour = kernel
    return neighbour


def plan_memory(kernels: Sequence[Kernel]) -> tuple[dict[Block, int], int]:
    """Where each temporary block lies in one arena, and the arena's size.

    A block within one loop needs no place. The one freed last is reused first: it is in the cache.
    """
    users: dict[Block, list[Kernel]] = defaultdict(list)
    for kernel in kernels:
        for block in kernel.views:
            users[block].append(kernel)
    offsets: dict[Block, int] = {}
    free: dict[int, list[int]] = defaultdict(list)
    end = 0
    for kernel in kernels:
        own = [
            block
            for block in kernel.views
            if block.storage is None and (len(users[block]) > 1 or block not in kernel.written)
        ]
        for block in own:
            if block not in offsets and free[block.size]:
                offsets[block] = free[block.size].pop()
            elif block not in offsets:
                offsets[block], end = end, end + -(-block.size // ALIGNMENT) * ALIGNMENT
        for block in own:
            if users[block][-1] is kernel:
                free[block.size].append(offsets[block])
    return offsets, end


def multiplications(kernels: Sequence[Kernel]) -> int:
    firsts = (kernel.operations[0] for kernel in kernels)
    return sum(math.prod(first.shape) for first in firsts if isinstance(first, Product))
