"""Where the configs are, and what Hydra's complaints about a command line mean."""

import os
import re
import secrets
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hydra import compose, initialize_config_dir
from hydra.errors import MissingConfigException, OverrideParseException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue

from imitation.errors import ImitationError, suggestion
from imitation.runs.settings import flattened, job_folder

_PACKAGE = Path(__file__).parents[1]
CONF_DIR = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"
VERSION_BASE = "1.3"
TEXT_KEYS = (
    "demos.path",
    "demos.delimiter",
    "hydra.run.dir",
    "hydra.sweep.dir",
    "name",
    "reward_model.path",
)
PLUGIN_GROUPS = ("hydra/launcher", "hydra/sweeper")
EXTRAS = {
    "hydra/launcher/joblib": "joblib",
    "hydra/launcher/ray": "ray",
    "hydra/launcher/submitit_local": "submitit",
    "hydra/launcher/submitit_slurm": "submitit",
    "hydra/sweeper/optuna": "optuna",
}


def _folder_name(name: object, fallback: str) -> str:
    """The random part keeps apart runs that start in the same second."""
    safe = re.sub(r"[^\w+.-]+", "_", str(fallback if name is None else name))[:60]
    return f"{safe}-{secrets.token_hex(3)}"


def _job_folder(_root_: DictConfig) -> str:
    return job_folder(task_overrides(_root_.hydra))


def _workers(threads: int) -> int:
    """As many jobs as fit on the cores that this process may use."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return max(1, cores // threads) if isinstance(threads, int) and threads > 0 else 1


OmegaConf.register_new_resolver("folder_name", _folder_name, use_cache=True, replace=True)
OmegaConf.register_new_resolver("job_folder", _job_folder, replace=True)
OmegaConf.register_new_resolver("workers", _workers, replace=True)


def task_overrides(hydra: Any) -> list[str]:
    """As they were typed, with any interpolation left in."""
    overrides: Any = OmegaConf.to_container(hydra.overrides.task, resolve=False)
    return list(overrides)


def resolved(config: DictConfig) -> dict[str, Any]:
    container: Any = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    return dict(container)


def compose_config(overrides: list[str]) -> dict[str, Any]:
    """The config of a run that `imitate train` would make of these overrides."""
    with initialize_config_dir(str(CONF_DIR), version_base=VERSION_BASE):
        config = resolved(compose("config", overrides))
    del config["repeats"]
    return config


def as_text(argument: str, sweeping: bool = False) -> str:
    """Quote a path or a name that Hydra's grammar would refuse or take for something else."""
    key, _, value = argument.partition("=")
    plain = re.fullmatch(r"[A-Za-z0-9_./+-]*", value)
    meant = (len(value) > 1 and value[0] in "'\"") or "${" in value or (sweeping and "," in value)
    if key not in TEXT_KEYS or plain or meant:
        return argument
    escaped = re.sub(r"(\\*)('|$)", lambda m: m[1] * 2 + ("\\'" if m[2] else ""), value)
    return f"{key}='{escaped}'"


def with_preset(argument: str) -> list[str]:
    """Hydra's defaults list cannot depend on the launcher, as the tuned layers do on the agent."""
    group, _, option = argument.partition("=")
    is_plugin = group in PLUGIN_GROUPS and option.isidentifier()
    has_preset = is_plugin and (CONF_DIR / f"{group}_preset" / f"{option}.yaml").is_file()
    return [f"{group}_preset={option}", argument] if has_preset else [argument]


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


def group_options() -> dict[str, list[str]]:
    """Of the groups that a user chooses from."""
    found = {
        group.name: sorted(path.stem for path in group.glob("*.yaml"))
        for group in sorted(CONF_DIR.iterdir())
    }
    found["hydra/launcher"], found["hydra/sweeper"] = ["basic"], ["basic"]
    for plugin in EXTRAS:
        group, _, option = plugin.rpartition("/")
        found[group].append(option)
    return {group: options for group, options in found.items() if options}


def known_keys(arguments: list[str]) -> list[str]:
    """The groups, and the keys of the options that the arguments choose."""
    groups, chosen = group_options(), []
    for argument in arguments:
        group, _, option = argument.partition(",")[0].partition("=")
        if option in groups.get(group, ()) and group not in ("search", *PLUGIN_GROUPS):
            chosen.append(f"{group}={option}")
    with initialize_config_dir(str(CONF_DIR), version_base=VERSION_BASE):
        config: Any = OmegaConf.to_container(compose("config", chosen))
    keys = [key for key in flattened(config) if not key.endswith("_target_")]
    return [*keys, *groups, "resume", "hydra.run.dir", "hydra.sweep.dir"]


def _suggest_key(misspelt: str, keys: list[str]) -> str:
    """From the misspelt key's group, if that exists."""
    group = misspelt.partition(".")[0]
    return suggestion(misspelt, [key for key in keys if key.startswith(f"{group}.")] or keys)
