"""Networks that describe their own architecture, so a file never names where a class lives."""

import inspect
from collections.abc import Callable
from importlib import import_module
from typing import Any, ClassVar, Self

import torch
from torch import nn

from imitation.data.spaces import Spaces
from imitation.errors import ImitationError

_KINDS: dict[str, Callable[..., "StoredModule"]] = {}


class StoredModule(nn.Module):
    """A module that is rebuilt from its `kind` and its constructor's arguments.

    Arguments may be JSON values, arrays, `Spaces` and other stored modules or lists of them.
    A subclass that sets no `kind` is known by its class's name.
    """

    kind: ClassVar[str]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.kind = vars(cls).get("kind", cls.__name__)
        _KINDS[cls.kind] = cls

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        module = super().__new__(cls)
        vars(module)["_call"] = (args, kwargs)
        return module

    def describe(self) -> dict[str, Any]:
        args, kwargs = vars(self)["_call"]
        call = inspect.signature(type(self).__init__).bind(self, *args, **kwargs)
        call.apply_defaults()  # A later release may change a default.
        _, *arguments = call.arguments.items()
        return {"kind": self.kind, "arguments": {k: _described(v) for k, v in arguments}}

    def pack(self) -> dict[str, Any]:
        return {"architecture": self.describe(), "weights": self.state_dict()}


def formerly(kind: str) -> Callable[[Callable[..., StoredModule]], object]:
    """Marks a function that makes today's module from the arguments of an earlier format's."""
    return lambda migrate: _KINDS.setdefault(kind, migrate)


def import_kinds(module: str | None) -> None:
    """Make known the stored modules that a user's own Python module defines."""
    try:
        if module:
            import_module(module)
    except (ImportError, TypeError) as error:
        raise ImitationError(f"Cannot import {module}: {error}. Put it on PYTHONPATH.") from error


def unpack(packed: dict[str, Any]) -> StoredModule:
    with torch.random.fork_rng(devices=[]):  # Loading leaves the caller's generator alone.
        module = _rebuild(packed["architecture"])
    module.load_state_dict(packed["weights"])
    return module.eval()


def _described(value: Any) -> Any:
    if isinstance(value, StoredModule):
        return {"module": value.describe()}
    if isinstance(value, Spaces):
        return {"spaces": value.describe()}
    if isinstance(value, list) and any(isinstance(item, StoredModule) for item in value):
        return {"modules": [item.describe() for item in value]}
    return {"value": value}


def _rebuild(description: dict[str, Any]) -> StoredModule:
    kind = description["kind"]
    if kind not in _KINDS:
        raise ImitationError(
            f"The file holds a network of the unknown kind {kind}. "
            "Put the module that defines it on PYTHONPATH, and import it: with module=NAME for "
            "export, and with reward_model.module=NAME for a saved reward."
        )
    return _KINDS[kind](**{k: _argument(v) for k, v in description["arguments"].items()})


def _argument(described: dict[str, Any]) -> Any:
    if "module" in described:
        return _rebuild(described["module"])
    if "modules" in described:
        return [_rebuild(item) for item in described["modules"]]
    if "spaces" in described:
        return Spaces.from_description(described["spaces"])
    return described["value"]
