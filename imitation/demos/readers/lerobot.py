"""The tables of a LeRobot dataset, version 2 or 3, with its cameras as further columns."""

import json
import re
from collections.abc import Mapping
from functools import cached_property, partial
from pathlib import Path, PurePosixPath

import numpy as np

from imitation.demos.readers.files import read_file, tree_of
from imitation.demos.readers.pictures import decoded, frames
from imitation.demos.readers.source import Lazy, Node, Source, Unreadable, shown
from imitation.demos.readers.videos import Video

INFO = "meta/info.json"


class Dataset:
    def __init__(self, folder: Path, source: Source) -> None:
        self.folder, self.source = folder, source
        self.info = json.loads((folder / INFO).read_bytes())
        self.version = self.info["codebase_version"]
        if not self.version.startswith(("v2.", "v3.")):
            raise Unreadable(
                f"it has LeRobot's format {shown(self.version)}, and cameras are read from v2 and "
                "v3. Convert it, or use demos.cameras=false."
            )
        kinds = {key: feature["dtype"] for key, feature in self.info["features"].items()}
        self.cameras = {key: kind for key, kind in kinds.items() if kind in ("video", "image")}

    def read(self) -> Node:
        self.source.saw(f"LeRobot {shown(self.version)}")
        data = self.folder / "data"
        tables = {p.relative_to(data): partial(self._table, p) for p in data.glob("*/*.parquet")}
        return tree_of(str(data), tables)

    def _table(self, path: Path) -> Node:
        table = read_file(path, self.source)
        numbers = {key: read for key, read in table.readers.items() if key not in self.cameras}
        readers = {"video": self._filmed, "image": self._embedded}
        cameras = {
            key.removeprefix("observation."): partial(readers[kind], key, table)
            for key, kind in self.cameras.items()
        }
        if any(key.startswith("observation") for key in numbers):
            return Lazy(str(path), numbers | cameras)
        return Lazy(str(path), numbers | {"observation": partial(Lazy, str(path), cameras)})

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
