"""The step from a resolved config to objects."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

from imitation.agents import Agent
from imitation.agents.wrappers.residual import Residual
from imitation.config.inputs import (
    FACTORY_GROUPS,
    PERSON,
    Config,
    build_demos,
    build_env_or_none,
    factory,
    section,
)
from imitation.data.arguments import Positive, Weight, checked, construct
from imitation.data.spaces import Spaces
from imitation.envs import Environment
from imitation.envs.functions import EnvFunction
from imitation.envs.pool import Pool
from imitation.errors import ImitationError, MissingDemosError
from imitation.experts.person.keys import person_keys
from imitation.jobs.completing import (
    FOR_A_GOAL,
    Factories,
    drafted,
    reward_for_a_goal,
    success_keys,
)
from imitation.jobs.dynamics import other_dynamics
from imitation.jobs.filming import film
from imitation.jobs.job import Job
from imitation.jobs.same_expert import bind_to_expert, expert_of
from imitation.jobs.taking_over import TakingOver
from imitation.nets.adoption import read_policy
from imitation.protocols import Context
from imitation.rewards.assembly import assemble
from imitation.runs.folder import Row, RunFolder
from imitation.runs.settings import by_key, command_line, with_values
from imitation.task.task import Earlier, Task
from imitation.training import NestedAlgorithm
from imitation.training.devices import resolve_device
from imitation.training.refitting import refitted
from imitation.training.repeatability import repeatable
from imitation.training.running import train
from imitation.training.schedule import Schedule, SelectionKeys


class Built(NamedTuple):
    algorithm: NestedAlgorithm
    config: Config
    """Complete: it leaves nothing to a recipe."""
    recipe: str
    chosen: dict[str, Row]
    """For each key that the recipe set: the value that it was `asked` with, and `why`."""


def build(
    config: Config,
    make_env: EnvFunction | None = None,
    folder: Path | None = None,
    resumed: RunFolder | None = None,
    overrides: Sequence[str] | None = None,
    pool: Pool | None = None,
    **own: Any,
) -> Built:
    """`own` are classes or partials, in the place of the config's groups.

    Given the `overrides` of a new run, it may choose the reward model where they do not.
    """
    env, device = build_env_or_none(config, make_env), resolve_device(str(config["device"]))
    pool = pool or Pool()
    if isinstance(env, Environment):
        pool.use_spare_cores(env)
    earlier = None if config["init"] is None else Earlier.read(Path(str(config["init"])))
    began_with = _spaces_of(resumed)
    task = Task(env, build_demos(config), device, earlier, began_with)
    times = checked("", _times, {key: config[key] for key in ("minutes", "step_seconds")})
    task.allow(times["minutes"], None if times["step_seconds"] == "auto" else times["step_seconds"])
    init = earlier.policy if earlier else None
    shown = None if task.environment or began_with else task.whole_dataset or task.dataset
    if init and shown and (wider := refitted(init, shown)):
        task.widen((init := wider).spaces)

    factories = {group: factory(group, config) for group in FACTORY_GROUPS}
    factories |= {group: partial(each) for group, each in own.items()}
    draft = drafted(config, factories, task, init)
    chosen: dict[str, Row] = {}
    if overrides is not None and (reward := reward_for_a_goal(config, overrides, draft, task)):
        chosen["reward_model"] = {"asked": config["reward_model"], "why": FOR_A_GOAL}
        config = config | {"reward_model": reward}
        factories["reward_model"] = factory("reward_model", config)
        draft = drafted(config, factories, task, init)
    config = with_values(config, draft.values)
    for key, value in draft.values.items():
        group, _, name = key.partition(".")
        if group in factories:
            factories[group] = partial(factories[group], **{name: value})
    if task.environment:
        limit, success_at = draft["env.training_time_limit"], draft["env.success_at"]
        task.environment = replace(
            task.environment, training_time_limit=limit, success_at=success_at
        )
    task.aim_at(success_keys(config).conditions)

    terms = config["reward_model"].get("terms") or {}
    plain_keys = "steps", "keep", "seed", "compile", "bfloat16"
    has_person = config["expert"] == PERSON
    algorithm = (partial(TakingOver, person_keys(config)) if has_person else NestedAlgorithm)(
        **checked("", NestedAlgorithm, {key: config[key] for key in plain_keys}),
        task=task,
        make_agent=partial(_agent, factories),
        make_reward_model=partial(assemble, factories["reward_model"], _term_factories(terms)),
        make_discriminator=factories["discriminator"],
        selection=construct(
            "selection", partial(SelectionKeys, **section(config, "selection", "stop"))
        ),
        init=init,
        expert=expert_of(config, env, resumed),
        folder=folder,
        pool=pool,
    )
    usual_name = f"{algorithm.method}-{algorithm.agent.name}-{task.id}"
    draft.choose({"name": usual_name, "device": str(device), "compile": algorithm.compiler.enabled})
    keys = {key: {"asked": draft.asked[key], "why": why} for key, why in draft.reasons.items()}
    return Built(algorithm, with_values(config, draft.values), draft.name, keys | chosen)


def _term_factories(terms: Config) -> Factories:
    keys = {name: f"reward_model.terms.{name}" for name in terms}
    return {name: factory(key, {key: terms[name]}) for name, key in keys.items()}


def _agent(factories: Factories, context: Context) -> Agent:
    """The keys `residual` and `residual_scale` are the wrapper's, and all others its learner's."""
    keys = dict(factories["agent"].keywords)
    names = keys.keys() & {"residual", "residual_scale"}
    wrapping = checked("agent", _wrapping, {name: keys.pop(name) for name in names})
    make: partial[Any] = partial(factories["agent"].func, **keys)
    if wrapping.pop("residual", False):
        make = partial(Residual, make_learner=make, **wrapping)
    guidance = construct("guidance", factories["guidance"])
    return construct(
        "agent", make, context=context, make_policy=factories["policy"], guidance=guidance
    )


def _wrapping(residual: bool, residual_scale: Positive) -> None: ...


def _times(minutes: Positive | None, step_seconds: Weight | Literal["auto"]) -> None: ...


def _spaces_of(run: RunFolder | None) -> Spaces | None:
    """A later release may see other bounds or rotations in the same demonstrations."""
    with suppress(ImitationError):  # The checkpoint alone is enough to go on from.
        return read_policy(run.policy).spaces if run and run.checkpoint.exists() else None
    return None


def run_job(job: Job, started: float, pool: Pool, resume: bool, quiet: bool) -> Row:
    config, overrides, own = job.config, job.overrides, job.folder
    threads = checked("", train, {"threads": config["threads"]})["threads"]
    section(config, "schedule", "evaluate_every")
    logger = construct("logger", factory("logger", config))
    # Its checkpoint replaces the policy that a run started from, which may be gone by now.
    start = {"init": own.policy} if resume and config["init"] and own.checkpoint.exists() else {}
    try:
        with repeatable(threads):  # Spectral norm already sums as it is built.
            resumed, typed = (own, None) if resume else (None, overrides)
            built = build(config | start, job.make_env, own.path, resumed, typed, pool)
    except MissingDemosError as error:
        env = [each for key, each in by_key(overrides).items() if key.partition(".")[0] == "env"]
        expert = command_line([*env, "reward_model=env", "hydra.run.dir=outputs/expert"])
        record = "imitate record run=outputs/expert out=demos.npz"
        raise ImitationError(f"{error} To make some: `{expert}`, then `{record}`.") from error
    algorithm, config = built.algorithm, built.config | {"init": config["init"]}
    schedule = construct("schedule", partial(Schedule, **config["schedule"]))
    bind_to_expert(algorithm, own, config, resume)
    shown = algorithm.task.environment and algorithm.task.demonstrations
    is_told = shown and any(each.code == "other_dynamics" for each in shown.audit.findings)
    if shown and not is_told and (finding := other_dynamics(config, shown.digest)):
        shown.audit.findings.append(finding)
    return train(
        algorithm,
        own.path,
        schedule=schedule,
        logger=logger,
        resume=resume,
        config=config,
        overrides=overrides,
        started=started,
        quiet=quiet,
        film=partial(film, own.path),
        swept=job.swept,
        threads=threads,
        recipe={"recipe": built.recipe, "chosen": (job.chosen or {}) | built.chosen},
    )
