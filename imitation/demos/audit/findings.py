"""What an audit reports, and the env that it compares with."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

from imitation.data.spaces import Spaces
from imitation.demos.episodes import Episode
from imitation.demos.keys import Demos

MOST_LISTED = 100
Severity = Literal["error", "warning", "info"]
Repair = Callable[[list[Episode]], list[Episode]]


@dataclass(frozen=True)
class Finding:
    code: str
    severity: Severity
    message: str
    """What was seen, its likely cause, and the override that repairs it."""
    repair: Repair | None = None
    """Applied unless `demos.repair=false`."""

    def describe(self) -> dict[str, str]:
        return {"code": self.code, "severity": self.severity, "message": self.message}


class Target(Protocol):
    """The env in which demonstrations are to be used."""

    @property
    def spaces(self) -> Spaces: ...

    @property
    def time_limit(self) -> int: ...

    def draw_starts(self) -> np.ndarray:
        """The observations of a few resets."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_place(steps: dict[int, list[int]]) -> str:
    episode = min(steps)
    return f"episode {episode}, step {steps[episode][0]}"


def dropping_episodes(numbers: Iterable[int], keys: Demos) -> str | None:
    """An override replaces the key's value, so it must name those already dropped as well."""
    return _listing("drop_episodes", {*numbers, *np.atleast_1d(keys.drop_episodes).tolist()})


def dropping_columns(columns: Iterable[int], width: int, keys: Demos) -> str | None:
    """`columns` and `width` count what is left, and the override counts the file's columns."""
    dropped = np.unique(np.array(keys.drop_columns, int))
    in_file = np.arange(width + len(dropped))
    dropped = dropped % len(in_file)
    return _listing("drop_columns", {*dropped, *np.delete(in_file, dropped)[list(columns)]})


def _listing(key: str, numbers: set[int]) -> str | None:
    """None if it would be too long to print. A part of it would only mislead."""
    listed = ",".join(map(str, sorted(numbers)))
    return f"demos.{key}=[{listed}]" if len(numbers) <= MOST_LISTED else None
