"""A run that is to be trained."""

import logging
import os
import time
from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from imitation import __version__
from imitation.config.inputs import (
    PERSON,
    Config,
    build_demos,
    build_environment,
    is_robot,
    refuse_wrong_keys,
)
from imitation.data.arguments import Count, Size, Width, checked
from imitation.data.cores import free_cores
from imitation.data.pacing import telling
from imitation.demos.selection import digest_and_checksum
from imitation.envs.functions import EnvFunction
from imitation.envs.pool import Pool
from imitation.envs.rendering import gl_variables
from imitation.errors import ImitationError
from imitation.jobs.inheriting import (
    with_inherited_keys,
    with_suitable_agent,
    with_suitable_envs,
    with_suitable_reward,
)
from imitation.monitoring.console import say
from imitation.motion import RobotEnvironment
from imitation.runs.folder import Row, RunFolder
from imitation.runs.settings import by_key, differing_keys, flattened

log = logging.getLogger(__name__)

ABOUT_THE_LAUNCH = ("repeats", "objective", "search", "cores")
"""Keys that are no part of any one run."""
Cores = Width | Literal["auto"]


@dataclass(frozen=True)
class Job:
    folder: RunFolder
    config: Config
    overrides: list[str]
    make_env: EnvFunction | None = None
    swept: Collection[str] = ()
    """The keys that vary between the jobs of its sweep."""
    chosen: Row | None = None
    """What a recipe has set in the config of a run that has begun."""
    cores: Cores = "auto"

    def train(self, resume: bool = False, quiet: bool = False) -> Row:
        started = time.perf_counter()
        if self.config["expert"] == PERSON:
            os.environ.update(gl_variables())  # MuJoCo reads them as it is imported.
        from imitation.data.resnet_cards import refuse_other_resnet
        from imitation.jobs.build import run_job  # Only now, since these import torch.

        if not resume and (encoder := self.config["env"].get("image_encoder")):
            refuse_other_resnet(str(encoder))
        pool = Pool(free_cores() if self.cores == "auto" else self.cores)
        with telling(log.debug if quiet else say), closing(pool):
            return run_job(self, started, pool, resume, quiet)

    def complete(self, quiet: bool = False) -> tuple[Row, str]:
        """Skip the run if it has finished, resume it if it has begun, and else start it."""
        if not self.folder.holds_a_run():
            return self.train(quiet=quiet), "finished"
        _refuse_changes(self)
        if (summary := self.folder.read_summary())["status"] == "finished":
            return summary, "skipped"
        saved = replace(self, config=self.folder.read_config(), chosen=summary.get("chosen"))
        return saved.train(resume=True, quiet=quiet), "finished"


def jobs_of(folder: Path, config: Config, overrides: list[str]) -> list[Job]:
    """One, or with `repeats` one for each seed."""

    def seeds(seed: Count, repeats: Size) -> range:
        return range(seed, seed + repeats)

    repeats = config.pop("repeats", 1)
    cores = checked_cores(config.pop("cores", "auto"))
    config.pop("objective", None)
    refuse_wrong_keys(config)
    config = with_suitable_agent(with_inherited_keys(config, overrides), overrides)
    config = with_suitable_envs(with_suitable_reward(config, overrides), overrides)
    chosen = seeds(**checked("", seeds, {"seed": config["seed"], "repeats": repeats}))
    overrides = [each for key, each in by_key(overrides).items() if key not in ABOUT_THE_LAUNCH]
    if len(chosen) == 1:
        return [Job(RunFolder(folder), config, overrides, cores=cores)]
    return [
        Job(
            RunFolder(folder / f"seed={seed}"),
            config | {"seed": seed},
            list(by_key([*overrides, f"seed={seed}"]).values()),
            cores=cores,
        )
        for seed in chosen
    ]


def checked_cores(value: object) -> Cores:
    def keys(cores: Cores) -> None: ...

    return checked("", keys, {"cores": value})["cores"]


def _is_of_another_release(summary: Row) -> bool:
    return summary.get("versions", {}).get("imitation-hydra") not in (None, __version__)


def _digest_and_checksum(config: Config) -> tuple[str | None, int | None]:
    if is_robot(config) and isinstance(env := build_environment(config), RobotEnvironment):
        clips = env.demonstrations(build_demos(config))
        return clips.digest, clips.checksum
    return digest_and_checksum(build_demos(config))


def _refuse_changes(job: Job) -> None:
    saved, new = flattened(job.folder.read_config_as_asked()), flattened(job.config)
    fix = "Choose another hydra.sweep.dir (hydra.run.dir without -m), or remove that folder."
    # A key that is newer than the run keeps its old behaviour there, whatever its default is.
    added = saved.keys() - flattened(job.folder.read_config_as_written()).keys()
    given = by_key([*job.overrides, *(summary := job.folder.read_summary())["overrides"]])
    if _is_of_another_release(summary) and set(job.overrides) == set(summary["overrides"]):
        added = saved.keys() | new.keys()  # So does a key whose default has changed since.
    added -= given.keys() & saved.keys() & new.keys()
    for key in (key for key in differing_keys(saved, new) if key not in added):
        raise ImitationError(
            f"{job.folder.path} holds a run with {key}={saved.get(key)}, not {new.get(key)}. {fix}"
        )
    if not job.folder.began_with_demos(*_digest_and_checksum(job.config)):
        raise ImitationError(f"{job.folder.path} holds a run on other demonstrations. {fix}")
