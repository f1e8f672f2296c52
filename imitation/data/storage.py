"""Nested state in a safetensors file: arrays as tensors, the rest as JSON. No pickle."""

import json
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from imitation.data.files import replacing
from imitation.errors import DamagedFileError, ImitationError, NonFiniteError

HEADER = "imitation"


@dataclass(frozen=True)
class Format:
    """A kind of stored file, at the version that this release writes."""

    name: str
    version: int

    def locate(self, run: str | Path) -> Path:
        """The file itself, or the one in a run's folder."""
        path = Path(run).expanduser()
        return path if path.is_file() else path / f"{self.name}.safetensors"

    def save(self, path: Path, content: Any, keep_as: Path | None = None) -> None:
        arrays: dict[str, np.ndarray] = {}
        header = {
            "format": self.name,
            "version": self.version,
            "content": _detach_arrays(content, self.name, arrays),
        }
        header["checksum"] = _checksum(header["content"], arrays)
        with replacing(path, keep_as) as temporary:
            temporary.touch()
            mode = temporary.stat().st_mode  # safetensors would hide the file from other users.
            try:
                save_file(arrays, temporary, metadata={HEADER: json.dumps(header)})
            except SafetensorError as error:
                raise OSError(str(error)) from error
            temporary.chmod(mode)

    def load(self, path: Path) -> Any:
        if not path.is_file():
            raise ImitationError(f"There is no {self.name} at {path}. Check the run's folder.")
        try:
            with safe_open(path, framework="numpy") as file:
                header = json.loads((file.metadata() or {})[HEADER])
                self._check(path, header["format"], header["version"])
                arrays = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
            if header["checksum"] != _checksum(header["content"], arrays):
                raise ValueError("its checksum differs")
            return _attach_arrays(header["content"], arrays)
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise DamagedFileError(
                f"{path} is damaged, or is not a {self.name} file ({error}). Copy it again."
            ) from error

    def _check(self, path: Path, name: str, version: int) -> None:
        if name != self.name:
            raise DamagedFileError(f"{path} holds a {name}, not a {self.name}. Check the path.")
        if version > self.version:
            raise ImitationError(
                f"{path} has {name} format {version}, and this release reads up to "
                f"{self.version}. Upgrade imitation-hydra."
            )


POLICY = Format("policy", 2)
REWARD = Format("reward", 2)
ANSWER = Format("answer", 1)
CHECKPOINT = Format("checkpoint", 3)


def _checksum(content: Any, arrays: dict[str, np.ndarray]) -> int:
    total = zlib.crc32(json.dumps(content).encode())
    for key, array in sorted(arrays.items()):
        total = zlib.crc32(f"{key} {array.dtype.name} {array.shape}".encode(), total)
        total = zlib.crc32(array.reshape(-1).data, total)
    return total


def _detach_arrays(value: Any, key: str, arrays: dict[str, np.ndarray]) -> Any:
    if isinstance(value, torch.Tensor):
        # Diverged weights must not replace the last good file.
        if not value.isfinite().all():
            raise NonFiniteError(key)
        arrays[key] = np.asarray(value.detach().cpu().numpy(), order="C")
        return {"$tensor": key}
    if isinstance(value, np.ndarray):
        arrays[key] = np.asarray(value, order="C")
        return {"$array": key}
    if isinstance(value, dict) and not all(isinstance(name, str) for name in value):
        return {"$pairs": _detach_arrays([*value.items()], key, arrays)}  # JSON's keys are text.
    if isinstance(value, dict):
        return {name: _detach_arrays(v, f"{key}/{name}", arrays) for name, v in value.items()}
    if isinstance(value, list | tuple):
        return [_detach_arrays(v, f"{key}/{index}", arrays) for index, v in enumerate(value)]
    return value.item() if isinstance(value, np.generic) else value


def _attach_arrays(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    if isinstance(value, list):
        return [_attach_arrays(item, arrays) for item in value]
    if not isinstance(value, dict):
        return value
    if "$tensor" in value:
        return torch.from_numpy(arrays[value["$tensor"]])
    if "$pairs" in value:
        return dict(_attach_arrays(value["$pairs"], arrays))
    if "$array" in value:
        return arrays[value["$array"]]
    return {name: _attach_arrays(item, arrays) for name, item in value.items()}
