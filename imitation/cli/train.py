"""imitate train"""

import os
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

import hydra
from hydra.errors import HydraException
from omegaconf import DictConfig
from omegaconf.errors import OmegaConfBaseException

from imitation.cli.composition import CONF_DIR, VERSION_BASE, as_text, explain, with_preset
from imitation.cli.jobs import perform
from imitation.cli.resume import resume
from imitation.cli.sweeps import summarizing
from imitation.errors import ImitationError, suggestion

SWITCHES = (
    *("--help", "--hydra-help", "--version", "--resolve"),
    *("--run", "--multirun", "--shell-completion"),
)
SHORT_SWITCHES = ("-h", "-m", "-sc")
HYDRA_FLAGS = (
    *SWITCHES,
    *("--cfg", "--package", "--info", "--experimental-rerun"),
    *("--config-path", "--config-name", "--config-dir"),
)


def main(arguments: list[str]) -> None:
    if {"-h", "--help"} & set(arguments):
        arguments = [argument for argument in arguments if not argument.startswith("resume=")]
    if any(argument.startswith("resume=") for argument in arguments):
        resume(arguments)
        return
    _refuse_unknown_flags(arguments)
    sweeping, launch = "-m" in arguments or "--multirun" in arguments, uuid.uuid4().hex
    quoted = [each for argument in arguments for each in with_preset(as_text(argument, sweeping))]

    failures: list[Exception] = []

    def job(config: DictConfig) -> float | None:
        try:
            return perform(config, launch)
        except (ImitationError, OmegaConfBaseException) as error:  # Only outside a sweep.
            failures.append(error)  # Raised through Hydra, it would get a second heading.
            return None

    try:
        with _command_line(_overrides_first(quoted)), summarizing(launch):
            hydra.main(str(CONF_DIR), "config", VERSION_BASE)(job)()
        for failure in failures:
            raise failure
    except (HydraException, OmegaConfBaseException) as error:
        raise explain(error, arguments) from error


def _refuse_unknown_flags(arguments: list[str]) -> None:
    """Hydra would answer with its whole usage. It takes any unique start of a flag."""
    for flag in (argument.partition("=")[0] for argument in arguments):
        if flag.startswith("--") and not any(known.startswith(flag) for known in HYDRA_FLAGS):
            raise ImitationError(f"There is no flag {flag}. {suggestion(flag, HYDRA_FLAGS)}")


def _overrides_first(arguments: list[str]) -> list[str]:
    """Hydra's parser refuses a flag that stands between two overrides."""
    overrides: list[str] = []
    flags: list[str] = []
    for previous, argument in pairwise(["", *arguments]):
        after_switch = any(switch.startswith(previous) for switch in SWITCHES + SHORT_SWITCHES)
        is_value = previous.startswith("-") and "=" not in previous and not after_switch
        (flags if argument.startswith("-") or is_value else overrides).append(argument)
    return overrides + flags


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
