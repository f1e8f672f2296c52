"""Each fault that the check names is planted in a method that passes without it."""

import sys
from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest
import torch

from imitation import (
    Adam,
    ImitationError,
    RewardFunction,
    RewardModel,
    agents,
    check_method,
    rewards,
)
from tests.support import ROOT, TINY, case, imitate, rows_of

EXAMPLE = ROOT / "docs" / "example"
sys.path.append(str(EXAMPLE))
from nearest import Nearest  # noqa: E402
from reinforce import Reinforce  # noqa: E402
from unlabeled import Unlabeled  # noqa: E402

sys.path.remove(str(EXAMPLE))


class Linear(RewardFunction):
    def __init__(self, spaces, fault):
        super().__init__(spaces)
        self.layer, self.fault, self.level = torch.nn.Linear(spaces.observations.size, 1), fault, 0
        self.register_buffer("calls", torch.zeros(()))

    def forward(self, transitions):
        paid = self.layer(transitions.observations).squeeze(-1) + self.level
        match self.fault:
            case "shape":
                return paid[..., None]
            case "nan":
                return (-paid.abs()).log()
            case "noise":
                return paid + torch.randn_like(paid)
            case "batch":
                return paid - paid.mean()
            case "counts":
                self.calls += 1
            case "writes":
                transitions.actions.mul_(2)
        return paid


@dataclass(kw_only=True, eq=False)
class Learner(RewardModel):
    schedule, state = "joint", ("optimizer",)

    fault: str = ""

    def setup(self):
        function, self.turns = Linear(self.context.spaces, self.fault), 0
        self.optimizer = Adam("reward", function.parameters(), 1e-2)
        return function

    def annotate(self, rollout):
        return {"age": torch.zeros(3)} if self.fault == "notes" else {}

    def learn(self, replay):
        self.batch = replay.draw(8, self.stream)  # It is not in `state`, and need not be.
        if self.fault == "global":
            self.batch = np.random.permutation(replay.newest())[:8]
        self.turns += self.fault == "counter"
        self.function.level += self.fault == "unsaved"
        errors = self.function(replay[self.batch]).square()
        loss = self.optimizer.minimize(errors.mean())
        return {"silent": None, "metric": {"errors": errors}}.get(self.fault, {"loss": loss})


class Forgetful(Learner):
    def state_dict(self):
        return {k: v for k, v in super().state_dict().items() if k != "optimizer"}


class Unaveraged(Reinforce):
    def setup(self):
        super().setup()
        self.average.update = lambda rate=None: None


class Idle(Reinforce):
    def learn(self, experience):
        return {}


class Flattening(Reinforce):
    def explore(self, observations, env_steps):
        return super().explore(observations, env_steps).flatten()


@pytest.mark.parametrize(
    ("method", "phrase"),
    [
        (partial(Learner, fault="shape"), r"shape \(32, 2, 1\). Give a tensor of shape \(32, 2\)"),
        (partial(Learner, fault="nan"), "rewards are NaN"),
        (partial(Learner, fault="noise"), "must draw nothing"),
        (partial(Learner, fault="batch"), "other rows of its batch"),
        (partial(Learner, fault="counts"), "a reward changes its function"),
        (partial(Learner, fault="writes"), "writes into its transitions"),
        (partial(Learner, fault="notes"), r"notes age are a tensor of shape \(3,\)"),
        (partial(Learner, fault="global"), "from self.stream"),
        (partial(Learner, fault="counter"), "checkpoint lacks turns. Name"),
        (partial(Learner, fault="unsaved"), "saved reward pays differently"),
        (partial(Learner, fault="silent"), "learner.learn returned None"),
        (partial(Learner, fault="metric"), r"metric errors of learner.learn is a tensor of shape"),
        (Forgetful, "checkpoint lacks optimizer"),
        (partial(Unaveraged, round_steps=64, average_rate=0.5), r"Call self.average.update\(\)"),
        (partial(Idle, round_steps=64), "did not change self.policy"),
        (Flattening, r"actions are a tensor of shape \(2,\). Give a tensor of shape \(2, 1\)"),
        (Linear, "is no method"),
    ],
)
def test_a_fault_is_named(method, phrase):
    with pytest.raises(ImitationError, match=phrase):
        check_method(method, overrides=["steps=256"])


@pytest.mark.parametrize(
    "method",
    [
        *(Learner, Nearest, Unlabeled, Reinforce),
        *(case(each, quick=False) for each in (rewards.GAIL, rewards.PWIL, rewards.NGU)),
        *(case(each, quick=False) for each in (rewards.SQIL, rewards.PDEIL, agents.PPO)),
        *(case(each, quick=False) for each in (agents.SAC, agents.TD3, agents.BC)),
    ],
)
def test_a_sound_method_passes_and_leaves_no_file(method, tmp_path):
    check_method(method)
    assert not list(tmp_path.iterdir())


def test_the_method_s_keys_are_not_overrides():
    with pytest.raises(ImitationError, match=r"functools\.partial"):
        check_method(Learner, overrides=["reward_model.fault=nan"])


def test_the_manual_s_learning_reward_has_the_switches_and_logs_its_tensor(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    command = ["train", "--config-dir", EXAMPLE, "reward_model=unlabeled", "env=pendulum"]
    switches = ["reward_model.reward_type=gail", "discriminator.gradient_penalty=1"]
    assert imitate(*command, *TINY["sac"], *switches, "hydra.run.dir=run") == 0
    last = rows_of("run")[-1]
    assert last["reward/bad_loss"] and last["reward/gradient_penalty"] > 0
    assert last["reward/agent_mean"] < last["reward/expert_mean"] < 0  # log D is negative.
    assert imitate("inspect", "run=run", "episodes=1") == 0
