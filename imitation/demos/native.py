"""The native format: an .npz of flat arrays, readable with numpy alone."""

import zipfile
import zlib
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from imitation.data.files import replacing
from imitation.demos.episodes import Episode
from imitation.errors import ImitationError

VERSION = 1
REQUIRED = ("observations", "next_observations", "terminations", "truncations")
OPTIONAL = ("actions", "rewards")


def save_demos(path: Path, episodes: Sequence[Episode]) -> None:
    ends = np.cumsum([len(episode) for episode in episodes]) - 1
    terminations, truncations = np.zeros((2, ends[-1] + 1), dtype=bool)
    terminations[ends] = [episode.terminated for episode in episodes]
    truncations[ends] = ~terminations[ends]
    arrays = {"terminations": terminations, "truncations": truncations}
    for key in ("observations", "next_observations", *OPTIONAL):
        columns = [getattr(episode, key) for episode in episodes]
        if all(column is not None for column in columns):
            arrays[key] = np.concatenate(columns)
    with replacing(path) as temporary, temporary.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, format_version=VERSION, **arrays)


def load_demos(path: str | Path) -> list[Episode]:
    """The episodes of a demonstration file."""
    path = Path(path).expanduser()
    arrays = _read(path)
    _check(path, arrays)
    terminations = arrays["terminations"].reshape(-1).astype(bool)
    ends = terminations | arrays["truncations"].reshape(-1).astype(bool)
    ends[-1] = True
    return [
        Episode(
            observations=arrays["observations"][start:stop],
            actions=arrays["actions"][start:stop] if "actions" in arrays else None,
            rewards=arrays["rewards"].reshape(-1)[start:stop] if "rewards" in arrays else None,
            next_observations=arrays["next_observations"][start:stop],
            terminated=bool(terminations[stop - 1]),
        )
        for start, stop in pairwise([0, *(np.flatnonzero(ends) + 1)])
    ]


def _read(path: Path) -> dict[str, np.ndarray]:
    if not path.is_file():
        raise ImitationError(f"There is no file {path}. Point demos.path at an .npz of episodes.")
    try:
        with path.open("rb") as raw, np.lib.npyio.NpzFile(raw, allow_pickle=False) as file:
            if (version := int(file.get("format_version", VERSION))) > VERSION:
                raise ImitationError(
                    f"{path} has demonstration format {version}, and this release reads up to "
                    f"{VERSION}. Upgrade imitation-hydra."
                )
            if missing := [key for key in REQUIRED if key not in file]:
                raise ImitationError(
                    f"{path} lacks the arrays {', '.join(missing)} (it has "
                    f"{', '.join(file) or 'none'}). Save it with the keys "
                    f"{', '.join(REQUIRED + OPTIONAL)}."
                )
            return {key: file[key] for key in REQUIRED + OPTIONAL if key in file}
    except (zipfile.BadZipFile, zlib.error, OSError, ValueError, EOFError) as error:
        raise ImitationError(
            f"Cannot read {path} as an .npz of plain arrays ({error}). "
            "Save it with numpy.savez, or make one with `imitate record`."
        ) from error


def _check(path: Path, arrays: dict[str, np.ndarray]) -> None:
    shape = arrays["observations"].shape
    if not shape or not shape[0]:
        raise ImitationError(f"{path} holds no steps. Record at least one episode.")
    for key, values in arrays.items():
        if key == "actions":
            fits = values.shape[:1] == shape[:1]
        elif key.endswith("observations"):
            fits = values.shape == shape
        else:
            fits = values.shape in (shape[:1], (shape[0], 1))
        if not fits:
            raise ImitationError(
                f"In {path}, {key} has shape {values.shape} and observations {shape}. "
                "Give every array one row a step."
            )
        if values.dtype.kind not in "biuf":
            raise ImitationError(f"In {path}, {key} holds {values.dtype}. Save it as numbers.")
        if not (finite := np.isfinite(values)).all():
            row = int(np.argwhere(~finite)[0, 0])
            raise ImitationError(
                f"In {path}, {key} is NaN or infinite at row {row}. Mend or remove that episode."
            )
