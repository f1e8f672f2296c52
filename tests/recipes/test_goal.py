"""What a run does by itself where the env reports success."""

from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import torch

import imitation
from imitation.demos.native import save_demos
from tests.support import TINY, build, built, imitate, outcome, scripted_episodes, summary_of, toy
from tests.training.test_sequence_policies import interrupted_and_resumed


def task(name="Park", episodes=2):
    shown = scripted_episodes(f"tests.toys:{name}-v0", lambda env, _: env.best(), episodes)
    save_demos(Path("shown.npz"), shown)
    return [*toy(name), "demos.path=shown.npz"]


@pytest.mark.parametrize(
    ("name", "updates"), [("Park", (10000, 10000)), ("Approach", (2000, 1000))]
)
def test_cloning_takes_longer(name, updates):
    cloned, warmed = build(*task(name), "agent=bc").agent, build(*task(name)).agent
    assert (cloned.offline_updates, warmed.guidance.warm_start_updates) == updates
    assert build(*task(name), "agent=bc", "agent.updates=5").agent.offline_updates == 5


@pytest.mark.parametrize(
    ("overrides", "is_frozen"),
    [
        ("agent=sac", True),
        ("agent=td3 reward_model=success", True),
        ("agent.residual=false", False),
        ("agent=ppo", False),
        ("guidance=none", False),
        ("reward_model=airl", False),
        ("reward_model=env guidance=bc", False),
        ("demos.fields.actions=[]", False),
    ],
)
def test_a_clone_is_frozen_and_corrected_wherever_the_run_imitates_and_can(overrides, is_frozen):
    assert build(*task(), *overrides.split()).method.endswith("+residual") == is_frozen


def test_elsewhere_it_is_trained_further():
    assert build(*task("Approach")).method == "gail+proximity+bc"


def test_practice_and_trials_leave_out_the_waiting_and_evaluations_do_not():
    algorithm = build(*task())
    assert algorithm.environment.training_horizon == algorithm.selection.keys.episode_steps < 100
    assert algorithm.environment.time_limit == 200
    uncut = build(*task(), "env.training_time_limit=null")
    assert uncut.environment.training_horizon == uncut.selection.keys.episode_steps == 200


def test_with_no_inferred_goal_a_run_takes_all_of_its_steps_and_keeps_the_best():
    algorithm = build(*task(), "success.conditions=[]")
    assert (algorithm.steps, algorithm.selection.keys.stop, algorithm.keep) == (
        100_000,
        False,
        "best",
    )


@pytest.mark.parametrize(("name", "goal"), [("Park", False), ("Approach", True)])
def test_the_key_decides_whatever_the_env_reports(name, goal):
    run = built(*task(name), f"goal={goal}")
    assert (run.recipe, run.config["agent"]["residual"]) == ("goal" if goal else "gait", goal)
    assert run.config["steps"] == (100_000 if goal else 150_000)


@pytest.mark.parametrize(
    ("overrides", "magnifies"),
    [
        ("agent=sac", True),
        ("agent=bc policy=flow", True),
        ("policy.magnify_gaps=false", False),
        ("policy.normalize_observations=false", False),
        ("env=none", False),
        ("env=none policy.magnify_gaps=true", True),
    ],
)
def test_the_gap_between_the_point_and_its_goal_is_magnified(overrides, magnifies):
    *env, demos = task(episodes=5)
    policy = build(
        *env * ("env=none" not in overrides), demos, *overrides.split()
    ).agent.final_policy
    assert (policy.normalizer.magnifier is not None) == magnifies


def test_a_clone_acts_alike_when_loaded_and_when_practice_starts_from_it():
    cloning = [*task(episodes=5), "agent=bc", "agent.updates=50", "schedule.final_episodes=1"]
    assert imitate("train", *cloning, "hydra.run.dir=clone") == 0
    clone, seen = imitation.load_policy("clone"), np.random.default_rng(0).uniform(-1, 1, (9, 4))
    # Other demonstrations would give another magnifier.
    practising = build(*task(), "init=clone").agent.final_policy
    assert np.allclose(practising.act_on_batch(seen), clone.act_on_batch(seen), atol=1e-6)
    own = practising.correction.normalizer.magnifier
    assert torch.equal(own, torch.block_diag(clone.normalizer.magnifier, torch.eye(2)))


def test_few_demonstrations_teach_more_with_magnified_gaps():
    cloning = [*task(episodes=3), "agent=bc", "agent.updates=1000", "schedule.final_episodes=30"]
    for magnify in (True, False):
        folder = f"hydra.run.dir={magnify}"
        assert imitate("train", *cloning, f"policy.magnify_gaps={magnify}", folder) == 0
    magnified, plain = (summary_of(name)["success_rate"] for name in ("True", "False"))
    assert magnified >= 0.9 and plain < 0.5


def test_practice_with_magnified_gaps_resumes_exactly_and_is_exported(monkeypatch):
    interrupted_and_resumed(monkeypatch, *task(episodes=5), *TINY["sac"], "steps=1500")
    policy, seen = imitation.load_policy("broken"), np.float32([[0.5, 0.1, 0.49, 0.12]])
    assert policy.normalizer.magnifier is not None and outcome("broken") == outcome("unbroken")
    assert imitate("export", "run=broken", "out=policy.onnx") == 0
    (actions,) = onnxruntime.InferenceSession("policy.onnx").run(None, {"observations": seen})
    assert np.allclose(actions, policy.act_on_batch(seen), atol=1e-4)
