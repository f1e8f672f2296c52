"""Refuses a step that does something in Python which its compiled form would silently not do."""

import pickle
import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

import numpy as np
from torch import Tensor
from torch.overrides import TorchFunctionMode

from imitation.compiling.surroundings import Surroundings
from imitation.compiling.tape import NotCompilable
from imitation.compiling.variables import Variable, attributes_of
from imitation.data.staging import STAGE

REFUSED = {
    **dict.fromkeys(
        (Tensor.numpy, Tensor.tolist, Tensor.__array__),
        "it turns a tensor into Python or numpy values",
    ),
    Tensor.backward: "it calls backward(), and not imitation.Adam's minimize",
    cast(Any, Tensor).data.__set__: "it replaces a tensor's data: change it in place",
}


class _ValuesStayInTorch(TorchFunctionMode):
    def __torch_function__(
        self, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if STAGE.get() is not None and function in REFUSED:
            raise NotCompilable(REFUSED[function])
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
def pure(owner: Any) -> Iterator[tuple[list[Variable], Surroundings]]:
    """The list comes to hold the Python values that the step reads. All it changed is put back."""
    surroundings = Surroundings(owner.compiler, owner.stream)
    kind, names, read = cast(Any, type(owner)), set(vars(owner)), set[str]()
    own, watched = [*attributes_of(owner, vars(owner))], list[Variable]()
    stream, generator, position = owner.stream, owner.stream.generator, owner.stream.state_dict()
    global_states = random.getstate(), np.random.get_state()

    def noting(instance: Any, name: str) -> Any:
        if instance is owner:
            read.add(name)
        return object.__getattribute__(instance, name)

    stream.generator, kind.__getattribute__ = _OnlyWhenDrawn(generator), noting
    try:
        with _ValuesStayInTorch(), surroundings.noting():
            yield watched, surroundings
    finally:
        del kind.__getattribute__
        changed = [each for each in (*own, *surroundings.variables.values()) if each.has_changed()]
        culprits = [each.name for each in changed]
        for variable in reversed(changed):  # Of two that watch one place, the earlier knows best.
            variable.restore()
        for name in sorted(vars(owner).keys() - names):
            culprits.insert(0, f"self.{name}")
            del vars(owner)[name]
        stream.generator = generator
        stream.load_state_dict(position)
        drew = pickle.dumps(global_states) != pickle.dumps(
            (random.getstate(), np.random.get_state())
        )
        random.setstate(global_states[0])
        np.random.set_state(global_states[1])
    if culprits:
        raise NotCompilable(f"it changes {culprits[0]} in Python: change only tensors, in place")
    if drew:
        raise NotCompilable("it draws from a global generator, and not from self.stream")
    watched += [*attributes_of(owner, sorted(read)), *surroundings.variables.values()]
