"""What an audit reports, and the env that it compares with."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

from imitation.data.spaces import Spaces
from imitation.demos.episodes import Episode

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


def as_list(numbers: list[int] | np.ndarray, most: int = 12) -> str:
    """As an override takes it."""
    return f"[{','.join([*map(str, numbers[:most]), *['...'] * (len(numbers) > most)])}]"
