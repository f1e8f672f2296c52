"""A run's overrides and config, as names and as flat keys."""

import hashlib
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from typing import Any

from imitation.errors import ImitationError

LONGEST_FOLDER = 120
INCIDENTAL = ("seed", "name", "logger", "schedule", "device", "threads", "compile")
"""Keys in which the runs of one setting may differ."""
TASK_KEYS = (
    "env.id",
    "env.task",
    "env.kwargs",
    "env.wrappers",
    "env.model",
    "env.randomize",
    "env.push",
)
"""Those that say which env it is."""


def by_key(overrides: Iterable[str]) -> dict[str, str]:
    """The last override of each key, whole."""
    return {override.lstrip("+~").partition("=")[0]: override for override in overrides}


def values_by_key(arguments: Iterable[str]) -> dict[str, str]:
    """The last value of each key=value, without its quotes."""
    values = {}
    for argument in arguments:
        key, equals, value = argument.partition("=")
        if not equals:
            raise ImitationError(f"Cannot read the argument {argument}. Write it as key=value.")
        quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "'\""
        values[key] = value[1:-1] if quoted else value
    return values


def refuse_repeats(arguments: Sequence[str]) -> None:
    for first in (each for each in arguments if "=" in each):
        last = by_key(arguments)[next(iter(by_key([first])))]
        if first.partition("=")[2] != last.partition("=")[2]:
            raise ImitationError(f"{first} and {last} set the same key. Give it once.")


def task_of(config: Mapping[str, Any]) -> dict[str, Any]:
    flat = flattened(config).items()
    return {key: value for key, value in flat if key.startswith(TASK_KEYS) and value != []}


def is_incidental(key: str) -> bool:
    return key.partition(".")[0] in INCIDENTAL


def job_folder(overrides: Iterable[str]) -> str:
    """The same in any order, different for different overrides, and valid on any file system."""
    chosen = by_key(overrides)
    seed = [chosen.pop("seed")] if re.fullmatch(r"seed=\d{1,20}", chosen.get("seed", "")) else []
    # Groups come first, so that a name which is cut short still tells the method and the env.
    parts = [chosen[key].lstrip("+") for key in sorted(chosen, key=lambda key: ("." in key, key))]
    plain = [re.sub(r"[^A-Za-z0-9_=.+-]+", "_", part) for part in parts]
    name = ",".join(plain)
    if plain != parts or name != name.lower().strip(".-") or len(name) > LONGEST_FOLDER:
        name = f"{name[:LONGEST_FOLDER].strip('.-')}-{fingerprint(repr(parts))}"
    return ",".join(filter(None, [name, *seed])) or "default"


def fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:10]


def command_line(overrides: Iterable[str]) -> str:
    return shlex.join(["imitate", "train", *overrides])


def flattened(config: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in config.items():
        if isinstance(value, dict):
            flat |= flattened(value, f"{prefix}{key}.")
        elif key != "_partial_":
            flat[f"{prefix}{key}"] = value
    return flat


def with_values(config: dict[str, Any], values: Mapping[str, Any]) -> dict[str, Any]:
    """A copy. Each key is at the top level, or in a section."""
    config = deepcopy(config)
    for key, value in values.items():
        group, _, name = key.rpartition(".")
        (config[group] if group else config)[name] = value
    return config


def differing_keys(*configs: Mapping[str, Any]) -> list[str]:
    """Of flat configs. They are compared as text, under which NaN equals itself."""
    keys = dict.fromkeys(key for config in configs for key in config)
    return [key for key in keys if len({repr(config.get(key)) for config in configs}) > 1]
