"""How a sweep ends: a table of its jobs, a search's best trial, and the exit code."""

import shlex
import signal
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, ClassVar

import yaml
from hydra.experimental.callback import Callback
from omegaconf import DictConfig, read_write

from imitation.cli.launches import Launch
from imitation.config.changes import swept_keys
from imitation.config.composition import as_text, quoted, task_overrides
from imitation.errors import ImitationError, Interrupted, one_line
from imitation.jobs.job import ABOUT_THE_LAUNCH
from imitation.report.tables import Table
from imitation.runs.folder import Row
from imitation.runs.measures import describe_briefly
from imitation.runs.settings import by_key, command_line

STOPS = (signal.SIGINT, signal.SIGTERM)


class SweepStart(Callback):
    """Only a callback tells the launching process where Hydra puts a sweep, or a run."""

    launch_id: ClassVar[str] = ""
    latest: ClassVar[list[DictConfig]] = []
    made_the_folder: ClassVar[bool] = False

    def on_run_start(self, config: DictConfig, **kwargs: Any) -> None:
        with suppress(Exception):  # Hydra is about to meet the same error, and reports it.
            SweepStart.made_the_folder = not Path(str(config.hydra.run.dir)).exists()

    def on_multirun_start(self, config: DictConfig, **kwargs: Any) -> None:
        self.latest[:] = [config]
        # Each job is composed anew, perhaps by a worker with another working directory.
        with read_write(config.hydra.overrides):
            config.hydra.overrides.hydra.append(f"hydra.sweep.dir={quoted(_folder().absolute())}")
        with suppress(OSError):  # A search opens its database there. Hydra reports the error.
            _launch().folder.mkdir(parents=True)
        if has_workers(config.hydra) and threading.current_thread() is threading.main_thread():
            for number in STOPS:
                signal.signal(number, _stop_the_workers)


def has_workers(hydra: Any) -> bool:
    """That end with the launcher. Slurm's jobs are meant to outlive it."""
    return hydra.runtime.choices["hydra/launcher"] in ("joblib", "ray")


def _stop_the_workers(signal_number: int, frame: object) -> None:
    """A second signal does not wait."""
    with suppress(OSError):
        if not _launch().is_stopping():
            _launch().stop()
    raise Interrupted(signal_number)


@contextmanager
def summarizing(launch_id: str) -> Iterator[None]:
    SweepStart.latest.clear()
    SweepStart.launch_id = launch_id
    handlers = {number: signal.getsignal(number) for number in STOPS}
    try:
        yield
    except (Exception, KeyboardInterrupt, SystemExit) as error:
        if not _print_table():
            raise
        if not isinstance(error, Exception):
            print(_how_to_go_on())
            raise
        raise ImitationError(
            f"The sweep stopped ({type(error).__name__}: {one_line(error, 200)}). {_how_to_go_on()}"
        ) from error
    finally:
        for number, handler in handlers.items():
            if signal.getsignal(number) is _stop_the_workers:
                signal.signal(number, handler)
    if not SweepStart.latest:
        return
    if not (rows := _print_table()):
        raise ImitationError(
            f"No job of the sweep reported to {_folder()}. "
            "Check that every worker can write there, under the same absolute path."
        )
    _print_best_trial()
    print(f"For tables and figures: {shlex.join(['imitate', 'report', f'runs={_folder()}'])}")
    if failed := sum(row["status"] not in ("finished", "skipped") for row in rows):
        raise ImitationError(f"{failed} of {len(rows)} jobs failed. Each has a train.log.")


def _folder() -> Path:
    return Path(str(SweepStart.latest[0].hydra.sweep.dir))


def _launch() -> Launch:
    return Launch(_folder(), SweepStart.launch_id)


def _how_to_go_on() -> str:
    text = (
        f"To go on, repeat the command with {shlex.quote(as_text(f'hydra.sweep.dir={_folder()}'))}"
    )
    if "submitit" in SweepStart.latest[0].hydra.runtime.choices["hydra/launcher"]:
        return f"Its other jobs may still be running: wait for them, or cancel them. {text}"
    return text


def _print_table() -> list[Row]:
    if not SweepStart.latest or not (rows := _launch().collect()):
        return []
    shared = set.intersection(*(set(row["overrides"]) for row in rows)) if len(rows) > 1 else set()
    labels = [one_line(" ".join(o for o in row["overrides"] if o not in shared)) for row in rows]
    lines = [(row["status"], label, _result(row)) for row, label in zip(rows, labels, strict=True)]
    print(f"\n{Table(['status', 'job', 'result'], lines).text()}")
    counts = Counter(row["status"] for row in rows)
    print(", ".join(f"{count} {status}" for status, count in sorted(counts.items())))
    return rows


def _result(row: Row) -> str:
    return describe_briefly(row) or one_line(row["error"] or "")


def _print_best_trial() -> None:
    hydra, path = SweepStart.latest[0].hydra, _folder() / "optimization_results.yaml"
    if hydra.runtime.choices["hydra/sweeper"] != "optuna" or not path.exists():
        return
    best, given = yaml.safe_load(path.read_text(encoding="utf-8")), task_overrides(hydra)
    varied = (*swept_keys(given), *ABOUT_THE_LAUNCH)
    overrides = [text for key, text in by_key(given).items() if key not in varied]
    overrides += [f"{key}={value}" for key, value in best["best_params"].items()]
    print(f"The best trial reached {best['best_value']:.3g}. Judge it on other seeds:")
    print(f"  {command_line(overrides)}")
