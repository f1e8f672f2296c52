"""Applies overrides of the env to a saved run's config, and expands those that are sweeps."""

from copy import deepcopy
from itertools import islice, product
from math import prod
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override

from imitation.config.composition import compose_config
from imitation.config.inputs import Config
from imitation.config.mistakes import explaining
from imitation.errors import ImitationError

MOST_CELLS = 1000
ONLY_IN_TRAINING = ("num_envs", "processes", "training_time_limit", "training_wrappers")


def env_grid(overrides: list[str]) -> list[list[str]]:
    """Each combination of their values, as overrides with one value each."""
    axes = []
    for override in _parsed(overrides):
        if override.is_interval_sweep():
            raise ImitationError(f"{override.input_line} has no steps. List the values, as in 5,7.")
        if not override.is_sweep_override():
            axes.append([str(override.input_line)])
            continue
        values = islice(override.sweep_string_iterator(), MOST_CELLS + 1)
        axes.append([f"{override.get_key_element()}={value}" for value in values])
    refuse_large(prod(map(len, axes)))
    return [list(cell) for cell in product(*axes)]


def swept_keys(arguments: list[str]) -> list[str]:
    """Of a command line that Hydra has accepted, flags and all."""
    overrides = _parsed([each for each in arguments if "=" in each and each[0] != "-"])
    return [each.key_or_group for each in overrides if each.is_sweep_override()]


def refuse_large(cells: int) -> None:
    if not 0 < cells <= MOST_CELLS:
        raise ImitationError(f"A grid has from 1 to {MOST_CELLS:,} cells. List other values.")


def with_env_changes(config: Config, overrides: list[str]) -> Config:
    changed = deepcopy(config)
    for override in sorted(_parsed(overrides), key=lambda each: each.key_or_group != "env"):
        if (key := override.key_or_group) in ("env", "env.task"):  # Presets make the id of these.
            preset = [each for each in overrides if each.startswith(("env=", "env.task="))]
            if not any(each.startswith("env=") for each in preset):
                raise ImitationError("env.task= needs its suite. Add env=metaworld or env=fetch.")
            with explaining(preset):
                changed["env"] = compose_config(preset)["env"]
            continue
        if key.split(".")[1] in ONLY_IN_TRAINING:
            raise ImitationError(f"{key} changes only training, and no evaluation. Leave it out.")
        *path, name = key.split(".")
        section: Any = changed
        for part in path:
            if not isinstance(section := section.setdefault(part, {}), dict):
                raise ImitationError(f"There is no key {key}, since {part} is not a section.")
        if not override.is_delete():
            section[name] = override.value()
        elif section.pop(name, NotImplemented) is NotImplemented:
            raise ImitationError(f"The run has no {key} to remove. Leave out ~{key}.")
    return changed


def _parsed(overrides: list[str]) -> list[Override]:
    with explaining(overrides):
        return OverridesParser.create().parse_overrides(overrides)
