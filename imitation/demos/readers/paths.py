"""What `demos.path` may name: a file, a folder, a pattern or a local Minari id."""

import glob
import json
import os
import shlex
from functools import partial
from pathlib import Path

from imitation.demos.readers import arrow, lerobot, minari, zarr
from imitation.demos.readers.files import is_data, read_file, tree_of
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


def folder_of(path: Path) -> Path:
    """The folder itself, or the one that holds a file or all that a pattern matches."""
    return next(each for each in (path, *path.parents) if os.path.isdir(each))  # noqa: PTH112


def read_path(path: Path, source: Source) -> Node:
    if path.is_file():
        return read_file(path, source)
    with blaming(str(path)):
        found = _matches(path) if not path.exists() else [path]
        if len(found) == 1:
            return (_read_folder if found[0].is_dir() else read_path)(found[0], source)
        source.saw("pattern")
        root = Path(os.path.commonpath(found))
        readers = {each.relative_to(root): partial(read_path, each, source) for each in found}
        return tree_of(str(root), readers)


def _matches(pattern: Path) -> list[Path]:
    names = glob.glob(str(pattern), recursive=True)  # noqa: PTH207  (The pattern may be absolute.)
    return [Path(name) for name in names]


def _read_folder(folder: Path, source: Source) -> Node:
    if data := minari.data_folder(folder):
        return minari.read(data, source)
    if any((folder / mark).is_file() for mark in zarr.MARKS):
        return zarr.read_folder(folder, source)
    if (folder / lerobot.INFO).is_file() and any(folder.glob("data/**/*.parquet")):
        return lerobot.Dataset(folder, source).read()
    if (folder / "state.json").is_file() and (folder / "dataset_info.json").is_file():
        source.saw("Hugging Face dataset")
        listed = json.loads((folder / "state.json").read_bytes())["_data_files"]
        shards = [folder / Path(shard["filename"]).name for shard in listed]
        return arrow.read_shards(shards, str(folder), source)
    if (folder / "summary.json").is_file() and (folder / "policy.safetensors").is_file():
        command = shlex.join(["imitate", "record", f"run={folder}", "out=FILE"])
        raise Unreadable(f"it holds a run. Use `{command}`.")
    source.saw("folder")
    entries = filter(_holds_data, folder.iterdir())
    return tree_of(str(folder), {Path(e.name): partial(read_path, e, source) for e in entries})


def _holds_data(path: Path) -> bool:
    """A folder of videos does not, whatever its name. Links back up the tree are not followed."""
    if not is_data(Path(path.name)) or not path.is_dir():
        return is_data(Path(path.name)) and path.is_file()
    leads_back = any(parent.resolve().is_relative_to(path.resolve()) for parent in path.parents)
    return not leads_back and any(map(_holds_data, path.iterdir()))
