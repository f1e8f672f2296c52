"""Retargeting, and runs that are chosen and stopped by success."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from imitation import load_policy, load_reward
from imitation.goals import inference
from imitation.goals.retargeting import nearest_first
from imitation.training import NestedAlgorithm
from tests.goals.carrying import Carry, demonstrated, expert, played, succeeds, success_rate
from tests.support import TINY, bits, build, case, imitate, later_wins, summary_of, transitions

QUICK = [
    *("guidance.warm_start_updates=300", "guidance.retargeting_updates=1500", "compile=false"),
    *("steps=12000", "selection.least_steps=0", "selection.stop=true", "selection.enough=0.8"),
    *("policy.hidden_sizes=[64,64]", "schedule.final_episodes=20"),
]
OF_A_REWARD = ("reward_model", "discriminator")
SHORT = later_wins(*TINY["sac"], "steps=1600", "guidance.retargeting_updates=5")


def interrupted_at(number):
    plain, rounds = NestedAlgorithm.round, iter(range(99))

    def round(algorithm):
        if next(rounds) == number:
            raise KeyboardInterrupt
        plain(algorithm)

    return round


def test_the_hand_is_found_with_its_gain_and_a_demonstration_fits_any_start():
    task = build(*demonstrated()).task
    scene, takes = task.shown.scene, task.shown.takes
    assert (scene.hand, sorted(scene.things)) == (0, [3, 5])
    assert scene.body.hands[0].gain == pytest.approx(0.04, rel=1e-3)
    for seed in range(20, 40):
        controller = nearest_first(takes, Carry().reset(seed=seed)[0], scene, task.goal)[0]
        assert succeeds(played(seed, controller.act).next_observations[-1])


def test_a_target_that_lay_alike_in_all_tries_is_seen_once_they_are_retargeted():
    starts = {seed: Carry().reset(seed=seed)[0] for seed in range(300)}
    alike = sorted(starts, key=lambda seed: abs(starts[seed][5] - 0.3))[:3]
    run = build(*demonstrated(seeds=alike), *SHORT, "policy.std_floor=0.001")
    left, middle = torch.tensor([[0, 3, 0, 0, 3.5, x, 4.1] for x in (-0.3, 0)])
    clone, correction = run.agent.policy.normalizer, run.agent.learner.policy.normalizer
    assert torch.equal(clone(left), clone(middle))
    run.pretrain()
    assert (clone(left) - clone(middle)).norm() > 1
    assert torch.equal(correction.scale[:7], clone.scale)


@pytest.mark.long
@pytest.mark.parametrize(
    "policy",
    [
        case([], quick=True),
        case(["policy.chunk=4"], quick=False),
        case(["policy=flow", "policy.chunk=4"], quick=False),
    ],
)
def test_three_tries_are_enough_where_their_clone_is_not(policy):
    keys = [*policy, *demonstrated()]
    clone = ["agent=bc", "agent.updates=1800", "demos.held_out=0", "policy.hidden_sizes=[64,64]"]
    assert imitate("train", *keys, *clone, "hydra.run.dir=clone") == 0
    assert imitate("train", *keys, *QUICK, "reward_model=goal", "hydra.run.dir=run") == 0
    summary, rate = summary_of("run"), success_rate(load_policy("run"))
    assert rate >= 0.85 and success_rate(load_policy("clone")) <= 0.6
    assert summary["inferred_success_rate"] == pytest.approx(rate, abs=0.15)
    assert summary["success_rate"] is None and summary["env_steps"] < 12000


@pytest.mark.parametrize("reward", ["goal", "success"])
def test_a_run_resumes_exactly_with_the_goal_that_it_began_with(reward, monkeypatch, capsys):
    keys = [*demonstrated(), *SHORT, f"reward_model={reward}", "+env.kwargs.tells=true"]
    assert imitate("train", *keys, "hydra.run.dir=whole") == 0
    assert "It takes an episode for a success when columns 3, 4 end" in capsys.readouterr().out
    summary = summary_of("whole")
    assert summary["env_steps"] == 1600 and summary["seconds"]["retargeting"] > 0

    with monkeypatch.context() as patch:
        patch.setattr(NestedAlgorithm, "round", interrupted_at(3))
        assert imitate("train", *keys, "hydra.run.dir=broken") != 0
    monkeypatch.setattr(inference, "MARGIN", 1.0)
    assert imitate("train", "resume=broken") == 0
    assert bits(load_policy("broken")) == bits(load_policy("whole"))
    assert summary_of("broken")["inferred_goal"] == summary["inferred_goal"]
    assert imitate("evaluate", "run=whole") == 0
    assert "inferred goal" in capsys.readouterr().out
    if reward == "goal":
        end = played(0, then=expert).part(89, 90)
        assert np.all(
            load_reward("whole")(end.observations, end.actions, end.next_observations) > 1
        )


def test_the_goal_is_the_reward_unless_another_is_named(capsys):
    keys = [*demonstrated(), *(key for key in SHORT if not key.startswith(OF_A_REWARD))]
    assert imitate("train", "-m", *keys, "seed=0", "hydra.sweep.dir=sweep") == 0
    (run,) = (summary.parent for summary in Path("sweep").glob("*/summary.json"))
    assert summary_of(run)["method"] == "goal+bc+residual"
    assert imitate("train", "-m", *keys, "seed=0", "hydra.sweep.dir=sweep") == 0
    assert "skipped" in capsys.readouterr().out
    assert imitate("train", f"resume={run}", "steps=1700") == 0
    assert imitate("train", *keys, "reward_model=gail_proximity", "hydra.run.dir=named") == 0
    assert imitate("train", "resume=named", "steps=1700") == 0
    assert summary_of("named")["reward_model"] == "gail+proximity"


@pytest.mark.parametrize("weight", [0, 4])
def test_success_also_pays_for_nearing_the_inferred_goal(weight):
    keys = [*demonstrated(), "+env.kwargs.tells=true"]
    goal = build(*keys, "reward_model=goal").reward_model
    model = build(*keys, "reward_model=success", f"reward_model.goal_weight={weight}").reward_model
    rows = transitions((2,), next_observations=played(7).next_observations[[0, -1]])
    rows = replace(rows, notes={"success": torch.tensor([False, True])})
    paid = model.reward(replace(rows, notes=model.annotate(rows)))
    assert paid == pytest.approx(torch.tensor([0, 1]) + weight * goal.reward(rows))
