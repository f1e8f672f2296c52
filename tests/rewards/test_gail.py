from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch
from pytest import approx

from imitation import Experience
from tests.observed import observed
from tests.support import TINY, bits, build, trained

PENDULUM = ["env=pendulum", *TINY["sac"]]
GAIL = [*PENDULUM, "reward_model=gail"]


@cache
def learned(agent, *overrides):
    """The weights of the policy, on an env that terminates."""
    algorithm = trained("env=hopper", *TINY[agent], *overrides)
    return bits(list(algorithm.agent.final_policy.parameters()))


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("airl", lambda d: d.log() - (1 - d).log()),
        ("raw", torch.logit),
        ("gail", torch.log),
        ("positive", lambda d: -(1 - d).log()),
        ("fairl", lambda d: -d / (1 - d) * d.logit()),
    ],
)
def test_the_agent_learns_from_the_chosen_function_of_the_discriminator(name, formula):
    run = observed(
        "env=pendulum", *TINY["ppo"], "reward_model=gail", f"reward_model.reward_type={name}"
    )
    replay, model = run.algorithm.replay, run.model
    returns = Experience(replay, None, model, 0.9, 128).rollout().returns.flatten()
    expected = formula(model.discriminator.score(replay[replay.newest(128)]).detach().sigmoid())
    torch.testing.assert_close(returns, expected * model.function.scale, rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize("agent", ["sac", "ppo"])
@pytest.mark.parametrize("nan", [False, True])
def test_the_envs_reward_never_reaches_imitation(agent, nan):
    wrappers = (
        f"env.wrappers=[{{_target_:tests.toys.ScrambledReward,_partial_:true,all_nan:{nan}}}]"
    )
    assert learned(agent, wrappers) == learned(agent)


def test_the_envs_reward_does_reach_plain_rl():
    wrappers = "env.wrappers=[{_target_:tests.toys.ScrambledReward,_partial_:true}]"
    assert learned("sac", "reward_model=env", wrappers) != learned("sac", "reward_model=env")


def test_asking_for_a_reward_moves_nothing():
    switches = ["discriminator.spectral_norm=true", "reward_model.normalize_returns=true"]
    algorithm = trained(*PENDULUM, *switches)
    model, rows = algorithm.reward_model, algorithm.replay[algorithm.replay.newest()]
    before, first = bits(model), model.reward(rows)
    assert torch.equal(model.reward(rows), first)
    assert bits(model) == before


def test_expert_and_agent_rows_pass_through_the_same_code():
    algorithm = trained(*PENDULUM)
    expert = algorithm.demos[algorithm.demos.newest()]
    as_agent = replace(expert, is_demo=~expert.is_demo)
    assert torch.equal(*map(algorithm.reward_model.reward, (expert, as_agent)))
    raw = algorithm.demonstrations.episodes[0]
    assert np.array_equal(expert.observations[:200], raw.observations)
    assert np.allclose(expert.actions[:200], raw.actions / 2)  # Pendulum's bounds are 2.


def test_the_discriminator_learns_to_pay_the_expert_more():
    overrides = ["guidance=none", "reward_model.updates=16", "reward_model.held_out_share=0.2"]
    algorithm = trained(*GAIL, *overrides)
    expert, agent = (side[side.newest()] for side in (algorithm.demos, algorithm.replay))
    model, metrics = algorithm.reward_model, algorithm.reward_model.learn(algorithm.replay)
    assert model.reward(expert).mean() > 2 * model.reward(agent).mean()
    assert min(metrics[f"{side}_accuracy"] for side in ("expert", "agent", "held_out")) > 0.7


@pytest.mark.parametrize(
    ("overrides", "value"),
    [
        (["reward_model.reward_type=raw", "reward_model.logit_clip=1"], -100),
        (["reward_model.reward_type=positive", "reward_model.logit_clip=2"], 12.6928),
        (["reward_model.reward_type=raw", "reward_model.absorbing=false"], 0),
    ],
)
def test_a_termination_is_worth_the_absorbing_reward_for_ever(overrides, value):
    algorithm = build(*PENDULUM, "agent.gamma=0.99", *overrides)
    model, endings = algorithm.reward_model, algorithm.demos[np.arange(2)]
    assert model.terminal_values(endings).tolist() == approx([value] * 2, abs=1e-3)
    model.function.scale.fill_(0.5)
    assert model.terminal_values(endings).tolist() == approx([value / 2] * 2, abs=1e-3)


@pytest.mark.parametrize(("cap", "values"), [(False, [5, 5, 5]), (True, [5, 2.5, -10])])
def test_only_the_cap_tells_one_ending_from_another(cap, values):
    keys = [
        "reward_model=gail",
        "reward_model.reward_type=raw",
        f"reward_model.cap_absorbing={cap}",
    ]
    algorithm = build(*PENDULUM, "agent.gamma=0.9", *keys)
    model, endings = algorithm.reward_model, algorithm.demos[np.arange(3)]
    model.function.absorbing_logit.fill_(0.5)
    model.function.logits = lambda _: torch.tensor([2.0, 0.25, -1.0])
    assert model.terminal_values(endings).tolist() == approx(values)


@pytest.mark.parametrize(
    ("reward_type", "depth", "logit"),
    [
        *[(each, 1, -1.5) for each in ("airl", "gail", "raw", "positive")],
        ("airl", 3, -2.5),
        ("airl", 100, -5),
        ("airl", "null", -5),
    ],
)
def test_a_fall_lies_only_so_far_below_the_agents_steps(reward_type, depth, logit):
    keys = [f"reward_model.reward_type={reward_type}", f"reward_model.absorbing_depth={depth}"]
    algorithm = trained("env=hopper", *TINY["sac"], "reward_model=gail", *keys)
    outputs = torch.tensor([-1.5, -0.5])  # A mean of -1, and a deviation of 0.5.
    assert algorithm.reward_model._absorbing_logit(algorithm.replay, outputs) == approx(logit)


def test_every_epoch_passes_over_all_training_rows_and_the_whole_rollout():
    switches = [
        "epochs=3",
        "cover_window=true",
        "held_out_share=0.25",
        "batch_size=50",
        "window=null",
    ]
    overrides = [f"reward_model.{switch}" for switch in switches]
    algorithm = trained(
        "env=pendulum", *TINY["ppo"], "demos.episodes=1", "reward_model=gail", *overrides
    )
    model, replay = algorithm.reward_model, algorithm.replay
    expert, agent = (
        sorted(torch.cat([batch.observations for batch in side]).tolist())
        for side in zip(*model.batch_pairs(replay), strict=True)
    )
    assert len(model.held_out_rows) == 50
    assert not set(model.held_out_rows) & set(model.training_rows)
    assert expert == sorted(algorithm.demos[model.training_rows].observations.tolist() * 3)
    assert agent == sorted(replay[replay.newest(128)].observations.tolist() * 3)


def test_a_frozen_reward_keeps_its_weights():
    overrides = [*PENDULUM, "reward_model.frozen=true"]
    assert bits(trained(*overrides).reward_model.function) == bits(
        build(*overrides).reward_model.function
    )


def test_last_features_hides_the_others():
    algorithm = build(*PENDULUM, "reward_model=gail", "discriminator.last_features=1")
    rows, reward = algorithm.demos[np.arange(10)], algorithm.reward_model.reward

    def shifted(shift):
        return reward(replace(rows, observations=rows.observations + torch.tensor(shift)))

    assert torch.equal(shifted([1.0, 1, 0]), reward(rows))
    assert not torch.equal(shifted([0.0, 0, 1]), reward(rows))


def test_the_penalty_grows_while_the_gap_is_too_wide_and_stays_a_float_for_the_compiled_step():
    model = build(*GAIL).reward_model
    for share_of_gap, turns, expected in ((3, 20, np.e), (0.5, 20, np.e**0.5), (0, 99, 1)):
        for _ in range(turns):
            model._restrain(share_of_gap)
        assert model.penalty_factor == approx(expected) and type(model.penalty_factor) is float


@pytest.mark.parametrize(("weight", "is_logged"), [(0, False), (1, True)])
def test_the_penaltys_factor_is_logged_only_where_there_is_a_penalty(weight, is_logged):
    algorithm = build(*GAIL, "keep=last", "steps=500", f"discriminator.gradient_penalty={weight}")
    algorithm.round()
    assert ("penalty_factor" in algorithm.reward_model.learn(algorithm.replay)) == is_logged
