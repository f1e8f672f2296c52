"""What a run prints: its progress, and its log file."""

import logging
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from rich import get_console
from rich.progress import BarColumn, Progress, TextColumn

from imitation.data.files import writing
from imitation.data.pacing import seconds_left
from imitation.runs.folder import Row
from imitation.runs.measures import describe_briefly, describe_result

log = logging.getLogger(__name__)
PLAIN_ONLY = {"plain_only": True}
REFRESH = 0.25  # Seconds between two pictures of the bar.
SILENCE = 30  # The most seconds between two lines, where there is no bar.


def say(line: str) -> None:
    try:
        print(line, flush=True)  # The bar redirects this to above itself.
    except OSError:  # The reader has gone, or its disk is full. The run has its log.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class _Printer(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if not (hasattr(record, "plain_only") and (sys.stdout.isatty() or _in_notebook())):
            say(record.getMessage())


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


class ProgressReport:
    """A bar on a terminal or in a notebook, and a line at each evaluation elsewhere."""

    def __init__(
        self,
        method: str,
        unit: str,
        now: int,
        end: int,
        seconds: float,
        quiet: bool,
        may_stop: bool = False,
    ) -> None:
        self.level = logging.DEBUG if quiet else logging.INFO
        self.method, self.unit, self.end, self.seconds = method, unit, end, seconds
        self.spoke_at = seconds
        self.latest, self.left = "", "left at most" if may_stop else "left"
        self.bar = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(bar_width=20),
            TextColumn("{task.fields[status]}", markup=False),
            disable=quiet or not sys.stdout.isatty() or _in_notebook(),
            refresh_per_second=1 / REFRESH,
            get_time=lambda: self.seconds,
        )
        self.task = self.bar.add_task(method, total=max(end, 1), completed=now, status="starting")
        self.cell = _NotebookOutput(self.bar) if _in_notebook() and not quiet else None

    def __enter__(self) -> "ProgressReport":
        self.bar.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if self.cell:
            self.cell.refresh(force=True)
        if not self.bar.disable:  # A disabled bar prints an empty line when it stops.
            self.bar.stop()

    def advance(self, now: int, seconds: float) -> None:
        self.seconds = seconds
        self.bar.update(self.task, completed=now)
        if self.cell or not self.bar.disable:
            self.bar.update(self.task, status=f"{self._pace()}  {self.latest}")
        if self.cell:
            self.cell.refresh()
        if seconds > self.spoke_at + SILENCE:
            self.spoke_at = seconds
            log.log(self.level, "%s  %s", self.method, self._pace(), extra=PLAIN_ONLY)

    def evaluated(self, now: int, seconds: float, result: Row) -> None:
        self.latest, self.spoke_at = describe_briefly(result), seconds
        self.advance(now, seconds)
        line = f"{self.method}  {self._pace()}  {describe_result(result)}"
        log.log(self.level, "%s", line, extra=PLAIN_ONLY)

    def _pace(self) -> str:
        (task,) = self.bar.tasks
        text = f"{task.completed:,.0f}/{self.end:,} {self.unit}"
        if task.speed is None or task.time_remaining is None:
            return text
        left = timedelta(seconds=round(min(task.time_remaining, seconds_left())))
        speed = f"{task.speed:,.0f}" if task.speed >= 10 else f"{task.speed:.2g}"
        return f"{text}  {speed}/s  {left} {self.left}"


class _NotebookOutput:
    """Shows a bar in a cell. rich's own way needs ipywidgets, and is not saved with it."""

    def __init__(self, bar: Progress) -> None:
        from IPython.display import display

        self.bar, self.shown = bar, time.monotonic()
        self.handle = display(self._picture(), raw=True, display_id=True)

    def refresh(self, force: bool = False) -> None:
        if force or time.monotonic() > self.shown + REFRESH:
            self.handle.update(self._picture(), raw=True)
            self.shown = time.monotonic()

    def _picture(self) -> dict[str, str]:
        return self.bar.make_tasks_table(self.bar.tasks)._repr_mimebundle_((), ())


def _in_notebook() -> bool:
    return get_console().is_jupyter
