"""A reward is a sum of terms, each of which sees the columns that the demonstrations have."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from pytest import approx

import imitation
from imitation import Episode
from imitation.demos.resampling import resampled
from imitation.demos.selection import BUNDLED
from imitation.runs.settings import by_key
from tests.resuming import resumed_exactly
from tests.support import ROOT, TINY, build, built, imitate, summary_of, tiny, trained

WALKER = ["env=walker2d", "demos.path=angles.npz", "demos.columns=2:8", "demos.fps=25"]
UNGUIDED = [each for each in TINY["sac"] if "guidance" not in each]


def walk():
    return imitation.load_demos(BUNDLED / "walker2d.npz")[0]


@pytest.fixture
def angles():
    np.savez("angles.npz", observations=walk().observations[::5, 2:8])


def with_factor(factor):
    wrapper = f"{{_target_:tests.toys.ScaledReward,_partial_:true,factor:{factor}}}"
    return f"env.training_wrappers=[{wrapper}]"


def weights(algorithm):
    return torch.nn.utils.parameters_to_vector(algorithm.agent.policy.parameters()).detach()


def test_half_makes_equal_partners_whatever_the_scales():
    task = [*tiny("sac", "proximity"), "reward_model.memory=null", "reward_model.env_weight=0.5"]
    usual, large = (trained(*task, with_factor(factor)) for factor in (1, 1000))
    assert weights(large) == approx(weights(usual), abs=1e-4)
    assert weights(trained(*task[:-1])) != approx(weights(usual), abs=1e-4)
    rows = usual.replay.all()
    own, env = (term.unscaled_reward(rows) for term in usual.reward_model.terms)
    expected = 0.5 * own / own.std(correction=0) + 0.5 * env / env.std(correction=0)
    assert usual.reward_model.reward(rows) == approx(expected, abs=1e-3)


@pytest.mark.parametrize("name", ["gail_proximity", "airl", "ot", "pwil", "trex", "sqil"])
def test_any_reward_is_mixed_with_the_envs_and_resumes_exactly(name):
    algorithm = resumed_exactly(*tiny("sac", name), "reward_model.env_weight=0.3")
    rows = algorithm.replay.all()
    richer = replace(rows, env_rewards=rows.env_rewards + 1)
    assert (algorithm.reward_model.reward(richer) > algorithm.reward_model.reward(rows)).all()
    assert algorithm.method.endswith("+env")


def test_a_bonus_keeps_its_plain_weight():
    model = build(*tiny("sac", "rnd")).reward_model
    assert (model.name, model.env_weight) == ("rnd", 1)


def test_a_term_of_ones_own_is_added_saved_and_opened(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "docs" / "example")
    task = ["--config-dir", ROOT / "docs" / "example", *tiny("sac", "gentle_gail")]
    assert imitate("train", *task, "hydra.run.dir=run") == 0
    assert summary_of("run")["method"] == "gail+proximity+gentle"
    reward, state = imitation.load_reward("run"), np.float32([1, 0, 0])
    whole = reward(state, [2.0], state)
    reward.function.weights[1] = 0
    assert whole - reward(state, [2.0], state) == approx(-0.5)  # The whole torque, at weight 0.5.


def test_six_angles_at_a_fifth_of_the_rate_train_beside_the_envs_reward(angles, capsys):
    task = [*WALKER, *UNGUIDED, "reward_model.env_weight=0.5", "hydra.run.dir=run"]
    assert imitate("train", *task) == 0
    assert "discriminator.inputs=state_next_state" in capsys.readouterr().out
    assert summary_of("run")["method"] == "gail+proximity+env" and summary_of("run")["closeness"]
    assert imitate("evaluate", "run=run") == imitate("train", "resume=run", "steps=576") == 0
    assert imitate("inspect", "run=run", "episodes=1") == 0
    episode, reward = walk(), imitation.load_reward("run")
    before, after = episode.observations[:50].copy(), episode.next_observations[:50].copy()
    paid = reward(before, episode.actions[:50], after)
    before[:, 8:], after[:, :2] = 7, -7
    assert reward(before, episode.actions[:50], after) == approx(paid)
    after[:, 2] += 1
    assert reward(before, episode.actions[:50], after) != approx(paid)


def test_closeness_and_selection_see_those_columns_at_the_envs_rate(angles):
    run = built(*WALKER)
    closeness, episode = run.algorithm.task.closeness, walk()
    assert (run.config["keep"], run.config["selection"]["stop"]) == ("best", True)
    assert closeness.trajectories.lengths == [995] and closeness.of(episode) > 0.9
    elsewhere = episode.observations.copy()
    elsewhere[:, 8:] = 0
    assert closeness.of(replace(episode, observations=elsewhere)) == closeness.of(episode)
    elsewhere[:, 2:8] = elsewhere[0, 2:8]
    assert closeness.of(replace(episode, observations=elsewhere)) < 0.5


@pytest.mark.parametrize("name", ["gail", "proximity", "ot", "pwil", "density", "red", "rnd"])
def test_every_reward_that_can_reads_the_columns_in_the_files_order(name):
    shown = imitation.load_demos(BUNDLED / "pendulum.npz")[0].observations
    results = []
    for columns in ([0, 2], [2, 0]):
        np.savez("some.npz", observations=shown[:, columns])
        task = [*tiny("sac", name), "demos.episodes=1", "demos.path=some.npz"]
        results.append(weights(trained(*task, f"demos.columns={columns}")))
    assert results[0].equal(results[1])


@pytest.mark.parametrize(
    ("override", "words"),
    [
        ("agent=bc", "names only some"),
        ("reward_model=airl", "names only a part"),
        ("reward_model=sqil", "names only a part"),
        ("guidance.cloning_weight=5", "have only some columns"),
        ("demos.columns=2:9", "name one of the env's for each"),
        ("demos.columns=12:18", "columns 0 to 16"),
        ("demos.columns=128", "YAML needs quoted"),
        ("demos.fps=0.01", "frames a second"),
        ("demos.columns=8:2", "START:STOP"),
        ("+reward_model.terms.mine.weight=1", "reward_model.terms.mine has no _target_"),
        ("recipe.goal_rest=2", "goal is false"),
        ("selection.episode_steps=0", "must be above 0"),
    ],
)
def test_what_cannot_work_is_refused_with_its_cause(angles, override, words, capsys):
    assert imitate("train", *by_key([*WALKER, override]).values()) == 1
    assert words in capsys.readouterr().err


def test_the_audit_judges_those_columns_by_the_envs(angles, capsys):
    assert imitate("check", *WALKER, "format=json") == 0
    assert json.loads(capsys.readouterr().out)["steps"] == 995
    np.savez("angles.npz", observations=np.degrees(walk().observations[::5, 2:8]))
    assert imitate("check", *WALKER) == 1
    factors = ",".join(f"[{column},0.0174533]" for column in range(6))
    assert f"demos.scale_columns=[{factors}]" in capsys.readouterr().out
    assert not Path("outputs").exists()


@pytest.mark.parametrize("form", ["table", "bare table", "named parts", "own rate"])
def test_the_angles_read_alike_however_they_are_saved(angles, form):
    rows, keys = np.load("angles.npz")["observations"], [*WALKER[:1], *WALKER[2:]]
    names, path = ["thigh", "leg", "foot", "left thigh", "left leg", "left foot"], "other.npz"
    if form == "named parts":
        np.savez(path, **{"obs.right": rows[:, :3], "obs.left": rows[:, 3:]})
    elif form == "own rate":
        np.savez(path, observations=rows, fps=keys.pop().partition("=")[2])
    else:
        header = ",".join(names) * (form == "table")
        np.savetxt(path := "other.csv", rows, delimiter=",", header=header, comments="")
    first, second = (build(*each).task.dataset for each in (WALKER, [*keys, f"demos.path={path}"]))
    assert np.array_equal(first.episodes[0].observations, second.episodes[0].observations)


def test_some_columns_with_actions_are_checked_without_a_replay(capsys):
    np.savez("angles.npz", observations=walk().observations[:, 2:8], actions=walk().actions)
    assert imitate("check", *WALKER[:3], "format=json") == 0
    assert json.loads(capsys.readouterr().out)["replay"] is None


def test_whole_states_at_another_rate_are_told_to_give_it(capsys):
    np.savez("angles.npz", observations=walk().observations[::5])
    assert imitate("check", *WALKER[:2]) == 1
    assert "demos.fps" in capsys.readouterr().out


def test_a_bonus_as_a_term_brings_no_env_reward_and_logs_under_its_name():
    term = "+reward_model.terms.new._target_=imitation.rewards.RND"
    algorithm = trained(*tiny("sac", "gail"), term)
    rows = algorithm.replay.all()
    richer = replace(rows, env_rewards=rows.env_rewards + 1)
    assert torch.equal(algorithm.reward_model.reward(richer), algorithm.reward_model.reward(rows))
    assert {"reward/loss", "reward/rnd_loss"} <= algorithm.averages.pop().keys()


def test_states_are_interpolated_and_an_angle_goes_the_short_way_round():
    angle = (np.arange(0, 20, 0.5) + np.pi) % (2 * np.pi) - np.pi
    rows = np.float32([np.arange(40), angle]).T
    (episode,) = resampled([Episode(rows, rows, rows[:, 0], rows[1:], True)], 2, True)
    assert episode.observations[:, 0] == approx(np.arange(78) / 2)
    assert np.diff(np.unwrap(episode.observations[:, 1])) == approx(0.25, abs=1e-4)
    assert (episode.actions, episode.rewards, episode.terminated) == (None, None, True)
    (episode,) = resampled([Episode(rows, None, None, rows[1:], False)], 0.5, False)
    assert episode.next_observations[:, 0].tolist() == [*range(2, 40, 2)]
