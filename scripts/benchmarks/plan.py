"""Makes the settings of a section: a cell of a table, with a job for each seed."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from benchmarks.jobs import Job, Result
from imitation import Episode, ImitationError, load_demos
from imitation.demos.episodes import digest
from imitation.demos.native import save_demos
from imitation.demos.selection import BUNDLED
from imitation.runs.settings import by_key

DRIVERS = Path(__file__).parent / "drivers"
IMITATE = (sys.executable, "-m", "imitation.cli")
DEMOS = "demos.npz"
ENV_IDS = {
    "hopper": "Hopper-v5",
    "walker2d": "Walker2d-v5",
    "halfcheetah": "HalfCheetah-v5",
    "ant": "Ant-v5",
    "swimmer": "Swimmer-v5",
    "bipedalwalker": "BipedalWalker-v3",
    "lunarlander": "LunarLanderContinuous-v3",
    "mountaincar": "MountainCarContinuous-v0",
}
VARYING_START = "lunarlander"  # One episode does not show the task, so it gets them all.
FIRST_SEED = 300  # Tuning used seeds below this.
MANY = 5  # Seeds of the main table.
FEW = 3  # Seeds of a control, and of the sections that support the main one.
GUIDED, UNGUIDED, PEER = "gail+proximity+bc", "gail", "imitation 1.0.1"
FINAL_EVALUATION = ["schedule.evaluate_every=1e9", "schedule.episodes=1"]


@dataclass(frozen=True)
class Setting:
    row: str
    column: str
    jobs: list[Job]

    def results(self) -> list[Result]:
        return [result for job in self.jobs if (result := job.result())]

    @property
    def run(self) -> str:
        """For a later command: the folder of the job with the same seed."""
        return f"{self.jobs[0].folder.parent}/{{seed}}"

    def alone(self) -> "Setting":
        """With every core. Any other job is held to one, and `cores=auto` sees that."""
        return replace(self, jobs=[replace(job, alone=True) for job in self.jobs])

    def after(self, earlier: "Setting | Job") -> "Setting":
        """Each seed waits for the same seed of an earlier setting, or all for one job."""
        others = earlier.jobs if isinstance(earlier, Setting) else [earlier] * len(self.jobs)
        pairs = zip(self.jobs, others[: len(self.jobs)], strict=True)
        return replace(self, jobs=[replace(job, after=other) for job, other in pairs])


@dataclass(frozen=True)
class Plan:
    out: Path
    demos: Path
    episode: int
    extra: Path | None
    most_seeds: int | None
    overrides: Sequence[str]
    motion: Path | None = None

    @cached_property
    def episodes(self) -> dict[str, Path]:
        """For each env that has a file, a file of the one episode to imitate."""
        paths = {}
        for env in ENV_IDS:
            source = self.demos / f"{env}.npz"
            # The bundled file of that name is of the discrete MountainCar.
            if source.exists() and not source.samefile(BUNDLED / "mountaincar.npz"):
                if not 1 <= self.episode <= len(episodes := load_demos(source)):
                    raise ImitationError(
                        f"{source} has {len(episodes)} episodes. Change --episode."
                    )
                shown = episodes if env == VARYING_START else [episodes[self.episode - 1]]
                paths[env] = self.saved(env, shown)
        if not paths:
            raise ImitationError(
                f"{self.demos} has no ENV.npz for {', '.join(ENV_IDS)}. Change --demos."
            )
        return paths

    def train(self, row: str, column: str, overrides: list[str], seeds: int) -> Setting:
        chosen = [*by_key([*overrides, *self.overrides]).values()]  # A later key wins.
        if "agent=bc" in chosen:  # It takes no env steps, whatever is set for every run.
            chosen = [each for each in chosen if not each.startswith("steps=")]
        command = [*IMITATE, "train", *chosen, "seed={seed}", "hydra.run.dir=."]
        return self.setting(row, column, command, seeds)

    def setting(
        self,
        row: str,
        column: str,
        command: Sequence[object],
        seeds: int,
        prepare: Callable[[], None] | None = None,
    ) -> Setting:
        folder = self.out / "runs" / f"{row}/{column}".replace(",", "").replace(" ", "-")
        jobs = []
        for seed in map(str, range(FIRST_SEED, FIRST_SEED + min(seeds, self.most_seeds or seeds))):
            arguments = tuple(str(part).replace("{seed}", seed) for part in command)
            jobs.append(Job(folder / seed, arguments, prepare))
        return Setting(row, column, jobs)

    def saved(self, name: str, episodes: list[Episode]) -> Path:
        """Named by its content, so results from other demonstrations are never reused."""
        path = self.out / "demos" / f"{name}-{digest(episodes)[:8]}.npz"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            save_demos(path, episodes)
        return path


def recording(expert: Setting, episodes: int) -> Job:
    (trained,) = expert.jobs
    command = (*IMITATE, "record", f"run={trained.folder}", f"episodes={episodes}", f"out={DEMOS}")
    return Job(trained.folder.parents[1] / "demos" / trained.folder.name, command, after=trained)
