"""Finds and reads the statistics that Stable-Baselines3's VecNormalize saves beside a model."""

import io
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from imitation.data.codecs import Codec
from imitation.demos.keys import DemoKeys
from imitation.demos.readers import pickles
from imitation.demos.readers.source import Source, Unreadable, blaming
from imitation.errors import ImitationError

MARK = re.compile(r"vec[_-]?norm(ali[sz]e)?", re.IGNORECASE)
CHOOSE = "Give vecnormalize=FILE, or vecnormalize=none if it read plain observations."


@dataclass(frozen=True)
class Standardization:
    mean: np.ndarray
    deviation: np.ndarray
    clip: float

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return ((values - self.mean) / self.deviation).clip(-self.clip, self.clip)


def unpickled(content: bytes) -> Any:
    """Objects become mappings of their attributes, and no code runs."""
    with Source(DemoKeys()) as source:
        return pickles.read(io.BytesIO(content), source)


def find_statistics(model: Path, given: str | None, was_normalized: bool | None) -> Path | None:
    """The file that is named after the model, or else one that can only be the model's."""
    if given is not None:
        return None if given in ("none", "null") else Path(given).expanduser()
    if was_normalized is False:
        return None
    folder = model.parent
    owners = {
        path: _letters(MARK.sub("", str(path.relative_to(folder).with_suffix(""))))
        for path in sorted([*folder.glob("*.pkl"), *folder.glob("*/*.pkl")])
        if MARK.search(path.name)
    }
    named = [path for path, owner in owners.items() if owner == _letters(model.stem)]
    others = {_letters(path.stem) for path in folder.glob("*.zip")} - {_letters(model.stem)}
    # RL Zoo keeps one file for its final model and for best_model.zip.
    unclaimed = [p for p, owner in owners.items() if owner not in others or p.parent != folder]
    is_near = [path for path in unclaimed if path.parent == folder or owners[path] in others]
    if len(named) == 1:
        return named[0]
    if len(is_near) == 1 and (was_normalized or not others):
        return is_near[0]
    if is_near:
        raise ImitationError(f"{is_near[0]} may hold the statistics of {model.name}. {CHOOSE}")
    if was_normalized:
        raise ImitationError(f"{model} was trained under VecNormalize. {CHOOSE}")
    return None


def _letters(name: str) -> str:
    return re.sub(r"[\W_]+", "", name)


def read_statistics(
    path: Path | None, parts: Mapping[str | None, Codec]
) -> dict[str | None, Standardization]:
    """For each part of the observation that was normalised. None names a whole observation."""
    if path is None:
        return {}
    if not path.is_file():
        raise ImitationError(f"There is no file {path}. Check vecnormalize=.")
    with blaming(str(path)):
        saved = unpickled(path.read_bytes())
        if not isinstance(saved, dict) or "norm_obs" not in saved:
            raise Unreadable("it is not what VecNormalize.save writes. Check vecnormalize=.")
        if not saved["norm_obs"]:
            return {}
        moments = {None: saved["obs_rms"]} if None in parts else saved["obs_rms"]
        for name, each in moments.items():
            if name not in parts or np.shape(each.get("mean")) != parts[name].shape:
                raise Unreadable("it is of other observations than the model's. Give its own.")
        return {
            name: Standardization(
                each["mean"], np.sqrt(each["var"] + saved["epsilon"]), saved["clip_obs"]
            )
            for name, each in moments.items()
        }
