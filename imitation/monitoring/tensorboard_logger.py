"""TensorBoard."""

from typing import Any

from imitation.errors import import_extra
from imitation.monitoring.loggers import Logger
from imitation.runs.folder import Row, RunFolder
from imitation.runs.measures import clock_of


class TensorBoardLogger(Logger):
    def __init__(self) -> None:
        import_extra("tensorboard", "tensorboard", "logger=tensorboard")
        self._writer: Any = None

    def start(self, folder: RunFolder, summary: Row, config: Row) -> None:
        from torch.utils.tensorboard import SummaryWriter

        # Hides what a killed run logged after its checkpoint, and is about to log again.
        purged = now + 1 if (now := summary[clock_of(summary)]) else 0
        self._writer = SummaryWriter(folder.path / "tensorboard", purge_step=purged, flush_secs=10)

    def log(self, row: Row) -> None:
        for key, value in row.items():
            if value is not None and key not in ("env_steps", clock_of(row)):
                self._writer.add_scalar(key, value, row[clock_of(row)])

    def finish(self, summary: Row) -> None:
        if self._writer is not None:
            self._writer.close()
