"""A recipe completes the config once, alike for every method, and the run keeps what it chose."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from imitation import load_run
from imitation.config import composition
from imitation.config.composition import compose_config
from imitation.jobs.build import build
from imitation.recipes import complete
from imitation.recipes.draft import Constants, Method
from imitation.runs.settings import flattened
from imitation.task.facts import Facts
from imitation.training import NestedAlgorithm
from tests.support import ROOT, TINY, built, imitate, outcome, summary_of

EXAMPLE = f"hydra.searchpath=[file://{ROOT / 'docs' / 'example'}]"
SHORT = ["env=pendulum", *TINY["sac"], "demos.episodes=1", "steps=1200"]
GAIT = Facts(has_env=True, time_limit=1000, lengths=[1000], time_scale=5, closeness_ranks=True)
SAC = Method(
    defaults={},
    imitates=True,
    takes_steps=True,
    is_on_policy=False,
    replays_demos=True,
    reward_reads_policy=False,
    chooses_samples=False,
    needs_residual=False,
    judges_by=None,
)


def chosen(facts, *overrides):
    config = compose_config(list(overrides))
    keys = flattened(config)
    draft = complete(keys, facts, SAC, Constants(**config["recipe"]))
    assert keys == flattened(config)  # It is pure.
    return draft


@pytest.mark.parametrize(
    ("count", "overrides", "gain"),
    [(64, [], 1), (320, [], 0.2), (320, ["init=run"], 1), (320, ["agent.residual=true"], 1)],
)
def test_many_observed_numbers_are_turned_down_for_a_new_policy(count, overrides, gain):
    draft = chosen(replace(GAIT, observed_numbers=count), *overrides)
    assert draft["agent.observation_gain"] == gain


def test_worked_numbers():
    draft = chosen(replace(GAIT, repeats_after=lambda step: step > 600))
    assert (draft.name, draft["agent.gamma"], draft["agent.n_step"]) == ("gait", 0.985, 4)
    assert draft["env.training_time_limit"] is None  # 520 is too soon, and 1,040 beyond the end.
    assert (draft["selection.episodes"], draft["selection.episode_steps"]) == (5, 1000)
    assert (draft["steps"], draft["selection.stop"], draft["keep"]) == (150_000, True, "best")
    assert chosen(GAIT, "recipe.horizon_growth=1")["agent.gamma"] == 0.967
    assert chosen(GAIT, "time_scale=0.625")["agent.gamma"] == 0.967


def test_only_goals_and_cloning_round_to_bfloat16_by_default():
    assert chosen(GAIT)["bfloat16"] is False and chosen(GAIT, "bfloat16=true")["bfloat16"]
    assert chosen(replace(GAIT, reports_success=True))["bfloat16"] is True


def test_cloning_makes_an_update_for_each_demonstrated_step_within_bounds():
    config, method = compose_config(["env=none"]), replace(SAC, takes_steps=False)
    drafts = (
        complete(flattened(config), Facts(shown_steps=steps), method, Constants(**config["recipe"]))
        for steps in (500, 11_000, 10**6)
    )
    assert [draft["agent.updates"] for draft in drafts] == [2000, 11_000, 20_000]


def test_with_a_goal_an_episode_lasts_two_and_a_half_times_the_way_there():
    draft = chosen(replace(GAIT, reports_success=True, shows_actions=True, arrival=37))
    assert draft["env.training_time_limit"] == draft["selection.episode_steps"] == 93
    assert (draft.name, draft["agent.residual"], draft["selection.margin"]) == ("goal", True, 0)


@pytest.mark.parametrize("agent", ["sac", "ppo"])
def test_the_manuals_plug_in_is_treated_as_the_built_in_reward_of_the_same_idea(agent, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "docs" / "example")
    theirs, ours = (
        built(EXAMPLE, "env=hopper", f"agent={agent}", f"reward_model={name}")
        for name in ("nearest", "proximity")
    )
    for run in (theirs, ours):
        algorithm = run.algorithm
        assert (algorithm.agent.gamma, algorithm.steps, algorithm.keep) == (0.987, 150_000, "best")
        assert algorithm.selection.keys.stop and run.recipe == "gait"
        assert algorithm.reward_model.normalize_returns == (agent == "ppo")
    assert theirs.config | {"reward_model": 0, "name": 0} == ours.config | {
        "reward_model": 0,
        "name": 0,
    }


@pytest.mark.parametrize(
    "overrides", ["", "agent=ppo", "agent=bc", "agent=iq", "reward_model=rnd", "goal=true"]
)
def test_a_complete_config_leaves_a_recipe_nothing_to_choose(overrides):

    first = built("env=pendulum", "device=auto", *overrides.split())
    again = build(first.config)
    assert first.chosen and not again.chosen and again.config == first.config
    # That one says how the file is read, and a resumed run checks that it reads the same.
    assert [key for key, value in flattened(first.config).items() if value == "auto"] == [
        "demos.select"
    ]


def test_a_recipe_with_no_reason_to_give_announces_no_list(capsys):
    keys = ["env=cartpole", "agent=bc", "agent.updates=2", "goal=false", "hydra.run.dir=run"]
    assert imitate("train", *keys) == 0
    assert "It follows the cloning recipe." in capsys.readouterr().out


def test_a_run_says_what_was_chosen_and_why_and_stores_it(capsys):
    assert imitate("train", *SHORT, "hydra.run.dir=run") == 0
    config, printed = load_run("run").config, capsys.readouterr().out
    assert f"agent.gamma={config['agent.gamma']} agent.n_step=" in printed and "since" in printed
    assert summary_of("run")["recipe"] == "gait"
    assert summary_of("run")["chosen"]["agent.gamma"]["asked"] is None
    assert (config["keep"], config["compile"], config["goal"]) == ("best", False, False)


def test_a_stored_run_resumes_to_the_same_bits_after_a_recipe_has_changed(monkeypatch):

    assert imitate("train", *SHORT, "hydra.run.dir=unbroken") == 0
    plain_round = NestedAlgorithm.round

    def round(algorithm):
        if algorithm.env_steps > 600:
            raise KeyboardInterrupt
        plain_round(algorithm)

    with monkeypatch.context() as patch:
        patch.setattr(NestedAlgorithm, "round", round)
        assert imitate("train", *SHORT, "hydra.run.dir=broken") != 0

    # A later release has other constants. Even the run's own record of them is not read again.
    conf = shutil.copytree(composition.CONF_DIR, Path("conf").absolute())
    for path in (conf / "config.yaml", Path("broken/config.yaml")):
        path.write_text(path.read_text().replace("most_horizon: 100", "most_horizon: 20"))
    monkeypatch.setattr(composition, "CONF_DIR", conf)
    stored = yaml.safe_load(Path("broken/config.yaml").read_text())
    assert built(*SHORT).config["agent"]["gamma"] < stored["agent"]["gamma"]
    assert imitate("train", "resume=broken") == 0
    assert outcome("broken") == outcome("unbroken")


def test_another_budget_brings_its_own_validation_and_ends_the_stopping():
    assert imitate("train", *SHORT, "steps=256", "hydra.run.dir=run") == 0
    assert load_run("run").config["keep"] == "last"
    assert imitate("train", "resume=run", "steps=1000") == 0
    config = load_run("run").config
    assert (config["keep"], config["steps"], config["selection.stop"]) == ("best", 1000, False)
    assert "agent.gamma" in summary_of("run")["chosen"]
