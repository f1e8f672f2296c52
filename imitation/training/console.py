"""What a run prints: a progress bar on a terminal, plain lines elsewhere, and its log file."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from rich.progress import BarColumn, Progress, TextColumn

from imitation.data.files import writing
from imitation.runs.folder import Row

log = logging.getLogger(__name__)
PLAIN_ONLY = {"plain_only": True}


class _Printer(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if not (sys.stdout.isatty() and hasattr(record, "plain_only")):
            try:
                print(record.getMessage(), flush=True)  # The bar redirects this to above itself.
            except OSError:  # The reader has gone, or its disk is full. The run has its log.
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class _LogFile(logging.FileHandler):
    """A full disk is for the run to report, and not for each line."""

    def flush(self) -> None:
        with suppress(OSError):
            super().flush()

    def close(self) -> None:
        with suppress(OSError):
            super().close()

    def handleError(self, record: logging.LogRecord) -> None:
        if not isinstance(sys.exception(), OSError):
            super().handleError(record)


@contextmanager
def logging_to(path: Path) -> Iterator[None]:
    logger = logging.getLogger("imitation")
    with writing(path):
        file = _LogFile(path, encoding="utf-8", errors="backslashreplace")
    file.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    handlers = [file, _Printer(logging.INFO)]
    level, propagate = logger.level, logger.propagate
    logger.setLevel(logging.DEBUG)
    logger.propagate = False
    logger.handlers += handlers
    try:
        yield
    finally:
        logger.handlers = [handler for handler in logger.handlers if handler not in handlers]
        logger.setLevel(level)
        logger.propagate = propagate
        file.close()


def describe_result(result: Row) -> str:
    decimals = 2 if abs(result["return_mean"]) < 10 else 1
    text = f"return {result['return_mean']:,.{decimals}f}, length {result['length_mean']:,.0f}"
    return text if result["score"] is None else f"score {result['score']:.2f} ({text})"


class ProgressReport:
    def __init__(
        self, method: str, env_steps: int, steps: int, seconds: float, quiet: bool
    ) -> None:
        self.level = logging.DEBUG if quiet else logging.INFO
        self.method, self.steps, self.first = method, steps, (env_steps, seconds)
        self.latest = ""
        self.bar = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(bar_width=20),
            TextColumn("{task.fields[status]}", markup=False),
            disable=quiet or not sys.stdout.isatty(),
            refresh_per_second=4,
        )
        self.task = self.bar.add_task(method, total=max(steps, 1), status="starting")

    def __enter__(self) -> "ProgressReport":
        self.bar.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if not self.bar.disable:  # A disabled bar prints an empty line when it stops.
            self.bar.stop()

    def advance(self, env_steps: int, seconds: float) -> None:
        if not self.bar.disable:
            status = f"{self._pace(env_steps, seconds)}  {self.latest}"
            self.bar.update(self.task, completed=env_steps, status=status)

    def evaluated(self, env_steps: int, seconds: float, result: Row) -> None:
        name = "return_mean" if result["score"] is None else "score"
        self.latest = f"{name.removesuffix('_mean')} {result[name]:.2f}"
        self.advance(env_steps, seconds)
        pace = self._pace(env_steps, seconds)
        log.log(
            self.level, "%s  %s  %s", self.method, pace, describe_result(result), extra=PLAIN_ONLY
        )

    def _pace(self, env_steps: int, seconds: float) -> str:
        text = f"{env_steps:,}/{self.steps:,} steps"
        if env_steps == self.first[0]:
            self.first = (env_steps, seconds)  # Pretraining says nothing of the speed.
            return text
        speed = (env_steps - self.first[0]) / (seconds - self.first[1])
        left = timedelta(seconds=round(max(0, self.steps - env_steps) / speed))
        return f"{text}  {speed:,.0f}/s  {left} left"
