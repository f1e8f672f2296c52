"""A frozen encoder's features in the place of images."""

from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.spaces import Box
from safetensors.torch import save_file
from torch import nn

from imitation import ImitationError, load_policy, load_reward
from imitation.data.pretrained import MEAN, STD, ResNet, _opened, open_encoder
from imitation.data.spaces import Spaces
from imitation.training.noise import NoisyPolicy
from tests.robot_files import ACTIONS, STATES, TOP, WRIST, lerobot_dataset, replay_buffer
from tests.support import TINY, imitate, summary_of

FILE = "tiny.safetensors"
SEEN = {"images.top": TOP, "images.wrist": WRIST, "state": STATES}


def layers(module, number, inputs, outputs, kernel, stride):
    module.add_module(
        f"conv{number}", nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    )
    module.add_module(f"bn{number}", nn.BatchNorm2d(outputs))


class Block(nn.Module):
    def __init__(self, inputs, outputs, stride, bottleneck):
        super().__init__()
        self.shapes = [(1, 1), (3, stride), (1, 1)] if bottleneck else [(3, stride), (3, 1)]
        for number, shape in enumerate(self.shapes, 1):
            layers(self, number, inputs if number == 1 else outputs, outputs, *shape)
        shortcut = nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs)
        self.downsample = nn.Sequential(*shortcut * (stride > 1))

    def forward(self, x):
        y = self.bn2(self.conv2(self.bn1(self.conv1(x)).relu()))
        y = self.bn3(self.conv3(y.relu())) if len(self.shapes) == 3 else y
        return (y + self.downsample(x)).relu()


def tiny_resnet(bottleneck=False, seed=0):
    torch.manual_seed(seed)
    layers(net := nn.Module(), 1, 3, 4, 7, 2)
    net.layer1 = nn.Sequential(Block(4, 4, 1, bottleneck))
    net.layer2 = nn.Sequential(Block(4, 6, 2, bottleneck), Block(6, 6, 1, bottleneck))
    for name, values in net.state_dict().items():
        if "bn" in name and values.ndim:
            values.uniform_(*((-0.1, 0.1) if "mean" in name else (0.2, 0.6)))
    save_file(net.state_dict(), FILE)
    _opened.cache_clear()
    return net.eval()


@pytest.mark.parametrize("bottleneck", [False, True])
def test_the_features_are_a_resnet_s_means_and_moments(bottleneck):
    net, pictures = tiny_resnet(bottleneck), torch.randint(256, (2, 3, 24, 16))
    stem = net.bn1(net.conv1((pictures / 255 - MEAN) / STD)).relu()
    maps = net.layer2(net.layer1(nn.MaxPool2d(3, 2, 1)(stem)))
    assert maps.shape[2:] == (3, 2) and maps.any()
    down, across = maps[:, :, 2] - maps[:, :, 0], maps[..., 1] - maps[..., 0]
    expected = torch.cat([maps.sum((2, 3)), down.sum(2), across.sum(2)], 1) / 6
    torch.testing.assert_close(open_encoder(FILE)(pictures), expected)


@pytest.mark.parametrize(
    ("shape", "pictures"), [((9, 8), 1), ((3, 9, 8), 1), ((4, 9, 8), 4), ((2, 9, 8, 3), 2)]
)
def test_each_frame_of_a_stack_is_encoded(shape, pictures):
    tiny_resnet()
    codec = Spaces(space := Box(0, 255, shape, np.uint8), Box(-1, 1), FILE).observations
    assert codec.encode([space.sample(), space.sample()]).shape == (2, 18 * pictures)


def test_what_is_no_plain_resnet_is_refused():
    weights = tiny_resnet().state_dict()
    save_file(weights | {"layer1.0.se.fc1.weight": torch.ones(1)}, "other.safetensors")
    Path("text.safetensors").write_text("hello")
    for name in ("other.safetensors", "text.safetensors", "missing.safetensors"):
        with pytest.raises(ImitationError, match="Name a plain ResNet"):
            open_encoder(name)
    with pytest.raises(ImitationError, match="needs an image"):
        Spaces(Box(-1, 1), Box(-1, 1), FILE)


def test_a_clone_learns_from_kept_features_and_acts_on_raw_pictures(monkeypatch):
    tiny_resnet()
    encoded, features = [], ResNet.features
    monkeypatch.setattr(ResNet, "features", lambda s, p: encoded.append(len(p)) or features(s, p))
    keys = [f"demos.path={lerobot_dataset(pictures='png')}", f"env.image_encoder={FILE}"]
    keys += ["env=none", "agent.updates=150", "compile=false", "keep=last"]
    for run in ("first", "second"):
        assert imitate("train", *keys, f"hydra.run.dir={run}") == 0
        assert sum(encoded) == 2 * len(STATES)
    assert summary_of("first")["held_out_loss"] == summary_of("second")["held_out_loss"]

    policy = load_policy("first")
    actions = np.array([policy.act({k: v[row] for k, v in SEEN.items()}) for row in range(18)])
    assert np.median(np.abs(actions - ACTIONS)) < 0.03
    assert imitate("export", "run=first", "out=policy.pt2") == 0
    exported = torch.export.load("policy.pt2").module()
    answers = exported({name: torch.from_numpy(values) for name, values in SEEN.items()})
    assert answers.numpy() == pytest.approx(actions, abs=1e-4)

    tiny_resnet(seed=1)
    with pytest.raises(ImitationError, match="other weights"):
        load_policy("first")


class Lamp(gym.Env):
    observation_space, action_space = Box(0, 255, TOP.shape[1:], np.uint8), Box(-1, 1, (2,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return TOP[self.np_random.integers(len(TOP))], {}

    def step(self, action):
        return TOP[self.np_random.integers(len(TOP))], float(action.sum()), False, False, {}


gym.register("Lamp-v0", Lamp, max_episode_steps=7)


def test_a_run_practises_on_features_in_an_env_of_pictures(capsys):
    tiny_resnet()
    keys = ["env=gym", "env.id=Lamp-v0", f"env.image_encoder={FILE}", *TINY["sac"]]
    keys += [f"demos.path={replay_buffer()}", "demos.fields.observations=img"]
    assert imitate("train", *keys, "hydra.run.dir=run") == 0
    assert load_policy("run").act(TOP[0]).shape == (2,)
    assert np.isfinite(load_reward("run")(TOP[:2], ACTIONS[:2], TOP[1:3])).all()
    plain = load_policy("run")
    noisy = NoisyPolicy(plain, 50, 0, 0)._seen(TOP[0], plain.spaces.observations)
    assert noisy.dtype == np.uint8 and (noisy != TOP[0]).any()
    assert imitate("train", *keys, "init=run", "env.image_encoder=null", "hydra.run.dir=raw") == 1
    assert "has the image encoder" in capsys.readouterr().err
