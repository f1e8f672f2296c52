"""The tensors in a step's arguments and results. torch's own pytrees cost too much a call."""

from collections.abc import Callable
from dataclasses import is_dataclass, replace
from typing import Any

from torch import Tensor

SWITCHES = (bool, str, type(None))
"""Arguments of these types choose a program. All others are its inputs."""


def leaves(tree: Any) -> list[Any]:
    if isinstance(tree, tuple | list):
        parts = tree
    elif isinstance(tree, dict):
        parts = [*tree, *tree.values()]
    elif hasattr(tree, "__dataclass_fields__"):
        parts = [*vars(tree).values()]
    else:
        return [tree]
    found: list[Any] = []
    for part in parts:
        found += [part] if type(part) is Tensor else leaves(part)
    return found


def mapped(function: Callable[[Any], Any], tree: Any) -> Any:
    if isinstance(tree, Tensor) or callable(tree):
        return function(tree)
    if isinstance(tree, tuple | list):
        parts = [mapped(function, part) for part in tree]
        return getattr(tree, "_make", type(tree))(parts)
    if isinstance(tree, dict):
        return {key: mapped(function, part) for key, part in tree.items()}
    if is_dataclass(tree) and not isinstance(tree, type):
        return replace(tree, **mapped(function, vars(tree)))
    return function(tree)
