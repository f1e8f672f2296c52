"""Which policy a run keeps, and when it stops."""

from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from pytest import approx

import imitation
from imitation.config.composition import compose_config
from imitation.demos.native import save_demos
from imitation.runs.folder import RunFolder
from imitation.training import NestedAlgorithm
from imitation.training.schedule import SelectionKeys
from imitation.training.selection import Selection
from tests.support import (
    TINY,
    bits,
    build,
    built,
    imitate,
    outcome,
    scripted_episodes,
    summary_of,
    toy,
    trained,
)

CHOOSING = ["env=pendulum", *TINY["sac"], "demos.episodes=1", "steps=4000"]
HASTY = ["selection.least_steps=1000", "selection.interval=200", "selection.patience=10000"]
STOPPING = [*CHOOSING, "steps=null", "schedule.evaluate_every=null"]
BLIND = "env.wrappers=[{_target_:tests.toys.ScrambledReward,_partial_:true,all_nan:true}]"


class ScriptedValidation:
    """A policy's weights are its closeness in ten episodes of 100 steps."""

    judge = SimpleNamespace(of_expert=0.5)

    def play(self, policy, start, stop):
        return [(value, 100) for value in policy.weight[0, start:stop].tolist()]


def player(*shares):
    policy = torch.nn.Linear(10, 1, bias=False).requires_grad_(False)
    policy.weight[:] = 0.5 * torch.tensor(shares).repeat(10)[:10]
    return policy


def selection_of(share, now=0, **changed):
    keys = {"stop": True, "episodes": 5, "episode_steps": 100, "margin": 0.02, "rest_after_loss": 0}
    keys |= {"least_steps": 15_000, "patience": 300_000}
    keys = SelectionKeys(**compose_config([])["selection"] | keys | changed)
    kept = Selection(player(0), ScriptedValidation(), keys)
    assert kept.validate(player(share), now) == 500
    return kept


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
    kept = selection_of(0.5)
    assert kept.validate(challenger := player(*shares), 20_000) == steps
    assert (kept.step, kept.share) == ((20_000, approx(0.6)) if wins else (0, approx(0.5)))
    assert (bits(kept.policy) == bits(challenger)) == wins


def test_a_challenger_must_clearly_beat_the_clone_and_may_barely_beat_a_later_leader():
    for led_since, kept_step in ((0, 0), (16_000, 30_000)):
        kept = selection_of(0.96, led_since)
        kept.validate(player(0.97), 30_000)
        assert kept.step == kept_step


def test_with_a_goal_a_small_gain_over_the_clone_counts_and_every_trial_is_followed_by_a_rest():
    kept = selection_of(0.96, margin=0, rest=10, rest_after_loss=10)
    assert kept.validate(player(0.97), 30_000) == 500 and kept.step == 30_000
    assert kept.validate(player(1, 1, 1, 1, 0), 40_000) == 500 and kept.step == 30_000
    assert kept.next_trial == 40_000 + 500 + 10 * 500


def test_the_kept_policy_does_not_follow_further_training():
    kept = selection_of(0.1)
    kept.validate(live := player(0.6), 20_000)
    live.weight.zero_()
    assert bits(kept.policy) == bits(player(0.6))


def test_even_a_perfect_clone_gets_some_practice_and_then_ends_the_run():
    kept = selection_of(1.0)
    assert not kept.stops and kept.next_trial >= 15_000
    kept.validate(player(0.9), kept.next_trial)
    assert not kept.stops and kept.expects_no_gain
    assert kept.confirm() == 500 and kept.stops and kept.step == 0


def test_a_leader_that_falls_from_new_starts_does_not_end_the_run():
    kept = selection_of(0.1)
    kept.validate(player(1, 1, 1, 1, 1, 1, 0, 1, 1, 1), 20_000)
    assert kept.confirm() == 200 and kept.share == approx(6 / 7)
    assert not kept.expects_no_gain
    kept.validate(steady := player(0.96), 40_000)
    assert kept.confirm() == 500 and kept.stops and bits(kept.policy) == bits(steady)


@pytest.mark.parametrize(("share", "last_step"), [(0.93, 35_000), (0.85, 50_000), (0.65, 110_000)])
def test_a_policy_further_from_the_expert_waits_longer_for_a_better_one(share, last_step):
    kept = selection_of(share, now=20_000)
    for now in (last_step - 100, last_step + 100):
        kept.validate(player(0), now)
        assert kept.expects_no_gain == (now > last_step)


def test_no_run_ends_below_its_clone(monkeypatch):
    plain_round = NestedAlgorithm._fine_tune

    def ruinous_round(algorithm, left):
        plain_round(algorithm, left)
        for weights in algorithm.agent.final_policy.parameters():
            weights.data.zero_()

    monkeypatch.setattr(NestedAlgorithm, "_fine_tune", ruinous_round)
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


def test_episodes_played_for_choosing_count_and_the_budget_is_exact():
    choosing, plain = trained(*CHOOSING, *HASTY), trained(*CHOOSING, "keep=last")
    assert choosing.env_steps == plain.env_steps == plain.replay.added == 4000
    assert choosing.played_steps == 4000 - choosing.replay.added >= 800


def test_a_run_stops_by_itself_and_the_true_reward_chooses_nothing():
    for name, extra in (("seeing", []), ("blind", [BLIND])):
        assert imitate("train", *STOPPING, *HASTY, *extra, f"hydra.run.dir={name}") == 0
    seeing, blind = summary_of("seeing"), summary_of("blind")
    assert blind["score"] is None and seeing["score"] is not None
    assert blind["env_steps"] == seeing["env_steps"] < 150_000
    assert blind["kept_step"] == seeing["kept_step"]
    assert bits(imitation.load_policy("blind")) == bits(imitation.load_policy("seeing"))


def test_an_interrupted_run_keeps_the_policy_that_an_unbroken_one_does(monkeypatch):
    assert imitate("train", *CHOOSING, *HASTY, "hydra.run.dir=unbroken") == 0
    plain_round = NestedAlgorithm.round

    def round(algorithm):
        if algorithm.env_steps > 2200:
            raise KeyboardInterrupt
        plain_round(algorithm)

    with monkeypatch.context() as patch:
        patch.setattr(NestedAlgorithm, "round", round)
        assert imitate("train", *CHOOSING, *HASTY, "hydra.run.dir=broken") != 0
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
    config = built("env=pendulum", *overrides).config
    assert (config["steps"], config["selection"]["stop"]) == (steps, steps == 150_000)
    assert config["keep"] == ("best" if chooses else "last")


def test_a_budget_too_small_to_choose_says_so():
    run = built(*CHOOSING, "steps=600")
    assert run.config["keep"] == "last" and "steps=800" in run.chosen["keep"]["why"]
    assert build(*CHOOSING, "steps=800").keep == "best"


def test_the_best_cannot_be_kept_without_demonstrations(capsys):
    assert imitate("train", *toy("Count"), "reward_model=env", "keep=best") == 1
    assert "demos.path" in capsys.readouterr().err


def test_where_goals_vary_too_much_a_run_says_that_closeness_cannot_rank():
    episodes = scripted_episodes("tests.toys:Approach-v0", lambda env, _: env.best(), 12)
    save_demos(Path("reach.npz"), episodes)
    run = built(*toy("Approach"), "demos.path=reach.npz")
    assert run.algorithm.selection is None and "differ too much" in run.chosen["keep"]["why"]
