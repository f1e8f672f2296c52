"""Where a run reports as it goes, besides its own folder: the `logger` group."""

from pathlib import Path

from imitation.runs.folder import Row, RunFolder


class Logger:
    """Reports nowhere, which is `logger=local`. Other loggers override what they need."""

    def start(self, folder: RunFolder, summary: Row, config: Row) -> None:
        """Called again, with the same `summary["id"]`, when a run is resumed."""

    def log(self, row: Row) -> None:
        """A row of metrics.jsonl."""

    def video(self, path: Path, env_steps: int) -> None:
        """A clip in the run's folder."""

    def finish(self, summary: Row) -> None:
        """Called however the run ends."""
