"""An episode of a demonstration, in the env's own units."""

import hashlib
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from imitation.data.nested import as_rows


@dataclass(frozen=True, eq=False)
class Episode:
    """Arrays with one row a step. `actions` and `rewards` are None where a file has none."""

    observations: np.ndarray
    actions: np.ndarray | None
    rewards: np.ndarray | None
    next_observations: np.ndarray
    """One row shorter, where the file lacks the observation after the last step."""
    terminated: bool
    """The env ended the episode. False for a time-out, and for a recording that just stops."""

    def __len__(self) -> int:
        return len(self.observations)

    @property
    def num_transitions(self) -> int:
        """How many steps have a next observation."""
        return len(self.next_observations)

    def part(self, start: int, stop: int) -> "Episode":
        rows = slice(start, stop)
        return Episode(
            self.observations[rows],
            None if self.actions is None else self.actions[rows],
            None if self.rewards is None else self.rewards[rows],
            self.next_observations[rows],
            self.terminated and stop >= len(self),
        )


@dataclass
class Recording:
    """A file's episodes, and what was learned in reading them."""

    episodes: list[Episode] = field(default_factory=list)
    containers: list[str] = field(default_factory=list)
    notes: dict[str, None] = field(default_factory=dict)
    """How the layout was understood: each remark once, in order."""
    has_boundaries: bool = True
    has_endings: bool = False
    """Whether the file says which episodes the env ended."""
    unfinished: list[int] = field(default_factory=list)
    """The episodes that no flag ends, though flags end the others."""
    numbers: Sequence[int] = ()
    """Each episode's place in the file, which differs once some are left out."""
    flags_key: str = "KEY"
    last_row: tuple[Any, Any, bool] | None = None
    """Of the latest table: its episode id and step number, and whether it held other ids."""

    def note(self, remark: str) -> None:
        self.notes[remark] = None


def mean_return(episodes: Sequence[Episode]) -> float | None:
    rewards = [episode.rewards for episode in episodes if episode.rewards is not None]
    if len(rewards) < len(episodes):
        return None
    with np.errstate(invalid="ignore", over="ignore"):
        return float(np.mean([values.sum(dtype=np.float64) for values in rewards]))


def checksum(episodes: Sequence[Episode]) -> int:
    """CRC-32 of what `digest` leaves out: rewards, last observations and how each episode ended."""
    crc = 0
    for episode in episodes:
        for values in (episode.rewards, episode.next_observations[-1:], [episode.terminated]):
            if values is not None and len(values):
                crc = zlib.crc32(as_rows(np.asarray(values)).astype("<f4").tobytes(), crc)
    return crc


@np.errstate(invalid="ignore")
def digest(episodes: Sequence[Episode]) -> str:
    """SHA-256 of the observations and actions as float32, and of the episodes' lengths."""
    sha = hashlib.sha256()
    for column in ("observations", "actions"):
        for episode in episodes:
            if (values := getattr(episode, column)) is not None:
                for part in np.array_split(values, 1 + values.nbytes // 2**20):  # Frames are large.
                    # Adding 0 turns -0 into 0, which a spreadsheet does too.
                    sha.update(np.ascontiguousarray(as_rows(part) + 0, dtype="<f4").ravel().data)
    sha.update(np.array([len(episode) for episode in episodes], dtype="<i8").data)
    return sha.hexdigest()
