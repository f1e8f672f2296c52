"""Notices a change of what a user's code in a step can read: helpers, globals and closures."""

import gc
import sys
from argparse import Namespace
from collections import deque
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, partial
from traceback import walk_stack
from types import CodeType, FrameType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np
from torch import Tensor, nn

from imitation.compiling.variables import Array, Contents, Slot, Variable
from imitation.data.staging import STAGE

LIBRARIES = {"imitation", "torch", "numpy", "typing_extensions"}
BY_ANY_NAME = {"getattr", "vars", "__dict__", "attrgetter", "asdict", "astuple"}
NOT_OF_THE_STEP = {"__torch_dispatch__", "_find_and_load"}
PLAIN = (Tensor, int, float, str, bytes, type(None))


class Surroundings:
    """Whatever leads from a function's object, globals and closure by the names in its code."""

    def __init__(self, *ignored: object) -> None:
        self.codes: set[CodeType] = set()
        """The user's functions that the step called."""
        self.variables: dict[tuple[int, str | None], Variable] = {}
        self._names: set[str] = set()
        self._roots: dict[int, tuple[str, Any]] = {}
        self._ignored = {id(each): each for each in (*ignored, sys.modules)}

    @contextmanager
    def noting(self) -> Iterator[None]:
        earlier = sys.gettrace()
        sys.settrace(self._before_call)
        try:
            yield
        finally:
            sys.settrace(earlier)

    def _before_call(self, frame: FrameType, *_: object) -> None:
        if _is_users(frame.f_globals.get("__name__")) and _is_of_the_step(frame):
            self._note(frame)

    def _note(self, frame: FrameType) -> None:
        code, own = frame.f_code, frame.f_locals.get("self")
        if code.co_name == "__init__":  # What the step makes is new in each call.
            self._ignored[id(own)] = own
        if code in self.codes and id(own) in self._roots:
            return
        self._roots[id(own)] = type(own).__name__, own
        if code not in self.codes:
            self._names |= {*code.co_names, *(c for c in code.co_consts if isinstance(c, str))}
            module = frame.f_globals.get("__name__", ""), _Globals(frame.f_globals)
            self._roots.setdefault(id(frame.f_globals), module)
            if not any(code in outer.co_consts for outer in self.codes):
                # A frame knows neither its function's closure nor its defaults.
                functions = (f for f in gc.get_referrers(code) if isinstance(f, FunctionType))
                self._roots |= {id(each): (code.co_name, each) for each in functions}
            self.codes.add(code)
        unseen, seen = deque(self._roots.values()), dict(self._ignored)
        while unseen:
            name, value = unseen.popleft()
            if id(value) not in seen and not isinstance(value, PLAIN):
                seen[id(value)] = value
                unseen += self._watch(name, value)

    def _watch(self, name: str, value: Any) -> Iterator[tuple[str, Any]]:
        """Keeps the variables that a value holds, and yields what they lead to."""
        if isinstance(value, np.ndarray):
            self.variables.setdefault((id(value), None), Array(name, value))
        elif isinstance(value, dict | list | set | deque):
            self.variables.setdefault((id(value), None), Contents(name, [value]))
        if isinstance(value, dict | list | tuple | deque):
            yield from ((name, x) for x in (value.values() if isinstance(value, dict) else value))
        elif isinstance(value, MethodType):
            yield name, value.__self__
        elif isinstance(value, partial):
            yield name, (value.func, value.args, value.keywords)
        elif isinstance(value, FunctionType) and value.__code__ in self.codes:
            yield name, (value.__defaults__, value.__kwdefaults__)
        elif isinstance(value, nn.Module):
            yield from ((f"{name}.{key}", child) for key, child in value.named_children())
        for key, variable in self._variables_of(name, value):
            self.variables.setdefault(key, variable)
            yield variable.name, variable.read()
        yield from ((each.__name__, each) for each in _users_classes(value))

    def _variables_of(self, name: str, value: Any) -> Iterator[tuple[tuple[int, str], Variable]]:
        if isinstance(value, FunctionType) and value.__code__ in self.codes:
            for key, cell in zip(value.__code__.co_freevars, value.__closure__ or (), strict=True):
                yield (id(cell), key), Slot(key, cell, "cell_contents")
        if _is_fixed(value):
            return
        slots = (key for each in type(value).__mro__ for key in vars(each).get("__slots__", ()))
        for key in self._named(value, [*slots]):
            yield (id(value), key), Slot(f"{name}.{key}", value, key)
        if (own := getattr(value, "__dict__", None)) is None:
            return
        # A class's value may yet come to be hidden by one of the object's.
        known = {*own, *(k for each in _users_classes(value) for k in vars(each))}
        for key in sorted(own) if isinstance(value, Mapping) else self._named(value, known):
            if not (key == "training" and isinstance(value, nn.Module)):  # A step switches it.
                yield (id(value), key), Variable(f"{name}.{key}", value, key)

    def _named(self, value: object, keys: Collection[str]) -> list[str]:
        """A name may be computed. But all of a module's would lead to the whole process."""
        is_helper = isinstance(value, SimpleNamespace | Namespace) or _users_classes(value)
        reads_any = is_helper and not self._names.isdisjoint(BY_ANY_NAME)
        return sorted(k for k in keys if k in self._names or (reads_any and k[:1] != "_"))


class _Globals:
    """As an object's attributes, since unlike other dicts they are read by name."""

    def __init__(self, entries: dict[str, Any]) -> None:
        self.__dict__ = entries


@cache  # It is asked at every call of a Python function.
def _is_users(module: str | None) -> bool:
    package = (module or "").partition(".")[0]
    is_known = package in LIBRARIES or package in sys.stdlib_module_names
    return not is_known and not package.startswith("namedtuple_")


def _is_of_the_step(frame: FrameType) -> bool:
    """And not of a draw, which runs anew in each call, nor of the recorder or an import."""
    callers = (each.f_code.co_name for each, _ in walk_stack(frame))
    return STAGE.get() is not None and NOT_OF_THE_STEP.isdisjoint(callers)


def _is_fixed(value: object) -> bool:
    if isinstance(value, ModuleType):
        return value.__name__.partition(".")[0] in LIBRARIES
    return isinstance(value, type) and not _is_users(value.__module__)


def _users_classes(value: object) -> list[type]:
    kind = value if isinstance(value, type) else type(value)
    return [each for each in kind.__mro__ if _is_users(each.__module__)]
