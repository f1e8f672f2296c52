"""What a run leaves in its folder, and what it prints."""

import os
import pty
import re
import subprocess

import pytest
import yaml
from pytest import approx

import imitation
from imitation.data.storage import CHECKPOINT
from imitation.training.evaluation import ReferenceReturns
from tests import forking
from tests.support import COMMAND, TINY, bits, imitate, rows_of, summary_of, toy

PENDULUM = ["train", "env=pendulum", *TINY["sac"]]


def test_the_folder_holds_everything(pendulum_run):
    assert {path.name for path in pendulum_run.glob("[!.]*")} == {
        *("config.yaml", "metrics.jsonl", "summary.json", "curve.png", "train.log"),
        *("policy.safetensors", "reward.safetensors", "checkpoint.safetensors", "snapshots"),
        "previous_checkpoint.safetensors",
    }
    assert yaml.safe_load((pendulum_run / "config.yaml").read_text())["env"]["id"] == "Pendulum-v1"
    assert (pendulum_run / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert "gail+proximity+bc finished" in (pendulum_run / "train.log").read_text()


def test_the_summary_gives_the_score_with_its_anchors(pendulum_run):
    summary = summary_of(pendulum_run)
    low, high = summary["random_return"], summary["reference_return"]
    assert summary["score"] == approx((summary["return_mean"] - low) / (high - low))
    assert (summary["status"], summary["env_steps"], summary["length_mean"]) == (
        "finished",
        512,
        200,
    )
    assert len(summary["demos_digest"]) == 64
    assert summary["versions"]["torch"] and "git_commit" in summary
    assert sum(summary["seconds"].values()) <= summary["wall_seconds"]


def test_the_metrics_show_why_gail_might_fail(pendulum_run):
    rows = rows_of(pendulum_run)
    assert all({"env_steps", "wall_seconds"} <= row.keys() for row in rows)
    steps = [row["env_steps"] for row in rows]
    assert steps == sorted(set(steps)) and steps[-1] == 512
    assert {key for row in rows for key in row} >= {
        *("reward/expert_accuracy", "reward/agent_accuracy", "reward/gradient_penalty"),
        *("reward/expert_logit", "reward/agent_logit", "reward/episode_return"),
        *("train/episode_return", "train/episode_length", "agent/entropy", "eval/score"),
        *("seconds/simulator", "seconds/reward", "seconds/agent", "seconds/evaluation"),
    }


def test_neither_anchor_depends_on_the_seed_or_the_chosen_episodes(pendulum_run):
    imitate(*PENDULUM, "seed=5", "demos.episodes=1", "demos.stride=2", "hydra.run.dir=other")
    for anchor in ("random_return", "reference_return"):
        assert summary_of("other")[anchor] == summary_of(pendulum_run)[anchor]


@pytest.mark.parametrize("reference", [None, -3.0, 1.0])
def test_there_is_no_score_without_a_reference_above_random(reference):
    assert ReferenceReturns(1.0, reference).score(2.0) is None


def test_evaluating_more_often_does_not_change_training(pendulum_run):
    imitate(*PENDULUM, "schedule.evaluate_every=64", "hydra.run.dir=other")
    assert bits(imitation.load_policy("other")) == bits(imitation.load_policy(pendulum_run))


def test_a_non_finite_loss_stops_the_run_and_keeps_the_last_good_checkpoint(tmp_path, capsys):
    code = imitate(
        *("train", *toy("Count", huge_reward_after=150), *TINY["sac"], "reward_model=env"),
        *("++guidance.warm_start_updates=0", "schedule.checkpoint_every=64", "hydra.run.dir=run"),
        "agent.standardize_rewards=false",
    )
    assert code == 1
    assert "The critic loss is not finite" in capsys.readouterr().err
    assert summary_of("run")["status"] == "failed"
    saved = CHECKPOINT.load(tmp_path / "run" / "checkpoint.safetensors")
    assert saved["algorithm"]["replay"]["added"] == 256
    assert abs(imitation.load_policy("run").act([1.0])) <= 1


def test_output_is_plain_lines_off_a_terminal(capsys):
    imitate(*PENDULUM, "name=[bold]mine", "hydra.run.dir=run")
    output = capsys.readouterr().out
    assert "\x1b" not in output and "\r" not in output
    assert re.search(
        r"gail\+proximity\+bc +256/512 steps +[\d,]+/s +\d:\d\d:\d\d left +score ", output
    )
    assert summary_of("run")["name"] == "[bold]mine"


def test_a_terminal_gets_a_progress_bar():
    reader, writer = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen([*COMMAND, *PENDULUM], stdout=writer, env=environment):
        os.close(writer)
        output = b""
        with pytest.raises(OSError), open(reader, "rb", buffering=0) as terminal:  # noqa: PTH123
            while chunk := terminal.read(4096):
                output += chunk
            raise OSError  # Linux raises at the end of a terminal's output, macOS does not.
    assert re.search(r"gail\+proximity\+bc .*━.*512/512 steps .*/s .*left +score", output.decode())


def test_a_run_outlives_the_reader_of_its_output():
    command = [*COMMAND, *PENDULUM, "hydra.run.dir=run"]
    with forking.Forked(command, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert (process.returncode, summary_of("run")["status"]) == (0, "finished")
