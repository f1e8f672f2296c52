"""Opens the config that a run saved."""

from pathlib import Path
from typing import Any

from imitation.errors import ImitationError
from imitation.runs.folder import RunFolder


def saved_config(run: Path) -> dict[str, Any]:
    folder = RunFolder(run)
    config = folder.read_config()
    if "id" not in (summary := folder.read_summary()):
        raise ImitationError(f"{run} never started: {summary.get('error')}")
    return config
