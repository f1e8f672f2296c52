"""The tables of a LeRobot dataset, version 2 or 3, with what its description adds to them."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from pathlib import Path, PurePosixPath

import numpy as np

from imitation.demos.readers.files import read_file, tree_of
from imitation.demos.readers.pictures import decoded, frames
from imitation.demos.readers.source import Lazy, Node, Source, Unreadable, shown
from imitation.demos.readers.videos import Video

INFO = "meta/info.json"


class Table(Lazy):
    """A number with a name can be asked for, as in `action/elbow`, but is no key of its own."""

    def __iter__(self) -> Iterator[str]:
        return (key for key in self.readers if "/" not in key or key.split("/")[0] not in self)

    def joints(self, key: str) -> list[str]:
        return [name for name in self.readers if name.startswith(f"{key}/")]


class Dataset:
    def __init__(self, folder: Path, source: Source) -> None:
        self.folder, self.source = folder, source
        self.info = json.loads((folder / INFO).read_bytes())
        self.version, self.features = (
            self.info.get("codebase_version", ""),
            self.info.get("features", {}),
        )
        kinds = {key: feature.get("dtype") for key, feature in self.features.items()}
        self.cameras = {key: kind for key, kind in kinds.items() if kind in ("video", "image")}

    def read(self) -> Node:
        self.source.saw(f"LeRobot {shown(self.version)}")
        if self.cameras and self.source.keys.cameras is None:
            self.source.saw("without cameras (see demos.cameras)")
        data = self.folder / "data"
        tables = {p.relative_to(data): partial(self._table, p) for p in data.rglob("*.parquet")}
        return tree_of(str(data), tables)

    def _table(self, path: Path) -> Node:
        table = read_file(path, self.source)
        entries = {
            key: partial(self._joints, key, table) for key in table if key not in self.cameras
        }
        for key in list(entries):
            for place, name in enumerate(self._names(key)):
                entries[f"{key}/{name}"] = partial(_joint, table, key, place)
        if "task_index" in entries:
            entries["task_index"] = partial(self._tasks, table)
        if "fps" in self.info:
            entries["fps"] = partial(self.info.get, "fps")
        readers = {"video": self._filmed, "image": self._embedded}
        cameras = {
            key.removeprefix("observation."): partial(readers[kind], key, table)
            for key, kind in self.cameras.items()
        }
        if any(key.startswith("observation") for key in entries):
            return Table(str(path), entries | cameras)
        return Table(str(path), entries | {"observation": partial(Lazy, str(path), cameras)})

    def _names(self, key: str) -> list[str]:
        """Empty unless each of the key's numbers has a name of its own."""
        feature = self.features.get(key, {})
        names = feature.get("names") or []
        names = next(iter(names.values())) if isinstance(names, dict) else names  # Under "motors".
        are_all = isinstance(names, list) and [len({*map(str, names)})] == feature.get("shape")
        return [*map(str, names)] if are_all else []

    def _joints(self, key: str, table: Lazy) -> Node:
        """In the order of the first dataset."""
        own = self._names(key)
        if (first := self.source.joints.setdefault(key, own)) == own:
            return table[key]
        if set(first) != set(own):
            ours, theirs = (shown(", ".join(names) or "no names", 90) for names in (own, first))
            raise Unreadable(
                f"its {shown(key)} has {ours}, and an earlier dataset's has {theirs}. Name them "
                f"alike in {INFO}, or list those in common in demos.fields, as {shown(key)}/NAME."
            )
        return np.asarray(table[key])[:, [*map(own.index, first)]]

    def _tasks(self, table: Lazy) -> Node:
        """Each dataset counts its tasks from 0, so their names say which are the same."""
        own = np.ravel(table["task_index"]).tolist()
        return np.array([self._task_numbers.get(number, number) for number in own])

    @cached_property
    def _task_numbers(self) -> Mapping[int, int]:
        known, names = self.source.tasks, {}
        for path in self.folder.glob("meta/tasks.parquet"):
            table = read_file(path, self.source)
            text = next(table[key] for key in table if key != "task_index")
            names = dict(zip(table["task_index"].tolist(), text, strict=True))
        for path in self.folder.glob("meta/tasks.jsonl"):
            rows = map(json.loads, filter(bytes.strip, path.read_bytes().splitlines()))
            names = {row["task_index"]: row["task"] for row in rows}
        for number, name in names.items():
            known.setdefault(name, max(known.values()) + 1 if number in known.values() else number)
        return {number: known[name] for number, name in names.items()}

    def _embedded(self, key: str, table: Lazy) -> Node:
        files = table[key]["bytes"]
        return frames(table.where, len(files), lambda row: decoded(files[row]))

    def _filmed(self, key: str, table: Lazy) -> Node:
        episodes, times = (np.ravel(table[k]).tolist() for k in ("episode_index", "timestamp"))
        places = {episode: self._place(key, episode) for episode in set(episodes)}

        def frame(row: int) -> np.ndarray:
            path, start = places[episodes[row]]
            return self.source.recent(Video, path, self.info["fps"]).at(start + times[row])

        return frames(table.where, len(episodes), frame)

    def _place(self, key: str, episode: int) -> tuple[Path, float]:
        """An episode's video, and the second at which the episode starts in it."""
        if not self.version.startswith(("v2.", "v3.")):
            raise Unreadable(
                f"it has LeRobot's format {shown(self.version)}, and videos are read from v2 and "
                "v3. Convert it, or use demos.cameras=false."
            )
        if self.version.startswith("v2."):
            chunk = episode // self.info["chunks_size"]
            return self._path(video_key=key, episode_chunk=chunk, episode_index=episode), 0.0
        names = ("chunk_index", "file_index", "from_timestamp")
        chunk, file, start = (self._episodes[episode][f"videos/{key}/{name}"] for name in names)
        return self._path(video_key=key, chunk_index=int(chunk), file_index=int(file)), start

    @cached_property
    def _episodes(self) -> Mapping[int, Mapping[str, float]]:
        found = {}
        for path in self.folder.glob("meta/episodes/*/*.parquet"):
            table = read_file(path, self.source)
            columns = {key: table[key] for key in table if key.startswith("videos/")}
            for row, episode in enumerate(table["episode_index"].tolist()):
                found[episode] = {key: values[row].item() for key, values in columns.items()}
        return found

    def _path(self, **values: object) -> Path:
        """`str.format` would let the file's pattern reach into Python's objects."""
        field, pattern = r"\{(\w+)(?::(0\dd))?\}", self.info["video_path"]
        path = PurePosixPath(re.sub(field, lambda m: format(values[m[1]], m[2] or ""), pattern))
        if path.is_absolute() or ".." in path.parts:
            raise Unreadable(f"the video {shown(path)} lies outside the dataset. Mend {INFO}.")
        return self.folder / path


def _joint(table: Lazy, key: str, place: int) -> Node:
    return np.column_stack([table[key]])[:, place].copy()
