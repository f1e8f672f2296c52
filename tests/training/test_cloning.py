"""Cloning as a learner, with an env and without."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import torch
from gymnasium import spaces
from pytest import approx

import imitation
from imitation.data.nested import structured
from imitation.data.storage import CHECKPOINT
from imitation.demos.episodes import Episode
from imitation.envs import NoEnvironment
from imitation.task import pairs
from imitation.task.dataset import split
from imitation.training import NestedAlgorithm
from tests.support import CPU, TINY, bits, build, imitate, rows_of, summary_of

LOGS = ["env=none", "demos.path=logs.parquet", "agent.updates=300", "policy.hidden_sizes=[32]"]


def write_logs(name="logs.parquet", episodes=10, seed=0, sign=1):
    """The action, from 90 to 110, is a function of the first of two small readings."""
    states = np.random.default_rng(seed).uniform(-0.01, 0.01, (20 * episodes, 2))
    columns = {
        "obs_0": states[:, 0],
        "obs_1": states[:, 1],
        "action": 100 + sign * 1e3 * states[:, 0],
    }
    pq.write_table(pa.table(columns | {"episode": np.arange(len(states)) // 20}), name)


def printed_json(capsys, *arguments):
    capsys.readouterr()
    assert imitate(*arguments, "format=json") == 0
    return json.loads(capsys.readouterr().out)


def test_logs_alone_give_a_policy_its_held_out_loss_a_curve_and_an_export(capsys):
    write_logs()
    assert imitate("train", *LOGS, "agent.learning_rate=0.01", "hydra.run.dir=run") == 0
    assert "held-out loss" in capsys.readouterr().out
    summary, curve = summary_of("run"), [r for r in rows_of("run") if "eval/held_out_loss" in r]
    assert [row["updates"] for row in curve] == [*range(0, 301, 30)]
    assert summary["held_out_loss"] == curve[-1]["eval/held_out_loss"] < 0.01
    assert curve[0]["eval/held_out_loss"] > 0.2 and Path("run/curve.png").exists()
    assert (summary["updates"], summary["env_steps"], summary["score"]) == (300, 0, None)
    assert imitation.load_policy("run").act([0.005, 0]) == approx([105], abs=1)
    assert printed_json(capsys, "evaluate", "run=run")["held_out_loss"] == summary["held_out_loss"]
    write_logs("same.parquet", seed=1), write_logs("contrary.parquet", seed=1, sign=-1)
    same, contrary = (
        printed_json(capsys, "evaluate", "run=run", f"demos.path={name}.parquet")["held_out_loss"]
        for name in ("same", "contrary")
    )
    assert same < 0.01 and contrary == approx(4 / 3, abs=0.25)  # E(2u)^2, for u within [-1, 1].
    assert printed_json(capsys, "check", "env=none", "demos.path=logs.parquet")["episodes"] == 10
    assert imitate("export", "run=run", "out=policy.pt2") == 0
    act = torch.export.load("policy.pt2").module()
    assert act(torch.tensor([[0.005, 0]])).item() == approx(105, abs=1)


def test_a_sweep_without_an_env_is_reported_by_its_held_out_loss(capsys):
    write_logs()
    sweep = ["seed=0,1", "agent.learning_rate=1e-6,1e-2", "hydra.sweep.dir=sweep"]
    assert imitate("train", "-m", *LOGS, *sweep, "schedule.checkpoint_every=1e9") == 0
    assert imitate("report", "runs=sweep") == 0
    header, *rows = (
        line.split(",") for line in Path("sweep/report/scores.csv").read_text().splitlines()
    )
    means = {row[1]: float(row[header.index("mean")]) for row in rows if row[2] == "held_out_loss"}
    assert means["bc learning_rate=0.01"] < 0.01 < means["bc learning_rate=1e-06"]
    assert Path("sweep/report/curves_steps.png").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", *LOGS[:2], "agent=sac"], "agent=sac learns by stepping an env"),
        (["train", *LOGS[:2], "agent=ppo", "reward_model=env"], "agent=ppo learns by stepping"),
        (["train", "env=none"], "Give demos.path=FILE"),
        (["train", *LOGS, "demos.fields.actions=[]"], "has no actions"),
        (["train", *LOGS, "env.actions=discrete"], "needs whole numbers"),
        (["record", "run=run", "out=x.npz"], "needs an env to step"),
        (["evaluate", "run=run", "video=true"], "needs an env to step"),
        (["evaluate", "run=run", "episodes=3"], "no env to play in"),
        (["train", *LOGS[:2], "init=run", "env.actions=discrete"], "actions are continuous"),
        (["evaluate", "run=run", "demos.stride=2"], "demos.path= is missing"),
        (["evaluate", "run=run", "demos.path=logs.parquet", "demos.drop_columns=0"], "shape (1,)"),
    ],
)
def test_what_needs_more_than_there_is_says_so(arguments, message, capsys):
    write_logs()
    if {"run=run", "init=run"} & set(arguments):
        assert imitate("train", *LOGS[:2], "agent.updates=1", "hydra.run.dir=run") == 0
    assert imitate(*arguments) == 1 and message in capsys.readouterr().err


def write_table(name, header, scale=1):
    speed, angle = np.random.default_rng(0).uniform(-1, 1, (2, 200))
    columns = {"obs_speed": speed, "obs_angle": angle, "obs_heat": angle, "action": scale * speed}
    rows = np.column_stack([columns[key] for key in header.split(",")])
    np.savetxt(name, rows, "%.4f", ",", header=header, comments="")


def test_another_files_columns_are_known_by_name_and_its_actions_are_not_clipped(capsys, caplog):
    write_table("own.csv", "obs_speed,obs_angle,action")
    write_table("swapped.csv", "obs_angle,obs_speed,action")
    write_table("renamed.csv", "obs_speed,obs_heat,action")
    write_table("large.csv", "obs_speed,obs_angle,action", scale=100)
    command = ["train", "env=none", "agent.updates=20"]
    assert imitate(*command, "demos.path=own.csv", "hydra.run.dir=run") == 0

    def loss(name, *keys):
        return printed_json(capsys, "evaluate", "run=run", f"demos.path={name}", *keys)[
            "held_out_loss"
        ]

    for name in ("swapped.csv", "renamed.csv"):
        for refused in (["evaluate", "run=run"], [*command, "init=run"]):
            assert imitate(*refused, f"demos.path={name}") == 1
            assert "were the columns obs_speed, obs_angle" in capsys.readouterr().err
    assert loss("swapped.csv", "demos.fields.observations=[obs_speed,obs_angle]") == loss("own.csv")
    assert loss("large.csv") == approx(100**2 / 3, rel=0.2)
    Path("both").mkdir()
    shutil.copy("own.csv", "both/1.csv"), shutil.copy("swapped.csv", "both/2.csv")
    first, second = imitation.load_demos("both")
    assert np.array_equal(first.observations, second.observations)


def episodes_of(*lengths):
    starts = np.cumsum([0, *lengths])
    rows = [np.arange(start, start + n, dtype="f")[:, None] for start, n in zip(starts, lengths)]  # noqa: B905
    return [Episode(each, each / 100, None, each[1:], False) for each in rows]


@pytest.mark.parametrize(
    ("count", "share", "must", "lengths"),
    [
        (30, 0.1, False, (27 * 20, 3 * 20)),
        (9, 0.1, False, (9 * 20, 0)),
        (3, 0.1, True, (2 * 20, 20)),
        (1, 0.1, True, (18, 2)),
        (3, 0.0, True, (3 * 20, 0)),
    ],
)
def test_held_out_steps_are_never_learned_from(count, share, must, lengths):
    sides = split(episodes_of(*[20] * count), share, must)
    kept, held = ({x for episode in side for x in episode.observations[:, 0]} for side in sides)
    assert (len(kept), len(held)) == lengths and not kept & held


def test_no_part_of_a_run_sees_the_held_out_episodes():
    algorithm = build("env=pendulum", *TINY["sac"], "demos.episodes=4", "demos.held_out=0.25")
    assert (len(algorithm.demos), len(algorithm.task.held_out)) == (600, 200)
    assert algorithm.agent.policy.normalizer.moments.count == 600


@pytest.mark.parametrize("most", [2**22, 8])
def test_pairs_are_every_kth_step_whether_or_not_they_are_encoded_at_once(most, monkeypatch):
    monkeypatch.setattr(pairs, "MOST_ENCODED", most)
    own = imitation.Spaces(spaces.Box(0, 99, (1,)), spaces.Box(-1, 1, (1,)))
    rows = pairs.Pairs(episodes_of(5, 1, 6), 2, own, CPU)
    assert torch.cat([o for o, _ in rows.blocks()])[:, 0].tolist() == [0, 2, 4, 5, 6, 8, 10]
    observations, actions = rows[np.array([6, 2, 3, 4, 4, 0])]
    assert observations[:, 0].tolist() == [10, 4, 5, 6, 6, 0]
    assert actions[:, 0].tolist() == approx([0.1, 0.04, 0.05, 0.06, 0.06, 0])


def test_spaces_follow_the_data():
    def of(seen, done, **keys):
        found = NoEnvironment(**keys).spaces_of([np.asarray(seen)], [np.asarray(done)])
        return found.observation_space, found.action_space

    states, unit = [[0.0, 5], [1, 5]], spaces.Box(np.float32([0, 5]), np.float32([1, 5]))
    assert of(states, [1.0, 3.0]) == (unit, spaces.Discrete(3, start=1))
    assert of(states, [1, 3], actions="continuous")[1] == spaces.Box(1, 3, (1,))
    assert of(states, [[0, 1], [2, 2]])[1] == spaces.MultiDiscrete([3, 2], start=[0, 1])
    assert of(states, [0, 500])[1] == spaces.Box(0, 500, (1,))
    parts = structured({"camera": np.ones((2, 8, 8, 3), np.uint8), "joints": np.float32(states)})
    camera = spaces.Box(0, 255, (8, 8, 3), np.uint8)
    assert of(parts, [0.5, 1])[0] == spaces.Dict(camera=camera, joints=unit)


@pytest.mark.parametrize(
    "overrides", [LOGS, ["env=pendulum", *TINY["bc"], "agent.average_rate=0.5"]]
)
def test_cloning_that_is_killed_resumes_on_the_same_bits(overrides, monkeypatch):
    write_logs()
    plain = NestedAlgorithm.round

    def round(algorithm):
        plain(algorithm)
        if algorithm.clock.now / algorithm.clock.end >= 0.55 and not Path("killed").exists():
            shutil.copytree("whole", "killed")

    monkeypatch.setattr(NestedAlgorithm, "round", round)
    assert imitate("train", *overrides, "agent.observation_noise=0.1", "hydra.run.dir=whole") == 0
    assert CHECKPOINT.load(Path("killed/checkpoint.safetensors"))["algorithm"]["updates"] > 0
    assert imitate("train", "resume=killed") == 0
    whole, killed = (Path(name, "checkpoint.safetensors") for name in ("whole", "killed"))
    assert bits(CHECKPOINT.load(whole)["algorithm"]) == bits(CHECKPOINT.load(killed)["algorithm"])
    assert rows_of("whole", timed=False) == rows_of("killed", timed=False)
    assert imitate("train", "resume=killed", "agent.updates=400") == 0
    assert summary_of("killed")["updates"] == 400


@pytest.mark.slow
@pytest.mark.parametrize("name", ["big.npz", "big.parquet"])
def test_a_million_steps_take_at_most_two_and_a_half_times_their_arrays(name):
    rng = np.random.default_rng(0)
    arrays = {"observations": rng.random((10**6, 100), "f"), "actions": rng.random((10**6, 8), "f")}
    ids = {"episode": np.arange(10**6) // 500}
    if name == "big.npz":
        np.savez(name, **arrays, **ids)
    else:
        lists = {
            k: pa.FixedSizeListArray.from_arrays(v.ravel(), v.shape[1]) for k, v in arrays.items()
        }
        pq.write_table(pa.table(lists | ids), name, row_group_size=50_000)
    code = f"import imitation; imitation.train(demos={name!r})"
    code += "; print(open('/proc/self/status').read())"
    status = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    peak = 1024 * int(status.stdout.partition("VmHWM:")[2].split()[0])
    print(name, peak / sum(each.nbytes for each in arrays.values()))
    assert peak <= 2.5 * sum(each.nbytes for each in arrays.values())
