"""Episodes as float32 rows, a block at a time, so that an audit needs little memory."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from imitation.data.nested import as_rows, width
from imitation.demos.episodes import Episode

NUMBERS_A_BLOCK = 2**18
MOST_WIDTH = 1000  # Wider observations are images, of which a linear model knows nothing.


def blocks(arrays: Iterable[np.ndarray], size: int) -> Iterator[np.ndarray]:
    """Arrays of the same lengths are divided at the same rows."""
    pending, held = [], 0
    for array in arrays:
        for start in range(0, len(array), size):
            pending.append(array[start : start + size])
            held += len(pending[-1])
            if held >= size:
                yield as_rows(np.concatenate(pending))
                pending, held = [], 0
    if pending:
        yield as_rows(np.concatenate(pending))


def block_size(episodes: Sequence[Episode]) -> int:
    first = episodes[0]
    arrays = [array for array in (first.observations, first.actions) if array is not None]
    return max(1, NUMBERS_A_BLOCK // sum(map(width, arrays)))


def places(rows: np.ndarray, lengths: Sequence[int]) -> dict[int, list[int]]:
    """For rows counted through all episodes, each episode's steps among them."""
    stops, found = np.cumsum(lengths), dict[int, list[int]]()
    episodes = np.searchsorted(stops, rows, side="right")
    steps = rows - (stops - lengths)[episodes]
    for episode, step in zip(episodes.tolist(), steps.tolist(), strict=True):
        found.setdefault(episode, []).append(step)
    return found


def sample(episodes: Sequence[Episode], steps: int) -> list[Episode]:
    """Evenly spaced episodes, of about this many steps in all."""
    chosen = episodes[:: max(1, sum(map(len, episodes)) // steps)]
    return [episode.part(0, max(steps // len(chosen), 1000)) for episode in chosen]
