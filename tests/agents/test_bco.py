from dataclasses import replace
from pathlib import Path

import pytest
import torch
from pytest import approx

import imitation
from imitation.demos.native import save_demos
from imitation.demos.selection import BUNDLED
from tests.resuming import resumed_exactly
from tests.support import bits, build, trained

SMALL = ["agent=bco", "env.num_envs=2", "policy.hidden_sizes=[16]", "steps=256", "demos.episodes=2"]
SMALL += ["agent.round_steps=64", "agent.random_steps=64", "agent.updates_per_step=0.05"]


@pytest.mark.parametrize("env", ["cartpole", "pendulum"])
def test_it_resumes_exactly(env):
    assert resumed_exactly(*SMALL, f"env={env}").env_steps == 256


def test_it_reads_neither_the_demonstrated_actions_nor_the_envs_reward():
    episodes = imitation.load_demos(BUNDLED / "pendulum.npz")
    save_demos(Path("states.npz"), [replace(each, actions=None) for each in episodes])
    wrappers = "env.wrappers=[{_target_:tests.toys.ScrambledReward,_partial_:true,all_nan:true}]"
    blind = trained(*SMALL, "env=pendulum", "demos.path=states.npz", wrappers)
    assert bits(blind.agent) == bits(trained(*SMALL, "env=pendulum").agent)


@pytest.mark.parametrize(("env_steps", "share"), [(63, 1), (64, 0.2)])
def test_it_starts_at_random_and_then_only_sometimes_leaves_its_policy(env_steps, share):
    agent, states = build(*SMALL, "env=pendulum").agent, torch.zeros(4000, 3)
    leaves = agent.act(states, env_steps) != agent.policy.distribution(states).mode()
    assert leaves.float().mean().item() == approx(share, abs=0.02)


def test_it_infers_the_hidden_actions_and_clones_them():
    run = trained("env=pendulum", "agent=bco", "steps=3000", "keep=last", "demos.episodes=5")
    shown = run.demos.all()
    cloned = run.agent.final_policy.distribution(shown.observations).mode()
    for actions in (run.agent.demos.all().actions, cloned):
        assert (actions - shown.actions).square().mean() < 0.15 * shown.actions.var()
