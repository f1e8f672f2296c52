import math
from contextlib import closing

import numpy as np
import pytest
import torch
from pytest import approx

import imitation
from imitation.agents.iq import iq_loss
from imitation.demos.selection import BUNDLED
from imitation.envs import Environment
from imitation.training.evaluation import RolloutWorker
from tests.resuming import resumed_exactly
from tests.support import bits, build, imitate, summary_of, trained, transitions

SMALL = ["agent=iq", "env.num_envs=2", "policy.hidden_sizes=[16]", "steps=128", "agent.updates=8"]
SMALL += ["agent.critic_hidden_sizes=[16]", "agent.updates_per_step=0.1", "demos.episodes=2"]


def test_the_loss_and_the_implied_reward():
    """Q(s, .) = (0, ln 3) and Q(s', .) = (0, 0), so V is ln 4 and then ln 2."""
    values = build(*SMALL, "env=cartpole", "agent.temperature=1", "agent.gamma=0.9").agent.values
    del values.value
    values.value = lambda rows: torch.where(rows[:, 0] > 0, math.log(4), math.log(2))
    with torch.no_grad():
        values.policy.body[-1].weight.zero_()
        values.policy.body[-1].bias[:] = torch.tensor([0, math.log(3)])
    step = transitions(
        (1,), observations=np.ones((1, 4)), actions=[[0, 1]], next_observations=np.zeros((1, 4))
    )
    q, v = values.q(step.observations, step.actions), values.v(step.observations)
    assert (q.item(), v.item()) == approx((math.log(3), 1.386294), abs=1e-5)
    assert values(step).item() == approx(0.474780, abs=1e-5)
    future = 0.9 * values.v(step.next_observations)
    assert iq_loss(q, v, future, torch.ones(1), 0.5).item() == approx(0.400390, abs=1e-5)


def test_only_the_experts_reward_is_raised_but_all_are_kept_small():
    q, zeros = torch.tensor([1.0, 3]), torch.zeros(2)
    assert iq_loss(q, zeros, zeros, torch.tensor([1.0, 0]), 0.5) == approx(-1 + 5 / 2)


@pytest.mark.parametrize(("env", "value"), [("cartpole", -50), ("acrobot", 50), ("pendulum", 0)])
def test_an_ending_is_worth_most_where_only_the_expert_ends(env, value):
    assert trained(*SMALL, f"env={env}").agent.values.ending == approx(value)


@pytest.mark.parametrize("env", ["cartpole", "pendulum"])
@pytest.mark.parametrize("online", [True, False])
def test_it_resumes_exactly(env, online):
    run = resumed_exactly(*SMALL, f"env={env}", f"agent.online={online}")
    assert (run.env_steps, run.updates) == ((128, 0) if online else (0, 8))


def test_it_never_reads_the_envs_reward():
    wrappers = "env.wrappers=[{_target_:tests.toys.ScrambledReward,_partial_:true,all_nan:true}]"
    task = [*SMALL, "env=pendulum"]
    assert bits(trained(*task, wrappers).agent) == bits(trained(*task).agent)


def test_it_learns_with_no_env_and_leaves_a_reward_that_prefers_the_experts_actions():
    task = ["env=none", "agent=iq", f"demos.path={BUNDLED}/acrobot.npz", "demos.episodes=1"]
    assert imitate("train", *task, "agent.updates=300", "hydra.run.dir=run") == 0
    assert summary_of("run")["held_out_loss"] is not None
    with closing(RolloutWorker(Environment("Acrobot-v1"), 0)) as player:
        first, last = (
            np.mean([*map(len, player.play(imitation.load_policy(path).act_on_batch, 3))])
            for path in ("run/snapshots/0.safetensors", "run")
        )
    assert last < 150 < first
    shown, reward = imitation.load_demos(BUNDLED / "acrobot.npz")[1], imitation.load_reward("run")
    own, opposite = (
        reward(shown.observations, actions, shown.next_observations)
        for actions in (shown.actions, 2 - shown.actions)
    )
    assert (own > opposite).mean() > 0.8
