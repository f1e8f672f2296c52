"""imitate train"""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig
from omegaconf.errors import OmegaConfBaseException

from imitation.cli.composition import CONF_DIR, VERSION_BASE, as_text, explain, resolved
from imitation.cli.resume import resume
from imitation.errors import ImitationError


def main(arguments: list[str]) -> None:
    if any(argument.startswith("resume=") for argument in arguments):
        resume(arguments)
        return
    sweeping = "-m" in arguments or "--multirun" in arguments
    try:
        with _command_line([as_text(argument, sweeping) for argument in arguments]):
            hydra.main(str(CONF_DIR), "config", VERSION_BASE)(job)()
    except (HydraException, OmegaConfBaseException) as error:
        raise explain(error, arguments) from error
    except OSError as error:
        if error.filename is None:
            raise
        raise ImitationError(
            f"Cannot use {error.filename}: {error.strerror}. Check the path and its permissions."
        ) from error


def job(config: DictConfig) -> float:
    """Returns what a sweeper maximises: the score, or the return where there is none."""
    started, runtime = time.perf_counter(), HydraConfig.get()
    folder = Path(runtime.runtime.output_dir)
    try:
        values = resolved(config)
        from imitation.cli.build import run_job

        summary = run_job(values, folder, list(runtime.overrides.task), started)
    except Exception as error:
        if runtime.mode == RunMode.MULTIRUN:  # Hydra reports one failure, after the last job.
            print(f"failed: {' '.join(runtime.overrides.task)}: {error}", file=sys.stderr)
        raise
    finally:
        with suppress(OSError):
            folder.rmdir()  # Hydra made it. It is empty only if the job was refused.
    return float(summary["return_mean"] if summary["score"] is None else summary["score"])


@contextmanager
def _command_line(arguments: list[str]) -> Iterator[None]:
    """Hydra reads sys.argv, and prints errors itself unless it is asked for them in full."""
    argv, full_error = sys.argv, os.environ.get("HYDRA_FULL_ERROR")
    sys.argv, os.environ["HYDRA_FULL_ERROR"] = ["imitate train", *arguments], "1"
    try:
        yield
    finally:
        sys.argv = argv
        if full_error is None:
            del os.environ["HYDRA_FULL_ERROR"]
