"""A thread on a second core. It does half of each large kernel (see sharing.h), or other work."""

import ctypes
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

import torch

STALL = 0.001  # Seconds. A longer wait means that the helper has lost its core to other work.
REST = 10  # For how many times a stall's length the run then goes on alone.
GRACE = 0.5  # Seconds of such rest that are waived, since any machine stalls now and then.


class Helper:
    def __init__(self) -> None:
        self._team = torch.zeros(16, dtype=torch.int64)  # torch aligns it to a line of the cache.
        self._address = ctypes.c_void_p(self._team.data_ptr())
        self._longest_wait = ctypes.c_long.from_address(self._team.data_ptr())
        # A new thread heeds `threads` only once it has asked. Until then it sums in another order.
        self.thread = ThreadPoolExecutor(1, "helper", initializer=torch.get_num_threads)
        self._rests_until = 0.0
        self._helping: Future[None] | None = None

    def summon(self, help: Callable[[ctypes.c_void_p], None]) -> ctypes.c_void_p | None:
        """The team for one call of a step, or None if it is better run alone."""
        if (waited := self._longest_wait.value / 1e9) > STALL:
            self._longest_wait.value = 0
            self._rests_until = max(self._rests_until, time.monotonic() - GRACE) + REST * waited
        if time.monotonic() < self._rests_until:
            return None
        if self._helping is None or self._helping.done():
            self._helping = self.thread.submit(help, self._address)
        return self._address

    def close(self) -> None:
        self.thread.shutdown()
