"""Opens the config that a run saved."""

from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from imitation.config.inputs import is_robot
from imitation.errors import ImitationError
from imitation.runs.folder import RunFolder


def saved_config(run: Path) -> dict[str, Any]:
    folder = RunFolder(run)
    config = folder.read_config()
    if "id" not in (summary := folder.read_summary()):
        raise ImitationError(f"{run} never started: {summary.get('error')}")
    _import_own_networks(config)
    if is_robot(config):  # Its clips are part of its env.
        find_demos(run, config, summary)
    return config


def find_demos(run: Path, config: dict[str, Any], summary: dict[str, Any]) -> None:
    """The config's path may be relative to another directory, or be another machine's."""
    if config["demos"]["path"] is not None:
        places = [summary["demos_path"], config["demos"]["path"], RunFolder(run).kept_demos()]
        found = (place for place in places if place and Path(place).exists())
        config["demos"]["path"] = str(next(found, summary["demos_path"]))


def _import_own_networks(config: dict[str, Any]) -> None:
    """A stored network is rebuilt by its class's name, which its module makes known."""
    owners = [config[group] for group in ("policy", "discriminator", "reward_model")]
    for keys in (*owners, *config["reward_model"].get("terms", {}).values()):
        module = keys["_target_"].rpartition(".")[0]
        if module.partition(".")[0] != "imitation":
            with suppress(ImportError):  # It may not be needed. If it is, loading says so.
                import_module(module)
