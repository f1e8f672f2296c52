"""A key that is set and never read would void an ablation."""

from pathlib import Path

import pytest

from imitation import ImitationError, train
from imitation.cli import main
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
    assert f"discriminator.{key} would change nothing" in capsys.readouterr().err


BC = ["env=pendulum", *TINY["bc"]]


@pytest.mark.parametrize(
    ("overrides", "idle"),
    [
        (tiny("sac", "constant"), "discriminator.hidden_sizes=[8]"),
        ([*tiny("dqn", "rnd"), *PIXELS], "discriminator.random_shift=2"),
        (BC, "reward_model=airl"),
        (BC, "steps=1000"),
        ([*tiny("sac", "gail"), "agent.learn_temperature=false"], "agent.target_std=0.9"),
        ([*tiny("sac", "gail"), "guidance=bc"], "guidance.inverse_updates_per_step=3"),
        (tiny("sac", "gail"), "keep=best"),
        (tiny("sac", "gail"), "selection.patience=5"),
        (tiny("sac", "env"), "reward_model.env_weight=0.5"),
        (BC, "discriminator.spectral_norm=true"),
        (tiny("sac", "gail"), "agent.residual_scale=0.3"),
        ([*tiny("sac", "gail"), "reward_model.epochs=1"], "reward_model.updates=9"),
        (
            [*tiny("sac", "gail"), "discriminator.gradient_penalty=0"],
            "discriminator.penalty_center=1",
        ),
        (["env=pendulum", *TINY["ppo"]], "guidance.demo_share=0.5"),
        (tiny("sac", "gail", "cartpole"), "agent.target_std=0.1"),
    ],
)
def test_a_key_that_would_change_nothing_is_refused(overrides, idle, capsys):
    assert imitate("train", *overrides, idle) == 1
    assert f"{idle} would change nothing" in capsys.readouterr().err


def test_a_sweep_may_give_a_key_to_a_control_too_but_not_sweep_an_idle_one(capsys):
    sweep = ["train", "-m", *tiny("sac", "constant"), "steps=64"]
    assert imitate(*sweep, "reward_model=gail,constant", "discriminator.gradient_penalty=1") == 0
    assert capsys.readouterr().out.count("In this job of the sweep, discriminator.grad") == 1
    assert imitate(*sweep, "seed=0,1", "discriminator.gradient_penalty=1,2") == 1


def test_a_key_that_is_given_twice_is_refused(capsys):
    assert main(["train", "seed=1", "env=pendulum", "seed=2"]) == 1
    assert "seed=1 and seed=2 set the same key" in capsys.readouterr().err
    with pytest.raises(ImitationError, match="set the same key"):
        train("pendulum", overrides=["seed=1", "seed=2"])


def test_a_success_signal_that_never_comes_is_refused(capsys):
    assert imitate("train", *tiny("sac", "success")) == 1
    assert "would never pay" in capsys.readouterr().err
    assert imitate("train", *tiny("sac", "success"), "env.success_at=any") == 0


def test_a_stride_that_leaves_a_chunk_nothing_to_learn_is_refused(capsys):
    assert imitate("train", *BC, "policy.chunk=4", "demos.stride=2") == 1
    assert "Use demos.stride=1" in capsys.readouterr().err
