"""Each key of an agent, its policy and its guidance does what it says."""

from copy import deepcopy

import pytest
import torch
from pytest import approx
from torch import nn

from imitation.agents.ppo import Samples
from imitation.nets.stored import unpack
from tests.observed import among, distance, observed, steps, weights
from tests.support import TINY


def moved(run):
    return distance(run.agent.policy, run.pretrained)


def last_batch(run):
    return run.batches[-1][0]


def error_before_the_first_step(run):
    rows = run.algorithm.demos.all()
    return run.pretrained.cloning_loss(rows.observations, rows.actions, "mse").item()


def ignores_the_first_layers_scale(run):
    critics, batch = deepcopy(run.agent.critics), last_batch(run)
    before = critics(batch.observations, batch.actions)
    for tensor in critics.body.layers[0]:
        tensor.data *= 10
    return torch.allclose(critics(batch.observations, batch.actions), before, atol=1e-2)


def replays_only_the_newest(run):
    batch, replay = last_batch(run), run.algorithm.replay
    return among(batch.observations[~batch.is_demo], replay[replay.newest(64)].observations)


def standardised(run):
    return run.agent.policy.normalizer(torch.tensor([1.0, 1, 8])).abs().max().item()


def spread_of_cloned_inputs(run):
    return run.agent.policy.normalizer(torch.cat([rows for rows, *_ in run.cloned])).std().item()


def loss_at_a_huge_ratio(run):
    batch = Samples(*(column[:2] for column in last_batch(run)))
    batch = batch._replace(log_probs=batch.log_probs - 5, advantages=torch.tensor([1.0, -1]))
    return run.agent.loss(batch).item()


def largest_input(run):
    saved = unpack(run.agent.final_policy.pack())
    return saved.normalizer(torch.full((1, 3), 1e6)).max().item()


GAMMA, N_STEP = 0.99, 8  # From the pace of the bundled Pendulum.
# 512 steps. SAC starts after 64, and then makes an update every 8. PPO's rounds have 128.
EXACTLY = [
    ("sac", "agent.gamma=0.5", lambda r: last_batch(r).discounts.min().item(), 0.5**N_STEP),
    ("sac", "agent.n_step=7", lambda r: last_batch(r).discounts.min().item(), approx(GAMMA**7)),
    ("sac", "agent.batch_size=16", lambda r: len(last_batch(r).actions), 16),
    ("sac", "agent.anneal_to=0.5", lambda r: r.batches[-1][1], 1 - 0.5 * 480 / 512),
    ("sac", "agent.average_rate=1", lambda r: distance(r.agent.policy, r.agent.final_policy), 0),
    ("sac", "agent.tau=1", lambda r: distance(r.agent.critics, r.agent.target.network), 0),
    ("sac", "agent.critic_hidden_sizes=[8]", lambda r: r.agent.critics.body.weight0.shape[2], 8),
    ("sac", "agent.num_critics=3", lambda r: len(r.agent.critics(*last_batch(r)[:2])), 3),
    ("sac", "agent.critic_layer_norm=false", ignores_the_first_layers_scale, False),
    ("sac", "agent.round_steps=64", lambda r: r.rounds, 8),
    ("sac", "agent.updates_per_step=0.25", lambda r: steps(r.agent.critic_optimizer), 112),
    ("sac", "agent.start_steps=128", lambda r: steps(r.agent.critic_optimizer), 48),
    ("sac", "agent.actor_every=5", lambda r: steps(r.agent.actor_optimizer), 11),
    ("sac", "agent.actor_start_updates=10", lambda r: steps(r.agent.actor_optimizer), 23),
    ("sac", "agent.learn_temperature=false", lambda r: steps(r.agent.temperature_optimizer), 0),
    ("sac", "agent.temperature_limit=0.5", lambda r: r.agent.alpha.item(), approx(0.05)),
    (
        "sac",
        "agent.random_steps=512",
        lambda r: r.algorithm.replay.all().actions.var().item(),
        approx(1 / 3, abs=0.04),
    ),
    ("sac", "agent.replay_size=64", replays_only_the_newest, True),
    ("sac", "guidance.demo_share=0.25", lambda r: last_batch(r).is_demo.sum().item(), 8),
    ("sac", "guidance.batch_size=7", lambda r: {count for count, _ in r.draws}, {7}),
    ("sac", "policy.activation=tanh", lambda r: type(r.agent.policy.body[1]), nn.Tanh),
    ("sac", "policy.normalize_observations=false", standardised, 8),
    ("sac", "policy.observation_clip=0.5", standardised, 0.5),
    ("sac", "agent.observation_gain=0.25", largest_input, 2.5),
    ("sac", "policy.std_floor=4", lambda r: r.agent.policy.normalizer.scale.max().item(), 0.25),
    ("ppo", "agent.gamma=0.5", lambda r: r.model.return_scale.gamma, 0.5),
    ("ppo", "agent.epochs=3", lambda r: steps(r.agent.optimizer), 4 * 3 * 4),
    ("ppo", "agent.batch_size=16", lambda r: len(last_batch(r).values), 16),
    ("ppo", "agent.round_steps=64", lambda r: r.rounds, 8),
    ("ppo", "agent.anneal_to=0.5", lambda r: r.batches[-1][1], 1 - 0.5 * 384 / 512),
    (
        "ppo",
        "agent.value_weight=0",
        lambda r: distance(r.agent.value.body, r.initial["value"].body),
        0,
    ),
    ("ppo", "agent.critic_activation=silu", lambda r: type(r.agent.value.body[1]), nn.SiLU),
    ("ppo", "agent.critic_hidden_sizes=[8]", lambda r: r.agent.value.body[0].out_features, 8),
    ("bc", "agent.observation_noise=3", spread_of_cloned_inputs, approx(10**0.5, rel=0.1)),
    ("sac", "guidance.observation_noise=3", spread_of_cloned_inputs, approx(10**0.5, rel=0.1)),
    ("bc", "agent.updates=30", lambda r: steps(r.agent.optimizer), 30),
    ("bc", "agent.batch_size=7", lambda r: {count for count, _ in r.draws}, {7}),
    ("bc", "agent.loss=likelihood", lambda r: bool(r.agent.policy.log_std.any()), True),
]
RAISES = [
    ("sac", "agent.actor_learning_rate=0.01", moved),
    (
        "sac",
        "agent.critic_learning_rate=0.03",
        lambda r: distance(r.agent.critics, r.initial["critics"]),
    ),
    ("sac", "agent.target_std=0.01", lambda r: 1 / r.agent.alpha.item()),
    ("sac", "agent.initial_log_std=-0.2", lambda r: r.metrics["agent/entropy"]),
    ("sac", "guidance.warm_start_updates=0", error_before_the_first_step),
    ("sac", "guidance.learning_rate=1e-5", error_before_the_first_step),
    ("sac", "guidance.cloning_weight=0.001", lambda r: r.metrics["agent/cloning_loss"]),
    ("ppo", "agent.learning_rate=0.01", moved),
    ("ppo", "agent.entropy_weight=5", lambda r: r.agent.policy.log_std.item()),
    ("ppo", "agent.clip=0.001", lambda r: r.metrics["agent/clip_share"]),
    ("bc", "agent.learning_rate=0.01", moved),
    ("bc", "agent.anneal_to=1", moved),
    ("bc", "agent.average_rate=0.1", lambda r: distance(r.agent.policy, r.agent.final_policy)),
]
LOWERS = [
    # At the default, entropy already rises as fast as Adam lets it.
    ("sac", "agent.temperature=1e-6", lambda r: r.metrics["agent/entropy"]),
    ("ppo", "agent.gae_lambda=0", lambda r: r.metrics["agent/value_error"]),
    ("ppo", "agent.max_grad_norm=1e-9", moved),
    ("ppo", "agent.value_clip=1e-6", lambda r: distance(r.agent.value, r.initial["value"])),
    ("ppo", "agent.dual_clip=1.5", loss_at_a_huge_ratio),
    ("bc", "agent.weight_decay=10", lambda r: weights(r.agent.policy).norm().item()),
]


def measured(agent, override, measure):
    """With the override, and without."""
    return [measure(observed("env=pendulum", *TINY[agent], *own)) for own in ([override], [])]


def cases(rows):
    return [pytest.param(*row, id=f"{row[0]} {row[1]}") for row in rows]


@pytest.mark.parametrize(("agent", "override", "measure", "expected"), cases(EXACTLY))
def test_a_key_sets_its_quantity(agent, override, measure, expected):
    changed, usual = measured(agent, override, measure)
    assert changed == expected and usual != expected


@pytest.mark.parametrize(
    ("agent", "override", "measure", "sign"),
    cases([*((*row, 1) for row in RAISES), *((*row, -1) for row in LOWERS)]),
)
def test_a_key_moves_its_quantity_the_right_way(agent, override, measure, sign):
    changed, usual = measured(agent, override, measure)
    assert sign * (changed - usual) > 0.01 * abs(usual)
