"""A frozen ResNet (He et al. 2016), from weights named as timm and torchvision name them."""

import hashlib
import math
from functools import cache
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load
from torch import Tensor
from torch.nn import functional

from imitation.errors import ImitationError, import_extra, one_line

MEAN = torch.tensor([[[0.485]], [[0.456]], [[0.406]]])  # Of ImageNet's pixels.
STD = torch.tensor([[[0.229]], [[0.224]], [[0.225]]])
PIXELS_AT_ONCE = 2**18
NORM = ("running_mean", "running_var", "weight", "bias")
FIX = "Name a plain ResNet, such as timm/resnet18.a1_in1k, or its .safetensors file."


class ResNet:
    """It is no module, so that no optimiser or checkpoint takes in its weights."""

    def __init__(self, name: str, stored: bytes) -> None:
        self.name, self.digest = name, hashlib.sha256(stored).hexdigest()
        self.weights = {key: value.float() for key, value in load(stored).items()}
        blocks = {key.removesuffix(".conv1.weight") for key in self.weights if ".conv1.w" in key}
        self.blocks = sorted(blocks, key=lambda block: (block.split(".")[0], len(block), block))
        self.used: set[str] = set()
        self.size = self(torch.zeros(1, 3, 8, 8)).shape[1]
        if unknown := [k for k in self.weights if k not in self.used and not _is_spare(k)]:
            raise KeyError(unknown[0])

    def __deepcopy__(self, memo: object) -> "ResNet":
        return self

    def __call__(self, pixels: Tensor) -> Tensor:
        """From RGB or grey bytes to each last channel's mean, and its moments down and across.

        The means alone say what is seen, but little of where.
        """
        x = self._layer((pixels.float() / 255 - MEAN) / STD, "conv1", "bn1", stride=2).relu()
        x = functional.max_pool2d(x, 3, stride=2, padding=1)
        for block in self.blocks:
            x = self._block(x, block)
        down, across = (torch.linspace(-1, 1, side) for side in x.shape[2:])
        return torch.cat([each.mean(dim=(2, 3)) for each in (x, x * down[:, None], x * across)], 1)

    @torch.no_grad()
    def features(self, pictures: np.ndarray) -> np.ndarray:
        at_once = max(1, PIXELS_AT_ONCE // math.prod(pictures.shape[2:]))
        return torch.cat([*map(self, torch.from_numpy(pictures).split(at_once))]).numpy()

    def _block(self, x: Tensor, name: str) -> Tensor:
        stride = 2 if name.endswith(".0") and name != "layer1.0" else 1
        depth, y = 2 + (f"{name}.conv3.weight" in self.weights), x
        for n in range(1, depth + 1):
            y = self._layer(y, f"{name}.conv{n}", f"{name}.bn{n}", stride if n == depth - 1 else 1)
            y = y.relu() if n < depth else y
        if f"{name}.downsample.0.weight" in self.weights:
            x = self._layer(x, f"{name}.downsample.0", f"{name}.downsample.1", stride)
        return (x + y).relu()

    def _layer(self, x: Tensor, convolution: str, norm: str, stride: int) -> Tensor:
        self.used.update(keys := [f"{convolution}.weight", *(f"{norm}.{each}" for each in NORM)])
        kernel, mean, variance, scale, shift = (self.weights[key] for key in keys)
        x = functional.conv2d(x, kernel, stride=stride, padding=kernel.shape[-1] // 2)
        return functional.batch_norm(x, mean, variance, scale, shift)


def _is_spare(key: str) -> bool:
    return key.startswith("fc.") or key.endswith("num_batches_tracked")


def open_encoder(name: str, digest: str | None = None) -> ResNet:
    """From a file, or from the Hugging Face Hub. A stored network knows its encoder's `digest`."""
    is_file = name.endswith(".safetensors")
    encoder = _opened(str(Path(name).expanduser().resolve()) if is_file else name, is_file)
    if digest not in (None, encoder.digest):
        raise ImitationError(
            f"{one_line(name)} has other weights than this network learned with. Restore them."
        )
    return encoder


@cache
def _opened(name: str, is_file: bool) -> ResNet:
    try:
        hub = None if is_file else import_extra("huggingface_hub", "pretrained", "Fetching a model")
        stored = Path(hub.hf_hub_download(name, "model.safetensors") if hub else name).read_bytes()
    except (OSError, ValueError) as error:
        raise ImitationError(
            f"Cannot get the image encoder {one_line(name)} ({one_line(error, 150)}). {FIX}"
        ) from error
    try:
        return ResNet(name, stored)
    except (SafetensorError, KeyError, RuntimeError) as error:
        raise ImitationError(
            f"{one_line(name)} is not a ResNet's weights ({one_line(error, 80)}). {FIX}"
        ) from error
