"""A policy as a torch.export program, which needs only torch."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Dict, Space, Tuple
from torch import Tensor, nn

from imitation.data.codecs import Codec, Image, Nested, OneHot, Scaled
from imitation.data.files import replacing
from imitation.nets.policies import Policy


def export_policy(policy: Policy, out: Path) -> None:
    example, shapes = _example(policy.spaces.observation_space)
    program = torch.export.export(Actor(policy), (example,), dynamic_shapes=(shapes,))
    with replacing(out) as temporary, temporary.open("wb") as file:
        torch.export.save(program, file)


class Actor(nn.Module):
    """`Policy.act_on_batch`, with the codecs' numpy said again in torch so that it is traced."""

    def __init__(self, policy: Policy) -> None:
        super().__init__()
        self.policy = policy.requires_grad_(False)

    def forward(self, observations: Any) -> Tensor:
        spaces = self.policy.spaces
        parts = _encoded(spaces.observations, observations)
        images_first = sorted(parts, key=lambda part: not part[0].images)
        rows = torch.cat([values for _, values in images_first], dim=1)
        return _decoded(spaces.actions, self.policy.distribution(rows).mode())


def _encoded(codec: Codec, values: Any) -> list[tuple[Codec, Tensor]]:
    if isinstance(codec, Nested):
        pairs = values.items() if isinstance(values, dict) else enumerate(values)
        named = {str(name): part for name, part in pairs}
        return [each for name, part in codec.parts.items() for each in _encoded(part, named[name])]
    if isinstance(codec, Image):
        values = (values.movedim(-1, -3) if codec.channels_last else values).float() / 255
    elif isinstance(codec, OneHot):
        numbers = values.reshape(-1, len(codec.choices))
        values = numbers[:, torch.tensor(codec.groups)] == torch.tensor(codec.values)
    return [(codec, values.reshape(-1, codec.size).float())]


def _decoded(codec: Codec, rows: Tensor) -> Tensor:
    low, high = torch.tensor(codec.low), torch.tensor(codec.high)
    if isinstance(codec, OneHot):
        groups = rows.split(list(codec.choices), dim=1)
        actions = low + torch.stack([group.argmax(dim=1) for group in groups], dim=1)
    elif isinstance(codec, Scaled):
        actions = torch.tensor(codec.middle) + torch.tensor(codec.radius) * rows
    else:
        actions = rows.double()
    actions = actions.clamp(low, high).reshape(-1, *codec.shape)
    dtype = torch.from_numpy(np.zeros(0, codec.dtype)).dtype
    return (actions if dtype.is_floating_point else actions.round()).to(dtype)


def _example(space: Space[Any]) -> tuple[Any, Any]:
    """A batch of the space, and the same structure with its rows marked as variable."""
    if isinstance(space, Dict):
        values, shapes = zip(*map(_example, space.values()), strict=True)
        return dict(zip(space, values, strict=True)), dict(zip(space, shapes, strict=True))
    if isinstance(space, Tuple):
        values, shapes = zip(*map(_example, space), strict=True)
        return values, shapes
    batch = np.zeros((2, *(space.shape or ())), space.dtype)  # One row would be taken as fixed.
    return torch.from_numpy(batch), {0: torch.export.Dim.AUTO}
