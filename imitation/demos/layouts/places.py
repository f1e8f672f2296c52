"""The roles of a tuple's places, as in (s, a, r, s', done), from their shapes and values."""

from collections.abc import Sequence

import numpy as np

from imitation.demos.keys import Role
from imitation.demos.layouts.fields import Chosen
from imitation.demos.layouts.values import Ragged, Values, parts_of
from imitation.demos.readers.source import Node


def guess_places(places: Sequence[Node]) -> Chosen:
    observations, *others = (Values("", dict(parts_of(place))) for place in places)
    if not observations.parts:
        return {}
    rest = {str(index): values for index, values in enumerate(others, 1) if values.parts}
    chosen: Chosen = {"observations": ["0"]}
    alike = [key for key, values in rest.items() if values.shape == observations.shape]
    alike = [key for key in alike if rest[key].dtype.kind == observations.dtype.kind] or alike
    if alike and (alike != ["1"] or len(rest) > 3):  # In a short tuple, place 1 is the action.
        chosen["next_observations"] = alike[-1:]
        del rest[alike[-1]]
    if not rest:
        return chosen
    # Of the first two that are left, the action is the vector, or else the whole number.
    action = max([*rest][:2], key=lambda key: (len(rest[key].shape), rest[key].dtype.kind in "iu"))
    chosen["actions"] = [action]
    del rest[action]
    return chosen | _scalar_roles({k: _all_of(v.first) for k, v in rest.items() if () in v.parts})


def _scalar_roles(scalars: dict[str, np.ndarray]) -> Chosen:
    binary = [key for key, values in scalars.items() if np.isin(values, (0, 1)).all()]
    numeric = [key for key in binary if scalars[key].dtype != bool]
    # Rewards of 0 and 1 are always 1, or come before the flags, or are mostly 1.
    rewards = [key for key in scalars if key not in binary]
    rewards += [key for key in numeric if scalars[key].all()]
    rewards += [key for key in numeric if len(binary) > 1 or _mostly_set(scalars[key])]
    chosen: Chosen = {"rewards": rewards[:1]} if rewards else {}
    roles: tuple[Role, ...] = ("dones", "truncations")
    for role, key in zip(roles, [key for key in binary if key not in rewards[:1]], strict=False):
        chosen["continues" if key in numeric and _mostly_set(scalars[key]) else role] = [key]
    return chosen


def _all_of(values: Ragged) -> np.ndarray:
    return np.hstack([*map(np.ravel, values)]) if isinstance(values, list) else values.ravel()


def _mostly_set(flags: np.ndarray) -> bool:
    return bool(2 * np.count_nonzero(flags) > flags.size)
