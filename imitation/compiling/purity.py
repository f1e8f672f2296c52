"""Refuses a step that does something in Python which its compiled form would silently not do."""

import pickle
import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

import numpy as np
from torch import Tensor
from torch.overrides import TorchFunctionMode

from imitation.compiling.snapshots import Snapshot
from imitation.compiling.surroundings import Surroundings
from imitation.compiling.tape import NotCompilable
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
def pure(owner: Any) -> Iterator[tuple[Snapshot, Surroundings]]:
    """Yields the Python values that the step reads. All that it changed is put back."""
    surroundings = Surroundings(owner.compiler, owner.stream)
    snapshot, kind, read = Snapshot(owner), cast(Any, type(owner)), set[str]()
    stream, generator, position = owner.stream, owner.stream.generator, owner.stream.state_dict()
    global_states = random.getstate(), np.random.get_state()

    def noting(instance: Any, name: str) -> Any:
        if instance is owner:
            read.add(name)
        return object.__getattribute__(instance, name)

    stream.generator, kind.__getattribute__ = _OnlyWhenDrawn(generator), noting
    try:
        with _ValuesStayInTorch(), surroundings.noting():
            yield snapshot, surroundings
    finally:
        del kind.__getattribute__
        changed = snapshot.changed() or surroundings.changed()
        surroundings.restore()
        snapshot.restore()
        stream.generator = generator
        stream.load_state_dict(position)
        drew = pickle.dumps(global_states) != pickle.dumps(
            (random.getstate(), np.random.get_state())
        )
        random.setstate(global_states[0])
        np.random.set_state(global_states[1])
    if changed:
        raise NotCompilable(f"it changes {changed} in Python: change only tensors, in place")
    if drew:
        raise NotCompilable("it draws from a global generator, and not from self.stream")
    snapshot.keep_only(read)
