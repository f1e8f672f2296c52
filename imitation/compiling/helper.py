"""A thread that does half of each large kernel, on a second core. See sharing.h."""

import ctypes
import time
from collections.abc import Callable
from queue import SimpleQueue
from threading import Thread

import torch

STALL = 0.001  # Seconds. A longer wait means that the helper has lost its core to other work.
REST = 10  # For how many times a stall's length the run then goes on alone.
GRACE = 0.5  # Seconds of such rest that are waived, since any machine stalls now and then.


class Helper:
    def __init__(self) -> None:
        self._team = torch.zeros(16, dtype=torch.int64)  # torch aligns it to a line of the cache.
        self._address = ctypes.c_void_p(self._team.data_ptr())
        self._longest_wait = ctypes.c_long.from_address(self._team.data_ptr())
        self._calls = SimpleQueue[Callable[[ctypes.c_void_p], None] | None]()
        self._thread: Thread | None = None
        self._is_awake, self._rests_until = False, 0.0

    def summon(self, help: Callable[[ctypes.c_void_p], None]) -> ctypes.c_void_p | None:
        """The team for one call of a step, or None if it is better run alone."""
        if (waited := self._longest_wait.value / 1e9) > STALL:
            self._longest_wait.value = 0
            self._rests_until = max(self._rests_until, time.monotonic() - GRACE) + REST * waited
        if time.monotonic() < self._rests_until:
            return None
        if self._thread is None:
            self._thread = Thread(target=self._serve, name="helper", daemon=True)
            self._thread.start()
        if not self._is_awake:
            self._is_awake = True
            self._calls.put(help)
        return self._address

    def close(self) -> None:
        if self._thread is not None:
            self._calls.put(None)
            self._thread.join()
            self._thread = None

    def _serve(self) -> None:
        while help := self._calls.get():
            help(self._address)
            self._is_awake = False
