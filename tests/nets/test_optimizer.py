from copy import deepcopy

import pytest
import torch
from torch import nn

from imitation.errors import NonFiniteError
from imitation.nets.layers import StackedMlp, mlp
from imitation.nets.optimizer import Adam, MovingAverage
from tests.support import bits


@pytest.mark.parametrize(
    "make", [lambda: mlp(3, [5], 2, "tanh"), lambda: StackedMlp(2, [3, 5, 1], 1)]
)
def test_adam_takes_the_steps_of_torchs_adamw(make):
    torch.manual_seed(0)
    ours, inputs = make(), torch.randn(7, 3)
    theirs = deepcopy(ours)
    optimizer = Adam("test", ours.parameters(), 0.02, weight_decay=0.1, max_grad_norm=0.3)
    reference = torch.optim.AdamW(theirs.parameters(), 0.01, weight_decay=0.1)
    for _ in range(5):
        optimizer.minimize((ours(inputs) - 1).square().mean(), rate_scale=0.5)
        reference.zero_grad()
        (theirs(inputs) - 1).square().mean().backward()
        nn.utils.clip_grad_norm_(theirs.parameters(), 0.3)
        reference.step()
    for pair in zip(ours.parameters(), theirs.parameters(), strict=True):
        assert torch.allclose(*pair, atol=1e-5)


def test_a_non_finite_loss_is_named_and_changes_nothing():
    layer = nn.Linear(1, 1)
    before = bits(layer)
    with pytest.raises(NonFiniteError, match="The critic loss is not finite"):
        Adam("critic", layer.parameters(), 0.1).minimize(layer.weight.sum() * torch.inf)
    assert bits(layer) == before


def test_a_moving_average_follows_at_its_rate():
    source, ones = StackedMlp(1, [1, 1], layer_norm=False), torch.ones(1, 1)
    average, before = MovingAverage(source, rate=0.25), source(ones).item()
    source.weight0.data += 4
    average.update()
    assert average.network(ones).item() == pytest.approx(before + 1)


def test_a_dead_unit_s_moments_never_become_subnormal():
    weights = torch.ones(2, requires_grad=True)
    optimizer = Adam("test", [weights], 0.01)
    optimizer.minimize(weights.sum())
    for _ in range(1000):
        optimizer.minimize(weights[0])
        dead = optimizer.means[0][1].item()
        assert dead == 0 or dead >= torch.finfo(torch.float32).tiny
    assert optimizer.means[0].tolist() == pytest.approx([1, 0])
