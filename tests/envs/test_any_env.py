import os
import re
import shlex
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import imitation
from imitation.data.storage import CHECKPOINT
from imitation.demos.episodes import digest
from imitation.envs import Environment, GridCodes
from imitation.training.evaluation import RolloutWorker
from tests.any_space import Drawn
from tests.support import (
    ROOT,
    TINY,
    WITH_A_NETWORK,
    bits,
    build,
    case,
    imitate,
    imitate_in_subprocess,
    rows_of,
    summary_of,
    toy,
    trained,
)

QUICK = [
    "steps=64",
    "env.num_envs=2",
    "agent.batch_size=16",
    "agent.round_steps=32",
    "policy.hidden_sizes=[8]",
]
QUICK += [
    "schedule.evaluate_every=1e9",
    "schedule.checkpoint_every=1e9",
    "schedule.final_episodes=1",
]
REWARDS = ["gail", "airl", "red", "pwil", "pdeil", "icm", "ngu", "gcl", "rnd", "trex"]


@pytest.mark.parametrize("draw", [case(n, quick=n < 8) for n in range(24)])
def test_any_space_trains_records_and_loads(draw):
    env, keys = (
        Drawn(draw),
        ["env=gym", "env.id=tests.any_space:Drawn-v0", f"+env.kwargs.draw={draw}"],
    )
    environment = Environment("Drawn-v0", kwargs={"draw": draw})
    spaces, reward = environment.spaces, REWARDS[draw % len(REWARDS)]
    off_policy = ["agent.start_steps=16", "agent.updates_per_step=0.1"]
    expert = "ppo" if not spaces.bounded else "dqn" if spaces.discrete else "td3"
    learner = (
        ["agent=sac", "agent.actor_start_updates=0", *off_policy]
        if spaces.bounded and draw % 3
        else ["agent=ppo"]
    )
    if spaces.observations.images:
        keys += ["policy=cnn", "policy.random_shift=1"]
        learner += ["discriminator=cnn"] * (reward in WITH_A_NETWORK)
        learner += ["discriminator.random_shift=1"] * (reward in ("gail", "airl", "gcl"))
    own = [f"agent={expert}", "reward_model=env", *off_policy * (expert != "ppo")]
    assert imitate("train", *keys, *QUICK, *own, "hydra.run.dir=expert") == 0
    assert imitate("record", "run=expert", "out=demos.npz", "episodes=6") == 0

    episodes, policy = imitation.load_demos("demos.npz"), imitation.load_policy("expert")
    assert digest(episodes) == digest(
        list(RolloutWorker(environment, 0, "recording").play(policy.act_on_batch, 6))
    )
    assert np.allclose(policy.act(episodes[0].observations[0]), episodes[0].actions[0], atol=1e-4)

    learner += [f"reward_model={reward}", "guidance=bc", "guidance.warm_start_updates=2"]
    learner += ["reward_model.updates=2"] * (reward in ("red", "trex")) + [
        "reward_model.ranks=[1,2,3,4,5,6]"
    ] * (reward == "trex")
    assert (
        imitate("train", *keys, *QUICK, *learner, "demos.path=demos.npz", "hydra.run.dir=run") == 0
    )
    observation = env.reset(seed=0)[0]
    action = imitation.load_policy("run").act(observation)
    assert env.action_space.contains(action)
    assert np.isfinite(imitation.load_reward("run")([observation], [action], [observation])).all()
    assert imitate("train", "resume=run", "steps=96") == 0


@pytest.mark.slow
def test_the_manuals_example_is_solved_by_both_policies(monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    shutil.copy(ROOT / "docs" / "example" / "rover.py", ".")
    commands = re.search(
        r"```bash\n(.*?)```", (ROOT / "docs" / "environments.md").read_text(), re.DOTALL
    )[1]
    for command in commands.splitlines():
        assert imitate(*shlex.split(command)[1:]) == 0
    env = gym.make("Rover-v0")
    for run in ("outputs/expert", "outputs/imitator"):
        policy, arrivals = imitation.load_policy(run), 0
        for seed in range(20):
            observation, arrived, timed_out = env.reset(seed=seed)[0], False, False
            while not (arrived or timed_out):
                observation, _, arrived, timed_out, _ = env.step(policy.act(observation))
            arrivals += arrived
        assert arrivals >= 19, run


def final_state(run):
    return bits(CHECKPOINT.load(Path(run) / "checkpoint.safetensors")["algorithm"])


@pytest.mark.parametrize(
    "launch", [[], pytest.param(["-m", "hydra/launcher=joblib"], marks=pytest.mark.slow)]
)
def test_envs_in_subprocesses_give_the_same_bits(pendulum_run, launch):
    arguments = [
        *launch,
        "env=pendulum",
        *TINY["sac"],
        "env.processes=2",
        "hydra.run.dir=runs/a",
        "hydra.sweep.dir=runs",
    ]
    assert imitate_in_subprocess("train", *arguments).returncode == 0
    (summary,) = Path("runs").glob("*/summary.json")
    assert final_state(summary.parent) == final_state(pendulum_run)


@pytest.mark.parametrize(
    ("fault", "processes", "phrase"),
    [
        ("raises", 0, "raised ZeroDivisionError in step, at"),
        ("raises", 2, "raised ZeroDivisionError in step, at"),
        ("dies", 2, "died, with exit code 3"),
        ("nan_observation", 0, "observation with NaN"),
        ("nan_reward", 0, "reward that is NaN"),
        ("shape", 0, "Mend its observation_space"),
    ],
)
def test_a_faulty_env_is_explained_and_leaves_no_process(capsys, fault, processes, phrase):
    def children():
        return subprocess.run(
            ["pgrep", "-P", str(os.getpid()), "-f", "workers"], capture_output=True
        ).stdout

    arguments = [
        *toy("Faulty", fault=fault),
        *TINY["sac"],
        "reward_model=env",
        "++guidance.warm_start_updates=0",
    ]
    assert imitate("train", *arguments, f"env.processes={processes}", "hydra.run.dir=run") == 1
    assert phrase in capsys.readouterr().err and phrase in summary_of("run")["error"]
    assert "Traceback" in Path("run/train.log").read_text() and not children()


@pytest.mark.parametrize(
    "env",
    ["humanoid", "lunarlander", "bipedalwalker", "bipedalwalker_hardcore", "pong", "minigrid"],
)
def test_a_preset_trains_and_resumes_exactly(env):
    overrides = [
        f"env={env}",
        "reward_model=env",
        "agent=ppo",
        *QUICK,
        "agent.epochs=1",
        "env.training_time_limit=12",
    ]
    unbroken, first, second = trained(*overrides), build(*overrides), build(*overrides)
    first.round()
    CHECKPOINT.save(Path("state"), first.state_dict())
    second.load_state_dict(CHECKPOINT.load(Path("state")))
    second.round()
    assert bits(second) == bits(unbroken)


def test_a_preset_without_demonstrations_prints_the_commands_that_make_some(capsys):
    assert imitate("train", "env=humanoid") == 1
    expert, record = re.findall("`(.*?)`", capsys.readouterr().err)
    assert imitate(*shlex.split(expert)[1:], *QUICK) == 0 and imitate(*shlex.split(record)[1:]) == 0
    assert len(build("env=humanoid", "demos.path=demos.npz").demonstrations.episodes) == 10


def test_a_missing_extra_is_named(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "minigrid", None)
    assert imitate("train", "env=minigrid") == 1
    assert "imitation-hydra[minigrid]" in capsys.readouterr().err


def test_training_wrappers_reach_the_agent_but_no_reported_return():
    scale = "env.training_wrappers=[{_target_:imitation.envs.RewardScale,_partial_:true,factor:7}]"
    repeat = "env.wrappers=[{_target_:imitation.envs.ActionRepeat,_partial_:true,times:2}]"
    assert (
        imitate(
            "train", *toy("Count"), *QUICK, "reward_model=env", scale, repeat, "hydra.run.dir=run"
        )
        == 0
    )
    row = next(row for row in rows_of("run") if "train/episode_return" in row)
    assert (
        row["train/episode_return"],
        row["train/episode_length"],
        row["reward/episode_return"],
    ) == (5, 3, 35)
    assert (summary_of("run")["return_mean"], summary_of("run")["length_mean"]) == (5, 3)


def test_the_hardcore_recipe_s_wrappers():
    environment = build("experiment=tianshou_hardcore", "env.num_envs=1").environment

    def play(env, seed):
        env.reset(seed=seed)
        steps = [env.step(np.zeros(4, np.float32))]
        while not (steps[-1][2] or steps[-1][3]):
            steps.append(env.step(np.zeros(4, np.float32)))
        return [reward for _, reward, *_ in steps], env.get_wrapper_attr("own_return")

    plain, training = environment.make(), environment.make_for_training()
    rewards, own = play(training, 0)
    assert play(training, 1) != (rewards, own) == play(training, 0)
    assert sum(rewards) == pytest.approx(5 * (own + 100)) and own != play(plain, 0)[1] < -90
    assert environment.time_limit == 667


def test_the_time_limit_counts_the_steps_that_the_agent_sees():
    skip = partial(gym.wrappers.MaxAndSkipObservation, skip=4)
    assert Environment("Pendulum-v1", wrappers=[skip]).time_limit == 50
    assert Environment("minigrid:BabyAI-GoToRedBall-v0", wrappers=[GridCodes]).time_limit == 64
