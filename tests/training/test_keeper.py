"""Which policy a run keeps, and when it stops."""

from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from pytest import approx

import imitation
from imitation.demos.native import save_demos
from imitation.runs.folder import RunFolder
from imitation.training import NestedAlgorithm, keeper
from imitation.training.keeper import Keeper
from tests.support import (
    TINY,
    bits,
    build,
    imitate,
    outcome,
    scripted_episodes,
    summary_of,
    toy,
    trained,
)

CHOOSING = ["env=pendulum", *TINY["sac"], "demos.episodes=1", "steps=4000"]
STOPPING = [*CHOOSING, "steps=null", "schedule.evaluate_every=null"]
BLIND = "env.wrappers=[{_target_:tests.toys.ScrambledReward,_partial_:true,all_nan:true}]"


class ScriptedTrials:
    """A policy's weights are its closeness in ten episodes of 100 steps."""

    episodes, closeness = 5, SimpleNamespace(of_expert=0.5)

    def play(self, policy, start, stop):
        return [(value, 100) for value in policy.weight[0, start:stop].tolist()]


def player(*shares):
    policy = torch.nn.Linear(10, 1, bias=False).requires_grad_(False)
    policy.weight[:] = 0.5 * torch.tensor(shares).repeat(10)[:10]
    return policy


def keeper_of(share, now=0, has_goal=False):
    kept = Keeper(player(0), ScriptedTrials(), is_able=True, has_goal=has_goal)
    assert kept.challenge(player(share), now) == 500
    return kept


@pytest.fixture
def hasty(monkeypatch):
    monkeypatch.setattr(keeper, "LEAST_TRAINING", 1000)
    monkeypatch.setattr(keeper, "LEAST_INTERVAL", 200)
    monkeypatch.setattr(keeper, "PATIENCE", 10_000)


@pytest.mark.parametrize(
    ("shares", "steps", "wins"),
    [
        ([0.4, 1, 1, 1, 1], 100, False),
        ([0.6, 0.3, 1, 1, 1], 200, False),
        ([0.6, 0.6, 0.6, 0.6, 0], 500, False),
        ([0.6] * 5, 500, True),
    ],
    ids=["behind at once", "behind after two", "one fall", "ahead throughout"],
)
def test_a_challenger_plays_only_while_it_is_ahead(shares, steps, wins):
    kept = keeper_of(0.5)
    assert kept.challenge(challenger := player(*shares), 20_000) == steps
    assert (kept.step, kept.share) == ((20_000, approx(0.6)) if wins else (0, approx(0.5)))
    assert (bits(kept.policy) == bits(challenger)) == wins


def test_a_challenger_must_clearly_beat_the_clone_and_may_barely_beat_a_later_leader():
    for led_since, kept_step in ((0, 0), (16_000, 30_000)):
        kept = keeper_of(0.96, led_since)
        kept.challenge(player(0.97), 30_000)
        assert kept.step == kept_step


def test_with_a_goal_a_small_gain_over_the_clone_counts_and_every_trial_is_followed_by_a_rest(
    monkeypatch,
):
    monkeypatch.setattr(keeper, "REST", 10)
    kept = keeper_of(0.96, has_goal=True)
    assert kept.challenge(player(0.97), 30_000) == 500 and kept.step == 30_000
    assert kept.challenge(player(1, 1, 1, 1, 0), 40_000) == 500 and kept.step == 30_000
    assert kept.next_trial == 40_000 + 500 + 10 * 500


def test_the_kept_policy_does_not_follow_further_training():
    kept = keeper_of(0.1)
    kept.challenge(live := player(0.6), 20_000)
    live.weight.zero_()
    assert bits(kept.policy) == bits(player(0.6))


def test_even_a_perfect_clone_gets_some_practice_and_then_ends_the_run():
    kept = keeper_of(1.0)
    assert not kept.is_content and kept.next_trial >= keeper.LEAST_TRAINING
    kept.challenge(player(0.9), kept.next_trial)
    assert not kept.is_content and kept.wants_confirmation
    assert kept.confirm() == 500 and kept.is_content and kept.step == 0


def test_a_leader_that_falls_from_new_starts_does_not_end_the_run():
    kept = keeper_of(0.1)
    kept.challenge(player(1, 1, 1, 1, 1, 1, 0, 1, 1, 1), 20_000)
    assert kept.confirm() == 200 and kept.share == approx(6 / 7)
    assert not kept.is_content and not kept.wants_confirmation
    kept.challenge(steady := player(0.96), 40_000)
    assert kept.confirm() == 500 and kept.is_content and bits(kept.policy) == bits(steady)


@pytest.mark.parametrize(("share", "last_step"), [(0.93, 35_000), (0.85, 50_000), (0.65, 110_000)])
def test_a_policy_further_from_the_expert_waits_longer_for_a_better_one(share, last_step):
    kept = keeper_of(share, now=20_000)
    for now in (last_step - 100, last_step + 100):
        kept.challenge(player(0), now)
        assert kept.wants_confirmation == (now > last_step)


def test_no_run_ends_below_its_clone(monkeypatch):
    plain_round = NestedAlgorithm._round_of_steps

    def ruinous_round(algorithm):
        plain_round(algorithm)
        for weights in algorithm.agent.final_policy.parameters():
            weights.data.zero_()

    monkeypatch.setattr(NestedAlgorithm, "_round_of_steps", ruinous_round)
    task = ["env=cartpole", *TINY["sac"], "guidance.warm_start_updates=500", "steps=2500"]
    task += ["policy.hidden_sizes=[64,64]"]
    for keep in ("best", "last"):
        assert imitate("train", *task, f"keep={keep}", f"hydra.run.dir={keep}") == 0
    best, last = summary_of("best"), summary_of("last")
    assert (best["kept_step"], last["kept_step"]) == (0, 2500)
    assert best["score"] > 0.5 > 0.1 > best["last_score"] == last["score"]
    assert bits(imitation.load_policy("best")) == bits(
        imitation.load_policy(RunFolder("best").snapshot(0))
    )


def test_episodes_played_for_choosing_count_and_the_budget_is_exact(hasty):
    choosing, plain = trained(*CHOOSING), trained(*CHOOSING, "keep=last")
    assert choosing.env_steps == plain.env_steps == plain.replay.added == 4000
    assert choosing.played_steps == 4000 - choosing.replay.added >= 800


def test_a_run_stops_by_itself_and_the_true_reward_chooses_nothing(hasty):
    for name, extra in (("seeing", []), ("blind", [BLIND])):
        assert imitate("train", *STOPPING, *extra, f"hydra.run.dir={name}") == 0
    seeing, blind = summary_of("seeing"), summary_of("blind")
    assert blind["score"] is None and seeing["score"] is not None
    assert blind["env_steps"] == seeing["env_steps"] < 150_000
    assert blind["kept_step"] == seeing["kept_step"]
    assert bits(imitation.load_policy("blind")) == bits(imitation.load_policy("seeing"))


def test_an_interrupted_run_keeps_the_policy_that_an_unbroken_one_does(hasty, monkeypatch):
    assert imitate("train", *CHOOSING, "hydra.run.dir=unbroken") == 0
    plain_round = NestedAlgorithm.round

    def round(algorithm):
        if algorithm.env_steps > 2200:
            raise KeyboardInterrupt
        plain_round(algorithm)

    with monkeypatch.context() as patch:
        patch.setattr(NestedAlgorithm, "round", round)
        assert imitate("train", *CHOOSING, "hydra.run.dir=broken") != 0
    assert imitate("train", "resume=broken") == 0
    assert outcome("broken") == outcome("unbroken")


@pytest.mark.parametrize(
    ("overrides", "steps", "chooses"),
    [
        ([], 150_000, True),
        (["keep=last"], 150_000, False),
        (["reward_model=constant"], 150_000, True),
        (["reward_model=env"], 100_000, False),
        (["reward_model=trex"], 100_000, False),
        (["reward_model=env", "keep=best"], 100_000, True),
    ],
    ids=str,
)
def test_only_a_method_that_imitates_stops_and_chooses_unasked(overrides, steps, chooses):
    plan = build("env=pendulum", *overrides).plan
    assert (plan.steps, plan.stops, plan.keeps_best) == (steps, steps == 150_000, chooses)


def test_a_budget_too_small_to_choose_says_so():
    (remark,) = build(*CHOOSING, "steps=600").plan.remarks
    assert "keeps its last" in remark and "steps=800" in remark
    assert build(*CHOOSING, "steps=800").plan.keeps_best


def test_the_best_cannot_be_kept_without_demonstrations(capsys):
    assert imitate("train", *toy("Count"), "reward_model=env", "keep=best") == 1
    assert "demos.path" in capsys.readouterr().err


def test_where_goals_vary_too_much_a_run_says_that_closeness_cannot_rank():
    episodes = scripted_episodes("tests.toys:Approach-v0", lambda env, _: env.best(), 12)
    save_demos(Path("reach.npz"), episodes)
    plan = build(*toy("Approach"), "demos.path=reach.npz").plan
    assert not plan.stops and not plan.keeps_best and "differ too much" in plan.remarks[0]
