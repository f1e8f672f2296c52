"""How a sweep ends: a table of its jobs, a search's best trial, and the exit code."""

import json
import shlex
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import yaml
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.experimental.callback import Callback
from omegaconf import DictConfig

from imitation.cli.composition import task_overrides
from imitation.data.files import write_text
from imitation.data.nested import natural_order
from imitation.errors import ImitationError, one_line
from imitation.runs.folder import Row, RunFolder
from imitation.runs.settings import by_key, command_line, fingerprint

ABOUT_THE_JOB = ("repeats", "search")
"""Keys that are no part of any one run."""


class SweepStart(Callback):
    """Only a callback tells the launching process where Hydra puts a sweep."""

    latest: ClassVar[list[DictConfig]] = []

    def on_multirun_start(self, config: DictConfig, **kwargs: Any) -> None:
        with suppress(OSError):  # A search opens its database there. Hydra reports the error.
            Path(config.hydra.sweep.dir).mkdir(parents=True, exist_ok=True)
        self.latest[:] = [config]


@dataclass(frozen=True)
class Outcomes:
    """What became of each job of one launch. Files are all that every launcher's jobs share."""

    sweep: Path
    launch: str

    @property
    def folder(self) -> Path:
        return self.sweep / f".launch-{self.launch}"

    def note(
        self, run: RunFolder, overrides: list[str], status: str, summary: Row | None = None
    ) -> None:
        facts = {key: (summary or {}).get(key) for key in ("score", "return_mean", "error")}
        with suppress(OSError, ImitationError):
            self.folder.mkdir(exist_ok=True)
            text = json.dumps(facts | {"overrides": overrides, "status": status})
            write_text(self.folder / f"{fingerprint(str(run.path))}.json", text)

    def collect(self) -> list[Row]:
        rows = [json.loads(path.read_bytes()) for path in self.folder.glob("*.json")]
        shutil.rmtree(self.folder, ignore_errors=True)
        return sorted(rows, key=lambda row: natural_order(" ".join(row["overrides"])))


@contextmanager
def summarizing(launch: str) -> Iterator[None]:
    SweepStart.latest.clear()
    try:
        yield
    except (Exception, KeyboardInterrupt) as error:
        if not _print_table(launch):
            raise
        if isinstance(error, KeyboardInterrupt):
            print(_how_to_go_on())
            raise
        raise ImitationError(
            f"The sweep stopped ({type(error).__name__}: {one_line(error, 200)}). {_how_to_go_on()}"
        ) from error
    if not (rows := _print_table(launch)):
        return
    _print_best_trial()
    print(f"For tables and figures: {shlex.join(['imitate', 'report', f'runs={_folder()}'])}")
    if failed := sum(row["status"] not in ("finished", "skipped") for row in rows):
        raise ImitationError(f"{failed} of {len(rows)} jobs failed. Each has a train.log.")


def _folder() -> Path:
    return Path(SweepStart.latest[0].hydra.sweep.dir)


def _how_to_go_on() -> str:
    text = f"To go on, repeat the command with {shlex.quote(f'hydra.sweep.dir={_folder()}')}"
    if "submitit" in SweepStart.latest[0].hydra.runtime.choices["hydra/launcher"]:
        return f"Its other jobs may still be running: wait for them, or cancel them. {text}"
    return text


def _print_table(launch: str) -> list[Row]:
    if not SweepStart.latest or not (rows := Outcomes(_folder(), launch).collect()):
        return []
    shared = set.intersection(*(set(row["overrides"]) for row in rows)) if len(rows) > 1 else set()
    labels = [one_line(" ".join(o for o in row["overrides"] if o not in shared)) for row in rows]
    width = min(70, max(map(len, labels)))
    print(f"\n{'status':<10}  {'job':<{width}}  result")
    for row, label in zip(rows, labels, strict=True):
        print(f"{row['status']:<10}  {label:<{width}}  {_result(row)}".rstrip())
    counts = Counter(row["status"] for row in rows)
    print(", ".join(f"{count} {status}" for status, count in sorted(counts.items())))
    return rows


def _result(row: Row) -> str:
    if row["score"] is not None:
        return f"score {row['score']:.2f}"
    return (
        one_line(row["error"] or "")
        if row["return_mean"] is None
        else f"return {row['return_mean']:,.1f}"
    )


def _print_best_trial() -> None:
    hydra, path = SweepStart.latest[0].hydra, _folder() / "optimization_results.yaml"
    if hydra.runtime.choices["hydra/sweeper"] != "optuna" or not path.exists():
        return
    best, given = yaml.safe_load(path.read_text(encoding="utf-8")), task_overrides(hydra)
    parsed = zip(given, OverridesParser.create().parse_overrides(given), strict=True)
    fixed = by_key(text for text, override in parsed if not override.is_sweep_override())
    overrides = [text for key, text in fixed.items() if key not in ABOUT_THE_JOB]
    overrides += [f"{key}={value}" for key, value in best["best_params"].items()]
    print(f"The best trial reached {best['best_value']:.3g}. Judge it on other seeds:")
    print(f"  {command_line(overrides)}")
