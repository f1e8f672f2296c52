import numpy as np
import pytest
import torch
from gymnasium.spaces import Box, Dict, Discrete
from pytest import approx
from torch.nn import functional

from imitation.data.spaces import Spaces
from imitation.data.streams import Stream
from imitation.nets import CnnDiscriminator, CnnPolicy
from imitation.nets.convolutions import randomly_shifted
from imitation.nets.layers import Convolution, apply_spectral_norm, learning
from imitation.nets.optimizer import Adam
from imitation.rewards.penalty import gradient_penalty

SPACES = Spaces(Box(0, 255, (8, 8, 1), np.uint8), Discrete(2))


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize(("kernel", "stride"), [(3, 1), (3, 2), (4, 3)])
def test_spectral_norm_bounds_the_convolution_itself(kernel, stride):
    apply_spectral_norm(layer := Convolution((2, 9, 8), 3, kernel, stride))
    for _ in range(50):
        with learning(layer):
            layer(torch.zeros(1, 2, 9, 8))
    matrix = torch.autograd.functional.jacobian(layer, torch.zeros(1, 2, 9, 8)).reshape(-1, 144)
    assert torch.linalg.matrix_norm(matrix, 2).item() == approx(1, abs=0.01)
    assert matrix.abs().sum(dim=0).all()  # No pixel is left out.


def test_the_action_interacts_with_the_image():
    """The expert's action depends on the image, and each side has both images and both actions."""
    network, images, actions = CnnDiscriminator(SPACES), torch.rand(2, 64), torch.eye(2)
    rows = torch.cat([images[[0, 1, 0, 1]], actions[[0, 1, 1, 0]]], dim=1)
    labels, optimizer = torch.tensor([1.0, 1, 0, 0]), Adam("test", network.parameters(), 3e-3)
    for _ in range(150):
        loss = optimizer.minimize(
            functional.binary_cross_entropy_with_logits(network(rows), labels)
        )
    assert loss < 0.05


def test_the_penalty_is_over_all_pixels_and_the_action_of_each_row():
    network, rows = CnnDiscriminator(SPACES), torch.rand(3, 66)
    norms = [torch.autograd.functional.jacobian(network, row).norm() for row in rows]
    penalty = gradient_penalty(network, rows, rows, 1.0, Stream(0, "test"))
    assert penalty.item() == approx(np.mean([(norm - 1) ** 2 for norm in norms]), rel=1e-4)


def test_a_shift_moves_all_channels_alike_and_nothing_else():
    image = torch.zeros(2, 7, 7, dtype=torch.uint8)
    image[:, 3, 3] = 255
    rows = torch.cat([image.flatten(), torch.tensor([5], dtype=torch.uint8)]).expand(200, -1)
    shifted = randomly_shifted(rows, [(2, 7, 7)], 1, Stream(0, "test"))
    first, second = shifted[:, :49], shifted[:, 49:98]
    assert torch.equal(first, second) and (shifted[:, -1] == 5).all()
    assert {divmod(i, 7) for i in first.argmax(dim=1).tolist()} == {
        (y, x) for y in (2, 3, 4) for x in (2, 3, 4)
    }


def test_both_layouts_and_the_numbers_beside_an_image_reach_the_network_alike():
    image, rows = np.random.default_rng(0).integers(256, size=(6, 7, 3), dtype=np.uint8), []
    for pixels in (image, image.transpose(2, 0, 1)):
        spaces = Spaces(
            Dict(a=Box(-9, 9, (1,)), view=Box(0, 255, pixels.shape, np.uint8)), Discrete(2)
        )
        encoded = spaces.observations.encode([{"a": np.float32([-1.5]), "view": pixels}])
        rows.append(CnnPolicy(spaces, 0, False).normalizer(torch.from_numpy(encoded))[0])
    assert torch.equal(*rows) and rows[0][-1] == -1.5 and rows[0][1] == approx(image[0, 1, 0] / 255)
