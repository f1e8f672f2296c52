"""Long loops say how far they are, and end early when the run's minutes are used up."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from contextvars import ContextVar
from datetime import timedelta

from imitation.data.scopes import setting

FIRST_WORD, LATER_WORDS = 3, 20  # The seconds before each.

_DEADLINE: ContextVar[float] = ContextVar("deadline", default=math.inf)
_SAY: ContextVar[Callable[[str], None]] = ContextVar("say", default=lambda line: None)


def telling(say: Callable[[str], None]) -> AbstractContextManager[None]:
    return setting(_SAY, say)


def within(seconds: float) -> AbstractContextManager[None]:
    return setting(_DEADLINE, time.perf_counter() + seconds)


def seconds_left() -> float:
    """Infinite without a deadline, and never below 0."""
    return max(0.0, _DEADLINE.get() - time.perf_counter())


class Phase:
    """It may take a `share` of the time that is left."""

    def __init__(self, name: str, share: float = 1.0) -> None:
        self.name, self.started, self.seconds = name, time.perf_counter(), share * seconds_left()
        self.next_word = FIRST_WORD

    @property
    def time_used(self) -> float:
        """As a share, which stays 0 without a deadline."""
        return min(1, (time.perf_counter() - self.started) / self.seconds) if self.seconds else 1

    def tell(self, done: float) -> None:
        """That this share of it is done, if it has been silent for long."""
        if (passed := time.perf_counter() - self.started) > self.next_word and 0 < done < 1:
            left = timedelta(seconds=math.ceil(passed * (1 - done) / done))
            _SAY.get()(f"{self.name}: {done:.0%} done, {left} left")
            self.next_word = int(passed) + LATER_WORDS


def paced(name: str, count: int, share: float = 0.3) -> Iterator[float]:
    """For each of `count` updates, the share that is done: of them, or of their time if more.

    There is always a first one.
    """
    phase = Phase(name, share)
    for index in range(count):
        if (done := max(index / count, phase.time_used)) == 1 and index:
            return
        phase.tell(done)
        yield done if index else 0.0
