"""The takes that a person has kept, on disk: all in one .npz, or a file each in a folder."""

import json
import zlib
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from imitation.data.files import remove_unfinished, writing
from imitation.demos.episodes import ARRAYS, Episode
from imitation.demos.native import comment_of, flat_arrays, save_arrays
from imitation.envs import Environment
from imitation.errors import ImitationError, one_line

MARK = "Takes in "
"""Begins the zip's comment, which names the env."""


class Takes:
    def __init__(self, path: Path, environment: Environment, overwrite: bool = False) -> None:
        """It goes on from those on disk. With `overwrite`, the first new one replaces them."""
        self.path, self.is_one_file = path, path.suffix == ".npz"
        kwargs = json.dumps(
            environment.kwargs, sort_keys=True, default=lambda each: type(each).__name__
        )
        self.comment = one_line(f"{MARK}{environment.id} {kwargs}".removesuffix(" {}"), 4000)
        if path.exists() and path.is_dir() == self.is_one_file:
            raise ImitationError(
                f"{path} is in the way. Takes go into a file that ends in .npz, or into a folder "
                "that does not. Choose another out=."
            )
        remove_unfinished(path)
        self.outdated = self._files() if overwrite else []
        files = [] if overwrite else self._files()
        self.kept = [take for file in files for take in self._read(file, environment)]

    def __len__(self) -> int:
        return len(self.kept)

    def __iter__(self) -> Iterator[Episode]:
        return iter(self.kept)

    def put(self, number: int, take: Episode | None) -> None:
        """Adds a take, or changes the last one. None removes it."""
        kept = [*self.kept[:number], *([] if take is None else [take])]
        if number == len(self.kept):
            self.latest = self.path if self.is_one_file else self._new_file()
        if held := kept if self.is_one_file else kept[number:]:
            self._write(self.latest, held)
            unwanted = {*self.outdated} - {self.latest}
        else:
            unwanted = {self.latest} if number < len(self.kept) else set()
        with writing(self.path):
            for file in unwanted:
                file.unlink(missing_ok=True)
        self.kept, self.outdated = kept, [] if held else self.outdated

    def _files(self) -> list[Path]:
        if self.is_one_file:
            return [self.path] * self.path.exists()
        return sorted(self.path.glob("take_" + "[0-9]" * 6 + ".npz"))

    def _new_file(self) -> Path:
        """After the last, since the person may have deleted earlier ones."""
        last = [int(file.stem.removeprefix("take_")) for file in self._files()[-1:]]
        return self.path / f"take_{sum(last) + 1:06}.npz"

    def _write(self, file: Path, takes: list[Episode]) -> None:
        arrays = flat_arrays(takes)
        arrays["success"] = arrays.pop("quality").astype(bool)
        with writing(file):
            file.parent.mkdir(parents=True, exist_ok=True)
        save_arrays(file, arrays, self.comment)

    def _read(self, file: Path, environment: Environment) -> list[Episode]:
        comment, fix = comment_of(file), "Choose another out=, or add overwrite=true."
        if not comment.startswith(MARK):
            raise ImitationError(f"{file} exists already, and holds no takes of a person. {fix}")
        if comment != self.comment:
            env = one_line(comment.removeprefix(MARK), 150)
            raise ImitationError(f"{file} holds takes in another env, {env}. {fix}")
        try:
            takes, spaces = _as_written(file), environment.spaces
        except (BadZipFile, KeyError, ValueError, zlib.error) as error:
            raise ImitationError(f"{file} is damaged ({one_line(error, 80)}). {fix}") from error
        seen, done = takes[0].observations, np.asarray(takes[0].actions)
        if not (spaces.observations.accepts(seen) and spaces.actions.accepts(done)):
            raise ImitationError(f"{file} holds takes with other observations or actions. {fix}")
        return takes


def _as_written(file: Path) -> list[Episode]:
    """The readers would tidy the observations, which then could not be joined with new ones."""
    with np.load(file) as stored:
        arrays = dict(stored)
    stops, takes = np.flatnonzero(arrays["terminations"] | arrays["truncations"]) + 1, []
    for start, stop in pairwise([0, *stops]):
        rows = {name: values[start:stop] for name, values in arrays.items() if values.ndim}
        flags = rows["interventions"].astype(bool) if "interventions" in rows else None
        steps: Any = [*(rows[name] for name in ARRAYS), bool(rows["terminations"][-1])]
        takes.append(Episode(*steps, quality=float(rows["success"][-1]), interventions=flags))
    return takes
