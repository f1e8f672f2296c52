"""With no env, a policy's bounds and scales are those of its data, which new data may leave."""

import numpy as np
import torch
from gymnasium.spaces import Box

from imitation.cloning import standardize
from imitation.data.nested import as_rows
from imitation.data.rotations import Turning, TurningBox
from imitation.data.spaces import Spaces
from imitation.nets.frozen import FrozenBasePolicy
from imitation.nets.normalizer import BLIND, RunningMoments
from imitation.nets.policy import Policy
from imitation.nets.stored import unpack
from imitation.task.dataset import Dataset
from imitation.task.features import pairs_of

OFTEN = 0.01  # Of the steps.
APART = 4  # Standardised units, between the old data's mean and the new one's.


def refitted(policy: Policy, dataset: Dataset) -> Policy | None:
    """Its weights, with bounds and scales that hold the new data. None if its own do."""
    if isinstance(policy, FrozenBasePolicy):
        return None
    old, normalizer = policy.spaces, policy.normalizer
    actions = _holding(
        old, as_rows(np.concatenate([np.asarray(e.actions) for e in dataset.episodes]))
    )
    evenly = np.linspace(0, len(dataset.pairs) - 1, min(len(dataset.pairs), dataset.pairs.at_once))
    seen = normalizer.as_floats(dataset.pairs[evenly.astype(int)][0].cpu())
    units = normalizer.moments.variance.sqrt().maximum(normalizer.floor)
    offsets = ((seen - normalizer.shift) / units)[:, normalizer.pixels :]
    is_idle = normalizer.scale[normalizer.pixels :] < 2 * BLIND
    # A number that it ignores may lie anywhere, for as long as it does not move.
    offsets = torch.where(is_idle, offsets - offsets.mean(dim=0), offsets) * normalizer.follows_rows
    is_clipped = (offsets.abs() > normalizer.clip).double().mean(dim=0) > 2 * OFTEN
    if actions is old.action_space and not is_clipped.any():
        return None

    encoder = (old.encoder.name, old.encoder.digest) if old.encoder else ()
    spaces, packed = Spaces(old.observation_space, actions, *encoder), policy.pack()
    packed["architecture"]["arguments"]["spaces"] = {"spaces": spaces.describe()}
    wider = unpack(packed)
    assert isinstance(wider, Policy)
    if (offsets.mean(dim=0).abs() > APART).any():  # Units that span both would resolve neither.
        wider.normalizer.moments = RunningMoments((normalizer.size,))
    pairs = pairs_of(dataset.episodes, dataset.stride, spaces, torch.device("cpu"))
    standardize(wider, pairs, is_final=True)
    return wider


def _holding(spaces: Spaces, rows: np.ndarray) -> Box:
    """The action space, or one that reaches these too. A range far away replaces its own."""
    box, codec = spaces.action_space, spaces.actions
    is_outside = (rows < codec.low) | (rows > codec.high)
    if isinstance(codec, Turning):
        is_outside &= ~(codec.of_angles.any(axis=0) | codec.of_quaternions.any(axis=0))
    if not isinstance(box, Box) or is_outside.any(axis=1).mean() <= OFTEN:
        return box  # type: ignore[return-value]
    least, most = rows.min(axis=0), rows.max(axis=0)
    is_apart = (least > codec.high) | (most < codec.low)
    low = np.where(is_apart, least, np.minimum(least, codec.low))
    high = np.where(is_apart, most, np.maximum(most, codec.high))
    wider = Box(*(each.reshape(box.shape).astype(np.float32) for each in (low, high)))
    return TurningBox(wider, box.rotations) if isinstance(box, TurningBox) else wider
