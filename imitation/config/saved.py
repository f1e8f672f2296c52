"""Opens the config that a run saved."""

from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from imitation.errors import ImitationError
from imitation.runs.folder import RunFolder


def saved_config(run: Path) -> dict[str, Any]:
    folder = RunFolder(run)
    config = folder.read_config()
    if "id" not in (summary := folder.read_summary()):
        raise ImitationError(f"{run} never started: {summary.get('error')}")
    _import_own_networks(config)
    return config


def _import_own_networks(config: dict[str, Any]) -> None:
    """A stored network is rebuilt by its class's name, which its module makes known."""
    for group in ("policy", "discriminator", "reward_model"):
        module = config[group]["_target_"].rpartition(".")[0]
        if module.partition(".")[0] != "imitation":
            with suppress(ImportError):  # It may not be needed. If it is, loading says so.
                import_module(module)
