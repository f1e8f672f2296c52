"""Tells of a reward that cannot work while there is still time to stop the run."""

import logging

from imitation.runs.diagnosis import WINDOWS, diagnose_early
from imitation.runs.folder import Row, RunFolder

log = logging.getLogger(__name__)
LEAST_STEPS, LEAST_ROWS = 5000, 2 * WINDOWS  # A reward that learns has had its first turns by then.


class EarlyWarning:
    """It looks once."""

    def __init__(self, folder: RunFolder) -> None:
        self.folder, self.has_looked = folder, False

    def consider(self, summary: Row, env_steps: int) -> None:
        if self.has_looked or env_steps < LEAST_STEPS:
            return
        self.has_looked = len(rows := self.folder.read_metrics()) >= LEAST_ROWS
        for failure in diagnose_early(summary, rows) if self.has_looked else ():
            log.warning("warning: %(message)s", failure)
