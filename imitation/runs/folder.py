"""A run's folder: its files, and the lock that gives it to one process at a time."""

import json
import math
import os
import shlex
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock, Timeout

from imitation.data.files import remove_unfinished, replacing, write_text, writing
from imitation.errors import ImitationError
from imitation.runs.measures import clock_of
from imitation.runs.settings import with_values
from imitation.runs.upgrade import upgraded

VERSION = 1
LARGEST_KEPT_DEMOS = 20e6  # Bytes. A sweep keeps a copy a run.
FROM_MEMORY = "from_memory"  # The stem of the file that keeps demonstrations which had none.
Row = dict[str, Any]


class RunFolder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser()
        self.config = self.path / "config.yaml"
        self.metrics = self.path / "metrics.jsonl"
        self.summary = self.path / "summary.json"
        self.curve = self.path / "curve.png"
        self.log = self.path / "train.log"
        self.policy = self.path / "policy.safetensors"
        self.reward = self.path / "reward.safetensors"
        self.unshaped_reward = self.path / "unshaped_reward.safetensors"
        self.snapshots = self.path / "snapshots"
        self.videos = self.path / "videos"
        self.checkpoint = self.path / "checkpoint.safetensors"
        self.previous_checkpoint = self.path / "previous_checkpoint.safetensors"
        self.demos = self.path / "demos"
        self.takes = self.path / "takes"
        self.expert = self.path / "kept_expert"
        self.expert_policy = self.expert / "policy.safetensors"
        self.expert_zip = self.expert / "model.zip"

    @property
    def resume_argument(self) -> str:
        return shlex.quote(f"resume={self.path}")

    @classmethod
    def of_policy(cls, path: str | Path) -> "RunFolder | None":
        """The run at this path, or the one that this policy file or snapshot lies in."""
        path = Path(path).expanduser()
        folder = path.parent if path.is_file() else path
        run = cls(folder.parent if folder.name == "snapshots" else folder)
        return run if run.summary.is_file() else None

    def snapshot(self, env_steps: int) -> Path:
        """The policy as it was at a checkpoint."""
        return self.snapshots / f"{env_steps}.safetensors"

    def snapshot_steps(self) -> list[int]:
        names = (path.stem for path in self.snapshots.glob("*.safetensors"))
        return sorted(int(name) for name in names if name.isdecimal())

    def keep_demos(self, path: Path) -> None:
        """A copy of a small file, so that the run resumes wherever it is taken."""
        copy = self.demos / path.name
        if path.is_file() and path.stat().st_size <= LARGEST_KEPT_DEMOS and not copy.exists():
            with writing(self.demos):
                self.demos.mkdir(exist_ok=True)
            with replacing(copy) as temporary:
                shutil.copyfile(path, temporary)

    def kept_demos(self) -> Path | None:
        """By its name if possible, since the folder may also hold files of the user's."""
        name = Path(self.read_summary().get("demos_path") or "").name
        files = [p for p in self.demos.glob("*") if p.is_file() and p.suffix != ".partial"]
        return min(files, key=lambda path: (path.name != name, path), default=None)

    def keeps_an_expert(self) -> bool:
        return self.expert_policy.exists() or self.expert_zip.exists()

    def began_with_demos(self, digest: str | None, checksum: int | None) -> bool:
        summary = self.read_summary()
        return (digest, checksum) == (summary["demos_digest"], summary["demos_checksum"])

    def remove_unfinished_files(self) -> None:
        for folder in (self.path, self.snapshots, self.demos, self.videos):
            remove_unfinished(folder)

    def holds_a_run(self) -> bool:
        return self.has_begun() and not self._crashed_at_the_start()

    def _crashed_at_the_start(self) -> bool:
        """Before it logged or saved any progress, as a method that is being written does."""
        if not self.summary.exists() or self.read_summary().get("status") != "failed":
            return False
        logged = (row[clock_of(row)] for row in self.read_metrics())
        return not any(self.snapshot_steps()) and not any(logged)

    def has_begun(self) -> bool:
        """A job that was refused leaves a summary with no `id`, and nothing worth keeping."""
        if self.checkpoint.exists() or self.policy.exists():
            return True
        return self.summary.exists() and "id" in self.read_summary()

    def files_in_the_way(self, config: Row | None) -> list[Path]:
        """Someone else's, under the names that a run with this config would write."""
        if self.summary.exists() and "format_version" in self.read_summary():
            return []
        # A run that was killed as it began leaves these, and writing them again loses nothing.
        harmless = {self.config: _as_yaml(config or {}).encode()}
        written = [self.config, self.metrics, self.summary, self.curve, self.previous_checkpoint]
        written += (self.reward, self.unshaped_reward)
        written += map(self.snapshot, self.snapshot_steps())
        return [p for p in written if p.is_file() and p.read_bytes() != harmless.get(p, b"")]

    def make_room(self, config: Row | None) -> None:
        """For a new run. What an earlier one left as it crashed at the start is removed."""
        self.refuse_if_used(config)
        if not self.has_begun():
            return
        left = [self.checkpoint, self.previous_checkpoint, self.policy, self.snapshot(0)]
        with writing(self.path):
            for path in (*left, self.reward, self.unshaped_reward, self.curve):
                path.unlink(missing_ok=True)

    def refuse_if_used(self, config: Row | None) -> None:
        if self.holds_a_run():
            raise ImitationError(
                f"{self.path} already holds a run. Continue it with {self.resume_argument}, "
                "or choose another hydra.run.dir (hydra.sweep.dir in a sweep)."
            )
        for path in self.files_in_the_way(config):
            raise ImitationError(
                f"A run in {self.path} would overwrite {path.name}. Choose another hydra.run.dir."
            )

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The operating system holds the lock, so it dies with its process."""
        lock = FileLock(self.path / ".lock", timeout=0)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            raise ImitationError(
                f"Another process is training in {self.path}. Stop it, or choose another folder."
            ) from None
        except OSError as error:
            raise ImitationError(
                f"Cannot write in {self.path}: {error.strerror}. "
                "Check its permissions and free space, or choose another folder."
            ) from error
        try:
            yield
        finally:
            lock.release()

    def write_summary(self, summary: Row) -> None:
        content = _without_nan({"format_version": VERSION, **summary})
        write_text(self.summary, json.dumps(content, indent=2) + "\n")

    def read_summary(self) -> Row:
        try:
            summary: Row = json.loads(self.summary.read_text(encoding="utf-8"))
        except (OSError, ValueError) as error:
            raise ImitationError(
                f"{self.path} is not a run's folder: it has no readable summary.json. "
                "Give the folder that `imitate train` printed."
            ) from error
        if summary.get("format_version", VERSION) > VERSION:
            raise ImitationError(
                f"{self.path} has run format {summary['format_version']}, and this release "
                f"reads up to {VERSION}. Upgrade imitation-hydra."
            )
        return summary

    def write_config(self, config: Row) -> None:
        write_text(self.config, _as_yaml(config))

    def read_config(self) -> Row:
        """With the keys that were added since it was written."""
        return upgraded(self.read_config_as_written())

    def read_config_as_asked(self) -> Row:
        """As it was before the recipe completed it, which is how two runs' settings compare."""
        chosen = self.read_summary().get("chosen", {})
        return with_values(self.read_config(), {key: chosen[key]["asked"] for key in chosen})

    def read_config_as_written(self) -> Row:
        loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)  # The first is ten times faster.
        try:
            config = yaml.load(self.config.read_text(encoding="utf-8"), loader)
        except (OSError, ValueError, yaml.YAMLError):
            config = None
        if not isinstance(config, dict):
            raise ImitationError(
                f"{self.path} is not a run's folder: it has no readable config.yaml. "
                "Give the folder that `imitate train` printed."
            )
        return config

    def append_metrics(self, row: Row) -> None:
        with writing(self.metrics), self.metrics.open("a", encoding="utf-8") as file:
            file.write(json.dumps(_without_nan(row)) + "\n")

    def read_metrics(self) -> list[Row]:
        """Whole rows only: a running or killed process may have left half of one."""
        rows = []
        for line in self._metrics_bytes().split(b"\n")[:-1]:
            with suppress(ValueError):
                rows.append(json.loads(line))
        return rows

    def _metrics_bytes(self) -> bytes:
        return self.metrics.read_bytes() if self.metrics.is_file() else b""

    def sync_metrics(self) -> int:
        """Put the rows on disk, and return their size for a checkpoint to remember."""
        with writing(self.metrics), self.metrics.open("ab") as file:
            os.fsync(file.fileno())
            return file.tell()

    def rewind_metrics(self, size: int) -> None:
        """Drop the rows that a resumed run is about to write again, and half of one."""
        with writing(self.metrics), self.metrics.open("ab") as file:
            file.truncate(self._metrics_bytes().rfind(b"\n", 0, size) + 1)


def _as_yaml(config: Row) -> str:
    return yaml.dump(config, Dumper=getattr(yaml, "CSafeDumper", yaml.SafeDumper), sort_keys=False)


def _without_nan(row: Row) -> Row:
    """JSON has no NaN."""
    return {
        key: None if isinstance(value, float) and not math.isfinite(value) else value
        for key, value in row.items()
    }
