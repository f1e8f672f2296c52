"""A key that is set and never read would void an ablation."""

from pathlib import Path

import pytest

from tests.support import ROOT, TINY, imitate, tiny

PIXELS = ["env=gym", "env.id=tests.any_space:Catch-v0", "policy=cnn", "discriminator=cnn"]
OWN = """
from dataclasses import dataclass
import imitation

class Score(imitation.RewardFunction):
    def __init__(self, spaces, network):
        super().__init__(spaces)
        self.network = network

    def forward(self, transitions):
        return self.network.score(transitions)

@dataclass(kw_only=True, eq=False)
class Own(imitation.RewardModel):
    schedule = "joint"
    penalises: bool = False

    def setup(self):
        score = Score(self.context.spaces, self.context.make_discriminator())
        self.optimizer = imitation.Adam("own", score.parameters(), 0.01)
        return score

    def learn(self, replay):
        if len(replay) < 100:
            return {}
        loss = self.function(replay[replay.draw(8, self.stream)]).square().mean()
        weight = self.function.network.gradient_penalty if self.penalises else 0
        return {"loss": self.optimizer.minimize((1 + weight) * loss)}
"""


@pytest.mark.parametrize(("penalises", "code"), [(False, 1), (True, 0)])
def test_a_users_reward_model_must_read_the_penalty_that_is_set(
    penalises, code, monkeypatch, capsys
):
    Path("reward_model").mkdir()
    Path("own_reward.py").write_text(OWN)
    Path("reward_model/own.yaml").write_text(f"_target_: own_reward.Own\npenalises: {penalises}")
    monkeypatch.syspath_prepend(".")
    command = ["train", "--config-dir", ".", *tiny("sac", "own")]
    assert imitate(*command) == 0
    assert imitate(*command, "discriminator.gradient_penalty=10") == code
    assert ("never reads discriminator.gradient_penalty" in capsys.readouterr().err) == bool(code)


@pytest.mark.parametrize(
    ("overrides", "key"),
    [
        (tiny("sac", "red"), "gradient_penalty=1"),
        (tiny("sac", "rnd"), "gradient_penalty=1"),
        (tiny("sac", "icm"), "inputs=state_action"),
        ([*tiny("sac", "nearest"), "--config-dir", ROOT / "docs/example"], "gradient_penalty=1"),
    ],
)
def test_so_must_ours(overrides, key, capsys, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "docs/example")
    assert imitate("train", f"discriminator.{key}", *overrides) == 1
    assert f"never reads discriminator.{key.partition('=')[0]}" in capsys.readouterr().err


def test_a_control_that_has_no_use_for_a_group_says_so_and_runs(capsys):
    assert imitate("train", *tiny("sac", "constant"), "discriminator.gradient_penalty=1") == 0
    assert "has no discriminator, and ignores" in capsys.readouterr().out
    assert imitate("train", *tiny("dqn", "rnd"), *PIXELS, "discriminator.random_shift=2") == 0
    assert "rnd ignores discriminator.random_shift" in capsys.readouterr().out
    assert imitate("train", "env=pendulum", *TINY["bc"], "reward_model=airl") == 0
    assert "bc takes no env steps, and ignores reward_model=airl" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("chosen", "warns"),
    [("guidance=none", True), ("guidance=none reward_model=gail_proximity", False)],
)
def test_dropping_guidance_alone_says_that_the_method_is_not_yet_gail(chosen, warns, capsys):
    keys = [key for key in TINY["sac"] if "guidance" not in key and "reward_model=" not in key]
    assert imitate("train", "env=pendulum", *keys, *chosen.split()) == 0
    assert ("use experiment=gail" in capsys.readouterr().out) == warns
