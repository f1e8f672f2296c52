"""imitate train"""

import os
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import hydra
from hydra._internal.utils import get_args_parser
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig
from omegaconf.errors import OmegaConfBaseException

from imitation.cli.jobs import perform
from imitation.cli.sweeps import summarizing
from imitation.config.changes import swept_keys
from imitation.config.composition import (
    CONF_DIR,
    VERSION_BASE,
    as_text,
    with_preset,
)
from imitation.config.mistakes import explaining
from imitation.errors import ImitationError, suggestion
from imitation.jobs.resume import resume


def main(arguments: list[str]) -> None:
    if {"-h", "--help"} & set(arguments):
        arguments = [argument for argument in arguments if not argument.startswith("resume=")]
    if any(argument.startswith("resume=") for argument in arguments):
        resume(arguments)
        return
    sweeping, launch = "-m" in arguments or "--multirun" in arguments, uuid.uuid4().hex
    quoted = [each for argument in arguments for each in with_preset(as_text(argument, sweeping))]

    directory = Path.cwd()
    failures: list[Exception] = []

    def job(config: DictConfig) -> float | None:
        try:
            return perform(config, launch, directory, swept_keys(quoted))
        except (ImitationError, OmegaConfBaseException) as error:
            if HydraConfig.get().mode == RunMode.MULTIRUN:  # Only so does it reach the launcher.
                raise
            failures.append(error)  # Raised through Hydra, it would get a second heading.
            return None

    with explaining(arguments):
        with _command_line(_overrides_first(quoted)), summarizing(launch):
            hydra.main(str(CONF_DIR), "config", VERSION_BASE)(job)()
        for failure in failures:
            raise failure


def _overrides_first(arguments: list[str]) -> list[str]:
    """Hydra would answer an unknown flag, or one between two overrides, with its whole usage."""
    parser = get_args_parser()
    known, unknown = parser.parse_known_intermixed_args(arguments)
    for flag in (each.partition("=")[0] for each in unknown):
        flags = [name for name in parser._option_string_actions if name.startswith("--")]
        raise ImitationError(f"There is no flag {flag}. {suggestion(flag, flags)}")
    return known.overrides + [each for each in arguments if each not in known.overrides]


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
