"""One step, for one set of shapes, ready to run again and again."""

import ctypes
from collections.abc import Callable, Sequence
from operator import call
from typing import Any, TypeVar

import torch
from torch import Tensor
from torch.utils._python_dispatch import _disable_current_modes

from imitation.compiling.cache import load_library
from imitation.compiling.fusing import fuse
from imitation.compiling.helper import Helper
from imitation.compiling.places import copier, filler
from imitation.compiling.purity import pure
from imitation.compiling.recording import Recorder
from imitation.compiling.source import Source, write_source
from imitation.compiling.tape import NotCompilable
from imitation.compiling.trees import SWITCHES, leaves, mapped
from imitation.data.scopes import setting
from imitation.data.staging import STAGE

T = TypeVar("T")


class Program:
    """Its inputs have fixed places, which each call fills: arguments first, then what is drawn."""

    def __init__(self, step: Callable[..., Any], owner: Any, arguments: Sequence[Any]) -> None:
        self.arguments = mapped(self._place_for, arguments)
        places = [place for place in leaves(self.arguments) if isinstance(place, Tensor)]
        self.draws: list[tuple[Callable[[], Any], Any]] = []
        self.reports: list[tuple[Tensor, Callable[[float], None]]] = []
        recorder = Recorder()
        inputs = {recorder.keep(place) for place in places}
        with pure(owner) as (self._variables, surroundings), setting(STAGE, self), recorder:
            self.results = mapped(_result, step(owner, *self.arguments))
        written = {each.out.block for each in recorder.tape if each.out.block.storage is not None}
        if written & inputs:
            raise NotCompilable("it changes one of its arguments")
        self.is_update, self.runs_users_code = bool(written), bool(surroundings.codes)
        self.drawn_places = [
            x for _, each in self.draws for x in leaves(each) if isinstance(x, Tensor)
        ]
        written -= {recorder.keep(place) for place in self.drawn_places}
        kinds = {each.out.block: each.out.dtype for each in recorder.tape}
        self.written = [
            torch.empty(0, dtype=dtype).set_(block.storage)
            for block, dtype in kinds.items()
            if block in written and block.storage is not None
        ]
        """The memory that it updates, such as weights and moments."""
        for result in leaves([self.results, [number for number, _ in self.reports]]):
            if isinstance(result, Tensor):
                recorder.keep(result)
        self.kernels = fuse(recorder.tape)
        self._fillers = [filler(place) for place in (*places, *self.drawn_places)]
        self._outside = [each for each in recorder.read_from_outside if each() is not None]
        self._addresses = self._current_addresses()

    def build(self, bfloat16: bool, helper: Helper | None) -> None:
        source = write_source(self.kernels)
        self.rounds = bfloat16 and source.room_size > 0
        self._run = _machine_code(source, helper if source.has_halves else None)
        self._readers = [(number.numpy().item, use) for number, use in self.reports]
        self._copiers = mapped(copier, self.results)

    def outdated(self) -> str | None:
        """Why it would no longer do what the step does, if so."""
        if name := next((each.name for each in self._variables if each.has_changed()), None):
            return f"it reads {name}, which changes between calls: make that an argument"
        if self._current_addresses() != self._addresses:
            return "a tensor that it reads was replaced: change it in place"
        return None

    def _current_addresses(self) -> list[int | None]:
        return [None if (tensor := each()) is None else tensor.data_ptr() for each in self._outside]

    def __call__(self, inputs: Sequence[Any]) -> Any:
        drawn = [x for draw, _ in self.draws for x in leaves(draw()) if isinstance(x, Tensor)]
        self.run([*inputs, *drawn])
        return self.conclude()

    def run(self, values: Sequence[Any], exactly: bool = False) -> None:
        for fill, value in zip(self._fillers, values, strict=True):
            fill(value)
        self._run(self.rounds and not exactly)

    def conclude(self) -> Any:
        for read, use in self._readers:
            use(read())
        return self.copy_results()

    def copy_results(self) -> Any:
        return mapped(call, self._copiers)

    def drawn(self, draw: Callable[[], T]) -> T:
        with setting(STAGE, None), _disable_current_modes():
            places = mapped(self._place_for, draw())
        self.draws.append((draw, places))
        return places

    def when_known(self, number: Tensor, use: Callable[[float], None]) -> None:
        self.reports.append((_copied(number), use))

    def _place_for(self, value: Any) -> Any:
        if isinstance(value, Tensor):
            if value.requires_grad:
                raise NotCompilable("one of its arguments needs a gradient")
            return value.clone(memory_format=torch.contiguous_format)
        if isinstance(value, SWITCHES):
            return value
        if isinstance(value, int | float):
            return torch.tensor(value)
        raise NotCompilable(f"it takes a {type(value).__name__}, and not tensors or numbers")


def _machine_code(source: Source, helper: Helper | None) -> Callable[[bool], None]:
    library = load_library(source.text)
    library.step.restype = library.help.restype = None
    addresses = [block.storage.data_ptr() for block in source.blocks if block.storage is not None]
    blocks = (ctypes.c_void_p * len(addresses))(*addresses)
    constants = (ctypes.c_double * len(source.constants))(*source.constants)
    arena, room = (torch.zeros(n, dtype=torch.uint8) for n in (source.arena_size, source.room_size))

    def run(rounds: bool) -> None:
        memory = map(ctypes.c_void_p, (arena.data_ptr(), room.data_ptr() * rounds))
        library.step(blocks, constants, *memory, helper and helper.summon(library.help))

    return run


def _result(value: Any) -> Any:
    if isinstance(value, Tensor) and value.requires_grad:
        raise NotCompilable(
            "it returns a tensor that needs a gradient: minimise or detach it first"
        )
    return _copied(value)


def _copied(value: Any) -> Any:
    return value.detach().clone() if isinstance(value, Tensor) else value
