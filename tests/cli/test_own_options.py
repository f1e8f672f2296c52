"""A user's own option that has the name of a shipped one."""

from pathlib import Path

import pytest

from imitation import ImitationError
from imitation.config.composition import compose_config
from tests.support import TINY, imitate

CARTPOLE = """# @package _global_
defaults: [gym, _self_]
env: {id: CartPole-v1}
demos: {bundled: cartpole}
"""


def write(path, text):
    Path("mine", path).parent.mkdir(parents=True, exist_ok=True)
    Path("mine", path).write_text(text)
    return f"hydra.searchpath=[file://{Path('mine').absolute()}]"


@pytest.mark.parametrize(
    ("path", "choice"),
    [("env/ant.yaml", "env=ant"), ("tuned/policy_agent/mlp/ppo.yaml", "agent=ppo")],
)
def test_it_is_refused_where_it_is_chosen_and_only_there(path, choice):
    search = write(path, CARTPOLE)
    with pytest.raises(ImitationError, match=f"mine/{path} has the name of a shipped option"):
        compose_config([search, choice])
    assert compose_config([search, "env=pendulum"])["env"]["id"] == "Pendulum-v1"


@pytest.mark.parametrize("flags", [[], ["-m"]])
def test_so_does_the_command_and_another_name_works(flags, capsys):
    write("env/hopper.yaml", CARTPOLE), write("env/pole.yaml", CARTPOLE)
    command = ["train", *flags, "--config-dir", "mine", *TINY["bc"]]
    assert imitate(*command, "env=hopper") == 1 and "Rename it" in capsys.readouterr().err
    assert imitate(*command, "env=pole") == 0 and "CartPole-v1" in capsys.readouterr().out
