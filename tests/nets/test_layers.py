import numpy as np
import pytest
import torch
from torch import nn

from imitation.data.codecs import Flat, OneHot
from imitation.nets.layers import StackedMlp, apply_spectral_norm
from imitation.nets.normalizer import Normalizer
from tests.support import bits


def test_spectral_norm_wraps_every_weight_layer_exactly_once():
    torch.manual_seed(0)
    shared = nn.Linear(4, 4)
    layers = [nn.Conv2d(2, 4, 3), shared, nn.Linear(4, 1)]
    network = nn.ModuleList([layers[0], nn.Sequential(shared, nn.Sequential(layers[2])), shared])
    apply_spectral_norm(network)
    apply_spectral_norm(network)
    for layer in layers:
        assert len(layer.parametrizations.weight) == 1
        norm = torch.linalg.matrix_norm(layer.weight.flatten(1), 2)
        assert norm.item() == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("outputs", [1, 3])
def test_stacked_members_are_separate_ordinary_networks(outputs):
    torch.manual_seed(0)
    stack, inputs = StackedMlp(2, [3, 8, outputs], layer_norm=True), torch.randn(5, 3)
    results = stack(inputs)
    for member in range(2):
        hidden = nn.functional.layer_norm(inputs @ stack.weight0[member] + stack.bias0[member], [8])
        expected = hidden.relu() @ stack.weight1[member] + stack.bias1[member]
        assert torch.allclose(results[member], expected, atol=1e-6)
    assert not torch.allclose(*results)


def test_the_normalizer_merges_batches_and_moves_only_when_told():
    rows = torch.from_numpy(np.random.default_rng(0).normal(5, [3, 1e-6], (100, 2))).float()
    normalizer = Normalizer(
        Flat(np.full(2, -np.inf), np.full(2, np.inf), np.float32), enabled=True, std_floor=0.1
    )
    for part in rows.split([1, 30, 69]):
        normalizer.update(part)
    before = bits(normalizer)
    assert np.allclose(normalizer(rows).mean(dim=0), 0, atol=1e-4)
    assert np.allclose(normalizer(rows).std(dim=0, correction=0), [1, 0], atol=1e-4)
    assert normalizer(torch.tensor([1e6, 5.1])).tolist() == pytest.approx([10, 1], abs=1e-3)
    assert bits(normalizer) == before


def test_the_normalizer_clips_in_standard_deviations():
    normalizer = Normalizer(Flat(np.full(1, -np.inf), np.full(1, np.inf), np.float32), True, 0.1, 2)
    normalizer.update(torch.tensor([[2.0], [8.0]]))
    assert normalizer(torch.tensor([[-9.0], [8.0], [99.0]])).flatten().tolist() == [-2, 1, 2]


def test_the_normalizer_leaves_one_hot_numbers_as_they_are():
    normalizer = Normalizer(OneHot(np.array([3]), np.array([0]), np.dtype(int)), True, 0.03)
    normalizer.update(torch.eye(3)[[0] * 99 + [1]])
    assert torch.equal(normalizer(torch.eye(3)), torch.eye(3))
