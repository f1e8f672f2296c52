"""Atomic writing: a reader sees the old file or the new one, never half of one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from imitation.errors import ImitationError

UNFINISHED = ".imitation-unfinished"


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ImitationError(
            f"Cannot write {path}: {error.strerror or error}. "
            "Check the folder's permissions and free space."
        ) from error


@contextmanager
def replacing(path: Path, keep_as: Path | None = None) -> Iterator[Path]:
    """Yields a temporary path, which takes the place of `path` once it is written.

    It lies in a folder of its own, which also catches the temporary files of whatever writes it.
    """
    workshop = path.with_name(f".{path.name}{UNFINISHED}")
    temporary = workshop / "file"
    try:
        with writing(path):
            workshop.mkdir(exist_ok=True)
            yield temporary
            with temporary.open("rb+") as file:
                os.fsync(file.fileno())
            if keep_as is not None and path.exists():
                path.replace(keep_as)
            temporary.replace(path)
    finally:
        shutil.rmtree(workshop, ignore_errors=True)


def remove_unfinished(folder: Path) -> None:
    """What a killed process was writing there."""
    for workshop in folder.glob(f".*{UNFINISHED}"):
        shutil.rmtree(workshop, ignore_errors=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8")


def refuse_existing(key: str, path: Path, overwrite: bool) -> Path:
    """Where a command may write the file that `key` names. Its folder is made."""
    path = path.expanduser()
    try:
        if path.exists() and not overwrite:
            raise ImitationError(
                f"{path} exists already. Choose another {key}=, or add overwrite=true."
            )
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ImitationError(f"Cannot make {path}: {error.strerror}. Change {key}=.") from error
    return path


def cache_home() -> Path:
    return Path(os.environ.get("IMITATION_CACHE") or user_cache_path("imitation"))
