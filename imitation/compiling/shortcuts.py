"""The operations of our own updates, in primitives.

torch has decompositions of these, but its first use of one imports sympy and dynamo, which would
add two seconds and 100 MB to every run.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

NO_REDUCTION, MEAN = 0, 1  # As torch numbers a loss's reductions.


def _mean(x: Tensor, dim: Any = None, keepdim: bool = False, dtype: Any = None) -> Tensor:
    total = x.sum(dim, keepdim=keepdim, dtype=dtype)
    return total * (total.numel() / x.numel())


def _variance(x: Tensor, dim: Any = None, correction: Any = None, keepdim: bool = False) -> Tensor:
    count = math.prod(x.shape[axis] for axis in dim) if dim else x.numel()
    squares = (x - x.mean(dim, keepdim=True)).square().sum(dim, keepdim=keepdim)
    return squares / (count - (1 if correction is None else correction))


def _std_mean(x: Tensor, dim: Any = None, correction: Any = None, keepdim: bool = False) -> Any:
    return _variance(x, dim, correction, keepdim).sqrt(), x.mean(dim, keepdim=keepdim)


def _norm(x: Tensor, order: float = 2, dim: Any = None, keepdim: bool = False, **other: Any) -> Any:
    return (
        x.square().sum(dim, keepdim=keepdim).sqrt() if order == 2 and not other else NotImplemented
    )


def _layer_norm(x: Tensor, shape: Sequence[int], weight: Any, bias: Any, eps: float) -> Any:
    if len(shape) > 1 or weight is not None or bias is not None:
        return NotImplemented
    mean = x.mean(-1, keepdim=True)
    scale = ((x - mean).square().mean(-1, keepdim=True) + eps).rsqrt()
    return (x - mean) * scale, mean, scale


def _layer_norm_backward(
    gradient: Tensor, x: Tensor, shape: Sequence[int], mean: Tensor, scale: Tensor, *rest: Any
) -> Any:
    if len(shape) > 1 or rest[0] is not None or rest[1] is not None:
        return NotImplemented
    along = (gradient * (x - mean)).mean(-1, keepdim=True) * scale.square()
    return (gradient - gradient.mean(-1, keepdim=True) - (x - mean) * along) * scale, None, None


def _squared_error(x: Tensor, target: Tensor, reduction: int = MEAN) -> Tensor:
    errors = (x - target).square()
    if reduction == NO_REDUCTION:
        return errors
    return errors.mean() if reduction == MEAN else errors.sum()


def _squared_error_backward(gradient: Tensor, x: Tensor, target: Tensor, reduction: int) -> Tensor:
    return gradient * (x - target) * (2 / x.numel() if reduction == MEAN else 2)


def _softplus(x: Tensor, beta: float = 1, threshold: float = 20) -> Tensor:
    return torch.where(x * beta > threshold, x, (x * beta).exp().log1p() / beta)


def _log_softmax(x: Tensor, dim: int, half_to_float: bool) -> Tensor:
    shifted = x - x.amax(dim, keepdim=True)
    return shifted - shifted.exp().sum(dim, keepdim=True).log()


def _log_sum_exp(x: Tensor, dim: list[int], keepdim: bool = False) -> Tensor:
    most = torch.finfo(x.dtype).max
    top = x.amax(dim, keepdim=True).clamp(-most, most)
    total = (x - top).exp().sum(dim, keepdim=True).log() + top
    return total if keepdim else total.squeeze(tuple(dim))


def _biased(product: Callable[[Tensor, Tensor], Tensor]) -> Callable[..., Any]:
    return lambda bias, x, y, **scales: NotImplemented if scales else product(x, y) + bias


SHORTCUTS: dict[str, Callable[..., Any]] = {
    "addmm": _biased(torch.mm),
    "baddbmm": _biased(torch.bmm),
    "mv": lambda matrix, vector: (matrix * vector).sum(-1),
    "dot": lambda x, y: (x * y).sum(),
    "vdot": torch.dot,
    "addcmul": lambda x, y, z, value=1: x + y * z * value,
    "masked_fill": lambda x, mask, value: torch.where(mask, value, x).to(x.dtype),
    "stack": lambda parts, dim=0: torch.cat([part.unsqueeze(dim) for part in parts], dim),
    "mean": _mean,
    "var": _variance,
    "std_mean": _std_mean,
    "linalg_vector_norm": _norm,
    "native_layer_norm": _layer_norm,
    "native_layer_norm_backward": _layer_norm_backward,
    "mse_loss": _squared_error,
    "mse_loss_backward": _squared_error_backward,
    "softplus": _softplus,
    "softplus_backward": lambda gradient, x, beta, threshold: gradient * (x * beta).sigmoid(),
    "_softmax": lambda x, dim, half_to_float: _log_softmax(x, dim, half_to_float).exp(),
    "logsumexp": _log_sum_exp,
    "silu": lambda x: x * x.sigmoid(),
    "tanh_backward": lambda gradient, y: gradient * (1 - y * y),
    "_log_softmax": _log_softmax,
    "_log_softmax_backward_data": lambda gradient, y, dim, dtype: (
        gradient - y.exp() * gradient.sum(dim, keepdim=True)
    ),
}
