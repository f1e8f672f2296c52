"""Opens the config that a run saved."""

from pathlib import Path
from typing import Any

import yaml

from imitation.errors import ImitationError
from imitation.training.folder import RunFolder


def saved_config(run: Path) -> dict[str, Any]:
    try:
        config = yaml.safe_load(RunFolder(run).config.read_text(encoding="utf-8"))
    except (OSError, yaml.YAMLError):
        config = None
    if not isinstance(config, dict):
        raise ImitationError(
            f"{run} is not a run's folder: it has no readable config.yaml. "
            "Give the folder that `imitate train` printed."
        )
    return config
