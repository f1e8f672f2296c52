"""From the `demos` keys to episodes, as the file has them."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from imitation.data.arguments import construct
from imitation.data.nested import as_rows, width
from imitation.demos.audit.jumps import find_breaks
from imitation.demos.edits import edited
from imitation.demos.episodes import Episode, Recording
from imitation.demos.keys import Demos
from imitation.demos.layouts.search import find_episodes
from imitation.demos.native import is_native
from imitation.demos.readers.paths import locate, read_path
from imitation.demos.readers.source import Source, blaming
from imitation.errors import ImitationError

ONLY_FOR_TRAINING = ("stride", "rescale_actions", "repair", "bundled", "bundled_episodes")


def load_demos(path: str | Path, **keys: Any) -> list[Episode]:
    """The episodes of any demonstrations that `demos.path` takes. `keys` are other `demos` keys.

    Nothing is audited, and only what `keys` ask for is repaired.
    """
    for key in keys.keys() & set(ONLY_FOR_TRAINING):
        raise ImitationError(f"load_demos does not take {key}, which applies to training. Omit it.")
    demos = construct("demos", partial(Demos, **keys))
    return edited(read_recording(locate(Path(path)), demos), demos).episodes[: demos.episodes]


def read_recording(path: Path, keys: Demos) -> Recording:
    # The layouts meet whatever a damaged file decodes to.
    with Source(keys) as source, blaming(str(path), Exception):
        tree = read_path(path, source)
        recording = find_episodes(tree, replace(keys, layout="steps") if is_native(tree) else keys)
    recording.containers = list(source.containers)
    if not width(recording.episodes[0].observations):
        raise ImitationError(f"The observations in {path} hold no numbers. Save them again.")
    if columns := np.atleast_1d(keys.drop_columns).tolist():
        recording.episodes = [_without(columns, episode) for episode in recording.episodes]
        recording.note(f"columns {columns} dropped")
    if keys.split_at_jumps:
        pieces = _split_at_jumps(recording.episodes)
        lasts = np.cumsum([*map(len, pieces)]) - 1
        recording.episodes = [piece for each in pieces for piece in each]
        recording.unfinished = lasts[recording.unfinished].tolist()
        recording.has_boundaries = True
        recording.note("split at jumps")
    return recording


def _without(columns: list[int], episode: Episode) -> Episode:
    size = width(episode.observations)
    inside = all(-size <= column < size for column in columns)
    if not inside or len({column % size for column in columns}) == size:
        raise ImitationError(
            f"demos.drop_columns={columns}, but observations have columns 0 to {size - 1}. "
            "Choose some of those."
        )
    return replace(
        episode,
        observations=np.delete(as_rows(episode.observations), columns, axis=1),
        next_observations=np.delete(as_rows(episode.next_observations), columns, axis=1),
    )


def _split_at_jumps(episodes: list[Episode]) -> list[list[Episode]]:
    breaks, pieces = find_breaks(episodes), [list[Episode]() for _ in episodes]
    steps = breaks.steps
    for index, episode in enumerate(episodes):
        start, jumps = 0, set(breaks.jumps.get(index, []))
        for step in sorted({*steps.get(index, []), len(episode) - 1}):
            piece = episode.part(start, start := step + 1)
            if step in jumps:  # What follows is a reset, and not where the step led.
                piece = replace(piece, next_observations=piece.next_observations[: len(piece) - 1])
            pieces[index].append(piece)
    return pieces
