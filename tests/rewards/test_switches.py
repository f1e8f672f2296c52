"""Each switch of a reward model and its discriminator does what it says."""

from dataclasses import replace

import pytest
import torch
from pytest import approx
from torch import nn

from imitation.rewards.penalty import gradient_penalty
from tests.observed import among, distance, observed, steps, weights
from tests.support import REWARD_MODELS, TINY, tiny

ADVERSARIAL = ["gail", "airl", "gcl"]
RANKING = ["trex", "drex"]
BONUSES = ["rnd", "icm", "ngu"]


def rows(run):
    return run.algorithm.replay.all()


def reads(name):
    def measure(run):
        changed = replace(rows(run), **{name: getattr(rows(run), name) + 0.3})
        return not torch.equal(run.model.reward(changed), run.model.reward(rows(run)))

    return measure


def slope(run):
    """The mean squared gradient of the first network, between the expert's rows and the agent's."""
    network = run.algorithm.discriminators[0]
    sides = [network.features(side) for side in (run.algorithm.demos.all(), rows(run))]
    return gradient_penalty(network, *sides, 0, run.model.stream).item()


def standardised(run):
    return run.model.discriminator.features.normalizer


def draws_only_the_newest(run):
    return among(
        [each for each in run.pairs[-1] if hasattr(each, "observations")][-1].observations,
        rows(run).observations[-40:],
    )


def largest_singular_values(run):
    layers = [
        x for net in run.algorithm.discriminators for x in net.modules() if isinstance(x, nn.Linear)
    ]
    return [torch.linalg.matrix_norm(layer.weight, 2).item() for layer in layers]


# On Hopper, which terminates: 16 rounds, and one episode of 1,000 steps.
EXACTLY = [
    (
        "reward_model.logit_clip=0.01",
        lambda r: r.model.reward(rows(r)).min().item(),
        approx(0.6882, abs=1e-4),
    ),
    (
        "reward_model.absorbing=false",
        lambda r: r.model.terminal_values(rows(r)).any().item(),
        False,
    ),
    (
        "reward_model.batch_size=16",
        lambda r: [len(side.actions) for side in r.pairs[-1][:2]],
        [16, 16],
    ),
    ("reward_model.updates=7", lambda r: steps(r.model.optimizer), 16 * 7),
    ("reward_model.epochs=3", lambda r: steps(r.model.optimizer), 16 * 3 * (1000 // 128)),
    ("reward_model.cover_window=true", lambda r: len(r.pairs[0][1].actions), 11),
    ("reward_model.max_logit_gap=1e-9", lambda r: r.model.penalty_factor > 1.5, True),
    ("reward_model.frozen=true", lambda r: steps(r.model.optimizer), 0),
    ("reward_model.held_out_share=0.2", lambda r: len(r.model.training_rows), 800),
    ("discriminator.inputs=state", reads("actions"), False),
    ("discriminator.inputs=state_next_state", reads("next_observations"), True),
    (
        "discriminator.hidden_sizes=[8,8]",
        lambda r: r.model.discriminator.body[2].weight.shape,
        (8, 8),
    ),
    ("discriminator.activation=silu", lambda r: type(r.model.discriminator.body[1]), nn.SiLU),
    (
        "discriminator.normalize_observations=false",
        lambda r: standardised(r)(torch.ones(11)).tolist(),
        [1] * 11,
    ),
    ("discriminator.std_floor=2", lambda r: standardised(r).scale.max().item(), 0.5),
    ("demos.episodes=2", lambda r: len(r.model.demos), 2000),
    ("demos.stride=3", lambda r: len(r.model.demos), 334),
]
MOVES = [
    (
        "reward_model.learning_rate=0.02",
        lambda r: distance(r.model.function, r.initial["function"]),
        1,
    ),
    ("reward_model.weight_decay=3", lambda r: weights(r.model.function).norm().item(), -1),
    ("discriminator.gradient_penalty=0", slope, 1),
    ("discriminator.gradient_penalty=7", slope, -1),
    ("discriminator.penalty_center=5", slope, 1),
]


def measured(override, measure):
    """With the override, and without."""
    task = ["env=hopper", *TINY["sac"], "reward_model=gail"]
    return [measure(observed(*task, *own)) for own in ([override], [])]


@pytest.mark.parametrize(("override", "measure", "expected"), EXACTLY, ids=[r[0] for r in EXACTLY])
def test_a_switch_sets_its_quantity(override, measure, expected):
    changed, usual = measured(override, measure)
    assert changed == expected and usual != expected


@pytest.mark.parametrize(("override", "measure", "sign"), MOVES, ids=[r[0] for r in MOVES])
def test_a_switch_moves_its_quantity_the_right_way(override, measure, sign):
    changed, usual = measured(override, measure)
    assert sign * (changed - usual) > 0.01 * abs(usual)


@pytest.mark.parametrize("method", [name for name in REWARD_MODELS if name != "sqil"])
def test_normalised_rewards_are_divided_by_the_deviation_of_the_return(method):
    run = observed(*tiny("sac", method), "reward_model.normalize_returns=true")
    deviation = (run.model.return_scale.moments.variance + 1e-8).sqrt().item()
    assert run.model.return_scale.moments.count == approx(len(rows(run).actions))
    expected = run.model.unscaled_reward(rows(run)).detach() / deviation
    torch.testing.assert_close(run.model.reward(rows(run)), expected)
    assert deviation != approx(1, abs=0.01)


@pytest.mark.parametrize("method", [*ADVERSARIAL, "red", *RANKING, *BONUSES])
def test_spectral_norm_holds_every_layer_at_one(method):
    values = largest_singular_values(
        observed(*tiny("sac", method), "discriminator.spectral_norm=true")
    )
    assert values == approx([1] * len(values), abs=0.1) and len(values) >= 2


@pytest.mark.parametrize("method", [*ADVERSARIAL, *RANKING])
def test_the_gradient_penalty_flattens_the_network(method):
    longer = ["reward_model.updates=30"] * (method in RANKING) or ["reward_model.updates=4"]
    free, held = (
        slope(observed(*tiny("sac", method), *longer, f"discriminator.gradient_penalty={weight}"))
        for weight in (0, 1000)
    )
    assert held < 0.9 * free


@pytest.mark.parametrize("method", [*ADVERSARIAL, *BONUSES])
def test_a_joint_model_learns_when_and_from_what_it_is_told(method):
    run = observed(*tiny("sac", method), "reward_model.train_every=128", "reward_model.window=40")
    assert steps(run.model.optimizer) == 2 * run.model.updates and draws_only_the_newest(run)


def test_pdeil_fits_the_agents_density_when_and_to_what_it_is_told():
    run = observed(*tiny("sac", "pdeil"), "reward_model.train_every=192", "reward_model.window=40")
    densities = run.model.densities
    expected = densities.normalizer(rows(run).observations[192 - 40 : 192]).mean(dim=0)
    torch.testing.assert_close(densities.agent_states.mean.float(), expected)
