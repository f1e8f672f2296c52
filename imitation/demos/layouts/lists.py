"""What a list holds: the fields of a tuple, steps, or episodes."""

from functools import partial

import numpy as np

from imitation.demos.keys import Demos
from imitation.demos.layouts.axes import leading_axes
from imitation.demos.layouts.fields import choose_keys, read_fields
from imitation.demos.layouts.places import guess_places
from imitation.demos.layouts.values import as_mapping, innermost, is_list, plucked
from imitation.demos.readers.source import Lazy, Node, Unreadable, check_depth

MOST_PLACES = 7  # Of a tuple such as (s, a, r, s', terminated, truncated, info).


def transposed(steps: list[Node]) -> Lazy:
    names = dict.fromkeys(name for step in (steps[0], steps[-1]) for name in as_mapping(step) or ())
    return Lazy("a list of steps", {name: partial(plucked, steps, name) for name in names})


def by_place(steps: list[Node]) -> list[Node]:
    if not all(map(is_list, steps)) or len({len(step) for step in steps}) > 1:
        raise Unreadable("its steps are tuples of different sizes. Give them the same places.")
    return [list(place) for place in zip(*steps, strict=True)]


def _outline(node: Node) -> tuple[int, ...] | None:
    """The shape that the node would have as an array, judged by first items. None for a mapping."""
    shape = []
    while is_list(node) and node:
        shape.append(len(node))
        node = node[0]
    return None if as_mapping(node) is not None else (*shape, *getattr(node, "shape", ()))


def is_tuple(node: Node, depth: int) -> bool:
    """Whether the items are different fields, and not steps or episodes of one kind."""
    check_depth(depth)
    if not is_list(node) or not 2 <= len(node) <= MOST_PLACES:
        return False
    if all(_holds_tuples(item, depth + 1) for item in node):
        return False
    outlines = [_outline(item) for item in node]
    if None in outlines:
        return not all(outline is None for outline in outlines)
    shapes = [outline for outline in outlines if outline is not None]
    if len({(len(shape), shape[1:]) for shape in shapes}) > 1:
        return True
    if not shapes[0]:  # Scalars, of which a flag among numbers shows a step.
        return (
            depth > 0 and len(node) > 2 and len({isinstance(x, bool | np.bool_) for x in node}) > 1
        )
    vectors = len(shapes[0]) == 1 and depth > 0
    return isinstance(node, tuple) or (vectors and len(set(shapes)) > 1)


def _holds_tuples(node: Node, depth: int) -> bool:
    while is_list(node) and node:
        if is_tuple(node, depth):
            return True
        node, depth = node[0], depth + 1
    return False


def has_structure(node: list[Node], depth: int) -> bool:
    return as_mapping(innermost(node)) is not None or _holds_tuples(node[0], depth + 1)


def holds_steps(items: list[Node], keys: Demos, depth: int) -> bool:
    """Judged by a few items, since an episode of one step looks like a step."""
    if keys.layout in ("episodes", "parallel") and depth == 0:
        is_record = as_mapping(items[0]) is not None or is_tuple(items[0], depth + 1)
        return is_record and keys.layout == "parallel"
    some = items[: max(1, len(items) - 1) : max(1, len(items) // 8)]
    return all(_is_step(item, keys, depth) for item in some)


def _is_step(item: Node, keys: Demos, depth: int) -> bool:
    if (node := as_mapping(item)) is not None:
        chosen = choose_keys(node, keys)
    elif is_tuple(item, depth + 1):
        node = {str(index): place for index, place in enumerate(item)}
        chosen = choose_keys(node, keys, guess_places(item))
    else:
        return False
    fields = read_fields(node, chosen, keys) if chosen else {}
    return "observations" in fields and (keys.layout == "steps" or leading_axes(fields) == 0)
