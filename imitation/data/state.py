"""Declares which attributes a checkpoint must hold."""

from typing import Any, ClassVar

import torch


class Stateful:
    """Saves and restores the attributes named by `state`, in a class and in its bases.

    An attribute is a number, a string, an array, a tensor, a list or dict of those,
    or anything with a `state_dict` of its own.
    """

    state: ClassVar[tuple[str, ...]] = ()

    def state_dict(self) -> dict[str, Any]:
        names = [name for cls in type(self).__mro__ for name in vars(cls).get("state", ())]
        values = {name: getattr(self, name) for name in names}
        return {
            name: value.state_dict() if hasattr(value, "state_dict") else value
            for name, value in values.items()
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for name, saved in state.items():
            setattr(self, name, _restored(getattr(self, name), saved))


def _restored(current: Any, saved: Any) -> Any:
    """Tensors are filled in place, which keeps their device and whoever refers to them."""
    if hasattr(current, "load_state_dict"):
        current.load_state_dict(saved)
    elif isinstance(current, torch.Tensor):
        current.detach().copy_(saved)
    elif isinstance(current, list) and current and isinstance(current[0], torch.Tensor):
        for tensor, values in zip(current, saved, strict=True):
            _restored(tensor, values)
    else:
        return saved
    return current
