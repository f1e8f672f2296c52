"""Finds and reads the runs under a folder, finished or not."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from imitation.data.nested import natural_order
from imitation.errors import ImitationError
from imitation.runs.folder import FROM_MEMORY, Row, RunFolder
from imitation.runs.measures import headline
from imitation.runs.settings import by_key, flattened

NEEDED = {"status", "overrides", "score", "return_mean", "env_steps"}


@dataclass(frozen=True, eq=False)
class FoundRun:
    place: str
    """Its folder, from the one that was searched."""
    summary: Row
    config: Row
    """Flat. Empty for a run that was made without Hydra."""
    overrides: dict[str, str]
    evaluations: list[Row]

    @property
    def began(self) -> bool:
        return "id" in self.summary

    @property
    def finished(self) -> bool:
        return self.summary["status"] == "finished" and headline(self.summary) is not None


def read_runs(root: Path) -> list[FoundRun]:
    if not (runs := [_read(path, root) for path in _folders(root)]):
        raise ImitationError(
            f"There are no runs under {root}. Give the folder that `imitate train -m` printed."
        )
    return sorted(runs, key=lambda run: natural_order(run.place))


def _folders(root: Path) -> Iterator[Path]:
    seen = set()
    for folder, below, names in os.walk(root, followlinks=True):
        real, files = Path(folder).resolve(), RunFolder(folder)
        is_run = bool({files.summary.name, files.log.name, files.checkpoint.name} & set(names))
        if is_run and real not in seen:
            yield Path(folder)
        own = ("wandb", "snapshots", "tensorboard") if is_run else ()
        below[:] = [n for n in below if real not in seen and n not in own and not n.startswith(".")]
        seen.add(real)


def _read(path: Path, root: Path) -> FoundRun:
    folder, place = RunFolder(path), path.relative_to(root).as_posix()
    try:
        summary = folder.read_summary()
        if not summary.keys() >= NEEDED:
            raise ImitationError("Its summary.json is not a run's.")
        config = flattened(folder.read_config()) if folder.config.exists() else {}
        if Path(str(config.get("demos.path"))).stem == FROM_MEMORY:
            config["demos.path"] = f"arrays {summary['demos_digest'][:8]}"  # Each run has a copy.
        evaluations = folder.read_metrics(having='"eval/')
    except (ImitationError, OSError, ValueError, AttributeError) as error:
        return FoundRun(place, {"status": "unreadable", "error": str(error)}, {}, {}, [])
    return FoundRun(place, summary, config, by_key(summary["overrides"]), evaluations)
