"""The way through: a container, its named columns, their stretches of steps, and episodes."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from imitation.data.arguments import construct
from imitation.data.nested import width
from imitation.data.on_disk import is_on_disk
from imitation.demos.columns.search import Search
from imitation.demos.columns.values import file_order
from imitation.demos.edits import edited, reshaped
from imitation.demos.episodes import Episode, Recording
from imitation.demos.holding import FOR_TRAINING, held_if_small
from imitation.demos.keys import DemoKeys
from imitation.demos.layouts import replay
from imitation.demos.layouts.axes import stretches
from imitation.demos.layouts.cutting import cut
from imitation.demos.layouts.stretch import row_type
from imitation.demos.native import flat_arrays, is_native
from imitation.demos.readers.paths import folder_of, locate, read_path
from imitation.demos.readers.source import (
    MOST_BYTES,
    Node,
    Source,
    Unreadable,
    blaming,
    check_depth,
    interpreting,
)
from imitation.errors import ImitationError

ONLY_FOR_TRAINING = (
    "select",
    "avoid",
    "reaction_steps",
    "stride",
    "held_out",
    "rescale_actions",
    "repair",
    "verify",
    "fps",
    "bundled",
    "bundled_episodes",
)
Data = Mapping[str, Any] | Sequence[Any]
"""Demonstrations in memory: a mapping of arrays, `Episode`s, or any other layout of a file's."""


def load_demos(path: str | Path | Data, **keys: Any) -> list[Episode]:
    """The episodes of whatever `demos.path` takes, or of data in memory, read by `demos` keys.

    Nothing is audited, and only what `keys` ask for is repaired.
    """
    for key in keys.keys() & set(ONLY_FOR_TRAINING):
        raise ImitationError(f"load_demos does not take {key}, which applies to training. Omit it.")
    demos = construct("demos", partial(DemoKeys, **keys))
    given = locate(Path(path)) if isinstance(path, str | os.PathLike) else path
    return edited(read_recording(given, demos, MOST_BYTES), demos).episodes[: demos.episodes]


def read_recording(given: Path | Data, keys: DemoKeys, room: float = FOR_TRAINING) -> Recording:
    """Pictures of more than `room` bytes stay on disk."""
    where = str(given) if isinstance(given, Path) else "the demonstrations in memory"
    with Source(keys) as source, blaming(where), interpreting():
        source.folder = folder_of(given) if isinstance(given, Path) else Path()
        tree = read_path(given, source) if isinstance(given, Path) else as_tree(given)
        own = replace(keys, layout="steps") if is_native(tree) else keys
        recording = _find_episodes(tree, own, source)
        room = keys.max_gigabytes * 1e9 if keys.max_gigabytes else room
        recording.episodes = held_if_small(recording.episodes, room)
    if is_on_disk(recording.episodes[0].observations):
        recording.note("pictures left on disk")
    recording.containers = list(source.containers)
    return reshaped(recording, keys)


def _find_episodes(tree: Node, keys: DemoKeys, source: Source) -> Recording:
    recording = Recording()
    search = Search(keys, recording, source)
    parts: list[tuple[str, ...]] = []
    try:
        for found in search.walk(tree):
            parts = parts or list(found.fields["observations"].parts)
            for stretch in stretches(found, keys, recording.note):
                cut(stretch, keys, recording, found.masks)
    except Unreadable as error:
        raise Unreadable(search.explain(error)) from None
    if not recording.episodes:
        raise Unreadable(search.complaint(tree))
    if not _are_alike(recording.episodes):
        raise Unreadable(
            "its episodes differ in the shape of their observations or actions, or only some "
            "have actions. Give episodes of one env."
        )
    if not width(recording.episodes[0].observations):
        raise Unreadable("its observations hold no numbers. Save them again.")
    search.labels.finish(recording)
    search.tasks.give(
        recording, source.tasks, file_order(recording.episodes[0].observations, parts)
    )
    read = {"format_version", *(replay.BOOKKEEPING if replay.NOTE in recording.notes else ())}
    recording.unused = {key: None for key in recording.unused if key not in read}
    recording.file_order = file_order(recording.episodes[0].observations, parts, keys.drop_columns)
    return recording


def _are_alike(episodes: Sequence[Episode]) -> bool:
    return len({(row_type(e.observations), row_type(e.actions)) for e in episodes}) == 1


def as_tree(data: Any, depth: int = 0) -> Node:
    """As a reader would give it. Tensors become arrays, and other objects their attributes."""
    check_depth(depth)
    if isinstance(data, Episode):
        return flat_arrays([data])
    if hasattr(data, "keys") and not getattr(data, "ndim", 2) < 2:  # A mapping, or pandas' table.
        return {str(key): as_tree(data[key], depth + 1) for key in data.keys()}  # noqa: SIM118
    if hasattr(data, "__array__"):
        values = np.asarray(data.detach().cpu() if hasattr(data, "detach") else data)
        return as_tree(values.tolist(), depth + 1) if values.dtype == object else values
    if isinstance(data, Sequence) and not isinstance(data, str | bytes):
        if data and all(isinstance(item, Episode) for item in data) and _are_alike(data):
            return flat_arrays(data)
        items = [as_tree(item, depth + 1) for item in data]
        return tuple(items) if isinstance(data, tuple) else items
    return as_tree(vars(data), depth + 1) if hasattr(data, "__dict__") else data
