"""The moments and samples by which steps are judged."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from imitation.data.nested import as_rows, leaves, width
from imitation.data.on_disk import is_on_disk
from imitation.demos.episodes import Episode, blocks

FRAMES_SEEN = 32


class Ranges(NamedTuple):
    """Of each column. One that is not all finite has no finite mean."""

    low: np.ndarray
    high: np.ndarray
    mean: np.ndarray
    std: np.ndarray


def ranges_of(arrays: Sequence[np.ndarray]) -> Ranges:
    """A few frames stand for a camera that is on disk. Its bytes cannot be out of range."""
    if not is_on_disk(arrays[0]):
        return _ranges_of(arrays)
    parts = []
    for part in zip(*map(leaves, arrays), strict=True):
        few = [each[:1] for each in part[:: 1 + len(part) // FRAMES_SEEN]]
        parts.append(_ranges_of(few if is_on_disk(part[0]) else part))
    return Ranges(*np.hstack(parts))


def _ranges_of(arrays: Sequence[np.ndarray]) -> Ranges:
    size, count = width(arrays[0]), max(1, sum(map(len, arrays)))
    low, high, total, squares = np.tile([[np.inf], [-np.inf], [0], [0]], size)
    for rows in blocks(arrays):
        # With the longer axis contiguous, it reduces several times faster.
        columns = rows.T.astype(float, order="C" if len(rows) > size else "F")
        low, high = np.minimum(low, columns.min(axis=1)), np.maximum(high, columns.max(axis=1))
        total += columns.sum(axis=1)
        squares += np.einsum("ij,ij->i", columns, columns)
    mean = total / count
    return Ranges(low, high, mean, np.sqrt(np.maximum(squares / count - mean**2, 0)))


def sample(episodes: Sequence[Episode], steps: int = 20_000) -> list[Episode]:
    """Evenly spaced episodes, of about this many steps in all."""
    chosen = episodes[:: max(1, sum(map(len, episodes)) // steps)]
    most = max(steps // len(chosen), 1000)
    return [episode if len(episode) <= most else episode.part(0, most) for episode in chosen]


def rows_at(steps: Iterable[tuple[Episode, int]], name: str, ahead: int = 0) -> np.ndarray:
    """One row for each of these steps, from its episode's array of that name."""
    rows = [getattr(episode, name)[step + ahead :][:1] for episode, step in steps]
    return as_rows(np.concatenate(rows)).astype(float) if rows else np.empty((0, 0))
