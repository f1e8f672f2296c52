"""Angles and quaternions, of which different numbers mean the same rotation."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box

from imitation.data.codecs import Codec, Flat, Scaled

TURNS = (2 * math.pi, 360.0)
MOST_ROWS, MOST_NUMBERS = 50_000, 1000
ROUNDING = 2e-3  # Of a turn, and of a quaternion's length.
LEAST_VALUES = 8  # Fewer are the positions of a switch.


class Rotations(NamedTuple):
    angles: list[list[float]]
    """Of each: its column, its lowest value and a whole turn."""
    quaternions: list[list[float]]
    """Of each: its first column, and the four numbers of the rotation that it stays near."""


class TurningBox(Box):
    """A Box that knows which of its numbers are rotations."""

    def __init__(self, box: Box, rotations: Rotations) -> None:
        super().__init__(box.low, box.high, dtype=box.low.dtype.type)
        self.rotations = rotations


def with_rotations(box: Box, episodes: Sequence[np.ndarray]) -> Box:
    """By each episode's values. It is the same Box if they show none."""
    if box.low.dtype.kind != "f" or box.low.size > MOST_NUMBERS:
        return box
    found = find_rotations([np.reshape(each, (len(each), -1)) for each in episodes])
    return TurningBox(box, found) if any(found) else box


def find_rotations(episodes: Sequence[np.ndarray]) -> Rotations:
    some = episodes[:: 1 + sum(map(len, episodes)) // MOST_ROWS]
    rows = np.concatenate([each[:MOST_ROWS] for each in some], dtype=float)
    is_step = np.ones(len(rows), bool)
    is_step[np.cumsum([min(len(each), MOST_ROWS) for each in some]) - 1] = False
    before, after = rows[is_step], rows[1:][is_step[:-1]]
    return Rotations([*_angles(rows, after - before)], [*_quaternions(rows, before, after)])


def _angles(rows: np.ndarray, changes: np.ndarray) -> Iterator[list[float]]:
    """They fill one turn, and pass from its one end to the other without crossing the middle."""
    for turn in TURNS:
        for column in np.flatnonzero(abs(np.ptp(rows, axis=0) / turn - 0.95) < 0.05 + ROUNDING):
            values, moves = rows[:, column], abs(changes[:, column]) / turn
            lowest = 0.0 if values.min() > -turn / 4 else -turn / 2
            from_middle = abs((values - lowest) / turn - 0.5)
            wraps = (moves > 0.75).any() or from_middle.min() > 0.25
            is_smooth = np.count_nonzero(abs(moves - 0.5) < 0.25) <= 0.01 * len(moves)
            fits = from_middle.max() < 0.5 + ROUNDING and len(np.unique(values)) >= LEAST_VALUES
            if wraps and is_smooth and fits:
                yield [int(column), lowest, turn]


def _quaternions(rows: np.ndarray, before: np.ndarray, after: np.ndarray) -> Iterator[list[float]]:
    """Four numbers of length 1. Two would be a cosine and a sine, unless they change sign."""
    first = 0
    while first + 4 <= rows.shape[1]:
        own = slice(first, first + 4)
        four, agreement = rows[:, own], (before[:, own] * after[:, own]).sum(axis=1)
        is_unit = (abs(np.linalg.norm(four, axis=1) - 1) < ROUNDING).all() and (four % 1).any()
        flips = (agreement < -0.9).any() and np.mean(abs(agreement) > 0.9) > 0.95
        if is_unit and (flips or (abs(four).max(axis=0) > ROUNDING).sum() > 2):
            usual = np.linalg.eigh(four.T @ four)[1][:, -1]
            yield [first, *(usual * np.sign((four @ usual).sum() or 1)).tolist()]
            first += 3
        first += 1


class Turning(Codec):
    """An angle becomes its cosine, with its sine at the row's end. A quaternion gets one sign."""

    def __init__(self, space: TurningBox, kind: type[Flat] = Flat) -> None:
        super().__init__(space.low, space.high, space.dtype)
        angles, quaternions = space.rotations
        columns, self.lowest, self.turns = np.reshape(angles, (-1, 3)).T.astype(np.float32)
        self.of_angles = (columns[:, None] == np.arange(self.size)).astype(np.float32)
        self.of_quaternions, self.usual = np.zeros((2, len(quaternions), self.size), np.float32)
        for row, (first, *usual) in enumerate(quaternions):
            own = slice(int(first), int(first) + 4)
            self.of_quaternions[row, own], self.usual[row, own] = 1, usual
        turns = self.of_angles.any(axis=0) | self.of_quaternions.any(axis=0)
        low, high = (
            np.r_[np.where(turns, limit, bound), np.full(len(angles), limit)]
            for limit, bound in ((-1, self.low), (1, self.high))
        )
        self.inner = kind(low, high, np.dtype(np.float32))
        self.size, self.radius = self.inner.size, self.inner.radius

    def encode(self, values: Any) -> np.ndarray:
        return self.inner.encode(super().encode(values))

    def unclipped(self, values: Any) -> np.ndarray:
        encode = self.inner.unclipped if isinstance(self.inner, Scaled) else self.inner.encode
        return encode(super().encode(values))

    def arranged(self, batch: Any, xp: Any = np) -> Any:
        numbers = xp.asarray(batch, dtype=xp.float32).reshape(-1, len(self.low))
        angles = numbers @ xp.asarray(self.of_angles.T) * xp.asarray(2 * math.pi / self.turns)
        signs = xp.where(numbers @ xp.asarray(self.usual.T) < 0, -1.0, 1.0)
        return xp.concat([self._with(numbers, xp.cos(angles), signs, xp), xp.sin(angles)], 1)

    def decode(self, rows: Any, xp: Any = np) -> Any:
        decoded, count = self.inner.decode(rows, xp), len(self.low)
        numbers, sines = decoded[:, :count], decoded[:, count:]
        turns, lowest = xp.asarray(self.turns), xp.asarray(self.lowest)
        shares = xp.atan2(sines, numbers @ xp.asarray(self.of_angles.T)) / (2 * math.pi)
        angles = turns * (shares - xp.floor(shares - lowest / turns))
        lengths = xp.sqrt((numbers * numbers) @ xp.asarray(self.of_quaternions.T) + 1e-12)
        return self._as_values(self._with(numbers, angles, 1 / lengths, xp), xp)

    def _with(self, numbers: Any, angles: Any, factors: Any, xp: Any) -> Any:
        """These values in the angles' places, and each quaternion times its factor."""
        of_angles, of_quaternions = xp.asarray(self.of_angles), xp.asarray(self.of_quaternions)
        kept = 1 - of_angles.sum(0) + xp.asarray(factors - 1, dtype=xp.float32) @ of_quaternions
        return numbers * kept + angles @ of_angles
