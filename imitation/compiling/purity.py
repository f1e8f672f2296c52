"""Refuses a step that does something in Python which its compiled form would silently not do."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

from torch import Tensor
from torch.overrides import TorchFunctionMode

from imitation.compiling.tape import NotCompilable
from imitation.data.staging import STAGE


class _ValuesStayInTorch(TorchFunctionMode):
    def __torch_function__(
        self, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if STAGE.get() is not None:
            if function in (Tensor.numpy, Tensor.tolist, Tensor.__array__):
                raise NotCompilable("it turns a tensor into Python or numpy values")
            if function is Tensor.backward:
                raise NotCompilable("it calls backward(), and not imitation.Adam's minimize")
        return function(*args, **kwargs or {})


class _OnlyWhenDrawn:
    """Stands for a stream's generator, whose numbers would become constants of the program."""

    def __init__(self, generator: Any) -> None:
        self.generator = generator

    def __getattr__(self, name: str) -> Any:
        if STAGE.get() is not None:
            raise NotCompilable("it draws rows or whole numbers: draw them first, as an argument")
        return getattr(self.generator, name)


@contextmanager
def pure(owner: Any) -> Iterator[dict[str, Any]]:
    """Yields the owner's attributes that the step reads. The owner and its stream are restored."""
    read: dict[str, Any] = {}
    before, kind = dict(vars(owner)), cast(Any, type(owner))
    stream, generator, position = owner.stream, owner.stream.generator, owner.stream.state_dict()

    def noting(instance: Any, name: str) -> Any:
        if instance is owner and name in before:
            read[name] = before[name]
        return object.__getattribute__(instance, name)

    stream.generator, kind.__getattribute__ = _OnlyWhenDrawn(generator), noting
    try:
        with _ValuesStayInTorch():
            yield read
    finally:
        del kind.__getattribute__
        changed = [name for name, value in vars(owner).items() if value is not before.get(name)]
        vars(owner).clear()
        vars(owner).update(before)
        stream.generator = generator
        stream.load_state_dict(position)
    if changed:
        raise NotCompilable(f"it sets self.{changed[0]}: do that outside it, or change it in place")
