"""Minari datasets. Minari's own loader may import the env that a dataset names, so it is unused."""

import io
import json
import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from imitation.data.on_disk import is_on_disk
from imitation.demos.readers.files import read_file
from imitation.demos.readers.pictures import JPEG
from imitation.demos.readers.source import Lazy, Node, Source


def home() -> Path:
    return Path(os.environ.get("MINARI_DATASETS_PATH") or "~/.minari/datasets").expanduser()


def data_folder(folder: Path) -> Path | None:
    for data in (folder / "data", folder):
        first = (data / "main_data.hdf5", data / "0" / "metadata.json")
        if (data / "metadata.json").is_file() and any(path.is_file() for path in first):
            return data
    return None


def read(data: Path, source: Source) -> Node:
    source.saw("Minari dataset")
    metadata = json.loads((data / "metadata.json").read_bytes())
    spaces = {
        f"{role}s": json.loads(metadata.get(f"{role}_space", "{}"))
        for role in ("observation", "action")
    }
    padded = metadata.get("data_format", "hdf5") != "hdf5"
    groups = {} if padded else read_file(data / "main_data.hdf5", source)

    def episode(number: int) -> Node:
        if padded:
            (part,) = (data / str(number)).glob("part-*")
        stored = read_file(part, source) if padded else groups[f"episode_{number}"]
        # Arrow storage lengthens the other columns to the observations' T + 1 rows.
        steps = slice(-1 if padded else None)
        fields = {key: stored[key][steps] for key in ("rewards", "terminations", "truncations")}
        for key, rows in (("observations", slice(None)), ("actions", steps)):
            fields[key] = _decoded(stored[key], spaces[key], rows, source)
        others = {key: partial(stored.__getitem__, key) for key in stored}
        return Lazy(
            str(data), others | {k: partial(fields.get, k) for k in fields}, stored.is_group
        )

    source.spend(1000 * (count := int(metadata["total_episodes"])))
    return Lazy(str(data), {f"episode_{n}": partial(episode, n) for n in range(count)})


def _decoded(stored: Node, space: Node, rows: slice, source: Source) -> Node:
    if isinstance(stored, Mapping):
        parts = space.get("subspaces", {})
        parts = parts if isinstance(parts, dict) else dict(enumerate(parts))
        named = {key.removeprefix("_index_"): stored[key] for key in stored}
        return {str(key): _decoded(named[str(key)], parts[key], rows, source) for key in parts}
    stored = stored[rows]
    if not len(stored) or space.get("type") != "Box" or is_on_disk(stored):
        return stored
    if np.size(stored[0]) != np.prod(space["shape"]) and bytes(stored[0][:3]) == JPEG:
        source.spend(len(stored) * int(np.prod(space["shape"])))
        frames = (Image.open(io.BytesIO(bytes(frame)), formats=["JPEG"]) for frame in stored)
        stored = np.stack([np.asarray(frame).reshape(space["shape"]) for frame in frames])
    return np.reshape(stored, (len(stored), *space["shape"]))
