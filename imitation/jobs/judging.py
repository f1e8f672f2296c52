"""Judges a saved run's policy: as the run did, or on another file."""

from contextlib import closing
from pathlib import Path

import torch

from imitation.config.composition import as_text, compose_config
from imitation.config.inputs import Config, build_demos, build_env_or_none
from imitation.config.mistakes import explaining
from imitation.config.saved import find_demos
from imitation.demos.pairs import Pairs
from imitation.envs import Environment, NoEnvironment
from imitation.errors import ImitationError
from imitation.nets.adoption import read_policy
from imitation.runs.folder import Row, RunFolder
from imitation.runs.settings import by_key
from imitation.training.evaluation import Anchors, Player, evaluate, held_out_loss
from imitation.training.repeatability import repeatable
from imitation.training.task import Task

CPU = torch.device("cpu")
OF_A_LAYOUT = (
    *("fields", "layout", "drop_columns", "delimiter", "decimal", "max_gigabytes"),
    *("split_at_jumps", "skip_steps", "shift_actions", "repair"),
)
"""The `demos` keys that hold for another file from the same source."""


def judge_run(run: Path, config: Config, episodes: int, seed: int | None) -> Row:
    summary, policy = RunFolder(run).read_summary(), read_policy(run)
    if isinstance(env := build_env_or_none(config), Environment):
        anchors = Anchors(summary["random_return"], summary["reference_return"])
        with closing(Player(env, summary["seed"] if seed is None else seed)) as player:
            return {"episodes": episodes, **evaluate(policy, player, episodes, anchors)}
    find_demos(run, config, summary)
    task = Task(env, build_demos(config), CPU, policy.spaces)
    if task.held_out is None or task.demonstrations is None:
        raise ImitationError(f"{run} has no env and held nothing out. Give demos.path=FILE.")
    task.demonstrations.refuse_other_reading(summary)
    with repeatable(threads=1):
        loss = held_out_loss(policy, task.held_out)
    return {"episodes": len(task.held_out.starts) - 1, "held_out_loss": loss}


def judge_on_file(run: Path, config: Config, overrides: list[str]) -> tuple[str, Row]:
    """The file's name, and the result."""
    if "demos.path" not in (given := by_key(overrides)):
        raise ImitationError("demos.path= is missing. Give the file to score the policy against.")
    with explaining(overrides):
        keys = compose_config(["env=none", *map(as_text, overrides)])["demos"] | {"held_out": 0}
    asked = {key.split(".")[1] for key in given if "." in key}
    keys |= {key: config["demos"][key] for key in OF_A_LAYOUT if key not in asked}
    policy = read_policy(run)
    shown = Task(NoEnvironment(), build_demos({"demos": keys}), CPU, policy.spaces).demonstrations
    assert shown is not None
    with repeatable(threads=1):
        loss = held_out_loss(policy, Pairs(shown.episodes, keys["stride"], policy.spaces, CPU))
    return shown.path.name, {"episodes": len(shown.episodes), "held_out_loss": loss}
