"""The defaults learn, and their controls do not."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from benchmarks.sections.methods import DEMO_ROWS
from benchmarks.sections.others import BONUS_SETTINGS
from benchmarks.supervisors import supervisor_of

import imitation
from imitation.demos.native import save_demos
from imitation.demos.selection import BUNDLED
from tests.demo_files import write_minari
from tests.support import COMMAND, imitate, scripted_episodes, summary_of

slow = pytest.mark.slow
BUDGET = {"sac": ["steps=15000", "keep=last"], "ppo": ["steps=100000", "keep=last"]}
DEVICE = f"device={os.environ.get('TEST_DEVICE', 'cpu')}"
# A process inherits its parent's peak, so a small one stands between pytest and the command.
PRINT_PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.check_call(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def run(*overrides, folder="run"):
    arguments = [*overrides, DEVICE, "schedule.evaluate_every=1e9", f"hydra.run.dir={folder}"]
    assert imitate("train", *arguments) == 0
    return summary_of(folder)


@pytest.mark.long
def test_the_main_job_teaches_hopper_from_one_demonstration():
    command = [sys.executable, "-c", PRINT_PEAK_MEMORY, *COMMAND, "train", "hydra.run.dir=run"]
    peak = int(subprocess.check_output(command).splitlines()[-1])
    assert peak * (1 if sys.platform == "darwin" else 1024) < 700e6
    summary = summary_of("run")
    assert summary["demos_episodes"] == 1 and summary["env_steps"] <= 40_000
    assert summary["score"] >= 0.95


@slow
def test_a_task_that_the_usual_noise_soon_ends_is_learned():
    task = "InvertedDoublePendulum-v5"
    regulator = supervisor_of(task).expert
    save_demos(Path("lqr.npz"), scripted_episodes(task, lambda _, seen: regulator(seen), 1))
    keys = "env=gym", f"env.id={task}", "demos.path=lqr.npz", "schedule.final_episodes=30"
    assert run(*keys)["score"] >= 0.9


@slow
def test_walker2d_needs_the_discriminator():
    gail = run("env=walker2d")["score"]
    constant = run("env=walker2d", "reward_model=constant", "steps=50000", folder="control")[
        "score"
    ]
    assert gail >= 0.85 and gail >= constant + 0.3


@pytest.mark.parametrize(
    ("env", "agent"),
    [
        *[("cartpole", "ppo"), ("pendulum", "sac")],
        *(pytest.param(*pair, marks=slow) for pair in [("cartpole", "sac"), ("pendulum", "ppo")]),
    ],
)
def test_gail_learns_without_guidance(env, agent):
    summary = run(f"env={env}", f"agent={agent}", "experiment=gail", *BUDGET[agent])
    assert summary["score"] >= 0.9 and summary["diagnosis"] == []


@slow
@pytest.mark.parametrize("agent", ["sac", "ppo"])
def test_a_constant_reward_does_not_learn_pendulum(agent):
    overrides = ["env=pendulum", f"agent={agent}", "guidance=none", "reward_model=constant"]
    assert run(*overrides, *BUDGET[agent])["score"] < 0.5


MOUNTAINCAR = ["env=mountaincar", "steps=12000"]
FIVE_HOPS = ["env=hopper", "demos.episodes=5"]
UNGUIDED_PENDULUM = ["env=pendulum", "guidance=none", *BUDGET["sac"]]


@slow
@pytest.mark.parametrize("method", ["airl", "gcl", "pwil", "pdeil", "sqil"])
def test_each_imitation_reward_learns_pendulum(method):
    assert run(*UNGUIDED_PENDULUM, "demos.episodes=10", f"reward_model={method}")["score"] >= 0.8


@slow
@pytest.mark.parametrize("reward", ["red", "density", "ot", "pwil"])
def test_each_fixed_reward_teaches_hopper_under_its_defaults(reward):
    assert run(*FIVE_HOPS, "guidance=none", f"reward_model={reward}")["score"] >= 0.8


@slow
@pytest.mark.parametrize("reward", ["red", "constant"])
def test_red_teaches_hopper_from_demonstration_rows_and_its_control_does_not(reward):
    score = run(*FIVE_HOPS, *DEMO_ROWS, f"reward_model={reward}", "steps=50000")["score"]
    assert score >= 0.8 if reward == "red" else score < 0.5


@slow
@pytest.mark.parametrize("method", ["trex", "drex"])
def test_rankings_lead_beyond_the_best_demonstration(method):
    summary = run("env=pendulum", f"reward_model={method}", "steps=20000")
    best = max(episode.rewards.sum() for episode in imitation.load_demos(summary["demos_path"]))
    assert summary["return_mean"] > best


@slow
@pytest.mark.parametrize("method", ["rnd", "icm", "ngu"])
def test_each_bonus_finds_the_flag(method):
    assert (
        run(*MOUNTAINCAR, f"reward_model={method}", *BONUS_SETTINGS[method])["return_mean"] > -190
    )


@slow
def test_the_same_agent_without_a_bonus_does_not():
    assert run(*MOUNTAINCAR, "reward_model=rnd", "reward_model.weight=0")["return_mean"] == -200


@slow
@pytest.mark.parametrize("reward", ["env", "gail"])
@pytest.mark.parametrize(
    ("agent", "env"), [("td3", "pendulum"), ("ddpg", "pendulum"), ("dqn", "acrobot")]
)
def test_the_other_agents_learn(agent, env, reward):
    assert (
        run(
            f"env={env}", f"agent={agent}", "guidance=none", f"reward_model={reward}", "steps=20000"
        )["score"]
        >= 0.8
    )


@slow
def test_airl_s_reward_teaches_under_other_gravity():
    run(*UNGUIDED_PENDULUM, "reward_model=airl", "demos.episodes=10", folder="airl")
    reuse = ["reward_model=saved", "reward_model.path=airl/unshaped_reward.safetensors"]
    assert run(*UNGUIDED_PENDULUM, *reuse, "+env.kwargs.g=7")["return_mean"] > -300


@slow
def test_hopper_is_learned_from_a_minari_dataset(monkeypatch, tmp_path):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    write_minari("mine/hopper-v0", "Hopper-v5", imitation.load_demos(BUNDLED / "hopper.npz")[:2])
    assert run("env=hopper", "demos.path=mine/hopper-v0")["score"] >= 0.9


@slow
@pytest.mark.parametrize("reward", ["gail", "constant"])
def test_gail_learns_to_catch_from_pixels_and_its_control_does_not(reward):
    catch = "tests.any_space:Catch-v0"
    save_demos(Path("catch.npz"), scripted_episodes(catch, lambda env, _: env.best(), 50))
    task = ["env=gym", f"env.id={catch}", "demos.path=catch.npz", "schedule.final_episodes=100"]
    agent = ["agent=dqn", "agent.gamma=0.7", "agent.n_step=1", "guidance=none", "steps=10000"]
    networks = ["policy=cnn", f"reward_model={reward}"] + ["discriminator=cnn"] * (reward == "gail")
    score = run(*task, *agent, *networks)["score"]
    assert score >= 0.8 if reward == "gail" else score < 0.3


def agreement_with_a_demonstrator_that_falls(*overrides):
    """The share of right pushes, on its states and on those that the policy itself reaches."""
    save_demos(Path("falls.npz"), scripted_episodes("CartPole-v1", lambda env, state: 1, 10))
    run(
        "env=cartpole",
        "guidance=none",
        "reward_model=gail",
        "demos.path=falls.npz",
        "steps=15000",
        "keep=last",
        *overrides,
    )
    policy = imitation.load_policy("run")
    shown = np.concatenate([episode.observations for episode in imitation.load_demos("falls.npz")])
    own = scripted_episodes("CartPole-v1", lambda env, state: policy.act(state), 20)
    return min(policy.act_on_batch(shown).mean(), np.concatenate([e.actions for e in own]).mean())


@pytest.mark.parametrize("agent", [pytest.param("sac", marks=slow), "ppo"])
def test_a_demonstrator_that_falls_is_imitated(agent):
    assert agreement_with_a_demonstrator_that_falls(f"agent={agent}") >= 0.95


@slow
@pytest.mark.parametrize("agent", ["sac", "ppo"])
def test_an_agent_that_only_survives_does_not_imitate_it(agent):
    assert agreement_with_a_demonstrator_that_falls(f"agent={agent}", "reward_model=constant") < 0.7
