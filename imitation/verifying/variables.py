"""The numbers in which a simulator keeps its state, and which of them an observation reveals."""

from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from imitation.envs.wrappers import Env

MOST_NUMBERS = 256  # Of one attribute. A larger one is a map or a picture.
TOLERANCE = 1e-4  # Of a variable's deviation, for an observation's rounding.

Place = tuple[str, int]
"""An attribute's name, and a number's place in it."""
Formula = Callable[[np.ndarray], float]


class Variables:
    """The numeric attributes of the innermost env, and MuJoCo's positions and speeds."""

    def __init__(self, env: Env) -> None:
        self.body: Any = env.unwrapped

    def read(self) -> dict[Place, float]:
        return {
            (name, index): number
            for name, value in self._attributes().items()
            if _is_numeric(value)
            for index, number in enumerate(np.ravel(value).tolist())
        }

    def write(self, values: Mapping[Place, float]) -> None:
        attributes = self._attributes()
        changed = {name: np.array(attributes[name]) for name, _ in values}
        for (name, index), number in values.items():
            if changed[name].dtype.kind != "f" and abs(number - round(number)) > 0.01:
                changed[name] = changed[name].astype(float)  # It only began as a whole number.
            changed[name].flat[index] = number if changed[name].dtype.kind == "f" else round(number)
        for name, array in changed.items():
            if name.startswith("data."):
                attributes[name][:] = array
            elif isinstance(old := attributes[name], np.ndarray):
                setattr(self.body, name, array)
            else:
                setattr(self.body, name, type(old)(array.tolist()) if array.ndim else array.item())

    def _attributes(self) -> dict[str, Any]:
        data = getattr(self.body, "data", None)
        of_mujoco = {f"data.{n}": getattr(data, n) for n in ("qpos", "qvel") if hasattr(data, n)}
        return vars(self.body) | of_mujoco


def _is_numeric(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.dtype.kind in "iuf" and value.size <= MOST_NUMBERS
    items = value if type(value) in (list, tuple) else [value]
    return len(items) <= MOST_NUMBERS and all(isinstance(item, Real) for item in items)


def revealed(variables: Sequence[Mapping[Place, float]], seen: np.ndarray) -> dict[Place, Formula]:
    """How to get each variable from an observation, where one or two of its numbers give it."""
    formulas = {}
    for place in variables[-1]:
        values = np.array([each.get(place, np.nan) for each in variables], float)
        varies = np.isfinite(values).all() and np.ptp(values)
        if varies and (formula := _formula(values, seen)):
            formulas[place] = formula
    return formulas


def _formula(values: np.ndarray, seen: np.ndarray) -> Formula | None:
    cosines, sines = (
        np.flatnonzero(abs(seen - wave(values)[:, None]).max(axis=0) < 1e-6)
        for wave in (np.cos, np.sin)
    )
    if len(cosines) and len(sines):
        return lambda row: np.arctan2(row[sines[0]], row[cosines[0]])
    with np.errstate(all="ignore"):
        centred = seen - seen.mean(axis=0)
        likeness = np.nan_to_num(abs(values @ centred) / np.linalg.norm(centred, axis=0))
    column = int(likeness.argmax())
    own = seen[:, column]
    inner = (own > own.min()) & (own < own.max())  # An observation may be clipped.
    inner |= len(np.unique(own[inner])) < 3
    if not np.ptp(own):
        return None
    slope, offset = np.polynomial.Polynomial.fit(own[inner], values[inner], 1).convert().coef[::-1]
    fits = abs(slope * own + offset - values)[inner].max() < TOLERANCE * values.std()
    return (lambda row: slope * row[column] + offset) if fits else None
