"""Judges a saved run's policy: in its env or a changed one, or on another file."""

import logging
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import torch

from imitation.cloning import held_out_loss
from imitation.config.composition import as_text, compose_config
from imitation.config.inputs import Config, build_demos, build_env_or_none
from imitation.config.mistakes import explaining
from imitation.config.saved import find_demos
from imitation.demos.keys import DemoKeys
from imitation.envs import Environment, NoEnvironment
from imitation.errors import ImitationError
from imitation.jobs.completing import success_keys
from imitation.jobs.evaluations import Evaluation
from imitation.nets.policy import Policy
from imitation.runs.folder import Row, RunFolder
from imitation.runs.measures import evaluations
from imitation.runs.settings import by_key
from imitation.task.features import pairs_of
from imitation.task.pairs import Pairs
from imitation.task.task import Earlier, Task
from imitation.training.evaluation import Evaluator, ReferenceReturns
from imitation.training.noise import NoisyPolicy
from imitation.training.repeatability import repeatable

log = logging.getLogger(__name__)
CPU = torch.device("cpu")
OF_A_LAYOUT = (
    *("fields", "layout", "drop_columns", "delimiter", "decimal", "max_gigabytes"),
    *("cameras", "image_size", "most_pixels"),
    *("split_at_jumps", "skip_steps", "shift_actions", "repair"),
    *("columns", "scale_columns", "action_order", "flip_actions", "verify"),
)
"""The `demos` keys that hold for another file from the same source."""


def judge_run(evaluation: Evaluation) -> Row:
    """The result, with the env and the anchors of its score."""
    run, summary, env = evaluation.run, evaluation.summary, build_env_or_none(evaluation.config)
    earlier = Earlier.read(evaluation.policy)
    if isinstance(env, NoEnvironment):
        if (
            evaluation.episodes
            or evaluation.seed is not None
            or evaluation.conditions.keys() - {"at"}
        ):
            raise ImitationError(
                f"{run} has no env to play in. Leave out episodes=, seed= and noise, or give env=."
            )
        if (held_out := own_task(run, evaluation.config, env, earlier).held_out) is None:
            raise ImitationError(f"{run} has no env and held nothing out. Give demos.path=FILE.")
        result = _on(held_out, earlier.policy) | _of_its_twin(evaluation)
        if result["held_out_loss"] is None:
            raise ImitationError(
                "This policy has learned from the held-out episodes, and the run did not judge its "
                "twin at that update. Give demos.path=FILE."
            )
        return {"env": env.id, **result}
    if (changes := evaluation.env_changes) and (name := earlier.policy.spaces.misfit(env.spaces)):
        raise ImitationError(
            f"With {' '.join(changes)}, the env's {name.replace('_', ' ')} is not the policy's. "
            "Choose changes that keep the spaces."
        )
    try:
        task = own_task(run, evaluation.config, env, earlier)
    except ImitationError:  # The demonstrations need not have come along with the run.
        task = Task(env, DemoKeys(), CPU)
    task.aim_at(success_keys(evaluation.config).conditions)
    episodes = evaluation.episodes or int(evaluation.config["schedule"]["final_episodes"])
    seed = summary["seed"] if evaluation.seed is None else evaluation.seed
    anchors = ReferenceReturns(summary["random_return"], summary["reference_return"])
    if evaluation.is_zero_shot:  # As a run that trained in this env would have them.
        anchors = ReferenceReturns.measure(env, summary["reference_return"])
    with closing(Evaluator(task, seed, anchors)) as evaluator:
        if evaluation.observation_noise or evaluation.action_noise:
            noise = evaluation.observation_noise or 0, evaluation.action_noise or 0
            policy = NoisyPolicy(earlier.policy, *noise, seed)
            result = evaluator.in_env(policy, episodes)
        else:
            result = evaluator.assess(earlier.policy, episodes)
    return {"env": env.id, **asdict(anchors), **result, **_of_its_twin(evaluation)}


def _of_its_twin(evaluation: Evaluation) -> Row:
    """A clone that has learned from the held-out episodes has the loss that the run measured."""
    if not evaluation.own_config["agent"].get("refit"):
        return {}
    results = evaluations(RunFolder(evaluation.run).read_metrics(), "held_out_loss")
    if not results:
        return {}
    if evaluation.step is None:
        return {"held_out_loss": evaluation.summary["held_out_loss"]}
    losses = {row.get("kept_step", row["updates"]): row["held_out_loss"] for row in results}
    losses |= {row["updates"]: row["last_held_out_loss"] for row in results if "kept_step" in row}
    return {"held_out_loss": losses.get(evaluation.step)}


def own_task(run: Path, config: Config, env: Environment | NoEnvironment, earlier: Earlier) -> Task:
    find_demos(run, config, summary := RunFolder(run).read_summary())
    task = Task(env, build_demos(config), CPU, earlier)
    if task.demonstrations:
        task.demonstrations.refuse_other_reading(summary, RunFolder(run).kept_demos())
    return task


def judge_on_file(evaluation: Evaluation, overrides: list[str]) -> tuple[str, Row]:
    """The file's name, and the result."""
    config = evaluation.config
    if "demos.path" not in (given := by_key(overrides)):
        raise ImitationError("demos.path= is missing. Give the file to score the policy against.")
    with explaining(overrides):
        keys = compose_config(["env=none", *map(as_text, overrides)])["demos"] | {"held_out": 0}
    asked = {key.split(".")[1] for key in given if "." in key}
    keys |= {} if "select" in asked else {"select": "all"}
    keys |= {key: config["demos"][key] for key in OF_A_LAYOUT if key not in asked}
    task = Task(
        NoEnvironment(),
        build_demos(config | {"demos": keys}),
        CPU,
        earlier := Earlier.read(evaluation.policy),
    )
    assert task.demonstrations is not None
    for remark in task.remarks:
        log.warning("%s", remark)
    had_env = evaluation.summary["env"] != NoEnvironment.id
    pairs = pairs_of(task.demonstrations.episodes, keys["stride"], task.spaces, CPU, clip=had_env)
    return task.demonstrations.path.name, _on(pairs, earlier.policy)


@repeatable(threads=1)
def _on(pairs: Pairs, policy: Policy) -> Row:
    return {"episodes": len(pairs.starts) - 1, "held_out_loss": held_out_loss(policy, pairs)}
