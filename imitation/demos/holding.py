"""Pictures are read into memory where they are few, and else stay in their files."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from imitation.data.on_disk import OnDisk
from imitation.demos.episodes import ARRAYS, Episode

FOR_TRAINING = 1e9  # Bytes.


def held_if_small(episodes: list[Episode], room: float) -> list[Episode]:
    """Observations and next observations that were rows of one array stay views of one."""
    wholes = _wholes([getattr(episode, name) for episode in episodes for name in ARRAYS])
    if not wholes:
        return episodes
    if sum(whole.nbytes for whole in wholes.values()) > room:
        return episodes
    arrays = {read: np.asarray(whole) for read, whole in wholes.items()}

    def held(values: Any) -> Any:
        if not isinstance(values, OnDisk):
            return values
        whole, rows = arrays[values.read], values.rows
        is_run = len(rows) and (np.diff(rows) == 1).all()
        return whole[rows[0] : rows[-1] + 1] if is_run else whole[rows]

    return [replace(e, **{name: held(getattr(e, name)) for name in ARRAYS}) for e in episodes]


def _wholes(arrays: Sequence[Any]) -> dict[Any, OnDisk]:
    """For each array in a file: its rows, up to the last that is used."""
    wholes: dict[Any, OnDisk] = {}
    for each in [each for each in arrays if isinstance(each, OnDisk)]:
        count = max(each.rows.max(initial=-1) + 1, len(wholes.get(each.read, ())))
        wholes[each.read] = replace(each, rows=np.arange(count))
    return wholes
