"""Which steps of a run are compiled: the `compile` key, and the decorator that marks a step."""

from __future__ import annotations

import logging
from collections.abc import Callable
from functools import partial, wraps
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

import torch
from torch import Tensor

from imitation.compiling.cache import toolchain
from imitation.compiling.fusing import multiplications
from imitation.compiling.helper import Helper
from imitation.compiling.tape import NotCompilable
from imitation.compiling.trees import SWITCHES, leaves
from imitation.data.staging import STAGE
from imitation.data.state import Stateful
from imitation.errors import ImitationError, one_line

if TYPE_CHECKING:
    from imitation.compiling.programs import Program

log = logging.getLogger(__name__)

CompileMode = bool | Literal["auto"]
Step = TypeVar("Step", bound=Callable[..., Any])
T = TypeVar("T")

LEAST_UPDATES = 5000  # Fewer would not earn back the seconds that a first build takes.
MOST_MULTIPLICATIONS = 10**9  # Of a step, on one thread. Beyond them, torch's overhead is nothing.
EAGER = "eager"
COMPARE_EVERY, COMPARE_USERS_EVERY = 2000, 100  # Calls of a step.
MOST_DISAGREEMENTS = 3  # In a row. A single one may be a tie that rounding broke the other way.
DISAGREES = "its compiled form gives other numbers: make each value that changes an argument"


def compiled(step: Step) -> Step:
    """Marks a method of an agent or a reward model as one that may run as compiled code.

    It takes and returns tensors and numbers, and does the same operations in every call.
    """

    @wraps(step)
    def call(owner: Any, *arguments: Any, **named: Any) -> Any:
        compiler = owner.compiler
        if compiler.enabled and STAGE.get() is None and not named:
            return compiler.run(step, owner, arguments)
        return step(owner, *arguments, **named)

    vars(call)["may_be_compiled"] = True
    return cast(Step, call)


def is_users(updater: object) -> bool:
    return not type(updater).__module__.startswith("imitation.")


def has_marked_step(updater: object) -> bool:
    members = (member for cls in type(updater).__mro__ for member in vars(cls).values())
    return any(hasattr(member, "may_be_compiled") for member in members)


class Compiler(Stateful):
    """Its choices never depend on the clock or on the cache, so a seed's bits do not either."""

    state = ("shapes", "has_updated", "calls", "disagreements")

    def __init__(
        self, mode: CompileMode = False, bfloat16: bool = False, has_helper: bool = False
    ) -> None:
        self.bfloat16, self.helper = bfloat16, Helper() if has_helper else None
        self.mode, self.enabled, self.has_updated = mode, False, False
        self.shapes: dict[str, str] = {}
        """For each step, those of its first call. It runs eager on any others, such as a run's
        last and shorter batches, for which a build would not pay."""
        self.calls: dict[str, int] = {}
        self.disagreements: dict[str, int] = {}
        """For each step, how many of its latest comparisons with eager failed."""
        self.is_on_trial = False
        self.device = torch.device("cpu")
        self.remarks: list[str] = []
        self._checked: set[Program] = set()
        self._owners: list[object] = []
        self._programs: dict[Any, tuple[Any, Program | None]] = {}

    def plan(self, updates: int, device: torch.device) -> None:
        """Decide for a run whose agent will make about this many updates."""
        self.device = device
        if self.mode == "auto" and (updates < LEAST_UPDATES or device.type != "cpu"):
            return
        try:
            if self.mode and device.type != "cpu":
                raise NotCompilable(f"nothing is compiled for device={device}")
            if self.mode:
                toolchain()
            self.enabled = bool(self.mode)
        except NotCompilable as error:
            fix = "Install g++ or clang++, or name one in CXX." * (device.type == "cpu")
            if self.mode is True:
                raise ImitationError(
                    f"compile=true, but {error}. {fix} Or use compile=auto."
                ) from error
            self.remarks.append(f"Updates run eager, and so slower, because {error}. {fix}")

    def put_on_trial(self) -> None:
        """Only steps with a user's code are compiled, and each call is compared with eager."""
        self.mode, self.is_on_trial = "auto", True
        self.plan(LEAST_UPDATES, self.device)

    def state_dict(self) -> dict[str, Any]:
        """A resumed run would compile the value that this run gives up on at its next call."""
        programs = {key: each for key, (_, each) in self._programs.items() if each is not None}
        stale = [key for key, each in programs.items() if each.runs_users_code and each.outdated()]
        return super().state_dict() | {"shapes": self.shapes | {_name(k): EAGER for k in stale}}

    def run(self, step: Callable[..., Any], owner: Any, arguments: tuple[Any, ...]) -> Any:
        values = leaves(arguments)
        inputs = [value for value in values if not isinstance(value, SWITCHES)]
        shapes = [(x.shape, x.dtype) if isinstance(x, Tensor) else type(x) for x in inputs]
        switches = (value if isinstance(value, SWITCHES) else ... for value in values)
        key = (step, type(owner), id(owner), *switches)
        if key not in self._programs:
            is_new = _name(key) not in self.shapes  # Else a checkpoint has decided.
            if self.shapes.setdefault(_name(key), str(shapes)) not in (str(shapes), EAGER):
                return step(owner, *arguments)
            self._owners.append(owner)  # So that its id stays its own.
            self._programs[key] = shapes, self._build(key, owner, arguments, is_new)
        known, program = self._programs[key]
        if program is not None and (reason := self._outdated(program, owner)):
            program = None
            self._give_up(key, reason)
        if program is None or shapes != known:
            return step(owner, *arguments)
        self.has_updated |= program.is_update
        count = self.calls.get(name := _name(key), 0)
        self.calls[name] = count + 1
        every = COMPARE_USERS_EVERY if program.runs_users_code else COMPARE_EVERY
        if count % every and not (self.is_on_trial or self.disagreements.get(name)):
            return program(inputs)
        return self._compared(key, program, partial(step, owner, *arguments), inputs)

    def _compared(
        self, key: Any, program: Program, eager: Callable[[], Any], inputs: list[Any]
    ) -> Any:
        """A comparison that passes leaves no trace in the run's bits."""
        from imitation.compiling.comparing import Comparison

        name, comparison = _name(key), Comparison(program, eager, inputs)
        self.disagreements[name] = 0 if comparison.agrees else self.disagreements.get(name, 0) + 1
        if not comparison.has_run or self.disagreements[name] == MOST_DISAGREEMENTS:
            if self.is_on_trial:
                raise ImitationError(
                    f"{name} gives other numbers compiled than eager, and long runs compile it. "
                    "Make each value that changes an argument or a tensor, or use compile=false."
                )
            self._give_up(key, DISAGREES)
        elif comparison.agrees or not program.runs_users_code:
            return program.conclude()
        return comparison.eager_results()

    def begin_round(self) -> None:
        self._checked.clear()

    def both(self, first: Callable[[], T], second: Callable[[], T]) -> tuple[T, T]:
        """For eager work that torch does outside Python's lock."""
        if self.helper is None:
            return first(), second()
        elsewhere = self.helper.thread.submit(second)
        return first(), elsewhere.result()

    def close(self) -> None:
        if self.helper:
            self.helper.close()

    def _outdated(self, program: Program, owner: object) -> str | None:
        """Our own methods change nothing within a round, so one look a round is enough."""
        if program in self._checked:
            return None
        if not (is_users(owner) or program.runs_users_code):
            self._checked.add(program)
        return program.outdated()

    def _build(
        self, key: Any, owner: Any, arguments: tuple[Any, ...], is_new: bool
    ) -> Program | None:
        if self.shapes[_name(key)] == EAGER:
            return None
        step = key[0]
        try:
            # It needs private names of torch. If one of them goes, only the compiling stops.
            from imitation.compiling.programs import Program

            program = Program(step, owner, arguments)
            if self.is_on_trial and not program.runs_users_code:
                return None
            most = MOST_MULTIPLICATIONS / torch.get_num_threads() ** 2
            if is_new and multiplications(program.kernels) > most:
                raise NotCompilable("its matrices are so large that compiling would gain nothing")
            program.build(self.bfloat16, self.helper)
        except Exception as error:  # If the step itself is at fault, it fails again in eager.
            log.debug("Recording or building failed.", exc_info=True)
            failure = f"it could not be compiled ({type(error).__name__}: {one_line(error, 200)})"
            self._give_up(key, str(error) if isinstance(error, NotCompilable) else failure)
            return None
        return program

    def _give_up(self, key: Any, reason: str) -> None:
        self.shapes[_name(key)], self._programs[key] = EAGER, (None, None)
        log.warning("%s runs eager, because %s.", _name(key), reason)


def _name(key: Any) -> str:
    step, kind, _, *values = key
    switches = [value for value in values if value is not ...]
    return f"{kind.__name__}.{step.__name__}" + f"{switches}" * bool(switches)
