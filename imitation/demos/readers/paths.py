"""What `demos.path` may name: a file, a folder, a pattern or a local Minari id."""

import glob
import json
import os
from functools import partial
from pathlib import Path

from imitation.demos.readers import arrow, minari
from imitation.demos.readers.files import read_file
from imitation.demos.readers.listing import is_data, tree_of
from imitation.demos.readers.source import Node, Source, Unreadable, blaming
from imitation.errors import ImitationError


def locate(path: Path) -> Path:
    """The absolute path or pattern."""
    path = path.expanduser()
    if os.path.exists(path) or _matches(path):  # noqa: PTH110  (It accepts a name of any length.)
        return path.resolve()
    if os.path.isdir(stored := minari.home() / path):  # noqa: PTH112
        return stored.resolve()
    raise ImitationError(
        f"There is no file {path}. Point demos.path at a file, a folder, a pattern or a local "
        "Minari id."
    )


def read_path(path: Path, source: Source) -> Node:
    if path.is_file():
        return read_file(path, source)
    with blaming(str(path), Exception):
        found = _matches(path) if not path.exists() else [path]
        if len(found) == 1:
            return (_read_folder if found[0].is_dir() else read_path)(found[0], source)
        source.saw("pattern")
        root = Path(os.path.commonpath(found))
        readers = {each.relative_to(root): partial(read_path, each, source) for each in found}
        return tree_of(str(root), dict(readers.items()))


def _matches(pattern: Path) -> list[Path]:
    names = glob.glob(str(pattern), recursive=True)  # noqa: PTH207  (The pattern may be absolute.)
    return [Path(name) for name in names]


def _read_folder(folder: Path, source: Source) -> Node:
    if data := minari.data_folder(folder):
        return minari.read(data, source)
    if (folder / "state.json").is_file() and (folder / "dataset_info.json").is_file():
        source.saw("Hugging Face dataset")
        listed = json.loads((folder / "state.json").read_bytes())["_data_files"]
        shards = [folder / Path(shard["filename"]).name for shard in listed]
        return arrow.read_shards(shards, str(folder), source)
    if (folder / "summary.json").is_file() and (folder / "policy.safetensors").is_file():
        raise Unreadable(f"it holds a run. Use `imitate record run={folder} out=FILE`.")
    source.saw("folder")
    readers = {
        Path(entry.name): partial(read_path, entry, source)
        for entry in folder.iterdir()
        if is_data(Path(entry.name))
        and (
            entry.is_file()
            or (entry.is_dir() and not folder.resolve().is_relative_to(entry.resolve()))
        )
    }
    return tree_of(str(folder), dict(readers.items()))
