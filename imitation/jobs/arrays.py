"""Demonstrations from memory become a file of the run's, so that it resumes like any other."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from imitation.data.files import replacing, writing
from imitation.demos.readers.source import Unreadable, blaming
from imitation.demos.reading import as_tree
from imitation.runs.folder import FROM_MEMORY, RunFolder


@contextmanager
def kept_in(folder: RunFolder, demos: object) -> Iterator[Path]:
    """As they were given, so that the `demos` keys apply once. They go if the run is refused."""
    made = [each for each in (folder.demos, folder.path) if not each.exists()]
    path = folder.demos / FROM_MEMORY
    try:
        yield (path := _save(path, demos))
    finally:
        if not folder.has_begun():
            with suppress(OSError):
                path.unlink(missing_ok=True)
                for each in made:
                    each.rmdir()


def _save(stem: Path, demos: object) -> Path:
    """An .npz holds no lists. Our reader takes a pickle of plain containers without running it."""
    with blaming("the demonstrations in memory"):
        tree: Any = as_tree(demos)
        if not isinstance(tree, dict | list | tuple) or not tree:
            raise Unreadable(
                "they are not a mapping of arrays, such as {'observations': ..., 'actions': ...}, "
                "or a list of episodes. Give one of those, or a path."
            )
        is_flat = isinstance(tree, dict) and all(
            isinstance(each, np.ndarray | int) for each in tree.values()
        )
        path = stem.with_suffix(".npz" if is_flat else ".pkl")
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as temporary, temporary.open("wb") as file:
            if is_flat:
                np.savez(file, allow_pickle=False, **dict(tree))
            else:
                pickle.dump(tree, file, protocol=5)
    return path
