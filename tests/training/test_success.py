"""What an env's info tells."""

import json
from contextlib import closing
from functools import partial
from pathlib import Path

import gymnasium as gym
import pytest
import yaml

from imitation.envs import ActionRepeat, Environment
from imitation.training.evaluation import RolloutWorker
from tests.support import TINY, imitate, rows_of, summary_of, toy


def unguided():
    return [*toy("Succeeds"), *TINY["sac"], "reward_model=env", "++guidance.warm_start_updates=0"]


@pytest.mark.parametrize("name", ["success", "is_success"])
@pytest.mark.parametrize("silent", [False, True])
def test_an_episode_counts_if_it_succeeded_at_any_step(name, silent):
    repeat = [partial(ActionRepeat, times=2)]  # Success comes within a repeat.
    env = Environment("Succeeds-v0", kwargs={"name": name, "silent": silent}, wrappers=repeat)
    with closing(RolloutWorker(env, 0)) as player:
        episodes = list(player.play(lambda seen: [gym.spaces.Box(0, 0, (1,)).low] * len(seen), 20))
    lucky = [bool(episode.observations[0, 0] > 0) for episode in episodes]
    assert [bool(episode.outcome.success) for episode in episodes] == lucky
    assert 0 < sum(lucky) < 20


def test_the_rate_and_named_numbers_reach_the_console_the_files_and_the_report(capsys):
    overrides = [*unguided(), "env.log_info=[step]", "schedule.final_episodes=40"]
    assert imitate("train", *overrides, "hydra.run.dir=runs/one") == 0
    summary, rows = summary_of("runs/one"), rows_of("runs/one")
    assert 0.25 < (rate := summary["success_rate"]) < 0.75 and rows[-1]["eval/success_rate"] == rate
    assert f"success rate {rate:.2f}" in capsys.readouterr().out
    assert (summary["info/step"], summary["info/step_mean"]) == (4, 2.5)
    trained = [row for row in rows if "train/episode_return" in row]
    assert all(row["train/info/step"] == 4 for row in trained)
    assert 0.25 < sum(row["train/success_rate"] for row in trained) / len(trained) < 0.75
    assert imitate("evaluate", "run=runs/one", "format=json") == 0
    assert json.loads(capsys.readouterr().out)["success_rate"] == rate
    assert imitate("report", "runs=runs") == 0
    (row,) = (x for x in Path("runs/report/scores.csv").read_text().split("\n") if "success_r" in x)
    assert float(row.split(",")[5]) == pytest.approx(rate, abs=1e-3)
    assert Path("runs/report/curves_success.png").exists()


def test_an_env_that_says_nothing_has_no_rate(pendulum_run):
    assert summary_of(pendulum_run)["success_rate"] is None
    assert not [key for row in rows_of(pendulum_run) for key in row if "success" in key]


def test_a_search_can_maximise_it(capsys):
    search = ["-m", *unguided(), "hydra/sweeper=optuna", "hydra.sweeper.n_trials=2", "steps=8"]
    search += [
        "hydra.sweeper.n_jobs=1",
        "agent.gamma=interval(0.5,0.9)",
        "schedule.final_episodes=20",
    ]
    assert imitate("train", *search, "objective=success_rate", "hydra.sweep.dir=search") == 0
    best = yaml.safe_load(Path("search/optimization_results.yaml").read_text())["best_value"]
    assert best == max(
        summary_of(p.parent)["success_rate"] for p in Path("search").glob("*/summary.json")
    )
    assert imitate("train", "-m", *unguided(), "steps=8", "objective=succes_rate") == 1
    assert "Did you mean success_rate?" in capsys.readouterr().err


def test_a_name_that_gives_no_number_is_pointed_out(capsys):
    assert imitate("train", *unguided(), "env.log_info=[stpe]") == 0
    assert capsys.readouterr().out.count("No step so far had stpe") == 1
    assert imitate("train", *unguided(), "env.log_info=[words]") == 1
    assert "and not one number" in capsys.readouterr().err
