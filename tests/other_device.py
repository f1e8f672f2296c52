"""A stand-in for a GPU. Its tensors say that they are on `meta`, and compute on the CPU.

Like CUDA's, they refuse to meet a CPU tensor that is no scalar, and to become numpy arrays.
torch's own meta and fake tensors have no values, so no round of training could finish on them.
"""

from contextlib import contextmanager

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode, return_and_correct_aliasing
from torch.utils._pytree import tree_leaves, tree_map_only

DEVICE, CPU = torch.device("meta"), torch.device("cpu")
aten = torch.ops.aten


class OnDevice(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, held):
        layout = {"strides": held.stride(), "storage_offset": held.storage_offset()}
        tensor = cls._make_wrapper_subclass(
            cls, held.shape, dtype=held.dtype, device=DEVICE, **layout
        )
        tensor.held = held
        return tensor

    def __repr__(self):
        return f"OnDevice({self.held})"

    def __deepcopy__(self, memo):
        copy = OnDevice(self.held.clone())
        is_parameter = isinstance(self, torch.nn.Parameter)
        copy = torch.nn.Parameter(copy, self.requires_grad) if is_parameter else copy
        return memo.setdefault(id(self), copy)

    def tolist(self):
        return self.held.tolist()

    @classmethod
    def __torch_dispatch__(cls, function, types, args=(), kwargs=None):
        return compute(function, args, kwargs or {})


def compute(function, args, kwargs):
    tensors = [each for each in tree_leaves((args, kwargs)) if isinstance(each, torch.Tensor)]
    reads_device = any(isinstance(each, OnDevice) for each in tensors)
    on_device = kwargs["device"] == DEVICE if kwargs.get("device") else reads_device
    if not (reads_device or on_device):
        return function(*args, **kwargs)
    crosses = function in (aten._to_copy.default, aten.copy_.default)
    checked = (
        [args[0]] if function is aten.index.Tensor and isinstance(args[0], OnDevice) else tensors
    )
    written = args[:1] if function._schema.is_mutable and torch.is_tensor(args[0]) else ()
    strays = [each for each in checked if not isinstance(each, OnDevice) and each.ndim]
    if not crosses and (strays or not all(isinstance(each, OnDevice) for each in written)):
        raise RuntimeError(f"{function} got tensors of two devices")
    inner_args, inner_kwargs = tree_map_only(OnDevice, lambda each: each.held, (args, kwargs))
    result = function(*inner_args, **inner_kwargs | ({"device": CPU} if "device" in kwargs else {}))
    if function is aten.copy_.default:
        return args[0]
    if not on_device:
        return result
    result = tree_map_only(torch.Tensor, OnDevice, result)
    if result is None or not reads_device or function is aten._to_copy.default:
        return result
    return return_and_correct_aliasing(function, args, kwargs, result)


class Moves(TorchDispatchMode):
    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        return compute(function, args, kwargs or {})


class Literals(TorchFunctionMode):
    """torch drops a literal's values on its way to `meta`, and fills no `meta` tensor."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = dict(kwargs or {})
        if function is torch.Tensor.new_tensor:
            like, *args = args
            function, kwargs = torch.tensor, {"dtype": like.dtype, "device": like.device} | kwargs
        if function in (torch.tensor, torch.as_tensor) and kwargs.get("device") == DEVICE:
            needs_gradient = kwargs.pop("requires_grad", False)
            values = function(*args, **kwargs | {"device": CPU})
            return values.to(DEVICE).requires_grad_(needs_gradient)
        return function(*args, **kwargs)


@contextmanager
def other_device():
    """Parameters keep their identity when they move, as they do to a GPU."""
    torch.__future__.set_swap_module_params_on_conversion(True)
    try:
        with Moves(), Literals():
            yield
    finally:
        torch.__future__.set_swap_module_params_on_conversion(False)
