"""Finds runs by their folders, the folders above them, and patterns."""

import glob
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from imitation.data.nested import natural_order
from imitation.errors import ImitationError, one_line
from imitation.runs.folder import RunFolder

Places = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
MOST_COMMAS = 32  # In one path of a list.


def find_runs(places: Places) -> list[Path]:
    """In the order given, each once. A place without a run is refused, as it may be misspelt."""
    found: dict[Path, Path] = {}
    for place in [places] if isinstance(places, str | os.PathLike) else places:
        path = Path(place).expanduser()
        roots = [path] if os.path.exists(path) else glob.glob(str(path), recursive=True)
        seen: set[Path] = set()
        if not (folders := [folder for root in roots for folder in _folders(Path(root), seen)]):
            raise ImitationError(
                f"There are no runs under {one_line(place)}. "
                "Give the folder that `imitate train -m` printed."
            )
        for folder in sorted(folders, key=lambda folder: natural_order(str(folder))):
            found.setdefault(folder.resolve(), folder)
    return list(found.values())


def listed(text: str) -> list[str]:
    """The places in `[A,B]`. A job's folder has commas in its name, so what exists stays whole."""

    def exists(pieces: list[str]) -> bool:
        path = os.path.expanduser(joined(pieces))
        return os.path.exists(path) or any(glob.iglob(path))

    def joined(pieces: list[str]) -> str:
        return ",".join(pieces).strip().strip("'\"")

    if os.path.exists(os.path.expanduser(text)):
        return [text]
    pieces, places = (text[1:-1] if text[:1] + text[-1:] == "[]" else text).split(","), []
    while pieces:
        counts = range(min(len(pieces), MOST_COMMAS), 1, -1)
        count = next((count for count in counts if exists(pieces[:count])), 1)
        places.append(joined(pieces[:count]))
        pieces = pieces[count:]
    return [place for place in places if place]


def _folders(root: Path, seen: set[Path]) -> Iterator[Path]:
    for folder, below, names in os.walk(root, followlinks=True):
        real, files = Path(folder).resolve(), RunFolder(folder)
        is_run = bool({files.summary.name, files.log.name, files.checkpoint.name} & set(names))
        if is_run and real not in seen:
            yield Path(folder)
        own = ("wandb", "snapshots", "tensorboard") if is_run else ()
        below[:] = [n for n in below if real not in seen and n not in own and not n.startswith(".")]
        seen.add(real)
