"""A policy as an ONNX file, or as a torch.export program. Neither needs this package."""

import logging
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium.vector.utils import create_empty_array
from torch import Tensor, nn
from torch.export import Dim, ShapesCollection

from imitation.data.codecs import Codec, Nested
from imitation.data.files import replacing
from imitation.errors import import_extra
from imitation.nets.policy import Policy

ROWS = 2  # Of the example. One would be taken as fixed.


def export_policy(policy: Policy, out: Path) -> None:
    """As ONNX if `out` ends in .onnx."""
    observations = create_empty_array(policy.spaces.observation_space, ROWS, _zeros)
    sizes = {"memory": policy.memory_size, "noise": policy.noise_size}
    extras = {name: torch.zeros(ROWS, size) for name, size in sizes.items() if size}
    inputs, shapes = dict(_named(observations, "observations")) | extras, ShapesCollection()
    for batch in inputs.values():
        shapes[batch] = {0: Dim.AUTO}
    module, examples = ExportedPolicy(policy, [*extras]), (observations, *extras.values())
    program = torch.export.export(
        module,
        examples,
        dynamic_shapes=shapes.dynamic_shapes(module, examples),
        strict=False,  # In torch 2.7 the default traces the bytecode, which fails.
    )
    with replacing(out) as temporary:
        if out.suffix.lower() == ".onnx":
            outputs = ["actions", *["next_memory"] * ("memory" in extras)]
            _save_onnx(program, [*inputs], outputs, temporary)
            return
        with temporary.open("wb") as file:
            torch.export.save(program, file)


def _save_onnx(
    program: torch.export.ExportedProgram, inputs: list[str], outputs: list[str], path: Path
) -> None:
    import_extra("onnxscript", "onnx", "An .onnx file")
    # It warns that torchvision is missing, which no policy uses.
    logging.getLogger("torch.onnx._internal.exporter._registration").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)  # Of torch's use of itself.
        converted = torch.onnx.export(
            program, input_names=inputs, output_names=outputs, dynamo=True, verbose=False
        )
    assert converted is not None
    path.write_bytes(converted.model_proto.SerializeToString())


class ExportedPolicy(nn.Module):
    """`Policy.step` in the env's own terms, with only those `extras` that the policy has."""

    def __init__(self, policy: Policy, extras: list[str]) -> None:
        super().__init__()
        self.policy, self.extras = policy.requires_grad_(False), extras

    def forward(self, observations: Any, *extras: Tensor) -> Tensor | tuple[Tensor, Tensor]:
        spaces = self.policy.spaces
        parts = [c.arranged(v, torch) for c, v in _leaves(spaces.observations, observations)]
        # ONNX cannot view bytes as floats, so pixels become floats before the parts are joined.
        pixels = [part.float() / 255 for part in parts if part.dtype == torch.uint8]
        rows = torch.cat(pixels + [part for part in parts if part.dtype != torch.uint8], dim=1)
        given = dict.fromkeys(("memory", "noise"), rows[:, :0])
        given |= zip(self.extras, extras, strict=True)
        encoded, memory = self.policy.step(rows, **given)
        actions = spaces.actions.decode(encoded, torch)
        return (actions, memory) if "memory" in self.extras else actions


def _leaves(codec: Codec, values: Any) -> Iterator[tuple[Codec, Tensor]]:
    if not isinstance(codec, Nested):
        yield codec, values
        return
    pairs = values.items() if isinstance(values, dict) else enumerate(values)
    named = {str(name): part for name, part in pairs}
    for name, part in codec.parts.items():
        yield from _leaves(part, named[name])


def _named(values: Any, name: str) -> Iterator[tuple[str, Tensor]]:
    if isinstance(values, Tensor):
        yield name, values
        return
    for key, part in values.items() if isinstance(values, dict) else enumerate(values):
        yield from _named(part, f"{name}.{key}")


def _zeros(shape: tuple[int, ...], dtype: Any) -> Tensor:
    return torch.from_numpy(np.zeros(shape, dtype))
