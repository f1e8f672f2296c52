import math

import numpy as np
import pytest
import torch
from pytest import approx

from imitation.data.streams import Stream
from imitation.rewards.gail import REWARD_TYPES, absorbing_logit, discriminator_loss
from imitation.rewards.penalty import gradient_penalty
from imitation.rewards.returns import EpisodeReturns, ReturnScale

LOGITS = torch.tensor([-2, 0, math.log(3), 2])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("positive", [0.126928, 0.693147, 1.386294, 2.126928]),
        ("gail", [-2.126928, -0.693147, -0.287682, -0.126928]),
        ("airl", [-2, 0, 1.098612, 2]),
        ("raw", [-2, 0, 1.098612, 2]),
        ("fairl", [0.270671, 0, -3.295837, -14.778112]),
    ],
)
def test_reward_types(name, expected):
    assert REWARD_TYPES[name](LOGITS).tolist() == approx(expected, abs=1e-5)


def test_positive_and_negative_add_up_to_the_logit_however_large():
    logits = torch.tensor([-200, -16.5, 0.3, 16.5, 16.7, 200])
    total = REWARD_TYPES["positive"](logits) + REWARD_TYPES["gail"](logits)
    assert torch.allclose(total, logits)
    assert torch.equal(REWARD_TYPES["airl"](logits), logits)


def test_fairl_peaks_at_minus_one():
    logits = torch.linspace(-5, 5, 1001)
    rewards = REWARD_TYPES["fairl"](logits)
    assert (logits[rewards.argmax()], rewards.max()) == approx((-1, 0.367879), abs=1e-5)


def test_the_loss_adds_the_means_of_both_sides():
    loss = discriminator_loss(torch.tensor([2.0, 0.0]), torch.tensor([-1.0, 1.0]))
    assert loss.item() == approx(1.223299, abs=1e-5)
    assert discriminator_loss(torch.zeros(3), torch.zeros(5)).item() == approx(1.386294, abs=1e-5)


@pytest.mark.parametrize(("center", "expected"), [(1, 144), (0, 169)])
def test_the_penalty_takes_state_and_action_together_for_unequal_batches(center, expected):
    weights = torch.tensor([3.0, 4.0, 12.0], requires_grad=True)
    penalty = gradient_penalty(
        lambda rows: rows @ weights, torch.ones(4, 3), torch.zeros(9, 3), center, Stream(0, "test")
    )
    assert penalty.item() == approx(expected)
    assert torch.autograd.grad(penalty, weights)[0].all()


def test_the_penalty_mixes_each_pair_by_one_number():
    seen = []

    def network(rows):
        seen.append(rows.detach())
        return rows.square().sum(dim=1)

    gradient_penalty(network, torch.ones(500, 3), torch.zeros(500, 3), 0, Stream(0, "test"))
    assert (seen[0] == seen[0][:, :1]).all()
    assert seen[0].mean().item() == approx(0.5, abs=0.05)


def test_return_normalisation_gives_the_worked_numbers():
    scale, rewards, going = (
        ReturnScale(2, gamma=0.5),
        np.array([[1.0, 3.0]]),
        np.zeros((1, 2), bool),
    )
    assert scale.update(rewards, going) * rewards[0] == approx([0.999900, 2.999700], abs=1e-5)
    assert scale.update(rewards, going) * rewards[0] == approx([0.730271, 2.190812], abs=1e-5)


def test_returns_restart_after_an_episode_ends():
    rewards, ended = np.array([[1.0, 1], [2, 2], [4, 4]]), np.array([[0, 0], [1, 0], [0, 1]], bool)
    scale = ReturnScale(2, gamma=0.5)
    assert scale.update(rewards, ended) == approx(1 / np.std([1, 2.5, 4, 1, 2.5, 5.25]), rel=1e-3)
    assert EpisodeReturns(2).update(rewards, ended) == [3, 7]


@pytest.mark.parametrize(
    ("expert", "agent", "logit"),
    [(0, 0.1, -5), (0, 0, -5), (0.1, 0, 5), (0.1, 0.1, 0), (0.3, 0.1, math.log(3)), (1e-9, 1, -5)],
)
def test_the_absorbing_logit_compares_how_often_each_side_terminates(expert, agent, logit):
    assert absorbing_logit(expert, agent, clip=5) == approx(logit)
