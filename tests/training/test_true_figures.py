"""A figure describes what it names: the saved policy, whatever the order of the episodes."""

import json
import signal
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from gymnasium.spaces import Box
from pytest import approx

import imitation
from imitation import Episode, Spaces
from imitation.config.composition import compose_config
from imitation.demos.native import save_demos
from imitation.envs import Environment
from imitation.runs.measures import describe_result
from imitation.task.closeness import Closeness
from imitation.task.trajectories import Trajectories
from imitation.training import NestedAlgorithm
from tests.support import TINY, build, imitate, rows_of, scripted_episodes, summary_of, toy


def walk(goal, seed, steps=400):
    noise = np.random.default_rng(seed).normal(0, 0.005, (steps + 1, 2))
    states = (np.linspace(0, 1, steps + 1)[:, None] * goal + noise).astype("f4")
    return Episode(states[:-1], None, None, states[1:], False)


def test_closeness_is_the_same_in_any_order_of_episodes_and_sees_every_goal():
    goals = [np.array([np.cos(turn), np.sin(turn)]) for turn in range(4)]
    in_turn = [walk(goals[number % 4], number) for number in range(48)]
    grouped = [episode for first in range(4) for episode in in_turn[first::4]]
    codec = Spaces(Box(-9, 9, (2,)), Box(-1, 1)).observations
    first, second = (Closeness(Trajectories(each, codec), 400) for each in (in_turn, grouped))
    for goal in goals:
        assert first.of(walk(goal, 99)) == second.of(walk(goal, 99)) > 0.97
    assert first.of_expert == second.of_expert


def evaluated(capsys, run, *others):
    capsys.readouterr()
    assert imitate("evaluate", f"run={run}", "format=json", *others) == 0
    return json.loads(capsys.readouterr().out)


def test_a_stopped_runs_summary_is_of_its_saved_policy_and_a_running_ones_is_empty(
    monkeypatch, capsys
):
    plain, running = NestedAlgorithm.round, []

    def round(algorithm):
        plain(algorithm)
        if algorithm.env_steps > 900:
            running.append(summary_of("run"))
            signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr(NestedAlgorithm, "round", round)
    assert imitate("train", "env=pendulum", *TINY["sac"], "steps=3000", "hydra.run.dir=run") == 143
    summary = summary_of("run")
    assert running[0]["score"] is None and running[0]["return_mean"] is None
    assert (summary["status"], summary["kept_step"], summary["episodes"]) == ("interrupted", 0, 2)
    assert summary["return_mean"] == evaluated(capsys, "run")["return_mean"]
    assert (
        summary["return_mean"]
        != [r for r in rows_of("run") if "eval/score" in r][-1]["eval/return_mean"]
    )


def test_two_episodes_give_a_count_and_no_rate():
    assert "1 of 2 succeeded" in describe_result({"episodes": 2, "success_rate": 0.5})
    assert "success rate 0.50" in describe_result({"episodes": 10, "success_rate": 0.5})


@pytest.mark.parametrize(("success_at", "right"), [(None, True), ("any", True), ("last", False)])
def test_a_success_may_have_to_last(success_at, right):
    environment = Environment("Succeeds-v0", success_at=success_at)
    game = environment.play(environment.make(), seed=0)
    for _ in range(4):
        game.step(np.zeros(1))
    assert game.outcome().success is right
    fetch = Environment(compose_config(["env=fetch"])["env"]["id"])
    assert fetch.play(environment.make(), seed=0).must_last


def test_an_env_may_count_its_own_steps_and_report_in_tensors():
    overrides = [*toy("OwnClock"), *TINY["sac"], "reward_model=success", "guidance=none"]
    overrides.remove("++guidance.warm_start_updates=10")
    assert imitate("train", *overrides, "env.log_info=[cost]", "hydra.run.dir=run") == 0
    summary = summary_of("run")
    assert (summary["length_mean"], summary["success_rate"], summary["info/cost"]) == (7, 1, 2)


def test_the_diagnosis_asks_for_fewer_demonstrations_where_most_are_failures():
    good = scripted_episodes("CartPole-v1", lambda _, seen: int(seen[2] + seen[3] / 2 > 0), 2)
    poor = scripted_episodes("CartPole-v1", lambda _, seen: int(seen[2] > 0), 5)
    save_demos(Path("mixed.npz"), [*poor[:3], *good, *poor[3:]])
    command = ["train", "env=cartpole", *TINY["bc"], "demos.path=mixed.npz", "demos.select=all"]
    assert imitate(*command, "hydra.run.dir=run") == 0
    (only,) = summary_of("run")["diagnosis"]
    assert only["code"] == "uneven_returns" and "demos.drop_episodes=[0,1,2,5,6]" in only["message"]


def guesses(seed):
    """Labels that nothing predicts, so that all learning is memorising."""
    rng = np.random.default_rng(seed)
    return {"observations": rng.normal(size=(10, 20, 6)), "actions": rng.integers(4, size=(10, 20))}


def test_cloning_ends_with_its_best_policy(capsys):
    np.savez("other.npz", **guesses(1))
    overrides = ["agent.updates=400", "agent.learning_rate=0.003", "agent.patience=null"]
    best, last = (
        imitation.train(demos=guesses(0), overrides=[*overrides, *keep])
        for keep in ([], ["keep=last"])
    )
    assert best.summary["kept_step"] < 50 and last.summary["kept_step"] == 400
    assert best.summary["last_held_out_loss"] == last.summary["held_out_loss"] > 2.5
    assert evaluated(capsys, best.path)["held_out_loss"] == best.summary["held_out_loss"] < 1.45
    assert evaluated(capsys, best.path, "demos.path=other.npz")["held_out_loss"] < np.log(4) + 0.05
    assert evaluated(capsys, last.path, "demos.path=other.npz")["held_out_loss"] > 2.5


def test_cloning_stops_once_it_only_memorises_and_keeps_the_same_policy():
    seen, done = np.random.default_rng(0).normal(size=(2, 10, 5, 8))
    data = {"observations": seen, "actions": done[..., :1]}
    short, whole = (
        imitation.train(demos=data, overrides=["agent.updates=300", *keys]).summary
        for keys in ([], ["agent.patience=null"])
    )
    assert short["status"] == "finished" and short["updates"] < 200 and whole["updates"] == 300
    assert short["held_out_loss"] == whole["held_out_loss"]


def test_a_slight_rise_of_the_held_out_loss_is_not_memorising():
    agent = build("env=pendulum", "agent=bc").agent
    agent.best_update, agent.losses = 7, {"first": 1.0, "least": 0.01, "last": 0.03}
    assert agent.kept is None
    agent.losses["last"] = 0.05
    assert agent.kept[1:] == (7, 0.01)


@pytest.mark.parametrize("refit", [True, False])
def test_cloning_learns_from_the_held_out_episodes_and_their_loss_stays_honest(refit):
    seen, done = np.repeat(np.eye(10)[:, None], 5, axis=1), np.arange(10) % 2 - 0.5
    data = {"observations": seen, "actions": np.repeat(done[:, None, None], 5, axis=1)}
    overrides = ["agent.updates=200", "keep=last", f"agent.refit={refit}"]
    run = imitation.train(demos=data, overrides=overrides)
    assert (run.policy.act_on_batch(np.eye(10)).ravel() == approx(done, abs=0.1)) == refit
    assert run.summary["held_out_loss"] > 0.1


def test_the_published_gail_has_none_of_our_additions():
    config = compose_config(["experiment=gail_published"])
    reward, agent = config["reward_model"], config["agent"]
    assert agent["_target_"].endswith("PPO") and (agent["gamma"], config["keep"]) == (0.995, "last")
    assert not any(reward[key] for key in ("absorbing", "max_logit_gap", "normalize_returns"))
    assert not config["discriminator"]["gradient_penalty"] and len(config["guidance"]) == 1


def test_a_changed_file_is_not_resumed_and_the_runs_own_copy_is_named(capsys):
    episodes = scripted_episodes("Approach-v0", lambda env, _: env.best(), 3)
    save_demos(Path("demos.npz"), episodes)
    assert (
        imitate("train", *toy("Approach"), *TINY["bc"], "demos.path=demos.npz", "hydra.run.dir=run")
        == 0
    )
    save_demos(Path("demos.npz"), [replace(each, rewards=each.rewards + 1) for each in episodes])
    assert imitate("train", "resume=run", "agent.updates=30") == 1
    assert "demos.path=run/demos/demos.npz" in capsys.readouterr().err
    assert imitate("train", "resume=run", "agent.updates=30", "demos.path=run/demos/demos.npz") == 0
