"""The deterministic policy in a Stable-Baselines3 zip, rebuilt from its weights alone."""

import base64
import io
import json
import re
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from gymnasium.spaces import Box, MultiBinary
from torch import Tensor, nn

from imitation.data.codecs import Codec, Nested
from imitation.data.spaces import Spaces
from imitation.demos.readers.source import Unreadable, blaming
from imitation.envs import Environment
from imitation.errors import ImitationError, one_line
from imitation.experts.last_observations import were_unscaled
from imitation.experts.vec_normalize import CHOOSE, find_statistics, read_statistics, unpickled

LARGEST_MEMBER = 1e9  # Bytes.
ACTIVATIONS = "ReLU Tanh ELU LeakyReLU GELU SiLU Mish SELU Softplus Sigmoid ReLU6 Identity"


class Family(NamedTuple):
    layers: tuple[str, ...]
    """How the names of the actor's linear layers start, in their order."""
    activation: str
    squashes: bool


ON_POLICY = Family(
    ("mlp_extractor.shared_net.", "mlp_extractor.policy_net.", "action_net."), "Tanh", False
)
SOFT = Family(("actor.latent_pi.", "actor.mu."), "ReLU", True)
FAMILIES = {  # By the module of the policy's class.
    "stable_baselines3.common.policies": ON_POLICY,
    "stable_baselines3.sac.policies": SOFT,
    "sb3_contrib.tqc.policies": SOFT,
    "stable_baselines3.td3.policies": Family(("actor.mu.",), "ReLU", True),
    "stable_baselines3.dqn.policies": Family(("q_net.q_net.",), "ReLU", False),
}


class StableBaselinesExpert:
    """Acts as `model.predict(observation, deterministic=True)` does."""

    def __init__(self, path: Path, environment: Environment, vecnormalize: str | None) -> None:
        if not path.is_file():
            raise ImitationError(f"There is no file {path}. Check expert=.")
        self.path, self.spaces = path, environment.spaces
        with blaming(str(path)):
            data, weights = _read(path)
            family, options = _family(data, weights), data.get("policy_kwargs") or {}
            self.squashes = family.squashes or bool(options.get("squash_output"))
            self.network = _network(family, options, weights)
            self.parts = _fitting_parts(path, data, self.spaces)
        # Off-policy agents keep an original observation either way, and untrained ones never.
        has_original = data.get("_last_original_obs") is not None
        tells = family is ON_POLICY and (has_original or bool(data.get("num_timesteps")))
        self.statistics_file = find_statistics(path, vecnormalize, has_original if tells else None)
        if has_original and vecnormalize is None and self.statistics_file is None:
            with blaming(str(path)):
                original, last = (_unpickled(data[k]) for k in ("_last_original_obs", "_last_obs"))
            if not were_unscaled(original, last, data["num_timesteps"], self.parts, environment):
                raise ImitationError(f"{path} may have been trained under VecNormalize. {CHOOSE}")
        self.statistics = read_statistics(self.statistics_file, self.parts)

    @torch.no_grad()
    def __call__(self, observations: list[Any]) -> np.ndarray:
        columns = []
        for name, codec in self.parts.items():
            values = np.array(observations if name is None else [o[name] for o in observations])
            normalize = self.statistics.get(name)
            columns.append(codec.encode(normalize(values) if normalize else values))
        outputs = self.network(torch.from_numpy(np.hstack(columns))).numpy()
        codec = self.spaces.actions
        if isinstance(self.spaces.action_space, MultiBinary):
            return (outputs > 0).astype(codec.dtype)
        if self.spaces.discrete:
            return codec.decode(outputs)
        if self.squashes:
            return codec.decode(np.tanh(outputs))
        return outputs.clip(codec.low, codec.high).astype(codec.dtype).reshape(-1, *codec.shape)


def _read(path: Path) -> tuple[dict[str, Any], dict[str, Tensor]]:
    with zipfile.ZipFile(path) as archive:
        if not {"data", "policy.pth"} <= set(archive.namelist()):
            raise Unreadable("it is no model of Stable-Baselines3. Give what model.save wrote.")
        if max(archive.getinfo(n).file_size for n in ("data", "policy.pth")) > LARGEST_MEMBER:
            raise Unreadable("its policy unpacks to more than 1 GB. Give an MLP policy.")
        weights = io.BytesIO(archive.read("policy.pth"))
        return json.loads(archive.read("data")), torch.load(weights, "cpu", weights_only=True)


def _unpickled(entry: Mapping[str, str] | None) -> Any:
    return entry and unpickled(base64.b64decode(entry[":serialized:"]))


def _family(data: Mapping[str, Any], weights: Mapping[str, Tensor]) -> Family:
    module = data["policy_class"].get("__module__")
    extractor = (data.get("policy_kwargs") or {}).get("features_extractor_class", "")
    is_plain = not extractor or re.search(r"torch_layers\.(Flatten|Combined)Extractor", extractor)
    if module not in FAMILIES or not is_plain or any("features_extractor." in n for n in weights):
        raise Unreadable(
            "it is not a plain MLP policy of PPO, A2C, SAC, TD3, DDPG, DQN or TQC. Load it in a "
            "function of your own, and give that as expert=module:function."
        )
    return FAMILIES[module]


def _network(
    family: Family, options: Mapping[str, Any], weights: Mapping[str, Tensor]
) -> Callable[[Tensor], Tensor]:
    named = options.get("activation_fn", f"<class 'torch.nn.modules.{family.activation}'>")
    match = re.fullmatch(r"<class 'torch\.nn\.modules\.(?:\w+\.)?(\w+)'>", named)
    if not match or match[1] not in ACTIVATIONS.split():
        raise Unreadable(
            f"its activation is {one_line(named, 80)}. Load it in a function of your own, and "
            "give that as expert=module:function."
        )
    activation = getattr(nn, match[1])()
    *hidden, last = [
        (weights[name].float(), weights[name.removesuffix("weight") + "bias"].float())
        for start in family.layers
        for name in weights
        if name.startswith(start) and name.endswith(".weight")
    ]
    # Under state-dependent exploration, a soft actor's mean passes through a clipping layer.
    is_clipped = family is SOFT and "actor.mu.0.weight" in weights
    bound = options.get("clip_mean", 2.0) if is_clipped else torch.inf

    def forward(rows: Tensor) -> Tensor:
        for layer in hidden:
            rows = activation(nn.functional.linear(rows, *layer))
        return nn.functional.linear(rows, *last).clamp(-bound, bound)

    return forward


def _fitting_parts(path: Path, data: Mapping[str, Any], spaces: Spaces) -> dict[str | None, Codec]:
    """The env's observation, or its named parts, in the order in which the network reads them."""
    observations, actions = (
        _unpickled(data[f"{role}_space"]) for role in ("observation", "action")
    )
    codec = spaces.observations
    ours: Mapping[Any, Codec] = codec.parts if isinstance(codec, Nested) else {None: codec}
    theirs = observations.get("spaces") or {None: observations}
    there = {name: _size(space) for name, space in theirs.items()}
    here = {name: part.size for name, part in ours.items()}
    if there != here:
        raise ImitationError(
            f"{path} reads {there.get(None, there)} numbers of an observation, but the env gives "
            f"{here.get(None, here)}. Choose its env, with the env.wrappers that it trained under."
        )
    if codec.images:
        raise Unreadable("it reads images. Load it in a function, given as expert=module:function.")
    space = spaces.action_space
    fits = _size(actions) == spaces.actions.size // (2 if isinstance(space, MultiBinary) else 1)
    if fits and "low" in actions and isinstance(space, Box):
        fits = np.allclose(actions["low"], space.low) and np.allclose(actions["high"], space.high)
    if not fits or ("low" in actions) == spaces.discrete:
        shown = {key: actions[key] for key in ("low", "high", "n", "nvec") if key in actions}
        raise ImitationError(
            f"{path} has actions with {one_line(shown, 150)}, but the env's are "
            f"{one_line(space, 80)}. Choose its env, with the env.wrappers that it trained under."
        )
    return {name: ours[name] for name in theirs}


def _size(space: Mapping[str, Any]) -> int:
    """Of a pickled space's values, with discrete ones as one-hot."""
    if "low" in space:
        return np.size(space["low"])
    return int(np.sum(space["nvec"]) if "nvec" in space else np.prod(space["n"]))
