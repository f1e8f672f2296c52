"""Makes one call of a step both eager and compiled, from the same state and the same draws."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import torch
from torch import Tensor

from imitation.compiling.programs import Program
from imitation.compiling.trees import leaves
from imitation.data.scopes import setting
from imitation.data.staging import STAGE

T = TypeVar("T")

RESULT_ERROR = 1e-3  # Of a result's size.
LEAST_SIZE = 0.1  # A mean that cancels to 0 keeps the rounding error of its terms.
CHANGE_ERROR = 1e-2  # Of the change in a weight or a moment.
ROUNDING, NEGLIGIBLE = 1e-6, 1e-8
MOST_ASTRAY = 0.1  # Of the changed numbers. Adam blows up a gradient that is only rounding error.


class Comparison:
    """The tensors are left as the compiled call wrote them, until `eager_results` is asked for."""

    def __init__(self, program: Program, eager: Callable[[], Any], inputs: Sequence[Any]) -> None:
        self._program, before = program, _copies(program.written)
        with setting(STAGE, stage := _NotingDraws()):
            self._results = eager()
        self._after = _copies(program.written)
        self.agrees = self.has_run = _forms(stage.values) == _forms(program.drawn_places)
        if self.has_run:
            _fill(program.written, before)
            program.run(values := [*inputs, *stage.values], exactly=True)
            self.agrees = _results_agree(program.copy_results(), self._results) and _states_agree(
                program.written, self._after, before
            )
            if program.rounds:  # As any other call does.
                _fill(program.written, before)
                program.run(values)

    def eager_results(self) -> Any:
        _fill(self._program.written, self._after)
        return self._results


class _NotingDraws:
    def __init__(self) -> None:
        self.values: list[Tensor] = []

    def drawn(self, draw: Callable[[], T]) -> T:
        with setting(STAGE, None):
            values = draw()
        self.values += [each.clone() for each in leaves(values) if isinstance(each, Tensor)]
        return values

    def when_known(self, number: Tensor, use: Callable[[float], None]) -> None:
        use(number.item())


def _results_agree(compiled: Any, eager: Any) -> bool:
    compiled, eager = leaves(compiled), leaves(eager)
    return len(compiled) == len(eager) and all(map(_is_near, compiled, eager))


def _is_near(compiled: Any, eager: Any) -> bool:
    if not all(isinstance(each, Tensor | int | float) for each in (compiled, eager)):
        return compiled == eager
    compiled, eager = (torch.as_tensor(x).cpu().double().nan_to_num() for x in (compiled, eager))
    if compiled.shape != eager.shape:
        return False
    size = eager.abs().sum().clamp(min=LEAST_SIZE * eager.numel())
    return bool((compiled - eager).abs().sum() <= RESULT_ERROR * size)


def _states_agree(*states: list[Tensor]) -> bool:
    if not states[0]:
        return True
    compiled, eager, before = (torch.cat([each.float() for each in state]) for state in states)
    error = CHANGE_ERROR * (eager - before).abs() + ROUNDING * eager.abs() + NEGLIGIBLE
    astray = ((compiled - eager).abs() > error) | (compiled.isnan() != eager.isnan())
    return bool(astray.sum() <= MOST_ASTRAY * ((eager != before) | (compiled != before)).sum())


def _forms(tensors: list[Tensor]) -> list[object]:
    return [(each.shape, each.dtype) for each in tensors]


def _copies(tensors: list[Tensor]) -> list[Tensor]:
    return [each.clone() for each in tensors]


def _fill(tensors: list[Tensor], values: list[Tensor]) -> None:
    for tensor, each in zip(tensors, values, strict=True):
        tensor.copy_(each)
