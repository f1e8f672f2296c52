"""One evaluation of a saved run, as it was or under changes, and its folder for a report."""

import logging
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from imitation.config.changes import with_env_changes
from imitation.config.inputs import Config
from imitation.config.saved import saved_config
from imitation.data.files import write_text
from imitation.errors import ImitationError
from imitation.runs.finding import find_runs, listed
from imitation.runs.folder import Row, RunFolder
from imitation.runs.measures import clock_of
from imitation.runs.settings import job_folder, task_of

log = logging.getLogger(__name__)
OF_THE_RUN = (
    *("name", "id", "method", "agent", "reward_model", "seed", "overrides", "expert_closeness"),
    *("env_steps", "updates", "wall_seconds", "demos_digest", "demos_episodes", "chosen"),
)


def saved_runs(text: str) -> list[Path]:
    """The run that `run=` names, or the finished ones in its folders and patterns."""
    if RunFolder(text).summary.exists():
        return [Path(text).expanduser()]
    try:
        found = [RunFolder(path) for path in find_runs(listed(text))]
    except ImitationError as error:
        raise ImitationError(f"run= is not a run's folder. {error}") from None
    finished = []
    for run in (run for run in found if run.summary.exists()):
        if "evaluation" in (summary := run.read_summary()):
            continue
        if summary.get("status") == "finished":
            finished.append(run.path)
        else:
            log.warning("warning: %s has not finished, and is left out.", run.path)
    if not finished:
        raise ImitationError(f"No run in {text} has finished. Give the folder of a single run.")
    return finished


@dataclass(frozen=True)
class Evaluation:
    run: Path
    env_changes: Sequence[str] = ()
    at: int | None = None
    observation_noise: float | None = None
    action_noise: float | None = None
    episodes: int | None = None
    seed: int | None = None

    @cached_property
    def summary(self) -> Row:
        """Of the run."""
        if "evaluation" in (summary := RunFolder(self.run).read_summary()):
            raise ImitationError(f"{self.run} holds an evaluation. Give the folder of its run.")
        return summary

    @cached_property
    def own_config(self) -> Config:
        return saved_config(self.run)

    @cached_property
    def config(self) -> Config:
        return with_env_changes(self.own_config, list(self.env_changes))

    @property
    def is_zero_shot(self) -> bool:
        return task_of(self.config) != task_of(self.own_config)

    @property
    def conditions(self) -> dict[str, float]:
        keys = ("at", "observation_noise", "action_noise")
        return {key: value for key in keys if (value := getattr(self, key)) is not None}

    @property
    def changes(self) -> list[str]:
        return [*self.env_changes, *(f"{key}={value}" for key, value in self.conditions.items())]

    @cached_property
    def step(self) -> int | None:
        """Of the snapshot that is nearest to `at`."""
        if (at := self.at) is None:
            return None
        if not (saved := RunFolder(self.run).snapshot_steps()):
            raise ImitationError(f"{self.run} has no snapshots of its policy. Leave out at=.")
        return min(saved, key=lambda step: abs(step - at))

    @property
    def policy(self) -> Path:
        return self.run if self.step is None else RunFolder(self.run).snapshot(self.step)

    def folder_in(self, out: Path) -> RunFolder:
        """The same evaluation again replaces it."""
        name = f"{job_folder([*self.changes])},{self.summary['id']}"
        folder = RunFolder(out.expanduser() / name)
        is_ours = folder.summary.exists() and "evaluation" in folder.read_summary()
        if not is_ours and any(folder.path.glob("*")):
            raise ImitationError(f"{folder.path} holds something else. Choose another out=.")
        return folder

    def save(self, result: Row, folder: RunFolder) -> None:
        """In the form of a finished run, with the changes under its config's `evaluation`."""
        summary = {key: self.summary[key] for key in OF_THE_RUN if key in self.summary}
        summary["name"] = summary["name"].replace(self.summary["env"], result["env"])
        summary |= {} if self.step is None else {clock_of(summary): self.step}
        options = [f"{k}={v}" for k in ("episodes", "seed") if (v := getattr(self, k)) is not None]
        command = ["imitate", "evaluate", f"run={self.run.absolute()}", *self.changes, *options]
        summary |= dict.fromkeys(("score", "return_mean", "random_return", "reference_return"))
        summary |= result | {"status": "finished", "evaluation": shlex.join(command)}
        summary["overrides"] = [*summary["overrides"], *self.env_changes]
        origin = {"trained_on": repr(task_of(self.own_config))} if self.is_zero_shot else {}
        folder.path.mkdir(parents=True, exist_ok=True)
        folder.write_summary(summary)  # First, as it marks the folder as an evaluation's.
        folder.write_config(self.config | {"evaluation": self.conditions | origin})
        clocks = {key: summary[key] for key in ("env_steps", "updates") if key in summary}
        numbers = {f"eval/{k}": v for k, v in result.items() if not k.endswith(("env", "_return"))}
        write_text(folder.metrics, "")
        folder.append_metrics(clocks | numbers)
