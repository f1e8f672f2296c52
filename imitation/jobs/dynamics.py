"""Whether demonstrations are known to come from another env than the one that they score."""

from pathlib import Path

import yaml

from imitation.config.composition import CONF_DIR
from imitation.config.inputs import Config
from imitation.demos.audit.findings import Finding
from imitation.errors import ImitationError, one_line
from imitation.runs.folder import RunFolder
from imitation.runs.settings import differing_keys, task_of


def other_dynamics(config: Config, digest: str) -> Finding | None:
    if (origin := _origin(config, digest)) is None:
        return None
    here, there = task_of(config), task_of(origin)
    if not (keys := differing_keys(here, there)):
        return None
    changes = ", ".join(f"{key}={one_line(here.get(key), 60)}" for key in keys)
    return Finding(
        "other_dynamics",
        "warning",
        f"The demonstrations come from an env without {changes}. Their return is still what "
        "scores 1, though an expert may earn more or less here. Judge this run by its return, "
        "or give a demos.path that was recorded in this env.",
    )


def _origin(config: Config, digest: str) -> Config | None:
    """The preset that they are bundled for, or a reused run that learned from the same ones."""
    if config["demos"]["path"] is None:
        preset = CONF_DIR / "env" / f"{config['demos']['bundled'].partition('_')[0]}.yaml"
        return yaml.safe_load(preset.read_bytes())
    if (path := (config.get("reward_model") or {}).get("path")) is None:
        return None
    source = Path(str(path)).expanduser()
    run = RunFolder(source.parent if source.is_file() else source)
    try:
        return run.read_config() if run.read_summary().get("demos_digest") == digest else None
    except ImitationError:  # A reward's file may have left its run.
        return None
