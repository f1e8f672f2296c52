"""Where the configs are, and how overrides are composed with them."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import yaml
from hydra import compose, initialize_config_dir
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.singleton import Singleton
from hydra.core.utils import JobRuntime
from hydra.errors import HydraException
from hydra.version import VersionBase
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from imitation.data.cores import allowed_cores
from imitation.errors import ImitationError
from imitation.runs.settings import flattened, job_folder

_PACKAGE = Path(__file__).parents[1]
CONF_DIR = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"
VERSION_BASE = "1.3"
TEXT_KEYS = (
    "demos.path",
    "demos.delimiter",
    "env.model",
    "expert",
    "hydra.run.dir",
    "hydra.sweep.dir",
    "init",
    "name",
    "reward_model.answers",
    "reward_model.path",
    "vecnormalize",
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


def _cpus(*taken: object) -> int:
    """Of one job, given its `threads` and its `cores`."""
    return max([1, *(each for each in taken if isinstance(each, int))])


def _workers(*taken: object) -> int:
    """As many jobs as fit on the cores that this process may use."""
    return max(1, allowed_cores() // _cpus(*taken))


# Resolvers are process-wide, and a caller has its own.
OmegaConf.register_new_resolver("imitation.folder_name", _folder_name, replace=True, use_cache=True)
OmegaConf.register_new_resolver("imitation.job_folder", _job_folder, replace=True)
OmegaConf.register_new_resolver("imitation.cpus", _cpus, replace=True)
OmegaConf.register_new_resolver("imitation.workers", _workers, replace=True)


def refuse_clashes(hydra: Any) -> None:
    """Of two files with one name, Hydra would silently read ours."""
    sources = (each for each in hydra.runtime.config_sources if each.schema == "file")
    for folder in {Path(each.path) for each in sources} - {CONF_DIR}:
        for name in (f"{group}/{option}.yaml" for group, option in hydra.runtime.choices.items()):
            ours, theirs = CONF_DIR / name, folder / name
            if ours.is_file() and theirs.is_file() and not theirs.samefile(ours):
                raise ImitationError(f"{theirs} has the name of a shipped option. Rename it.")


def task_overrides(hydra: Any) -> list[str]:
    """As they were typed, with any interpolation left in."""
    overrides: Any = OmegaConf.to_container(hydra.overrides.task, resolve=False)
    return list(overrides)


def resolved(config: DictConfig) -> dict[str, Any]:
    container: Any = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    return dict(container)


@contextmanager
def _own_hydra() -> Iterator[None]:
    """Hydra keeps its state in singletons, which the caller's own Hydra app may be using."""
    singletons, store = Singleton._instances, ConfigStore.instance()
    kinds = (GlobalHydra, HydraConfig, JobRuntime, VersionBase)
    theirs: dict[type, Singleton] = {
        kind: singletons.pop(kind) for kind in kinds if kind in singletons
    }
    # A schema that the caller stored as "config" or "agent/sac" would be merged into ours.
    schemas = {
        name: store.repo.pop(name) for name in ("config.yaml", *_groups()) if name in store.repo
    }
    try:
        initialize_config_dir(str(CONF_DIR), version_base=VERSION_BASE)
        yield
    finally:
        for kind in kinds:
            singletons.pop(kind, None)
        singletons.update(theirs)
        store.repo.update(schemas)


def _groups() -> list[str]:
    return sorted(path.name for path in CONF_DIR.iterdir() if path.name != "hydra")


def compose_job(overrides: list[str]) -> tuple[dict[str, Any], Path]:
    """The config and the folder that `imitate train` would give a job with these overrides."""
    with _own_hydra():
        config = compose("config", overrides, return_hydra_config=True)
        HydraConfig.instance().set_config(config)
        refuse_clashes(config.hydra)
        folder = Path(str(config.hydra.run.dir))
        return resolved(
            OmegaConf.masked_copy(config, [str(k) for k in config if k != "hydra"])
        ), folder


def compose_config(overrides: list[str]) -> dict[str, Any]:
    """The config of one run of such a job."""
    config, _ = compose_job(overrides)
    for key in ("repeats", "objective", "cores"):
        config.pop(key, None)
    return config


def parsed(key: str, text: str) -> object:
    try:
        return OmegaConf.from_dotlist([f"value={text}"])["value"]
    except (yaml.YAMLError, OmegaConfBaseException):
        raise ImitationError(
            f"Cannot read the value of {key}={text}. Check its brackets and quotes."
        ) from None


def holds_value(config: dict[str, Any], overrides: list[str], key: str, text: str) -> bool:
    """Whether key=text changes nothing in a run that has this config and these overrides."""
    with suppress(HydraException, OmegaConfBaseException, ValueError):
        held = OmegaConf.select(OmegaConf.create(config), key, default=NotImplemented)
        # The second is for groups, as when the default option is named.
        return held == parsed(key, text) or (
            compose_config([*overrides, f"{key}={text}"]) == compose_config(overrides)
        )
    return False


def as_text(argument: str, sweeping: bool = False) -> str:
    """Quote a path or a name that Hydra's grammar would refuse or take for something else."""
    key, _, value = argument.partition("=")
    plain = re.fullmatch(r"[A-Za-z0-9_./+-]*", value)
    meant = (len(value) > 1 and value[0] in "'\"") or "${" in value or (sweeping and "," in value)
    if key not in TEXT_KEYS or plain or meant:
        return argument
    return f"{key}={quoted(value)}"


def quoted(value: object) -> str:
    escaped = re.sub(r"(\\*)('|$)", lambda m: m[1] * 2 + ("\\'" if m[2] else ""), str(value))
    return f"'{escaped}'"


def with_preset(argument: str) -> list[str]:
    """Hydra's defaults list cannot depend on the launcher, as the tuned layers do on the agent."""
    group, _, option = argument.partition("=")
    is_plugin = group in PLUGIN_GROUPS and option.isidentifier()
    has_preset = is_plugin and (CONF_DIR / f"{group}_preset" / f"{option}.yaml").is_file()
    return [f"{group}_preset={option}", argument] if has_preset else [argument]


def group_options() -> dict[str, list[str]]:
    """Of the groups that a user chooses from."""
    found = {
        group: sorted(path.stem for path in (CONF_DIR / group).glob("*.yaml"))
        for group in _groups()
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
    with _own_hydra():
        config: Any = OmegaConf.to_container(compose("config", chosen))
    keys = [key for key in flattened(config) if not key.endswith("_target_")]
    return [*keys, *groups, "resume", "hydra.run.dir", "hydra.sweep.dir"]
