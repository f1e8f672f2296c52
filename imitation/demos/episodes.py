"""An episode of a demonstration, in the env's own units."""

import hashlib
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from operator import attrgetter
from types import NoneType
from typing import Any

import numpy as np

from imitation.data.nested import as_rows, width
from imitation.data.pacing import Phase

ARRAYS = ("observations", "actions", "rewards", "next_observations")
NUMBERS_A_BLOCK = 2**18
Note = Callable[[str], None]
"""Takes a remark on how a file was understood."""
Label = float | str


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
    _: KW_ONLY
    quality: Label | None = None
    """A number, higher for better, or a word. A success is 1, a failure 0, and no label None."""
    weight: float = 1.0
    """How often its steps are drawn, relative to those of other episodes."""
    interventions: np.ndarray | None = None
    """True at each step in which a person had taken over from a policy."""
    masks: tuple[str, ...] = ()
    """Those of a robomimic file that list it."""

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
            quality=self.quality,
            weight=self.weight,
            interventions=None if self.interventions is None else self.interventions[rows],
            masks=self.masks,
        )

    def without_last_observation(self) -> "Episode":
        return replace(self, next_observations=self.next_observations[: len(self) - 1])


@dataclass
class Recording:
    """A file's episodes, and what was learned in reading them."""

    episodes: list[Episode] = field(default_factory=list)
    containers: list[str] = field(default_factory=list)
    notes: dict[str, None] = field(default_factory=dict)
    """How the layout was understood: each remark once, in order."""
    has_boundaries: bool = True
    flags: dict[str, str] = field(default_factory=dict)
    """The keys that say how episodes ended, by their roles."""
    columns: dict[str, list[str]] = field(default_factory=dict)
    """For observations and actions that are several named columns: those names, in order.
    Under `tasks`, each task's number and name."""
    unused: dict[str, None] = field(default_factory=dict)
    """The keys that play no role: each once, in order."""
    tasks: dict[int, np.ndarray] = field(default_factory=dict)
    """While reading: by an episode's place, a code for the task of each of its steps."""
    file_order: list[int] = field(default_factory=list)
    """Of a nested observation: its numbers in the file's order of parts. Empty if by name."""
    rate: float | None = None
    """The steps a second that it states, if it states one rate."""
    findings: dict[str, str] = field(default_factory=dict)
    """What a user should know of the reading itself: a message for each code."""
    unfinished: set[int] = field(default_factory=set)
    """The episodes that no flag ends, though flags end others."""
    numbers: Sequence[int] = ()
    """Each episode's place in the file, which differs once some are left out."""
    last_row: tuple[Any, Any, bool] | None = None
    """Of the latest table: its episode id and step number, and whether it held other ids."""

    def note(self, remark: str) -> None:
        self.notes[remark] = None


def column(episodes: Sequence[Episode], name: str) -> list[np.ndarray]:
    """Each episode's array of that name. Empty unless all have one."""
    arrays = [*map(attrgetter(name), episodes)]
    return [] if NoneType in map(type, arrays) else arrays


def blocks(arrays: Sequence[np.ndarray], beside: int = 0) -> Iterator[np.ndarray]:
    """Their rows as float32, a megabyte at a time, counting `beside` more numbers in each."""
    size = max(1, NUMBERS_A_BLOCK // max(1, sum(map(width, arrays[:1])) + beside))
    parts = [*filter(len, arrays)]
    if max(map(len, parts), default=0) > size:
        parts = [array[at : at + size] for array in parts for at in range(0, len(array), size)]
    start, rows_before = 0, np.cumsum([0, *map(len, parts)])
    phase = Phase("reading the demonstrations")
    while start < len(parts):  # Once a block, since there may be a million short episodes.
        phase.tell(start / len(parts))
        stop = int(rows_before.searchsorted(rows_before[start] + size))
        yield as_rows(np.concatenate(parts[start:stop]))
        start = stop


@np.errstate(invalid="ignore", over="ignore")
def returns_of(episodes: Sequence[Episode]) -> np.ndarray | None:
    rewards = column(episodes, "rewards")
    return np.array([each.sum(dtype=float) for each in rewards]) if rewards else None


@np.errstate(invalid="ignore", over="ignore")
def mean_return(episodes: Sequence[Episode]) -> float | None:
    return None if (returns := returns_of(episodes)) is None else float(returns.mean())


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
    for name in ("observations", "actions"):
        for rows in blocks(column(episodes, name)):
            # Adding 0 turns -0 into 0, which a spreadsheet does too.
            sha.update(np.ascontiguousarray(rows + 0, dtype="<f4").ravel().data)
    sha.update(np.array([len(episode) for episode in episodes], dtype="<i8").data)
    return sha.hexdigest()
