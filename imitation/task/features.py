"""Demonstrated observations as rows. What a frozen encoder made of them is kept for later runs."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from filelock import FileLock
from gymnasium.spaces import Box

from imitation.data.files import cache_home, replacing, writing
from imitation.data.spaces import Spaces
from imitation.demos.episodes import Episode
from imitation.task.pairs import Pairs

BYTES_A_FILE = 2**26  # Of the observations.
VERSION = 1  # Of what the encoder computes from its weights.


def encoded(observations: np.ndarray, spaces: Spaces) -> np.ndarray:
    if spaces.encoder is None:
        return spaces.observations.encode(observations)
    size = max(1, BYTES_A_FILE // observations[:1].nbytes)
    parts = (observations[start : start + size] for start in range(0, len(observations), size))
    return np.concatenate([_kept(np.ascontiguousarray(part), spaces) for part in parts])


def pairs_of(
    episodes: Sequence[Episode],
    stride: int,
    spaces: Spaces,
    device: torch.device,
    clip: bool = True,
) -> Pairs:
    """An encoder is too slow to run on each batch, and its features are small enough to hold."""
    if spaces.encoder:
        episodes = [replace(e, observations=encoded(e.observations, spaces)) for e in episodes]
        spaces = Spaces(Box(-np.inf, np.inf, (spaces.observations.size,)), spaces.action_space)
    return Pairs(episodes, stride, spaces, device, clip)


def _kept(values: np.ndarray, spaces: Spaces) -> np.ndarray:
    assert spaces.encoder is not None
    layout = VERSION, spaces.encoder.digest, str(spaces.observations), values.dtype, values.shape
    key = hashlib.sha256(repr(layout).encode())
    key.update(values.tobytes())
    path = cache_home() / "features" / f"{key.hexdigest()}.npy"
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):  # A sweep's jobs want the same ones at once.
            if not path.exists():
                with replacing(path) as temporary, temporary.open("wb") as file:
                    np.save(file, spaces.observations.encode(values))
    return np.load(path)
