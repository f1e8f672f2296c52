"""Runs a step without changing anything, and writes down its primitives."""

import weakref
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from typing import Any

import torch
from torch import Tensor
from torch._decomp import decomposition_table
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.weak import WeakIdKeyDictionary

from imitation.compiling.lowering import COMPARISONS, FORMULAS, REDUCTIONS, REWRITES
from imitation.compiling.tape import Block, Map, NotCompilable, Operation, Product, View

C_TYPES = {
    torch.float32: "float",
    torch.float64: "double",
    torch.int64: "long long",
    torch.int32: "int",
    torch.uint8: "unsigned char",
    torch.bool: "unsigned char",
}
ALLOCATIONS = {"empty", "empty_like", "empty_strided", "empty_permuted", "new_empty"}
ALLOCATIONS |= {"new_empty_strided"}
UNDECLARED_VIEWS = {"_unsafe_view", "unsafe_split", "unsafe_split_with_sizes"}


class Recorder(TorchDispatchMode):
    """Sees each of torch's operations, the backward pass's included."""

    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.tape: list[Operation] = []
        self.read_from_outside: list[weakref.ref[Tensor]] = []
        self._blocks = WeakIdKeyDictionary()
        self._being_lowered: list[Any] = []

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # Skipping it would import it, which takes seconds.

    def keep(self, tensor: Tensor) -> Block:
        """Say that a tensor's memory outlives the step."""
        block = self._block(tensor)
        block.storage = tensor.untyped_storage()
        return block

    def __torch_dispatch__(
        self, function: Any, types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        name, kwargs = function.overloadpacket.__name__, kwargs or {}
        if name == "_local_scalar_dense":
            raise NotCompilable("it reads a tensor's value in Python, as .item() and `if` do")
        if name == "lift_fresh" and not self._being_lowered:
            raise NotCompilable("it makes a tensor of Python or numpy values")
        if torch.Tag.nondeterministic_seeded in function.tags:
            raise NotCompilable("it draws from torch's own generator, and not from self.stream")
        if function.namespace == "prims":
            return self._lowered(function, function.impl_aten, args, kwargs)
        for result in self._attempts(function, name, args, kwargs):
            if result is not NotImplemented:
                return result
        raise NotCompilable(f"it uses the operation {name}")

    def _attempts(self, function: Any, name: str, args: Any, kwargs: Any) -> Iterator[Any]:
        yield self._lowered(function, function.decompose, args, kwargs)
        if name in REWRITES and "out" not in kwargs:
            yield self._lowered(function, REWRITES[name], args, kwargs)
        yield self._primitive(function, name, args, kwargs)
        if function._schema.is_mutable:
            yield self._lowered(function, _out_of_place(name), args, kwargs)
        elif function in decomposition_table:
            import_module("torch._dynamo")  # Or they would, and what it computes would be recorded.
            yield self._lowered(function, decomposition_table[function], args, kwargs)

    def _lowered(self, function: Any, rule: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        """The result of a rule that says an operation in simpler ones."""
        if self._being_lowered.count(function) > 2:  # The rules lead in a circle.
            raise NotCompilable(f"it uses the operation {function.overloadpacket.__name__}")
        self._being_lowered.append(function)
        try:
            with self:
                return rule(*args, **kwargs)
        finally:
            self._being_lowered.pop()

    def _primitive(self, function: Any, name: str, args: Sequence[Any], kwargs: Any) -> Any:
        if name == "copy_":
            out, source = args[:2]
            self._map(out, "{0}", [source], out.dtype)
            return out if self._block(out).storage is not None else function(*args)
        is_view = function.is_view or torch.Tag.inplace_view in function.tags
        if is_view or name in UNDECLARED_VIEWS:
            self._block(args[0])
            return function(*args, **kwargs)
        if name == "arange":  # A constant, of which the step may change only a copy.
            self.keep(constant := function(*args, **kwargs))
            return self._lowered(function, torch.clone, [constant], {})
        operands = [*args, *kwargs.values()]
        formula = FORMULAS.get(name, "")
        is_map = bool(formula) and f"{{{len(operands) - 1}}}" in formula
        if not (is_map or name in {*ALLOCATIONS, *REDUCTIONS, "bmm"}) or "out" in kwargs:
            return NotImplemented
        out = function(*args, **kwargs)
        self._blocks[out.untyped_storage()] = Block(out.untyped_storage().nbytes())
        if is_map:
            dtype = torch.result_type(*operands) if name in COMPARISONS else out.dtype
            self._map(out, formula, operands, dtype)
        elif name in REDUCTIONS:
            self._reduce(out, name, *args[:2])
        elif name == "bmm":
            views = (self._view(each) for each in (out, *args))
            self.tape.append(Product((*out.shape, args[0].shape[2]), *views))
        return out

    def _map(self, out: Tensor, formula: str, operands: Sequence[Any], dtype: torch.dtype) -> None:
        if any(type(each) is int and abs(each) > 2**53 for each in operands):
            raise NotCompilable("it uses a whole number that is too large for a float")
        used = (each if f"{{{n}}}" in formula else 0 for n, each in enumerate(operands))
        values = tuple(
            self._view(each, out.shape) if isinstance(each, Tensor) else float(each)
            for each in used
        )
        self._append(Map(tuple(out.shape), self._view(out), formula, values, dtype))

    def _reduce(self, out: Tensor, name: str, source: Tensor, axes: Any = None) -> None:
        reduced = {axis % max(1, source.ndim) for axis in axes or range(source.ndim)}
        kept = [1 if axis in reduced else size for axis, size in enumerate(source.shape)]
        target = self._view(out.view(kept), source.shape)
        self._append(
            Map(tuple(source.shape), target, "{0}", (self._view(source),), out.dtype, name)
        )

    def _append(self, operation: Map) -> None:
        """Without axes of length 1, so that more shapes are equal."""
        axes = [axis for axis, size in enumerate(operation.shape) if size != 1]

        def squeezed(view: View) -> View:
            return view._replace(strides=tuple(view.strides[axis] for axis in axes))

        operands = [squeezed(x) if isinstance(x, View) else x for x in operation.operands]
        shape, out = tuple(operation.shape[axis] for axis in axes), squeezed(operation.out)
        self.tape.append(operation._replace(shape=shape, out=out, operands=tuple(operands)))

    def _view(self, tensor: Tensor, shape: Sequence[int] | None = None) -> View:
        if tensor.dtype not in C_TYPES or tensor.layout != torch.strided:
            raise NotCompilable(f"it uses a tensor of {tensor.dtype} and {tensor.layout}")
        strides = (tensor if shape is None else tensor.expand(shape)).stride()
        return View(self._block(tensor), tensor.dtype, int(tensor.storage_offset()), strides)

    def _block(self, tensor: Tensor) -> Block:
        if (storage := tensor.untyped_storage()) not in self._blocks:
            self._blocks[storage] = Block(storage.nbytes(), storage)
            self.read_from_outside.append(weakref.ref(tensor))
        return self._blocks[storage]


def _out_of_place(name: str) -> Callable[..., Tensor]:
    """Only `copy_` ever writes, so that a dry run has one operation to hold back."""

    def compute_then_copy(*args: Any, out: Tensor | None = None, **kwargs: Any) -> Tensor:
        plain = getattr(torch.ops.aten, name.removesuffix("_"), None)
        target = args[0] if name.endswith("_") else out
        if plain is None or not isinstance(target, Tensor):
            raise NotCompilable(f"it uses the operation {name}")
        return target.copy_(plain(*args, **kwargs))

    return compute_then_copy
