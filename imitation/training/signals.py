"""Holds back a signal to stop until a round is over and a checkpoint written."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

STOPS = (signal.SIGINT, signal.SIGTERM)
LAUNCHERS_SIGNALS = [
    getattr(signal, name) for name in ("SIGUSR1", "SIGUSR2") if hasattr(signal, name)
]


class Interrupted(KeyboardInterrupt):
    """Not an Exception, so that it ends a sweep as well as its job."""

    def __init__(self, signal_number: int) -> None:
        super().__init__(signal_number)
        self.signal_number = signal_number


class HeldSignals:
    def __init__(self) -> None:
        self.pending: list[int] = []
        self.previous: dict[int, Any] = {}

    def __call__(self, signal_number: int, frame: FrameType | None) -> None:
        if signal_number == signal.SIGINT and signal_number in self.pending:
            raise Interrupted(signal_number)  # A second Ctrl-C does not wait.
        self.pending.append(signal_number)

    def deliver(self) -> None:
        """A launcher's own handler decides what follows: submitit's requeues, or returns."""
        while self.pending:
            handler = self.previous[number := self.pending.pop(0)]
            if not callable(handler) or handler is signal.default_int_handler:
                raise Interrupted(number)
            handler(number, None)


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
