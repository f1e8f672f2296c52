"""Several files as one tree, whether they lie in a folder or in an archive."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import PurePath

from imitation.demos.readers.source import Folder, Lazy, Node

NOT_DATA = {
    *(".md", ".rst", ".html", ".pdf", ".log", ".yaml", ".yml", ".toml", ".py", ".ipynb", ".sh"),
    *(".png", ".jpg", ".jpeg", ".gif", ".svg", ".mp4", ".avi", ".webm", ".lock", ".partial"),
    *("license", "licence", "readme", "notes", "thumbs", "desktop", "__macosx", "__pycache__"),
    *("meta", "metadata", "namespace_metadata", "info", "dataset_info", "config", "stats"),
}


def is_data(path: PurePath) -> bool:
    """Any other file must be readable, so that a damaged episode is never left out in silence."""
    words = {word.lower() for word in (*path.parts[:-1], path.stem, path.suffix)}
    return not words & NOT_DATA and not any(part.startswith((".", "~$")) for part in path.parts)


def tree_of(where: str, files: Mapping[PurePath, Callable[[], Node]]) -> Lazy:
    """Keys are names without their suffixes, unless two files differ in nothing else."""
    folders: dict[str, dict[PurePath, Callable[[], Node]]] = defaultdict(dict)
    entries: dict[str, Callable[[], Node]] = {}
    stems = Counter(_stem(path) if len(path.parts) == 1 else path.parts[0] for path in files)
    for path, read in files.items():
        if len(path.parts) > 1:
            folders[path.parts[0]][PurePath(*path.parts[1:])] = read
        else:
            entries[_stem(path) if stems[_stem(path)] == 1 else path.name] = read
    for name, members in folders.items():
        entries[name] = partial(tree_of, f"{where}/{name}", members)
    return Folder(where, entries)


def _stem(path: PurePath) -> str:
    return PurePath(path.stem).stem if path.suffix in (".gz", ".bz2", ".xz") else path.stem
