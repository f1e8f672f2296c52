"""From a buffer's rows back to the observations that the env gave, for an expert to read."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Dict, Space, Tuple

from imitation.data.codecs import Codec, Image, Nested, OneHot
from imitation.data.spaces import Spaces
from imitation.errors import ImitationError


def restored(spaces: Spaces, rows: np.ndarray) -> list[Any]:
    """One observation a row. Its numbers have been through float32."""
    if spaces.encoder:
        raise ImitationError("The expert needs images, not features. Leave out env.image_encoder.")
    codec = spaces.observations
    pixels, numbers = np.split(rows, [codec.pixels], axis=1)
    unread = {True: pixels, False: numbers.copy().view(np.float32)}
    batches = []
    for leaf in codec.leaves:
        is_image = bool(leaf.images)
        part, unread[is_image] = np.split(unread[is_image], [leaf.size], axis=1)
        batches.append(_values(leaf, part))
    return [
        _assembled(spaces.observation_space, codec, iter(leaves))
        for leaves in zip(*batches, strict=True)
    ]


def _values(codec: Codec, rows: np.ndarray) -> np.ndarray:
    if isinstance(codec, OneHot):
        return codec.decode(rows)
    if isinstance(codec, Image) and codec.channels_last:
        *stack, height, width, channels = codec.shape
        return np.moveaxis(rows.reshape(-1, *stack, channels, height, width), -3, -1).copy()
    return rows.astype(codec.dtype).reshape(-1, *codec.shape)  # Some envs leave their bounds.


def _assembled(space: Space[Any], codec: Codec, leaves: Iterator[Any]) -> Any:
    if not isinstance(space, Dict | Tuple):
        return np.asarray(next(leaves)) if isinstance(space, Box) else next(leaves)
    assert isinstance(codec, Nested)
    items = space.items() if isinstance(space, Dict) else enumerate(space)
    named = {str(key): (key, part) for key, part in items}
    parts = {
        named[name][0]: _assembled(named[name][1], part, leaves)
        for name, part in codec.parts.items()
    }
    return parts if isinstance(space, Dict) else tuple(parts.values())
