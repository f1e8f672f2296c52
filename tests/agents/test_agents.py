from functools import cache

import numpy as np
import pytest
import torch
from pytest import approx

from imitation.demos.native import save_demos
from imitation.training.evaluation import ReferenceReturns, RolloutWorker, evaluate
from tests.support import TINY, bits, build, scripted_episodes, tiny, toy, trained

QUICK = {
    "sac": [
        *("steps=2000", "agent.start_steps=200", "agent.updates_per_step=0.4"),
        *("agent.batch_size=64", "agent.actor_every=1", "agent.tau=0.1", "agent.random_steps=200"),
        *("agent.actor_learning_rate=3e-3", "agent.critic_learning_rate=3e-3"),
    ],
    "ppo": [
        *("agent=ppo", "steps=6000", "agent.round_steps=256", "agent.batch_size=128"),
        "agent.learning_rate=5e-3",
    ],
}
RL = [
    *("reward_model=env", "reward_model.normalize_returns=false", "agent.average_rate=1"),
    *("policy.hidden_sizes=[32]", "agent.critic_hidden_sizes=[32,32]"),
]


def mean_return(algorithm):
    player = RolloutWorker(algorithm.environment, seed=0)
    return evaluate(algorithm.agent.final_policy, player, 20, ReferenceReturns(None, None))[
        "return_mean"
    ]


@pytest.mark.parametrize(
    ("agent", "actions"),
    [
        *[("sac", "bounded"), ("sac", "discrete")],
        *[("ppo", "bounded"), ("ppo", "discrete"), ("ppo", "unbounded")],
    ],
)
def test_plain_rl_learns(agent, actions):
    overrides = [*toy("Match", actions=actions), *QUICK[agent], *RL, "agent.gamma=0.3"]
    assert mean_return(build(*overrides)) < -3
    assert mean_return(trained(*overrides)) > -1


@pytest.mark.parametrize("loss", ["mse", "likelihood"])
@pytest.mark.parametrize("actions", ["bounded", "discrete", "unbounded"])
def test_cloning_learns_without_env_steps(tmp_path, actions, loss):
    episodes = scripted_episodes("Match-v0", lambda env, x: env.best(x), 10, actions=actions)
    save_demos(tmp_path / "demos.npz", episodes)
    algorithm = trained(
        *toy("Match", actions=actions),
        *("agent=bc", "agent.updates=300", f"agent.loss={loss}", "demos.path=demos.npz"),
    )
    assert mean_return(algorithm) > -1
    assert algorithm.env_steps == 0


@pytest.mark.parametrize("agent", ["sac", "ppo"])
def test_values_bootstrap_through_a_time_out_but_not_a_termination(agent):
    def last_value(**kwargs):
        overrides = [*toy("Count", **kwargs), *QUICK[agent], *RL, "agent.gamma=0.5"]
        if agent == "sac":
            overrides += ["agent.temperature=1e-4", "agent.learn_temperature=false"]
        overrides += ["agent.standardize_rewards=false"] * (agent != "ppo")
        learner, state = trained(*overrides).agent, torch.tensor([[4.0]])
        if agent == "ppo":
            return learner.value(state).item()
        return learner.critics(state, learner.policy.distribution(state).mode()).mean().item()

    assert last_value() == approx(1 / (1 - 0.5), abs=0.2)
    assert last_value(ends_at=5) == approx(1, abs=0.2)


@pytest.mark.parametrize(("target", "rises"), [(5, True), (-20, False)])
def test_the_temperature_moves_towards_the_target_entropy(target, rises):
    overrides = ["env=pendulum", *TINY["sac"], "agent.temperature=0.1"]
    agent = trained(
        *overrides, "agent.learn_temperature=true", f"agent.target_entropy={target}"
    ).agent
    assert agent.alpha > 0.101 if rises else agent.alpha < 0.099


@pytest.mark.parametrize("start", [-1.5, 1.0])
def test_ppos_entropy_bonus_spreads_actions_evenly_and_does_not_pin_them_to_the_bounds(start):
    overrides = [*toy("Match", actions="bounded"), *QUICK["ppo"], *RL, "agent.anneal_to=1"]
    overrides += ["agent.entropy_weight=100", f"agent.initial_log_std={start}"]
    agent = trained(*overrides, "agent.learning_rate=0.02").agent
    actions = agent.policy.distribution(torch.zeros(4000, 1)).sample(agent.stream)
    assert actions.abs().mean().item() == approx(0.5, abs=0.06)  # A uniform action's.


@cache
def learned(agent, *overrides):
    return bits(
        list(trained("env=pendulum", *TINY[agent], *overrides).agent.final_policy.parameters())
    )


def test_ppo_keeps_demonstration_rows_out_of_its_batches():
    assert learned("ppo", "guidance.demo_share=0.1") == learned("ppo")


@pytest.mark.parametrize("agent", ["sac", "ppo"])
def test_an_unguided_agent_never_reads_the_demonstrations(agent):
    overrides = ["guidance=none", "guidance.warm_start_updates=0", "reward_model=constant"]
    assert learned(agent, *overrides, "demos.stride=7") == learned(agent, *overrides)


def test_the_saved_policy_starts_from_the_warm_start():
    algorithm = build("env=pendulum", *TINY["sac"])
    algorithm.pretrain()
    state = np.float32([1, 0, 0.5])
    assert algorithm.agent.final_policy.act(state) == algorithm.agent.policy.act(state)


def test_a_target_policy_follows_further_cloning():
    agent = build(*tiny("td3", "gail"), "guidance=bc").agent
    agent.clone_also(agent.dataset.episodes[:1], updates=3)
    state = np.float32([1, 0, 0.5])
    assert agent.target_policy.network.act(state) == agent.policy.act(state)


def test_the_reward_models_window_does_not_widen_the_agents_replay():
    overrides = ["reward_model.frozen=true", "agent.replay_size=64"]
    assert learned("sac", *overrides, "reward_model.window=500") == learned("sac", *overrides)
