"""`imitation.train` and `check_method`: their arguments become the command's overrides."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import gymnasium as gym
import torch

from imitation.agents import Agent
from imitation.config.composition import as_text, compose_config, compose_job, group_options, quoted
from imitation.config.mistakes import explaining
from imitation.envs.functions import EnvFunction, id_of
from imitation.errors import ImitationError, one_line
from imitation.jobs.arrays import kept_in
from imitation.jobs.build import build
from imitation.jobs.checking import Group, check
from imitation.jobs.job import jobs_of
from imitation.jobs.resume import resume
from imitation.loading import Run, load_run
from imitation.rewards import RewardModel
from imitation.runs.settings import by_key, refuse_repeats

OF_A_CHECK = ["guidance=none", "compile=false", "env.num_envs=2"]
BESIDE = {
    "agent": ["reward_model=env", "steps=2048"],
    "reward_model": ["reward_model=constant", "agent=sac", "steps=1024"],
}
QUICK_AGENT = ["agent.start_steps=64", "agent.updates_per_step=0.03", "agent.round_steps=64"]


def train(
    env: str | EnvFunction | None = None,
    demos: str | os.PathLike[str] | Mapping[str, Any] | Sequence[Any] | None = None,
    overrides: Sequence[str] = (),
    out: str | os.PathLike[str] | None = None,
) -> Run:
    """Train one run, as `imitate train` does, and return it.

    Args:
        env: A preset's name, a gymnasium id, or a function that makes a new env at each call.
            With None there is no simulator, unless the overrides choose one.
        demos: A path, a mapping of arrays with one row a step, or a list of episodes.
            With None, a preset uses its bundled demonstrations.
        overrides: The command's arguments, such as `["agent=ppo", "seed=1"]`.
            `"resume=RUN"` continues a run.
        out: The run's folder. By default it is a new one under outputs/.
    """
    given = _by_key(overrides)
    is_path = isinstance(demos, str | os.PathLike)
    arrays, make_env = None if is_path else demos, env if callable(env) else None
    own = _env_overrides(env, given) + [as_text(f"demos.path={demos}")] * is_path
    claimed = ["demos.path=(arrays)"] * (arrays is not None)
    claimed += [as_text(f"hydra.run.dir={out}")] * (out is not None)
    refuse_repeats([*own, *claimed, *(given.values() if "resume" in given else overrides)])
    arguments = [*own, *map(as_text, overrides)]

    with _restoring_the_process():
        if "resume" in given:
            if claimed:
                raise ImitationError(
                    "A resumed run has its folder and its arrays. Leave out out= and demos=."
                )
            return load_run(resume(arguments, make_env))
        with explaining(arguments):
            config, folder = compose_job(arguments)
        recorded = [each for each in arguments if not re.match(r"[+~]*hydra[./]", each)]
        job, *others = jobs_of(Path(out or folder).expanduser().absolute(), config, recorded)
        if others or "search" in given:
            raise ImitationError(
                "imitation.train makes one run. Call it in a loop, or sweep with `imitate train`."
            )
        job = replace(job, make_env=make_env)
        if arrays is None:
            job.train()
        else:
            if job.folder.holds_a_run():  # Before its own arrays would be replaced.
                job.folder.refuse_if_used(job.config)
            with kept_in(job.folder, arrays) as path:
                job.config["demos"]["path"] = str(path)
                job.train()
    return load_run(job.folder.path)


def check_method(
    method: Callable[..., Agent | RewardModel],
    env: str | EnvFunction = "pendulum",
    overrides: Sequence[str] = (),
) -> None:
    """Try an agent or a reward model of your own, and raise an `ImitationError` at its first fault.

    Args:
        method: Its class, or a `functools.partial` of it that sets its keys.
        env: As for `train`.
        overrides: For the rest of the runs, such as `["demos.path=FILE", "steps=5000"]`.
    """
    kind, given = getattr(method, "func", method), _by_key(overrides)
    if not (isinstance(kind, type) and issubclass(kind, Agent | RewardModel)):
        raise ImitationError(
            f"{one_line(method, 60)} is no method. Give a subclass of Agent or of RewardModel."
        )
    group: Group = "agent" if issubclass(kind, Agent) else "reward_model"
    if any(key.partition(".")[0] == group for key in given):
        raise ImitationError(f"The {group} is {kind.__name__}. Set its keys by functools.partial.")
    quick = QUICK_AGENT * (group != "agent" and "agent" not in given)
    usual = by_key([*_env_overrides(env, given), *OF_A_CHECK, *BESIDE[group], *quick])
    with _restoring_the_process():
        with explaining(arguments := [*(usual | given).values()]):
            config = compose_config(arguments)
        make_env = env if callable(env) else None
        check(
            group,
            lambda: build(config, make_env, None, None, None, None, **{group: method}).algorithm,
        )


def _by_key(overrides: Sequence[str]) -> dict[str, str]:
    if isinstance(overrides, str) or not all(isinstance(each, str) for each in overrides):
        raise ImitationError("overrides= is a list of texts, such as ['agent=ppo', 'seed=1'].")
    if isinstance(overrides, Mapping):
        raise ImitationError("overrides= is a list, such as ['agent=ppo'], and not a mapping.")
    return by_key(map(as_text, overrides))


def _env_overrides(env: object, given: Mapping[str, str]) -> list[str]:
    if env is None:
        return [] if given.keys() & {"env", "experiment", "resume"} else ["env=none"]
    if callable(env):
        env = id_of(env)
    elif not isinstance(env, str):
        raise ImitationError(
            f"env= is {one_line(env, 60)}. A run steps several envs, so give a preset's name, a "
            "gymnasium id, or a function that makes one: env=lambda: gymnasium.make(...)."
        )
    elif env in group_options()["env"] or (env.isidentifier() and env not in gym.registry):
        return [f"env={env}"]
    return ["env=gym", f"env.id={env if re.fullmatch(r'[A-Za-z0-9_.:/-]+', env) else quoted(env)}"]


@contextmanager
def _restoring_the_process() -> Iterator[None]:
    """A run needs torch's defaults, and its envs take over sys.path and MuJoCo's warnings."""
    path, dtype = list(sys.path), torch.get_default_dtype()
    on_warning = (mujoco := sys.modules.get("mujoco")) and mujoco.get_mju_user_warning()
    torch.set_default_dtype(torch.float32)
    try:
        with torch.inference_mode(False), torch.enable_grad():
            yield
    finally:
        torch.set_default_dtype(dtype)
        sys.path[:] = path
        if mujoco := sys.modules.get("mujoco"):
            mujoco.set_mju_user_warning(on_warning)
