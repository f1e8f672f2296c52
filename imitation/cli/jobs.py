"""What Hydra calls for each job, in whichever process its launcher chose."""

import sys
import traceback
from contextlib import chdir, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig
from omegaconf.errors import OmegaConfBaseException

from imitation.cli.launches import Launch
from imitation.cli.sweeps import SweepStart, has_workers
from imitation.config.composition import refuse_clashes, resolved, task_overrides
from imitation.config.mistakes import explain
from imitation.errors import ImitationError, suggestion
from imitation.jobs.job import Job, jobs_of
from imitation.runs.folder import Row, RunFolder
from imitation.runs.measures import LOWER_IS_BETTER, usual_objective


def perform(config: DictConfig, launch_id: str, directory: Path, swept: list[str]) -> float | None:
    """Returns what a sweeper maximises: the mean of `objective`. None if the job failed.

    `directory` is where the command was given, and so where its relative paths start.
    """
    hydra = HydraConfig.get()
    folder, overrides = Path(hydra.runtime.output_dir), task_overrides(hydra)
    refuse_clashes(hydra)
    if hydra.mode != RunMode.MULTIRUN:
        _alone(folder, config, overrides)
        return None
    launch = Launch(Path(hydra.sweep.dir), launch_id)
    launch.refuse_if_out_of_reach()
    run_job = _on_worker if has_workers(hydra) else _in_sweep
    quiet = hydra.runtime.choices["hydra/launcher"] != "basic"  # Jobs share a terminal, and cores.
    with chdir(directory) if directory.is_dir() and not hydra.job.chdir else nullcontext():
        try:
            varied = [*swept, *(hydra.sweeper.get("params") or ())]
            jobs = [
                replace(job, swept=varied, cores=1 if quiet and job.cores == "auto" else job.cores)
                for job in jobs_of(folder, resolved(config), overrides)
            ]
        except (ImitationError, OmegaConfBaseException) as error:
            _note_failure(Job(RunFolder(folder), {}, overrides), error, launch)
            return None
        summaries = [summary for job in jobs if (summary := run_job(job, launch, quiet))]
    return _objective(summaries, config.get("objective")) if len(summaries) == len(jobs) else None


def _alone(folder: Path, config: DictConfig, overrides: list[str]) -> None:
    try:
        jobs = jobs_of(folder, resolved(config), overrides)
        if len(jobs) == 1:
            jobs[0].train()
        elif skipped := [job.complete()[1] for job in jobs].count("skipped"):
            print(f"{skipped} of the {len(jobs)} seeds in {folder} had already finished.")
    finally:
        if SweepStart.made_the_folder:
            with suppress(OSError):
                folder.rmdir()  # It is empty only if the job was refused.


def _objective(summaries: list[Row], chosen: str | None) -> float | None:
    if (key := chosen or usual_objective(summaries[0])) is None:
        return None
    if not all(isinstance(summary.get(key), int | float) for summary in summaries):
        numbers = [name for name, value in summaries[0].items() if isinstance(value, float)]
        raise ImitationError(f"No run has a number for objective={key}. {suggestion(key, numbers)}")
    return fmean(summary[key] for summary in summaries) * (-1 if key in LOWER_IS_BETTER else 1)


def _on_worker(job: Job, launch: Launch, quiet: bool) -> Row | None:
    """A worker that raised would make its launcher kill the others before their checkpoints."""
    from imitation.training.signals import stopping_when

    with (
        launch.working_on(job.folder),
        stopping_when(launch.is_stopping),
        suppress(KeyboardInterrupt),
    ):
        return None if launch.is_stopping() else _in_sweep(job, launch, quiet)
    return None


def _in_sweep(job: Job, launch: Launch, quiet: bool) -> Row | None:
    launch.note(job.folder, job.overrides, "unfinished")
    try:
        summary, outcome = job.complete(quiet)
    except Exception as error:
        _note_failure(job, error, launch)
        return None
    launch.note(job.folder, job.overrides, outcome, summary)
    return summary


def _note_failure(job: Job, error: Exception, launch: Launch) -> None:
    """A run that began has recorded its own failure, or is another's and must stay as it is."""
    folder, reason = job.folder, f"{type(error).__name__}: {error}"
    if isinstance(error, ImitationError | OmegaConfBaseException):
        reason = str(error if isinstance(error, ImitationError) else explain(error, job.overrides))
    print(f"failed: {' '.join(job.overrides)}: {reason}", file=sys.stderr)
    launch.note(folder, job.overrides, "failed", {"error": reason})
    with suppress(ImitationError, OSError), folder.locked():
        if folder.has_begun() and folder.read_summary()["status"] in ("finished", "failed"):
            return
        with folder.log.open("a", encoding="utf-8") as log:
            traceback.print_exception(error, file=log)
        if not (folder.has_begun() or folder.files_in_the_way(job.config)):
            folder.write_config(job.config)
            facts: Row = {"status": "failed", "error": reason, "overrides": job.overrides}
            facts |= {"seed": job.config.get("seed"), "env_steps": 0, "wall_seconds": 0.0}
            folder.write_summary(facts | dict.fromkeys(("return_mean", "length_mean", "score")))
