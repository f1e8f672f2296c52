"""The step from a resolved config to objects."""

from collections.abc import Collection
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from imitation.config.inputs import (
    FACTORY_GROUPS,
    Config,
    build_demos,
    build_env_or_none,
    factory,
    section,
)
from imitation.data.arguments import checked, construct
from imitation.data.spaces import Spaces
from imitation.envs.functions import EnvFunction
from imitation.errors import ImitationError, MissingDemosError
from imitation.jobs.dynamics import other_dynamics
from imitation.jobs.filming import film
from imitation.jobs.same_expert import bind_to_expert, expert_of
from imitation.nets.adoption import read_policy
from imitation.runs.folder import RunFolder
from imitation.runs.settings import by_key, command_line
from imitation.training import NestedAlgorithm, Schedule, train
from imitation.training.repeatability import repeatable


def build_algorithm(
    config: Config,
    make_env: EnvFunction | None = None,
    folder: Path | None = None,
    resumed: RunFolder | None = None,
    **own: Any,
) -> NestedAlgorithm:
    plain = {key: config[key] for key in ("steps", "keep", "seed", "device", "compile")}
    plain["init"] = None if config["init"] is None else str(config["init"])
    return NestedAlgorithm(
        **checked("", NestedAlgorithm, plain),
        env=(env := build_env_or_none(config, make_env)),
        expert=expert_of(config, env, resumed),
        folder=folder,
        began_with=_spaces_of(resumed),
        demos=build_demos(config),
        **{group: factory(group, config) for group in FACTORY_GROUPS} | own,
    )


def _spaces_of(run: RunFolder | None) -> Spaces | None:
    """A later release may see other bounds or rotations in the same demonstrations."""
    with suppress(ImitationError):  # The checkpoint alone is enough to go on from.
        return read_policy(run.policy).spaces if run and run.checkpoint.exists() else None
    return None


def run_job(
    config: Config,
    folder: Path,
    overrides: list[str],
    started: float,
    resume: bool = False,
    quiet: bool = False,
    make_env: EnvFunction | None = None,
    swept: Collection[str] = (),
) -> dict[str, Any]:
    name = None if config["name"] is None else str(config["name"])
    settings = checked("", train, {"threads": config["threads"], "name": name})
    schedule = construct(
        "schedule", partial(Schedule, **section(config, "schedule", "evaluate_every"))
    )
    logger = construct("logger", factory("logger", config))
    # Its checkpoint replaces the policy that a run started from, which may be gone by now.
    own = RunFolder(folder)
    start = {"init": own.policy} if resume and config["init"] and own.checkpoint.exists() else {}
    try:
        with repeatable(settings["threads"]):  # Spectral norm already sums as it is built.
            algorithm = build_algorithm(config | start, make_env, folder, own if resume else None)
    except MissingDemosError as error:
        env = [each for key, each in by_key(overrides).items() if key.partition(".")[0] == "env"]
        expert = command_line([*env, "reward_model=env", "hydra.run.dir=outputs/expert"])
        record = "imitate record run=outputs/expert out=demos.npz"
        raise ImitationError(f"{error} To make some: `{expert}`, then `{record}`.") from error
    bind_to_expert(algorithm, own, config, resume)
    shown = algorithm.task.environment and algorithm.task.demonstrations
    is_told = shown and any(each.code == "other_dynamics" for each in shown.audit.findings)
    if shown and not is_told and (finding := other_dynamics(config, shown.digest)):
        shown.audit.findings.append(finding)
    return train(
        algorithm,
        folder,
        schedule=schedule,
        logger=logger,
        resume=resume,
        config=config,
        overrides=overrides,
        started=started,
        quiet=quiet,
        film=partial(film, folder),
        swept=swept,
        **settings,
    )
