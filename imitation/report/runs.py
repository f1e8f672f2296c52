"""Reads runs, finished or not."""

import os
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from imitation.errors import ImitationError
from imitation.runs.finding import Places, find_runs
from imitation.runs.folder import FROM_MEMORY, Row, RunFolder
from imitation.runs.measures import clock_of, evaluations, headline
from imitation.runs.settings import by_key, flattened

NEEDED = {"status", "overrides", "score", "return_mean", "env_steps"}


@dataclass(frozen=True, eq=False)
class FoundRun:
    place: str
    """Its folder, from the one that all runs share."""
    summary: Row
    config: Row
    """Flat. Empty for a run that was made without Hydra."""
    overrides: dict[str, str]
    rows: list[Row]

    @property
    def began(self) -> bool:
        return "id" in self.summary

    @property
    def finished(self) -> bool:
        return self.summary["status"] == "finished" and headline(self.summary) is not None

    def points(self, metric: str) -> list[Row]:
        """The rows that have it. Those of an evaluation lose their `eval/`."""
        logged = (row for row in self.rows if row.get(metric) is not None)
        return evaluations(self.rows, metric) or list(logged)

    def final(self, metric: str) -> float | None:
        """The summary's, or else the last that was logged."""
        last = self.summary if metric in self.summary else [{}, *self.points(metric)][-1]
        return value if isinstance(value := last.get(metric), int | float) else None

    def value(self, key: str) -> object:
        """Of a config key, a group or an entry of the summary."""
        if key in self.config:
            return self.config[key]
        if key in self.overrides:
            return self.overrides[key].partition("=")[2]
        return self.summary.get(key)

    def without(self, keys: Collection[str]) -> "FoundRun":
        """As if it differed from no other run in these."""
        config = {key: value for key, value in self.config.items() if key not in keys}
        overrides = {key: value for key, value in self.overrides.items() if key not in keys}
        return replace(self, config=config, overrides=overrides)


def read_runs(places: Places) -> list[FoundRun]:
    paths = [path.absolute() for path in find_runs(places)]
    root = Path(os.path.commonpath([path.parent for path in paths]))
    return [_read(path, path.relative_to(root).as_posix()) for path in paths]


def _read(path: Path, place: str) -> FoundRun:
    folder = RunFolder(path)
    try:
        summary = folder.read_summary()
        if not summary.keys() >= NEEDED:
            raise ImitationError("Its summary.json is not a run's.")
        config = flattened(folder.read_config_as_asked()) if folder.config.exists() else {}
        if Path(str(config.get("demos.path"))).stem == FROM_MEMORY:
            config["demos.path"] = f"arrays {summary['demos_digest'][:8]}"  # Each run has a copy.
        rows = folder.read_metrics()
        if rows and "eval/kept_step" in rows[-1] and summary["status"] != "finished":
            # It was cut off after its final evaluation, so nothing of its result is missing.
            result = {k.removeprefix("eval/"): v for k, v in rows[-1].items() if "eval/" in k}
            clock = clock_of(rows[-1])
            summary |= result | {"status": "finished", clock: rows[-1][clock]}
        _count_episodes(summary, config, rows)
    except (ImitationError, OSError, ValueError, AttributeError) as error:
        return FoundRun(place, {"status": "unreadable", "error": str(error)}, {}, {}, [])
    return FoundRun(place, summary, config, by_key(summary["overrides"]), rows)


def _count_episodes(summary: Row, config: Row, rows: list[Row]) -> None:
    """Release 1.0 did not log how many an evaluation played."""
    played = [row for row in rows if row.get("eval/return_mean") is not None]
    for row in played:
        is_final = row is played[-1] and summary["status"] == "finished"
        row.setdefault("eval/episodes", config.get(f"schedule.{'final_' * is_final}episodes"))
    if played:
        summary.setdefault("episodes", played[-1]["eval/episodes"])
