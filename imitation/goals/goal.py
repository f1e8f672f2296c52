"""A goal is a few conditions on the observation, which the config holds as plain numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from imitation.data.arguments import Count, Finite, Positive

MOST_NAMED = 4  # Columns that a condition spells out.


@dataclass(frozen=True, kw_only=True)
class Condition:
    """It holds where the norm of (columns - minus - centre) / radii is at most 1."""

    columns: Sequence[Count]
    minus: Sequence[Count] = ()
    centre: Sequence[Finite]
    radii: Sequence[Positive]

    def values(self, states: np.ndarray) -> np.ndarray:
        own = states[..., [*self.columns]]
        return own - states[..., [*self.minus]] if self.minus else own

    def distance(self, states: np.ndarray) -> np.ndarray:
        return np.linalg.norm((self.values(states) - self.centre) / self.radii, axis=-1)

    def in_words(self, names: Sequence[str]) -> str:
        own, place = _called(self.columns, names), ", ".join(f"{x:.3g}" for x in self.centre)
        if len(self.columns) > MOST_NAMED:
            return f"{own} end near their demonstrated values"
        if len(set(self.radii)) > 1:
            parts = zip(self.columns, self.centre, self.radii, strict=True)
            return " and ".join(
                f"{_called([c], names)} ends at {x:.3g} ± {r:.2g}" for c, x, r in parts
            )
        if self.minus:
            place = f"{_called(self.minus, names)}, offset by ({place})"
        elif len(self.columns) > 1:
            place = f"({place})"
        return f"{own} end{'s' * (len(self.columns) == 1)} within {self.radii[0]:.2g} of {place}"


@dataclass(frozen=True)
class Goal:
    conditions: Sequence[Condition]

    def distance(self, states: np.ndarray) -> np.ndarray:
        """Of each state, in radii. It is at most 1 where all conditions hold."""
        return np.max([each.distance(states) for each in self.conditions], axis=0)

    def arrival(self, states: np.ndarray) -> int:
        """The first state that is within the goal, or else the nearest."""
        return int(np.maximum(self.distance(states), 1).argmin())

    def scaled(self, factor: float) -> "Goal":
        return Goal(
            [replace(c, radii=rounded(factor * np.array(c.radii))) for c in self.conditions]
        )

    def in_words(self, names: Sequence[str] = ()) -> str:
        return ", and ".join(each.in_words(names) for each in self.conditions)

    def as_keys(self) -> list[Mapping[str, Any]]:
        return [{key: [*x] for key, x in asdict(each).items()} for each in self.conditions]


def rounded(values: np.ndarray) -> list[float]:
    """As a config shows them."""
    return [float(f"{value:.5g}") for value in values]


def _called(columns: Sequence[int], names: Sequence[str]) -> str:
    if len(columns) > MOST_NAMED:
        return f"{len(columns)} of the observation's numbers"
    if max(columns) < len(names):
        return ", ".join(names[column] for column in columns)
    return f"column{'s' * (len(columns) > 1)} {', '.join(map(str, columns))}"
