"""What a sweep's launcher and its jobs tell each other. Files are all that they always share."""

import json
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from imitation.data.files import write_text
from imitation.data.nested import natural_order
from imitation.errors import ImitationError
from imitation.runs.folder import Row, RunFolder
from imitation.runs.measures import HEADLINES
from imitation.runs.settings import fingerprint


@dataclass(frozen=True)
class Launch:
    """One command's share of a sweep, whose folder may see several."""

    sweep: Path
    id: str

    @property
    def folder(self) -> Path:
        return self.sweep / f".launch-{self.id}"

    def refuse_if_out_of_reach(self) -> None:
        """Slurm's jobs may start after their launcher has gone, and its folder with it."""
        if not any(path.exists() for path in (self.folder, self.sweep / ".submitit")):
            raise ImitationError(
                f"A worker's {self.sweep} is not the launcher's. "
                "Put hydra.sweep.dir on a file system that all nodes share."
            )

    def note(
        self, run: RunFolder, overrides: list[str], status: str, summary: Row | None = None
    ) -> None:
        keys = (*HEADLINES, "score_std", "return_std", "episodes", "success_rate", "error")
        facts = {key: (summary or {}).get(key) for key in keys}
        with suppress(OSError, ImitationError):
            text = json.dumps(
                facts | {"overrides": overrides, "status": status, "path": str(run.path)}
            )
            write_text(self.folder / f"{fingerprint(str(run.path))}.json", text)

    def is_stopping(self) -> bool:
        return (self.folder / "stop").exists()

    def working_on(self, run: RunFolder) -> FileLock:
        """The lock ends with its process, so `stop` never waits for a dead one."""
        return FileLock(self.folder / f"{fingerprint(str(run.path))}.lock")

    def stop(self) -> None:
        """Asks the jobs to stop at their next round, and waits for their checkpoints."""
        (self.folder / "stop").touch()
        for path in self.folder.glob("*.lock"):
            with FileLock(path):
                pass

    def collect(self) -> list[Row]:
        rows = [json.loads(path.read_bytes()) for path in self.folder.glob("*.json")]
        for row in (row for row in rows if row["status"] == "unfinished"):
            _mark_interrupted(RunFolder(row["path"]))
        shutil.rmtree(self.folder, ignore_errors=True)
        return sorted(rows, key=lambda row: natural_order(" ".join(row["overrides"])))


def _mark_interrupted(run: RunFolder) -> None:
    """A worker that was killed could not. One that still works holds its run's lock."""
    with suppress(ImitationError, OSError):
        if run.read_summary()["status"] == "running":
            with run.locked():
                if (summary := run.read_summary())["status"] == "running":
                    run.write_summary(summary | {"status": "interrupted"})
