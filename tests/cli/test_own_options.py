"""A user's own option that has the name of a shipped one."""

import json
from pathlib import Path

import pytest

from imitation.config.composition import CONF_DIR, compose_config, group_options
from imitation.config.precedence import ALWAYS_OURS
from tests.support import ROOT, TINY, imitate, imitate_in_subprocess, summary_of

RELEASED = json.loads((ROOT / "tests/stored/1.0/public.json").read_text())
OPTIONS = [
    (g, option) for g, options in group_options().items() for option in options if "/" not in g
]
NEWER = [(group, option) for group, option in OPTIONS if f"option {group}={option}" not in RELEASED]
CARTPOLE = """# @package _global_
defaults: [gym, _self_]
env: {id: CartPole-v1}
demos: {bundled: cartpole}
"""


def write(path, text):
    Path("mine", path).parent.mkdir(parents=True, exist_ok=True)
    Path("mine", path).write_text(text)
    return f"hydra.searchpath=[file://{Path('mine').absolute()}]"


def test_only_the_first_releases_names_always_mean_ours():
    ours = {(group, name) for group, names in ALWAYS_OURS.items() for name in names.split()}
    assert ours == set(OPTIONS) - set(NEWER)
    assert compose_config([write("env/ant.yaml", CARTPOLE), "env=ant"])["env"]["id"] == "Ant-v5"


@pytest.mark.parametrize(("group", "option"), NEWER)
def test_theirs_is_read_in_place_of_any_newer_option(group, option):
    search = write(f"{group}/{option}.yaml", "_target_: mine.Own")
    config = compose_config([search, f"{group}={option}"])
    assert config[group] == {"_target_": "mine.Own"}


def test_values_tuned_for_ours_do_not_reach_theirs(monkeypatch):
    monkeypatch.setitem(ALWAYS_OURS, "agent", "sac")
    assert (CONF_DIR / "tuned/policy_agent/mlp/ppo.yaml").exists()
    search = write("agent/ppo.yaml", "_target_: mine.Own")
    write("agent/other.yaml", "_target_: mine.Own")
    theirs, other = (compose_config([search, f"agent={name}"]) for name in ("ppo", "other"))
    assert theirs == other and theirs["policy"] != compose_config(["agent=ppo"])["policy"]
    write("tuned/policy_agent/mlp/ppo.yaml", "# @package _global_\npolicy: {std_floor: 0.5}")
    assert compose_config([search, "agent=ppo"])["policy"]["std_floor"] == 0.5


def test_the_command_reads_theirs_also_in_a_sweeps_workers():
    write("env/fetch.yaml", CARTPOLE)
    arguments = ["train", "--config-dir", "mine", "env=fetch", *TINY["bc"]]
    assert imitate(*arguments, "hydra.run.dir=runs/alone") == 0
    sweep = ["-m", "hydra/launcher=joblib", "hydra.launcher.n_jobs=2", "hydra.sweep.dir=runs"]
    imitate_in_subprocess(*arguments, *sweep, check=True)
    assert [summary_of(p.parent)["env"] for p in Path("runs").glob("*/summary.json")] == [
        "CartPole-v1"
    ] * 2
