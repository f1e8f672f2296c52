"""The two ways in which a compiled step reaches out of torch. In eager code both simply run."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Protocol, TypeVar

from torch import Tensor

T = TypeVar("T")


class Stage(Protocol):
    def drawn(self, draw: Callable[[], T]) -> T: ...

    def when_known(self, number: Tensor, use: Callable[[float], None]) -> None: ...


STAGE: ContextVar[Stage | None] = ContextVar("stage", default=None)
"""Set while a step is being recorded."""


def drawn(draw: Callable[[], T]) -> T:
    """Tensors that are new in each call of a step, and depend on nothing that it computes."""
    stage = STAGE.get()
    return draw() if stage is None else stage.drawn(draw)


def when_known(number: Tensor, use: Callable[[float], None]) -> None:
    """Hand a number to Python. A compiled step does so after it has run."""
    if (stage := STAGE.get()) is None:
        use(number.item())
    else:
        stage.when_known(number, use)
