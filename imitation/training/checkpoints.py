"""A run keeps its last two checkpoints, so that a damaged one costs only its own steps."""

import logging
from pathlib import Path
from typing import Any

from imitation.data.files import writing
from imitation.data.storage import CHECKPOINT
from imitation.errors import DamagedFileError, ImitationError
from imitation.runs.folder import RunFolder

log = logging.getLogger(__name__)


def load_checkpoint(folder: RunFolder) -> dict[str, Any] | None:
    """The newest that is whole. None if the run has written none yet."""
    damaged = []
    for path in filter(Path.exists, (folder.checkpoint, folder.previous_checkpoint)):
        try:
            content = CHECKPOINT.load(path)
        except DamagedFileError:
            damaged.append(path.name)
            continue
        if damaged:
            log.warning("%s is damaged. The run goes on from the checkpoint before it.", *damaged)
            with writing(folder.checkpoint):  # Or the next save would keep it for the good one.
                folder.checkpoint.replace(folder.checkpoint.with_suffix(".damaged"))
        return content
    if damaged:
        raise ImitationError(
            f"Every checkpoint in {folder.path} is damaged: {' and '.join(damaged)}. "
            "Copy the run again, or remove them to train it from the beginning."
        )
    return None
