"""Rewards whose insides are known, put in the place of a run's own."""

import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from pytest import approx

from imitation import RewardFunction, load_demos, load_policy, load_reward
from imitation.data.storage import REWARD
from imitation.demos.native import save_demos
from imitation.demos.selection import BUNDLED
from imitation.inspection import epic, findings, probes, stand_in
from imitation.report.output import Output
from tests.browser import assert_whole
from tests.report.made_up import NASTY, unsaved  # noqa: F401  (a fixture)
from tests.support import REWARD_MODELS, TINY, case, imitate, scripted_episodes, summary_of, tiny

FORMULAS = {
    "true": lambda s, a: -(s[:, 1].atan2(s[:, 0]) ** 2 + 0.1 * s[:, 2] ** 2 + 0.004 * a[:, 0] ** 2),
    "speed and torque": lambda s, a: s[:, 2] + a[:, 0],
    "one": lambda s, a: torch.ones(len(s)),
}


class Planted(RewardFunction):
    def __init__(self, spaces, formula, factor=1.0, shaping=0.0, gamma=1.0):
        super().__init__(spaces)
        self.formula, self.factor, self.shaping, self.gamma = formula, factor, shaping, gamma

    def forward(self, steps):
        shaping = self.gamma * steps.next_observations[:, 1] - steps.observations[:, 1]
        own = FORMULAS[self.formula](steps.observations, steps.actions)
        return self.factor * own + self.shaping * shaping


@pytest.fixture
def undrawn(monkeypatch):
    monkeypatch.setattr(Output, "figure", lambda *_: None)


@pytest.fixture
def no_figures(monkeypatch):
    monkeypatch.setattr(Output, "draw", lambda *_: None)


@pytest.fixture
def rough(monkeypatch):
    """Fewer samples of everything, for a test that judges no distance by its size."""
    monkeypatch.setattr(stand_in, "UPDATES", 20)
    monkeypatch.setattr(epic, "DRAWS", 4)
    monkeypatch.setattr(findings, "COVERAGE", 150)
    monkeypatch.setattr(probes, "SWAPPED_STEPS", 300)
    monkeypatch.setattr(probes, "BACKGROUNDS", 3)


@pytest.fixture
def run(pendulum_run):
    return shutil.copytree(pendulum_run, Path("run"))


def plant(run, *arguments, **keys):
    function = Planted(load_policy(run).spaces, *arguments, **keys, gamma=summary_of(run)["gamma"])
    REWARD.save(Path(run) / "reward.safetensors", function.pack())


def inspected(*arguments, run="run"):
    assert imitate("inspect", f"run={run}", "episodes=3", "out=out", *arguments) == 0
    return json.loads(Path("out/inspection.json").read_text())


def rows(name):
    with Path(f"out/{name}.csv").open() as file:
        return list(csv.DictReader(file))


def test_the_true_reward_is_recognised_under_shaping_and_scale(run, no_figures):
    plant(run, "true", factor=3)
    found = inspected()
    assert found["correlation"] == approx(1) and found["return_correlation"] == approx(1)
    assert found["expert"]["return"] == approx(3 * found["expert"]["true_return"], rel=1e-4)
    assert found["epic"] < 0.02 and found["warnings"] == found["notes"] == []
    plant(run, "true", factor=0.1, shaping=50)
    shaped = inspected()
    assert shaped["correlation"] < 0.7 and shaped["epic"] == approx(found["epic"], abs=1e-4)


def test_an_inverted_reward_and_a_flat_one_are_named(run, undrawn, capsys):
    plant(run, "true", factor=-1)
    found = inspected()
    assert (found["correlation"], found["epic"]) == approx((-1, 1), abs=1e-3)
    assert "warning: The reward is inverted" in capsys.readouterr().out
    plant(run, "one")
    found = inspected()
    assert found["correlation"] is found["epic"] is None and not any(found["inputs"].values())
    assert found["warnings"] == ["The reward is flat: it pays 1 for every step."]


def test_it_finds_the_inputs_that_count_and_maps_them_in_the_env_s_units(run, no_figures, rough):
    plant(run, "speed and torque")
    found = inspected()
    assert [name for name, share in found["inputs"].items() if share] == found["map"]
    assert found["map"] == ["observations.2", "actions.0"]
    x, y, paid = (np.array([float(row[k]) for row in rows("map")]) for k in ("x", "y", "imposed"))
    assert paid == approx(x + y / 2, abs=1e-4) and y.max() > 1.9  # The torque's bound is 2.
    assert inspected("x=0", "y=observations.1")["map"] == ["observations.0", "observations.1"]


def test_the_steps_are_paid_as_load_reward_pays_them(run, no_figures, rough):
    found, first = inspected(), load_demos(BUNDLED / "pendulum.npz")[0]
    own = [row for row in rows("steps") if (row["side"], row["episode"]) == ("expert", "0")]
    expected = load_reward(run)(first.observations, first.actions, first.next_observations)
    assert [float(row["reward"]) for row in own] == approx(expected, abs=1e-5)
    assert inspected("seed=2")["policy"] != found["policy"]


@pytest.mark.parametrize(("factor", "warns"), [(-1, True), (1, False)])
def test_it_says_what_an_ending_is_worth(undrawn, rough, factor, warns):
    assert imitate("train", *tiny("ppo", "constant", "cartpole"), "hydra.run.dir=run") == 0
    plant("run", "one", factor=factor)
    found = inspected()
    policy, horizon = found["policy"], 1 / (1 - found["gamma"])
    assert (policy["terminated"], found["expert"]["terminated"]) == (3, 0)
    assert (policy["value_of_ending"], policy["value_of_going_on"]) == approx((0, factor * horizon))
    assert any("for ending an episode" in text for text in found["warnings"]) == warns


@pytest.mark.parametrize(
    "method", [case(each, quick=each in ("airl", "pwil", "sqil", "ngu")) for each in REWARD_MODELS]
)
def test_every_reward_model_can_be_inspected(method, undrawn, rough):
    assert imitate("train", *tiny("sac", method), "hydra.run.dir=run") == 0
    found = inspected()
    assert all(np.isfinite(found[side]["mean"]) for side in ("expert", "policy", "random"))
    assert (found["epic"] is None) == any("no EPIC" in note for note in found["notes"])
    if method == "sqil":
        assert (found["expert"]["mean"], found["policy"]["mean"]) == (1, 0)
        assert next(iter(found["inputs"])) == "is a demo"
    if method == "airl":
        unshaped = inspected(run="run/unshaped_reward.safetensors")
        assert unshaped["epic"] == approx(found["epic"], abs=1e-3)
        assert unshaped["policy"]["mean"] != found["policy"]["mean"]


@pytest.mark.parametrize("draw", [case(draw, quick=draw in (2, 8, 13)) for draw in range(16)])
@pytest.mark.usefixtures("unsaved", "rough")
def test_any_spaces_can_be_inspected(draw):
    env = ["env=gym", "env.id=tests.any_space:Drawn-v0", f"+env.kwargs.draw={draw}"]
    learner = [*TINY["ppo"][:-1], "steps=128", "guidance=none", "reward_model=env"]
    assert imitate("train", *env, *learner, "hydra.run.dir=run") == 0
    found = inspected()
    assert found["correlation"] in (approx(1), None) and "expert" not in found
    assert [name for name, share in found["inputs"].items() if share] == ["the env's reward"]


def test_demonstrations_without_rewards_are_left_out_of_the_comparison(undrawn, rough):
    episodes = scripted_episodes("Pendulum-v1", lambda *_: np.float32([1]), 2)
    save_demos(Path("bare.npz"), [replace(episode, rewards=None) for episode in episodes])
    command = ["env=pendulum", "demos.path=bare.npz", *TINY["sac"], "hydra.run.dir=run"]
    assert imitate("train", *command) == 0
    plant("run", "true")
    found = inspected()
    assert found["expert"]["true_return"] is None and found["correlation"] == approx(1)


def test_the_page_stands_alone_and_names_stay_text(run, tab, rough):
    names = [NASTY, "<img src=http://127.0.0.1:9/x onerror=alert(1)>", "$\\broken{$"]
    changes = {"method": NASTY, "demos_columns": {"observations": names}}
    (run / "summary.json").write_text(json.dumps(summary_of(run) | changes))
    found = inspected()
    tab.goto(Path("out/index.html").absolute().as_uri())
    assert_whole(tab)
    assert NASTY in tab.inner_text("h1") and tab.locator("script").count() == 0
    assert tab.locator("img").count() == len([*Path("out").glob("*.pdf")]) == 5
    assert f"{found['epic']:.2f}" in tab.inner_text("table >> nth=-1")
    assert {*names} < {*found["inputs"]} and f"'{NASTY}" in [row["input"] for row in rows("inputs")]


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        (["run=nowhere"], "nowhere"),
        (["run=run", "x=observation.1"], "Did you mean observations.1?"),
        (["run=run", "x=1", "y=observations.1"], "Choose two."),
        (["run=run", "episodes=0"], "episodes=0 is not valid"),
        (["run=run", "out=."], "Give another out=DIR."),
    ],
)
def test_a_mistake_is_explained_and_replaces_nothing(run, rough, capsys, arguments, phrase):
    Path("steps.csv").write_text("mine")
    assert imitate("inspect", *arguments) == 1 and phrase in capsys.readouterr().err
    assert Path("steps.csv").read_text() == "mine" and not (run / "inspection").exists()


def test_a_clone_has_no_reward_to_inspect(capsys):
    assert imitate("train", "env=pendulum", *TINY["bc"], "hydra.run.dir=run") == 0
    assert imitate("inspect", "run=run") == 1 and "only cloned" in capsys.readouterr().err
