"""Demonstrations from memory become a file of the run's, so that it resumes like any other."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from imitation.data.files import replacing, writing
from imitation.demos.episodes import Episode
from imitation.demos.native import save_demos
from imitation.errors import ImitationError, one_line
from imitation.runs.folder import RunFolder


@contextmanager
def kept_in(folder: RunFolder, demos: object) -> Iterator[None]:
    """If the run is refused, they go again."""
    path = folder.demos_from_memory
    made = [each for each in (folder.demos, folder.path) if not each.exists()]
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    try:
        _save(path, demos)
        yield
    finally:
        if not folder.holds_a_run():
            path.unlink(missing_ok=True)
            with suppress(OSError):
                for each in made:
                    each.rmdir()


def _save(path: Path, demos: object) -> None:
    """As they were given, so that the `demos` keys apply to them once, as to any file."""
    if isinstance(demos, Episode):
        demos = [demos]
    if not _is_branch(demos):
        raise ImitationError(
            f"demos= is {one_line(repr(demos), 60)}. Give a path, a mapping of arrays such as "
            "{'observations': ..., 'actions': ...}, or a list of episodes."
        )
    try:
        if isinstance(demos, Sequence) and all(isinstance(each, Episode) for each in demos):
            save_demos(path, demos)
            return
        arrays: dict[str, Any] = dict(_arrays(demos, ""))
        with replacing(path) as temporary, temporary.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)
    except (TypeError, ValueError) as error:
        raise ImitationError(
            f"demos= does not hold plain arrays ({one_line(error, 120)}). "
            "Give each as numbers of one shape a step."
        ) from error


def _is_branch(value: Any) -> bool:
    """A mapping or a table, or a list of those."""
    if isinstance(value, list | tuple):
        return bool(value) and (isinstance(value[0], Episode) or _is_branch(value[0]))
    return isinstance(value, Mapping) or hasattr(value, "columns")


def _arrays(value: Any, name: str) -> Iterator[tuple[str, np.ndarray]]:
    if not _is_branch(value):
        if value is not None:
            yield name, np.asarray(value.detach().cpu() if hasattr(value, "detach") else value)
        return
    for key, part in enumerate(value) if isinstance(value, list | tuple) else value.items():
        yield from _arrays(part, f"{name}/{key}".lstrip("/"))
