"""Runs commands as whole processes, one core each, and reads back what they measured."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from imitation.data.files import write_text
from imitation.errors import ImitationError
from imitation.runs.folder import Row, RunFolder

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
_PATHS = str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")
IMPORTS = {"PYTHONPATH": os.pathsep.join(filter(None, _PATHS))}  # A run may name a driver's class.


@dataclass(frozen=True)
class Result:
    summary: Row
    rows: list[Row]
    seconds: float
    """Of the whole process, from before the interpreter starts until it has gone."""
    peak_megabytes: float
    core_seconds: float
    """Of the CPU, which do not grow when a core is shared."""

    def curve(self) -> list[tuple[int, float, float]]:
        """Steps, seconds and score of each evaluation.

        Our own clock misses the interpreter's start and exit, which are added to every point.
        """
        unseen = self.seconds - self.summary.get("wall_seconds", self.seconds)
        evaluations = [row for row in self.rows if row.get("eval/score") is not None]
        return [(r["env_steps"], r["wall_seconds"] + unseen, r["eval/score"]) for r in evaluations]


@dataclass(frozen=True)
class Job:
    """A command. One whose result is read leaves summary.json and metrics.jsonl in its folder."""

    folder: Path
    command: tuple[str, ...]
    prepare: Callable[[], None] | None = None
    alone: bool = False
    """It needs every core, so no other job runs beside it."""
    after: "Job | None" = None
    """It reads what that job leaves."""

    def chain(self) -> list["Job"]:
        return [*(self.after.chain() if self.after else ()), self]

    @property
    def output(self) -> Path:
        return self.folder / "output.txt"

    @property
    def receipt(self) -> Path:
        return self.folder / "process.json"

    @property
    def done(self) -> bool:
        if not self.receipt.exists():
            return False
        if json.loads(self.receipt.read_text())["arguments"] != list(self.command[1:]):
            raise ImitationError(f"{self.folder} was measured with other settings. Change --out.")
        return True

    def result(self) -> Result | None:
        if not self.done:
            return None
        receipt, run = json.loads(self.receipt.read_text()), RunFolder(self.folder)
        costs = receipt["seconds"], receipt["peak_mb"], receipt["cpu_seconds"]
        return Result(run.read_summary(), run.read_metrics(), *costs)


def run_all(jobs: Sequence[Job], at_once: int) -> list[Job]:
    """Run the jobs that have no result yet, and return those that failed."""
    waiting = [job for job in jobs if not job.done]
    for prepare in (job.prepare for job in waiting if job.prepare):  # Before anything is timed.
        prepare()
    running: dict[int, tuple[Job, subprocess.Popen[bytes], int, float]] = {}
    failed: list[Job] = []
    free = list(range(at_once))
    try:
        while True:
            while free and (job := _next(waiting, [each for each, *_ in running.values()])):
                waiting.remove(job)
                slot, started = free.pop(), time.perf_counter()
                process = _start(job, slot)
                running[process.pid] = job, process, slot, started
            if not running:
                return failed + waiting  # Those still waiting come after one that failed.
            pid, status, usage = os.wait4(-1, 0)
            job, process, slot, started = running.pop(pid)
            process.returncode = os.waitstatus_to_exitcode(status)
            free.append(slot)
            if process.returncode:
                failed.append(job)
            else:
                _write_receipt(job, time.perf_counter() - started, usage)
            outcome = "failed" if process.returncode else "done"
            print(f"{outcome}: {job.folder} ({len(waiting) + len(running)} to go)", flush=True)
    finally:
        for _, process, _, _ in running.values():
            process.kill()
            process.wait()


def _next(waiting: Sequence[Job], running: Sequence[Job]) -> Job | None:
    job = next((job for job in waiting if job.after is None or job.after.done), None)
    return None if job is None or (running and (job.alone or running[0].alone)) else job


def _start(job: Job, slot: int) -> subprocess.Popen[bytes]:
    shutil.rmtree(job.folder, ignore_errors=True)  # Half a run has no meaningful time.
    job.folder.mkdir(parents=True)
    with job.output.open("w") as output:
        process = subprocess.Popen(
            job.command,
            stdout=output,
            stderr=output,
            cwd=job.folder,
            env=os.environ | ONE_THREAD | IMPORTS,
        )
    if sys.platform == "linux" and not job.alone:
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(process.pid, {cores[slot % len(cores)]})
    return process


def _write_receipt(job: Job, seconds: float, usage: Any) -> None:
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    receipt = {"arguments": job.command[1:], "seconds": seconds, "peak_mb": megabytes}
    write_text(job.receipt, json.dumps(receipt | {"cpu_seconds": usage.ru_utime + usage.ru_stime}))
