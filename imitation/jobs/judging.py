"""Judges a saved run's policy: as the run did, or on another file."""

import logging
from contextlib import closing
from pathlib import Path

import torch

from imitation.config.composition import as_text, compose_config
from imitation.config.inputs import Config, build_demos, build_env_or_none
from imitation.config.mistakes import explaining
from imitation.config.saved import find_demos
from imitation.demos.keys import DemoKeys
from imitation.demos.pairs import Pairs
from imitation.envs import Environment, NoEnvironment
from imitation.errors import ImitationError
from imitation.nets.policies import Policy
from imitation.runs.folder import Row, RunFolder
from imitation.runs.settings import by_key
from imitation.training.evaluation import Anchors, held_out_loss
from imitation.training.judge import Judge
from imitation.training.task import Earlier, Task

log = logging.getLogger(__name__)
CPU = torch.device("cpu")
OF_A_LAYOUT = (
    *("fields", "layout", "drop_columns", "delimiter", "decimal", "max_gigabytes"),
    *("split_at_jumps", "skip_steps", "shift_actions", "repair"),
)
"""The `demos` keys that hold for another file from the same source."""


def judge_run(run: Path, config: Config, episodes: int | None, seed: int | None) -> Row:
    summary, env = RunFolder(run).read_summary(), build_env_or_none(config)
    earlier = Earlier.read(run)
    if isinstance(env, NoEnvironment):
        if episodes or seed is not None:
            raise ImitationError(f"{run} has no env to play in. Leave out episodes= and seed=.")
        if (held_out := _own_task(run, config, env, earlier).held_out) is None:
            raise ImitationError(f"{run} has no env and held nothing out. Give demos.path=FILE.")
        return _on(held_out, earlier.policy)
    try:
        task = _own_task(run, config, env, earlier)
    except ImitationError:  # The demonstrations need not have come along with the run.
        task = Task(env, DemoKeys(), CPU)
    episodes = episodes or int(config["schedule"]["final_episodes"])
    anchors = Anchors(summary["random_return"], summary["reference_return"])
    with closing(Judge(task, summary["seed"] if seed is None else seed, anchors)) as judge:
        return {"episodes": episodes, **judge.assess(earlier.policy, episodes)}


def _own_task(
    run: Path, config: Config, env: Environment | NoEnvironment, earlier: Earlier
) -> Task:
    find_demos(run, config, summary := RunFolder(run).read_summary())
    task = Task(env, build_demos(config), CPU, earlier)
    if task.demonstrations:
        task.demonstrations.refuse_other_reading(summary)
    return task


def judge_on_file(run: Path, config: Config, overrides: list[str]) -> tuple[str, Row]:
    """The file's name, and the result."""
    if "demos.path" not in (given := by_key(overrides)):
        raise ImitationError("demos.path= is missing. Give the file to score the policy against.")
    with explaining(overrides):
        keys = compose_config(["env=none", *map(as_text, overrides)])["demos"] | {"held_out": 0}
    asked = {key.split(".")[1] for key in given if "." in key}
    keys |= {key: config["demos"][key] for key in OF_A_LAYOUT if key not in asked}
    task = Task(NoEnvironment(), build_demos({"demos": keys}), CPU, earlier := Earlier.read(run))
    assert task.demonstrations is not None
    for remark in task.remarks:
        log.warning("%s", remark)
    had_env = RunFolder(run).read_summary()["env"] != NoEnvironment.id
    pairs = Pairs(task.demonstrations.episodes, keys["stride"], task.spaces, CPU, clip=had_env)
    return task.demonstrations.path.name, _on(pairs, earlier.policy)


def _on(pairs: Pairs, policy: Policy) -> Row:
    return {"episodes": len(pairs.starts) - 1, "held_out_loss": held_out_loss(policy, pairs)}
