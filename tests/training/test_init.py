"""init=RUN"""

import shutil
from pathlib import Path

import numpy as np
import pytest

from imitation import load_policy
from tests.support import TINY, imitate, outcome, summary_of, tiny

BRIEF = ["schedule.episodes=1", "schedule.final_episodes=1", "schedule.evaluate_every=1e9"]


def clone(env, *overrides):
    command = [f"env={env}", "agent=bc", "agent.updates=30", *BRIEF, *overrides]
    assert imitate("train", *command, "hydra.run.dir=clone") == 0
    return load_policy("clone")


def actions(policy):
    states = np.random.default_rng(0).normal(size=(50, policy.spaces.observations.size))
    return policy.act_on_batch(states)


@pytest.mark.parametrize(
    ("agent", "env"),
    [
        *((agent, "pendulum") for agent in ("sac", "ppo", "td3", "ddpg")),
        *((agent, "cartpole") for agent in ("sac", "dqn")),
    ],
)
def test_any_agent_starts_from_a_clone_and_keeps_its_normaliser(agent, env):
    cloned = clone(env, "policy.hidden_sizes=[16]")
    assert imitate("train", *tiny(agent, "env", env), "init=clone", "hydra.run.dir=run") == 0
    first, last = load_policy("run/snapshots/0.safetensors"), load_policy("run")
    assert np.allclose(actions(first), actions(cloned), atol=1e-6)
    assert not last.body[0].weight.equal(first.body[0].weight)
    assert last.normalizer.shift.equal(cloned.normalizer.shift) and cloned.normalizer.shift.any()


def test_defaults_neither_overwrite_the_policy_nor_count_as_a_mismatch():
    """PPO's default network is smaller than cloning's, and guidance has a warm start."""
    cloned = clone("pendulum")
    command = ["env=pendulum", "agent=ppo", "steps=8", *BRIEF]
    assert imitate("train", *command, "init=clone", "hydra.run.dir=run") == 0
    assert imitate("train", *command, "init=clone/snapshots/30.safetensors") == 0
    assert np.array_equal(actions(load_policy("run/snapshots/0.safetensors")), actions(cloned))


def test_a_users_own_file_is_not_overridden(capsys):
    clone("pendulum")
    Path("experiment").mkdir()
    Path("experiment/mine.yaml").write_text("# @package _global_\npolicy: {hidden_sizes: [12]}")
    assert (
        imitate("train", "--config-dir", ".", "env=pendulum", "experiment=mine", "init=clone") == 1
    )
    assert "this run's policy.hidden_sizes=[12]" in capsys.readouterr().err


def test_cloning_starts_from_an_agents_policy_file_also_without_an_env(pendulum_run):
    command = ["env=none", "demos.bundled=pendulum", "policy.hidden_sizes=[16]", "agent.updates=2"]
    assert (
        imitate("train", *command, f"init={pendulum_run}/policy.safetensors", "hydra.run.dir=run")
        == 0
    )
    first = load_policy("run/snapshots/0.safetensors")
    assert np.allclose(actions(first), actions(load_policy(pendulum_run)), atol=1e-6)


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        (["env=pendulum"], ["policy.hidden_sizes=[16]", "policy.hidden_sizes=[128,128,128]"]),
        (["env=pendulum", *TINY["sac"], "policy.activation=tanh"], ["=silu", "=tanh"]),
        (["env=cartpole"], ["observation space", "(3,)", "(4,)"]),
        (["env=pendulum", "init=nowhere"], ["There is no policy at nowhere"]),
    ],
)
def test_a_mismatch_is_refused_naming_both_sides(overrides, words, pendulum_run, capsys):
    start = [] if "init=nowhere" in overrides else [f"init={pendulum_run}"]
    assert imitate("train", *overrides, *start, "hydra.run.dir=run") == 1
    error = capsys.readouterr().err
    assert all(word in error for word in words) and not Path("run").exists()


def test_other_action_bounds_are_refused(capsys):
    np.savez("logs.npz", obs=np.ones((9, 3)) / 2, actions=np.linspace(-0.5, 0.5, 9)[:, None])
    command = ["env=none", "demos.path=logs.npz", "agent.updates=1", "hydra.run.dir=logs"]
    assert imitate("train", *command) == 0
    assert imitate("train", "env=pendulum", "init=logs") == 1
    assert (
        "Box(-0.5, 0.5, (1,), float32), and this env has Box(-2.0, 2.0" in capsys.readouterr().err
    )


def test_it_resumes_exactly_after_the_earlier_run_has_gone():
    clone("pendulum", "policy.hidden_sizes=[16]")
    command = [*tiny("sac", "gail"), "init=clone", "schedule.checkpoint_every=128"]
    assert imitate("train", *command, "hydra.run.dir=whole") == 0
    shutil.copytree("whole", "cut"), shutil.rmtree("clone")
    Path("cut/previous_checkpoint.safetensors").replace("cut/checkpoint.safetensors")
    summary = Path("cut/summary.json")
    summary.write_text(summary.read_text().replace('"finished"', '"running"'))
    assert imitate("train", "resume=cut") == 0
    assert outcome("cut") == outcome("whole") and summary_of("cut")["status"] == "finished"
