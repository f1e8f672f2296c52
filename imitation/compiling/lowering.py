"""The primitives, and operations said in terms of them. torch's decompositions do the rest."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import torch
from torch import Tensor

from imitation.compiling.shortcuts import SHORTCUTS

FUNCTIONS = ("exp", "expm1", "log", "log1p", "tanh", "atanh", "sin", "cos", "erf", "sqrt", "floor")
COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
FORMULAS = {
    **{name: f"{name}_({{0}})" for name in FUNCTIONS},
    **{name: f"{{0}} {sign} {{1}}" for name, sign in COMPARISONS.items()},
    "add": "{0} + {1}",
    "sub": "{0} - {1}",
    "rsub": "{1} - {0}",
    "mul": "{0} * {1}",
    "div": "{0} / {1}",
    "pow": "pow_({0}, {1})",
    "neg": "-{0}",
    "abs": "{0} < 0 ? -{0} : {0}",
    "sign": "({0} > 0) - ({0} < 0)",
    "reciprocal": "1 / {0}",
    "rsqrt": "1 / sqrt_({0})",
    "sigmoid": "1 / (1 + exp_(-{0}))",
    "relu": "{0} < 0 ? 0 : {0}",
    "threshold_backward": "{1} <= {2} ? 0 : {0}",
    "clamp_min": "{0} < {1} ? {1} : {0}",
    "clamp_max": "{0} > {1} ? {1} : {0}",
    "maximum": "({0} < {1}) | ({1} != {1}) ? {1} : {0}",
    "minimum": "({0} > {1}) | ({1} != {1}) ? {1} : {0}",
    "lerp": "{2} < 0.5f ? {0} + {2} * ({1} - {0}) : {1} - ({1} - {0}) * (1 - {2})",
    "where": "{0} != 0 ? {1} : {2}",
    "fill": "{1}",
    "isnan": "{0} != {0}",
    "bitwise_and": "{0} & {1}",
    "bitwise_or": "{0} | {1}",
    "logical_not": "!{0}",
}
"""C++ for one element. An operation with other arguments than these is decomposed."""
REDUCTIONS = ("sum", "amax", "amin")


def _clamp(x: Tensor, min: Any = None, max: Any = None) -> Tensor:
    x = x if min is None else x.clamp_min(min)
    return x if max is None else x.clamp_max(max)


def _small_power(x: Any, exponent: Any) -> Any:
    if isinstance(exponent, Tensor) or exponent not in (1, 2):
        return NotImplemented
    return x * x if exponent == 2 else x.clone()


def _copy(x: Tensor, non_blocking: bool = False, **options: Any) -> Tensor:
    return torch.empty_like(x, **options).copy_(x)


def _filled(allocate: Callable[..., Tensor], value: float) -> Callable[..., Tensor]:
    return lambda *args, **options: allocate(*args, **options).fill_(value)


def _cat(parts: Sequence[Tensor], dim: int = 0) -> Tensor:
    sizes, shape = [part.shape[dim] for part in parts], list(parts[0].shape)
    shape[dim] = sum(sizes)
    dtype = reduce(torch.promote_types, (part.dtype for part in parts))
    whole = parts[0].new_empty(shape, dtype=dtype)
    for place, part in zip(whole.split(sizes, dim), parts, strict=True):
        place.copy_(part)
    return whole


def _placed(view: Any, gradient: Tensor, shape: Sequence[int], *where: int) -> Tensor:
    """The backward pass of a view."""
    whole = gradient.new_zeros(shape)
    view(whole, *where).copy_(gradient)
    return whole


def _thin_product(left: Tensor, right: Tensor) -> Any:
    """Loops serve these better than tiles, and join their neighbours."""
    if left.shape[2] == 1:
        return left * right
    if 1 in (left.shape[1], right.shape[2]) or left.dtype != torch.float32:
        return (left.unsqueeze(3) * right.unsqueeze(1)).sum(dim=2)
    return NotImplemented


def _positions(x: Tensor, dim: int) -> Tensor:
    count = x.shape[dim]
    return torch.arange(count, device=x.device).view(count, *[1] * (x.ndim - 1 - dim % x.ndim))


def _extreme(pick: Any, x: Tensor, dim: Any = None, keepdim: bool = False) -> Any:
    """The values, and with an axis the first position of each."""
    if not isinstance(dim, int):
        return pick(x) if dim is None else NotImplemented
    values = pick(x, dim, keepdim=True)
    first = torch.where(x == values, _positions(x, dim), x.shape[dim] - 1).amin(dim, keepdim=True)
    return (values, first) if keepdim else (values.squeeze(dim), first.squeeze(dim))


def _position(pick: Any, x: Tensor, dim: int | None = None, keepdim: bool = False) -> Any:
    return NotImplemented if dim is None else _extreme(pick, x, dim, keepdim)[1]


def _is_one_a_row(x: Tensor, dim: int, index: Tensor) -> bool:
    return index.shape[dim] == 1 and index.numel() * x.shape[dim] == x.numel()


def _scatter(x: Tensor, dim: int, index: Tensor, source: Any, **options: Any) -> Any:
    fits = not isinstance(source, Tensor) or source.shape == index.shape
    if options or not fits or not _is_one_a_row(x, dim, index):
        return NotImplemented
    return torch.where(_positions(x, dim) == index, source, x)


def _scatter_add(x: Tensor, dim: int, index: Tensor, source: Tensor) -> Any:
    placed = _scatter(torch.zeros_like(x), dim, index, source)
    return placed if placed is NotImplemented else x + placed


def _gather(x: Tensor, dim: int, index: Tensor, sparse_grad: bool = False) -> Any:
    """An index out of range gives NaN, since a program cannot raise."""
    if not _is_one_a_row(x, dim, index) or not x.is_floating_point():
        return NotImplemented
    found = torch.where(_positions(x, dim) == index, x, 0).sum(dim, keepdim=True)
    return torch.where((index >= 0) & (index < x.shape[dim]), found, torch.nan)


def _adamw(*columns: Sequence[Tensor], lr: Any, beta1: float, beta2: float, **options: Any) -> Any:
    if options["amsgrad"] or options["maximize"]:
        return NotImplemented
    weights, gradients, means, squares, _, steps = columns
    for weight, gradient, mean, square, step in zip(
        weights, gradients, means, squares, steps, strict=True
    ):
        rate = (lr / (1 - beta1 ** step.double())).float()
        correction = (1 - beta2 ** step.double()).rsqrt().float()
        mean.lerp_(gradient, 1 - beta1)
        square.lerp_(gradient * gradient, 1 - beta2)
        change = rate * mean / (square.sqrt() * correction + options["eps"])
        weight.copy_(weight * (1 - lr * options["weight_decay"]) - change)
    return None


def _add_to_each(tensors: Sequence[Tensor], amount: Any, alpha: float = 1) -> Any:
    if isinstance(amount, Sequence):
        return NotImplemented
    for tensor in tensors:
        tensor.add_(amount * alpha)
    return None


aten = torch.ops.aten
REWRITES: dict[str, Callable[..., Any]] = {
    **SHORTCUTS,
    "clone": _copy,
    "_to_copy": _copy,
    "zeros": _filled(torch.empty, 0),
    "zeros_like": _filled(torch.empty_like, 0),
    "new_zeros": _filled(Tensor.new_empty, 0),
    "ones": _filled(torch.empty, 1),
    "ones_like": _filled(torch.empty_like, 1),
    "zero": lambda x: torch.zeros_like(x),
    "full": lambda shape, value, **options: torch.empty(shape, **options).fill_(value),
    "scalar_tensor": lambda value, **options: torch.empty((), **options).fill_(value),
    "cat": _cat,
    "slice_backward": partial(_placed, aten.slice),
    "select_backward": partial(_placed, aten.select),
    "clamp": _clamp,
    "pow": _small_power,
    "sgn": torch.sign,
    "bitwise_not": lambda x: x.logical_not() if x.dtype == torch.bool else -x - 1,
    "logical_and": lambda x, y: (x != 0) & (y != 0),
    "logical_or": lambda x, y: (x != 0) | (y != 0),
    "mm": lambda left, right: torch.bmm(left.unsqueeze(0), right.unsqueeze(0)).squeeze(0),
    "bmm": _thin_product,
    "min": partial(_extreme, torch.amin),
    "max": partial(_extreme, torch.amax),
    "argmin": partial(_position, torch.amin),
    "argmax": partial(_position, torch.amax),
    "scatter": _scatter,
    "scatter_add": _scatter_add,
    "gather": _gather,
    "_fused_adamw_": _adamw,
    "_foreach_add_": _add_to_each,
}
"""Each returns NotImplemented for arguments that it does not cover."""
