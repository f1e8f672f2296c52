"""What Hydra calls for each job, in whichever process its launcher chose."""

import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig
from omegaconf.errors import OmegaConfBaseException

from imitation.cli.composition import explain, resolved, task_overrides
from imitation.cli.inputs import Config, build_demos, refuse_unknown_keys
from imitation.cli.sweeps import ABOUT_THE_JOB, Outcomes
from imitation.data.arguments import Count, Size, checked
from imitation.demos.selection import digest_and_checksum
from imitation.errors import ImitationError
from imitation.runs.folder import Row, RunFolder
from imitation.runs.settings import by_key, differing_keys, flattened


@dataclass(frozen=True)
class Run:
    folder: RunFolder
    config: Config
    overrides: list[str]

    def train(self, resume: bool = False, quiet: bool = False) -> Row:
        started = time.perf_counter()
        from imitation.cli.build import run_job

        return run_job(self.config, self.folder.path, self.overrides, started, resume, quiet)


def perform(config: DictConfig, launch: str) -> float | None:
    """Returns what a sweeper maximises: the mean score, or return. None if the job failed."""
    hydra = HydraConfig.get()
    folder, overrides = Path(hydra.runtime.output_dir), task_overrides(hydra)
    if hydra.mode != RunMode.MULTIRUN:
        try:
            runs = list(_runs(folder, resolved(config), overrides))
            if len(runs) == 1:
                return _objective([runs[0].train()])
            results, fates = zip(*map(_complete, runs), strict=True)
            if skipped := fates.count("skipped"):
                print(f"{skipped} of the {len(runs)} seeds in {folder} had already finished.")
            return _objective(list(results))
        finally:
            with suppress(OSError):
                folder.rmdir()  # Hydra made it. It is empty only if the job was refused.

    outcomes = Outcomes(Path(hydra.sweep.dir).absolute(), launch)
    quiet = hydra.runtime.choices["hydra/launcher"] != "basic"  # Jobs share the terminal.
    try:
        runs = list(_runs(folder, resolved(config), overrides))
    except (ImitationError, OmegaConfBaseException) as error:
        _note_failure(Run(RunFolder(folder), {}, overrides), error, outcomes)
        return None
    summaries = [summary for run in runs if (summary := _in_sweep(run, outcomes, quiet))]
    return _objective(summaries) if len(summaries) == len(runs) else None


def _runs(folder: Path, config: Config, overrides: list[str]) -> Iterator[Run]:
    """One, or with `repeats` one for each seed."""

    def seeds(seed: Count, repeats: Size) -> range:
        return range(seed, seed + repeats)

    chosen = seeds(**checked("", seeds, {"seed": config["seed"], "repeats": config.pop("repeats")}))
    refuse_unknown_keys(config)
    overrides = [each for key, each in by_key(overrides).items() if key not in ABOUT_THE_JOB]
    if len(chosen) == 1:
        yield Run(RunFolder(folder), config, overrides)
        return
    for seed in chosen:
        own = list(by_key([*overrides, f"seed={seed}"]).values())
        yield Run(RunFolder(folder / f"seed={seed}"), config | {"seed": seed}, own)


def _objective(summaries: list[Row]) -> float:
    return fmean(s["return_mean"] if s["score"] is None else s["score"] for s in summaries)


def _complete(run: Run, quiet: bool = False) -> tuple[Row, str]:
    """Skip the run if it has finished, resume it if it has begun, and else start it."""
    if begun := run.folder.holds_a_run():
        _refuse_changes(run)
        run = replace(run, config=run.folder.read_config())
        if (summary := run.folder.read_summary())["status"] == "finished":
            return summary, "skipped"
    return run.train(resume=begun, quiet=quiet), "finished"


def _in_sweep(run: Run, outcomes: Outcomes, quiet: bool) -> Row | None:
    outcomes.note(run.folder, run.overrides, "unfinished")
    try:
        summary, outcome = _complete(run, quiet)
    except Exception as error:
        _note_failure(run, error, outcomes)
        return None
    outcomes.note(run.folder, run.overrides, outcome, summary)
    return summary


def _refuse_changes(run: Run) -> None:
    saved, new = flattened(run.folder.read_config()), flattened(run.config)
    fix = "Choose another hydra.sweep.dir (hydra.run.dir without -m), or remove that folder."
    # A key that is newer than the run keeps its old behaviour there, whatever its default is.
    added = saved.keys() - flattened(run.folder.read_config_as_written()).keys()
    added -= by_key(run.overrides).keys()
    for key in (key for key in differing_keys(saved, new) if key not in added):
        raise ImitationError(
            f"{run.folder.path} holds a run with {key}={saved.get(key)}, not {new.get(key)}. {fix}"
        )
    if not run.folder.began_with_demos(*digest_and_checksum(build_demos(run.config))):
        raise ImitationError(f"{run.folder.path} holds a run on other demonstrations. {fix}")


def _note_failure(run: Run, error: Exception, outcomes: Outcomes) -> None:
    """A run that began has recorded its own failure, or is another's and must stay as it is."""
    folder, reason = run.folder, f"{type(error).__name__}: {error}"
    if isinstance(error, ImitationError | OmegaConfBaseException):
        reason = str(error if isinstance(error, ImitationError) else explain(error, run.overrides))
    print(f"failed: {' '.join(run.overrides)}: {reason}", file=sys.stderr)
    outcomes.note(folder, run.overrides, "failed", {"error": reason})
    with suppress(ImitationError, OSError), folder.locked():
        if folder.holds_a_run() and folder.read_summary()["status"] in ("finished", "failed"):
            return
        with folder.log.open("a", encoding="utf-8") as log:
            traceback.print_exception(error, file=log)
        if not (folder.holds_a_run() or folder.files_in_the_way(run.config)):
            folder.write_config(run.config)
            facts: Row = {"status": "failed", "error": reason, "overrides": run.overrides}
            facts |= {"seed": run.config.get("seed"), "env_steps": 0, "wall_seconds": 0.0}
            folder.write_summary(facts | dict.fromkeys(("return_mean", "length_mean", "score")))
