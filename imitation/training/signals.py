"""Turns Ctrl-C and SIGTERM into a request to stop between two rounds."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType


class Interrupted(KeyboardInterrupt):
    """Not an Exception, so that it ends a sweep as well as its job."""

    def __init__(self, signal_number: int) -> None:
        super().__init__(signal_number)
        self.signal_number = signal_number


class StopRequest:
    signal_number: int | None = None

    def __call__(self, signal_number: int, frame: FrameType | None) -> None:
        if self.signal_number == signal_number == signal.SIGINT:
            raise Interrupted(signal_number)  # A second Ctrl-C does not wait.
        self.signal_number = signal_number


@contextmanager
def deferred_stop() -> Iterator[StopRequest]:
    request = StopRequest()
    in_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main else ()
    previous = {number: signal.signal(number, request) for number in numbers}
    try:
        yield request
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
