"""Tuples such as (s, a, r, s', done), which have no names: only shapes and values tell roles."""

from collections.abc import Sequence

import numpy as np

from imitation.demos.columns.names import Chosen
from imitation.demos.columns.values import Values, as_mapping, parts_of
from imitation.demos.keys import Role
from imitation.demos.readers.source import Node, check_depth, is_list

MOST_PLACES = 7  # Of (s, a, r, s', terminated, truncated, info).


def is_tuple(node: Node, depth: int) -> bool:
    """Whether the items are different fields, and not steps or episodes of one kind."""
    check_depth(depth)
    if not is_list(node) or not 2 <= len(node) <= MOST_PLACES:
        return False
    if all(holds_tuples(item, depth + 1) for item in node):
        return False
    shapes = [shape for item in node if (shape := _outline(item)) is not None]
    if len(shapes) < len(node):
        return bool(shapes)
    if len({(len(shape), shape[1:]) for shape in shapes}) > 1:
        return True
    if not shapes[0]:  # Scalars, of which a flag among numbers shows a step.
        kinds = {isinstance(item, bool | np.bool_) for item in node}
        return depth > 0 and len(node) > 2 and len(kinds) > 1
    return isinstance(node, tuple) or (len(shapes[0]) == 1 and depth > 0 and len(set(shapes)) > 1)


def holds_tuples(node: Node, depth: int) -> bool:
    first = node[:1] if is_list(node) else ()
    return is_tuple(node, depth) or any(holds_tuples(item, depth + 1) for item in first)


def guess_places(places: Sequence[Node]) -> Chosen:
    observations, *others = (Values("", dict(parts_of(place))) for place in places)
    if not observations.parts:
        return {}
    rest = {str(index): values for index, values in enumerate(others, 1) if values.parts}
    chosen: Chosen = {"observations": ["0"]}
    alike = [key for key, values in rest.items() if values.shape == observations.shape]
    alike = [key for key in alike if _kind(rest[key]) == _kind(observations)] or alike
    if alike and (alike != ["1"] or len(rest) > 3):  # In a short tuple, place 1 is the action.
        chosen["next_observations"] = alike[-1:]
        del rest[alike[-1]]
    if rest:  # Of the first two that are left, the action is the vector, or else the whole number.
        action = max([*rest][:2], key=lambda key: (len(rest[key].shape), _kind(rest[key]) in "iu"))
        chosen["actions"] = [action]
        del rest[action]
    return chosen | _scalar_roles({key: v.flat for key, v in rest.items() if () in v.parts})


def _outline(node: Node) -> tuple[int, ...] | None:
    """The shape that the node would have as an array, judged by first items. None for a mapping."""
    shape = []
    while is_list(node) and node:
        shape.append(len(node))
        node = node[0]
    return None if as_mapping(node) is not None else (*shape, *getattr(node, "shape", ()))


def _scalar_roles(scalars: dict[str, np.ndarray]) -> Chosen:
    binary = [key for key, values in scalars.items() if np.isin(values, (0, 1)).all()]
    numeric = [key for key in binary if scalars[key].dtype != bool]
    mostly_set = [key for key in numeric if 2 * scalars[key].sum() > scalars[key].size]
    # Rewards of 0 and 1 are always 1, or come before the flags, or are mostly 1.
    rewards = [key for key in scalars if key not in binary]
    rewards += [key for key in numeric if scalars[key].all()]
    rewards += numeric if len(binary) > 1 else mostly_set
    chosen: Chosen = {"rewards": rewards[:1]} if rewards else {}
    roles: tuple[Role, ...] = ("dones", "truncations")
    for role, key in zip(roles, [key for key in binary if key not in rewards[:1]], strict=False):
        chosen["continues" if key in mostly_set else role] = [key]
    return chosen


def _kind(values: Values) -> str:
    return (values.first[0] if isinstance(values.first, list) else values.first).dtype.kind
