"""Convolutions over an observation's images, and random shifts."""

import math
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from imitation.data.arguments import Width
from imitation.data.codecs import Codec, ImageShape
from imitation.data.scopes import setting
from imitation.data.streams import Stream
from imitation.errors import ImitationError
from imitation.nets.layers import ACTIVATIONS, Activation, Convolution

Convolutions = Sequence[tuple[Width, Width, Width]]
"""Each layer's channels, kernel size and stride."""

FOR_LARGE_IMAGES = ((16, 8, 4), (32, 4, 2), (32, 3, 1))  # Half of Mnih et al. 2015's channels.
LARGE, SMALL = 48, 6  # Pixels a side.
_ROUNDS = ContextVar("rounds", default=False)


def in_bfloat16(is_wanted: bool) -> AbstractContextManager[None]:
    """Image encoders compute so within this, if the CPU has instructions for it."""
    # An older torch does not tell.
    abilities: Mapping[str, bool] = getattr(torch.cpu, "get_capabilities", dict)()
    return setting(_ROUNDS, is_wanted and bool(abilities.get("avx512_bf16")))


def suited_to(shape: ImageShape) -> Convolutions:
    if (side := min(shape[1:])) >= LARGE:
        return FOR_LARGE_IMAGES
    halvings = max(0, math.ceil(math.log2(side / SMALL)))
    return [(16 if layer == 0 else 32, 3, 2) for layer in range(halvings)] or [(16, 3, 1)]


class ImageEncoder(nn.Module):
    """From rows of floats to `size` features: each image's embedding, then the other numbers."""

    def __init__(
        self,
        group: str,
        codec: Codec,
        convolutions: Convolutions | None,
        embedding_size: int,
        activation: Activation,
    ) -> None:
        super().__init__()
        if not codec.images:
            raise ImitationError(
                f"{group}=cnn needs an image among the observations: a uint8 Box up to 255, "
                f"with a height and a width. Use {group}=mlp."
            )
        self.shapes, others = codec.images, codec.size - codec.pixels
        self.sizes = [*map(math.prod, self.shapes), others]
        self.size = embedding_size * len(self.shapes) + others
        self.towers = nn.ModuleList(
            _tower(group, shape, convolutions or suited_to(shape), embedding_size, activation)
            for shape in self.shapes
        )

    def forward(self, rows: Tensor) -> Tensor:
        *images, others = rows.reshape(-1, rows.shape[-1]).split(self.sizes, dim=1)
        parts = zip(self.towers, images, self.shapes, strict=True)
        with torch.autocast("cpu", torch.bfloat16) if _ROUNDS.get() else nullcontext():
            embeddings = [tower(pixels.unflatten(1, shape)) for tower, pixels, shape in parts]
        return torch.cat([*embeddings, others], dim=1).reshape(*rows.shape[:-1], self.size)


def _tower(
    group: str, shape: ImageShape, convolutions: Convolutions, size: int, activation: Activation
) -> nn.Sequential:
    layers: list[nn.Module] = []
    for channels, kernel, stride in convolutions:
        if kernel > min(shape[1:]):
            raise ImitationError(
                f"A kernel of {kernel} does not fit the {shape[1]} by {shape[2]} pixels that reach "
                f"it. Change {group}.convolutions, or set it to null."
            )
        layers += [layer := Convolution(shape, channels, kernel, stride), ACTIVATIONS[activation]()]
        shape = layer.output_shape
    head = nn.Linear(math.prod(shape), size)
    for each in [*layers[::2], head]:  # torch's own scale lets a small object's signal die out.
        nn.init.kaiming_normal_(each.get_parameter("weight"), nonlinearity="relu")
        nn.init.zeros_(each.get_parameter("bias"))
    return nn.Sequential(*layers, nn.Flatten(), head, ACTIVATIONS[activation]())


def randomly_shifted(
    rows: Tensor, shapes: Sequence[ImageShape], most: int, stream: Stream
) -> Tensor:
    """Moves each row's images by up to `most` pixels each way, repeating the edge (DrQ)."""
    if not (most and shapes):
        return rows
    if rows.ndim > 2:
        return randomly_shifted(rows.flatten(0, -2), shapes, most, stream).view_as(rows)
    sizes = [*map(math.prod, shapes)]
    *images, others = rows.split([*sizes, rows.shape[1] - sum(sizes)], dim=1)
    shifted = []
    for pixels, (channels, height, width) in zip(images, shapes, strict=True):
        padded = functional.pad(
            pixels.unflatten(1, (channels, height, width)), [most] * 4, "replicate"
        )
        corners = stream.integers(0, 2 * most + 1, 2 * len(rows)).reshape(-1, 2).tolist()
        crops = [
            each[:, y : y + height, x : x + width]
            for each, (y, x) in zip(padded, corners, strict=True)
        ]
        shifted.append(torch.stack(crops).flatten(1))
    return torch.cat([*shifted, others], dim=1)
