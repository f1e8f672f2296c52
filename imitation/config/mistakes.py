"""What Hydra's complaints about overrides mean."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from imitation.config.composition import EXTRAS, known_keys
from imitation.errors import ImitationError, suggestion


@contextmanager
def explaining(arguments: list[str]) -> Iterator[None]:
    try:
        yield
    except (HydraException, OmegaConfBaseException) as error:
        raise explain(error, arguments) from error


def explain(error: Exception, arguments: list[str], own_keys: Iterable[str] = ()) -> ImitationError:
    message = str(error)
    if isinstance(error, MissingConfigException) and error.missing_cfg_file in EXTRAS:
        return ImitationError(
            f"{error.missing_cfg_file} is not installed. Install it with: "
            f"pip install 'imitation-hydra[{EXTRAS[error.missing_cfg_file]}]'"
        )
    if isinstance(error, MissingConfigException) and error.options:
        group, _, option = str(error.missing_cfg_file).rpartition("/")
        return ImitationError(
            f"{group} has no option {option}. {suggestion(option, error.options)}"
        )
    if isinstance(error, OverrideParseException):
        return ImitationError(
            f"Cannot read the argument {error.override}. Write it as key=value, "
            "and quote a value with special characters: \"key='a value'\"."
        )
    if match := re.match(r"Could not override '([^']+)'", message):
        key = match[1]
        if key.startswith("guidance.") and key in known_keys(["guidance=bc"]):
            return ImitationError(f"{key} does nothing without guidance. Add guidance=bc.")
        if key.startswith("env.kwargs."):
            return ImitationError(f"{key} is a new key. Write it with a plus: +{key}=VALUE.")
        return ImitationError(
            f"There is no key {key} here. {_suggest_key(key, [*known_keys(arguments), *own_keys])}"
        )
    if isinstance(error, MissingMandatoryValue):
        return ImitationError(f"{error.full_key} has no value. Give {error.full_key}=VALUE.")
    return ImitationError(" ".join(message.split("\n\n")[0].split()))


def _suggest_key(misspelt: str, keys: list[str]) -> str:
    """From the misspelt key's group, if that exists."""
    group = misspelt.partition(".")[0]
    return suggestion(misspelt, [key for key in keys if key.startswith(f"{group}.")] or keys)
