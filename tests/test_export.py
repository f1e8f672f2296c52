import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import onnxruntime
import pytest
import torch
from torch.utils._pytree import tree_map

import imitation
from imitation.data.spaces import Spaces
from imitation.export import export_policy
from imitation.nets import CnnPolicy, MlpPolicy
from tests.any_space import LEAVES, Drawn
from tests.support import case, imitate

WITHOUT_US = """
import sys
sys.modules.update(dict.fromkeys(("imitation", "gymnasium")))
import torch
act = torch.export.load("policy.pt2").module()
print(act(torch.tensor([[0.6, -0.8, 5.0]]))[0, 0].item())
"""


def test_an_exported_policy_acts_the_same_without_this_package(pendulum_run):
    assert imitate("export", f"run={pendulum_run}", "out=policy.pt2") == 0
    assert imitate("export", f"run={pendulum_run}", "out=policy.pt2") == 1
    printed = subprocess.run([sys.executable, "-c", WITHOUT_US], capture_output=True, check=True)
    policy = imitation.load_policy(pendulum_run)
    assert policy.normalizer.shift.any()
    assert float(printed.stdout) == pytest.approx(policy.act([0.6, -0.8, 5.0])[0], abs=1e-6)


def test_the_command_writes_one_onnx_file(pendulum_run, capfd):
    assert imitate("export", f"run={pendulum_run}", "out=policy.onnx") == 0
    assert capfd.readouterr() == ("wrote policy.onnx\n", "")
    assert [path.name for path in Path().iterdir()] == ["policy.onnx"]
    observations = np.float32([[0.6, -0.8, 5.0], [1, 0, 0], [0, 1, -8]])
    (actions,) = onnxruntime.InferenceSession("policy.onnx").run(
        ["actions"], {"observations": observations}
    )
    expected = imitation.load_policy(pendulum_run).act_on_batch(observations)
    assert actions == pytest.approx(expected, abs=1e-5)


def by_name(batch, name="observations"):
    if isinstance(batch, torch.Tensor):
        return {name: batch.numpy()}
    parts = batch.items() if isinstance(batch, dict) else enumerate(batch)
    return {k: v for key, part in parts for k, v in by_name(part, f"{name}.{key}").items()}


def opened(path):
    if path.suffix == ".onnx":
        session = onnxruntime.InferenceSession(path)
        return lambda batch: session.run(["actions"], by_name(batch))[0]
    module = torch.export.load(path).module()
    return lambda batch: module(batch).numpy()


# Between them they have each class of observation and of action.
QUICK = {"policy.pt2": (0, 5, 11), "policy.onnx": (1, 10, 13)}


@pytest.mark.parametrize(
    ("draw", "name"),
    [case(d, name, quick=d in QUICK[name]) for d in range(len(LEAVES) + 4) for name in QUICK],
)
def test_any_space_is_exported(tmp_path, draw, name):
    env = Drawn(draw)
    space, spaces = env.observation_space, Spaces(env.observation_space, env.action_space)
    space.seed(0)
    torch.manual_seed(0)
    policy = (CnnPolicy if spaces.observations.images else MlpPolicy)(spaces, 0.0, True)
    observations = [space.sample() for _ in range(9)]
    policy.normalizer.update(torch.from_numpy(spaces.observations.encode(observations)))
    policy.body[-1].weight.data.normal_(0, 0.3)  # So that the actions differ.
    export_policy(policy, tmp_path / name)
    act = opened(tmp_path / name)
    for some in (observations, observations[:1]):
        empty = gym.vector.utils.create_empty_array(space, len(some))
        batch = tree_map(torch.as_tensor, gym.vector.utils.concatenate(space, some, empty))
        actions, expected = act(batch), policy.act_on_batch(some)
        assert (actions.dtype, actions.shape) == (expected.dtype, expected.shape)
        assert np.allclose(actions, expected, atol=1e-4)
