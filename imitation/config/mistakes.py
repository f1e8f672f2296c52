"""What Hydra's complaints about overrides mean."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from imitation.config.composition import EXTRAS, group_options, known_keys
from imitation.errors import ImitationError, suggestion
from imitation.runs.settings import by_key

OPTIONAL_GROUPS = ("experiment", "search")


@contextmanager
def explaining(arguments: list[str], own_keys: Iterable[str] = ()) -> Iterator[None]:
    _refuse_empty_groups(arguments)
    try:
        yield
    except (HydraException, OmegaConfBaseException) as error:
        raise explain(error, arguments, own_keys) from error


def _refuse_empty_groups(arguments: list[str]) -> None:
    """Hydra takes no null, flag or mapping for a group, and our defaults need most groups."""
    groups = group_options()
    for key, argument in by_key(arguments).items():
        if key not in groups:
            continue
        if argument.startswith("~"):
            if key not in OPTIONAL_GROUPS:
                raise ImitationError(f"A run needs {key}. {_choose(key, groups[key])}")
        elif re.search(r"[=,]\s*(null|true|false|\{.*)\s*(,|$)", argument, re.IGNORECASE):
            raise ImitationError(f"{argument} names no option. {_choose(key, groups[key])}")


def _choose(group: str, options: list[str]) -> str:
    if "none" in options:
        return f"To do without, give {group}=none."
    leave = "Leave it out, or choose" if group in OPTIONAL_GROUPS else "Choose"
    return f"{leave} from: {', '.join(options)}."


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
        if key in (keys := [*known_keys(arguments), *own_keys]):
            return ImitationError(
                f"There is no key {key} here, though other options or commands have it. "
                "Leave it out, or choose only options that have it."
            )
        return ImitationError(f"There is no key {key} here. {_suggest_key(key, keys)}")
    if isinstance(error, MissingMandatoryValue):
        return ImitationError(f"{error.full_key} has no value. Give {error.full_key}=VALUE.")
    return ImitationError(" ".join(message.split("\n\n")[0].split()))


def _suggest_key(misspelt: str, keys: list[str]) -> str:
    """From the misspelt key's group, if that exists."""
    group = misspelt.partition(".")[0]
    return suggestion(misspelt, [key for key in keys if key.startswith(f"{group}.")] or keys)
