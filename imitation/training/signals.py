"""Holds back a signal to stop until a round is over and a checkpoint written."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from types import FrameType
from typing import Any

from imitation.data.scopes import setting
from imitation.envs.workers import obey_if_forked
from imitation.errors import Interrupted

STOPS = (signal.SIGINT, signal.SIGTERM)
LAUNCHERS_SIGNALS = [
    getattr(signal, name) for name in ("SIGUSR1", "SIGUSR2") if hasattr(signal, name)
]
_STOP_WANTED: ContextVar[Callable[[], bool]] = ContextVar("stop_wanted", default=lambda: False)


class HeldSignals:
    def __init__(self) -> None:
        self.received: list[int] = []
        self.previous: dict[int, Any] = {}
        self.process = os.getpid()

    def __call__(self, signal_number: int, frame: FrameType | None) -> None:
        obey_if_forked(self.process, signal_number)
        if signal_number == signal.SIGINT and signal_number in self.received:
            raise Interrupted(signal_number, is_urgent=True)  # A second Ctrl-C does not wait.
        self.received.append(signal_number)

    @property
    def pending(self) -> bool:
        return bool(self.received) or _STOP_WANTED.get()()

    def deliver(self) -> None:
        """A launcher's own handler decides what follows: submitit's requeues, or returns."""
        while self.received:
            handler = self.previous[number := self.received.pop(0)]
            if not callable(handler) or handler is signal.default_int_handler:
                raise Interrupted(number)
            handler(number, None)
        if self.pending:
            raise Interrupted(signal.SIGTERM)


def heed_signals() -> None:
    """Stop now, if that is wanted. For a wait that may keep a round from ever ending."""
    held = signal.getsignal(signal.SIGINT)
    (held if isinstance(held, HeldSignals) else HeldSignals()).deliver()


def stopping_when(condition: Callable[[], bool]) -> AbstractContextManager[None]:
    """For a stop that no signal brings, as from a sweep's launcher to its workers."""
    return setting(_STOP_WANTED, condition)


@contextmanager
def holding_signals() -> Iterator[HeldSignals]:
    held = HeldSignals()
    if threading.current_thread() is threading.main_thread():
        handled = [number for number in LAUNCHERS_SIGNALS if callable(signal.getsignal(number))]
        held.previous = {number: signal.signal(number, held) for number in (*STOPS, *handled)}
    try:
        yield held
    finally:
        for number, handler in held.previous.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
