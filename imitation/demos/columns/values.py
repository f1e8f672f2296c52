"""One column's numbers, from whatever mixture of mappings, lists and arrays holds them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from imitation.data.nested import leaves, natural_order, structured, width
from imitation.data.on_disk import is_on_disk
from imitation.demos.readers.pictures import Picture, is_camera, named_camera
from imitation.demos.readers.source import Node, Unreadable, check_depth, innermost, is_list, shown

Ragged = np.ndarray | list[np.ndarray]
MEDIA = {"path", "bytes", "timestamp"}  # How Hugging Face and LeRobot refer to a picture.


@dataclass(frozen=True)
class Values:
    """Parts with the same leading axes. How many of those there are is not yet known."""

    name: str
    parts: Mapping[tuple[str, ...], Ragged]
    side_by_side: bool = False
    """The parts are columns of one vector, and not a nested observation's entries."""
    dropped: tuple[str, ...] = ()
    """The keys within it that are no parts: text, and cameras that were not wanted."""

    @property
    def first(self) -> Ragged:
        return next(iter(self.parts.values()))

    @property
    def is_ragged(self) -> bool:
        return isinstance(self.first, list)

    @property
    def flat(self) -> np.ndarray:
        return np.hstack([*map(np.ravel, self.first)]) if self.is_ragged else np.ravel(self.first)

    @cached_property
    def shape(self) -> tuple[int, ...]:
        """Of the largest part, in the longest episode if they differ."""
        shapes = [
            (len(part), *max(item.shape for item in part)) if isinstance(part, list) else part.shape
            for part in self.parts.values()
        ]
        if not self.side_by_side:
            return max(shapes, key=len)
        alike = [len(set(sizes)) == 1 for sizes in zip(*shapes, strict=False)]
        return (*shapes[0][: [*alike, False].index(False)], len(shapes))

    def __getitem__(self, index: Node) -> "Values":
        parts = {path: part[index] for path, part in self.parts.items()}
        return Values(self.name, parts, self.side_by_side)

    def by_step(self) -> np.ndarray:
        """One array, whose first axis is taken for time."""
        parts = {
            path: part if part.ndim else np.atleast_1d(part)
            for path, part in self.parts.items()
            if not isinstance(part, list)
        }
        if len(parts) < len(self.parts) or len({len(part) for part in parts.values()}) > 1:
            raise Unreadable(f"the rows of {self.name} differ in size. Give each the same numbers.")
        if self.side_by_side:
            return np.hstack([np.reshape(p, (len(p), -1 if p.size else 1)) for p in parts.values()])
        return next(iter(parts.values())) if len(parts) == 1 else _nested(parts)


def _nested(parts: Mapping[tuple[str, ...], np.ndarray]) -> np.ndarray:
    if () in parts:
        return parts[()]
    names = sorted({path[0] for path in parts}, key=natural_order)
    below = {name: {p[1:]: part for p, part in parts.items() if p[0] == name} for name in names}
    return structured({name or "_": _nested(each) for name, each in below.items()})


def file_order(
    nested: np.ndarray, paths: Sequence[tuple[str, ...]], dropped: int | Sequence[int] = ()
) -> list[int]:
    """The columns that `dropped` leaves, in the order of `paths`. Empty if that is theirs."""
    if not nested.dtype.names or any(map(is_camera, parts := [*leaves(nested)])):
        return []
    by_name = sorted(paths, key=lambda path: [*map(natural_order, path)])
    places = np.repeat([*map(paths.index, by_name)], [*map(width, parts)])
    is_kept = ~np.isin(np.arange(len(places)), np.mod(dropped, len(places)))
    order = np.argsort(places[is_kept], kind="stable").tolist()
    return [] if order == sorted(order) else order


def as_mapping(node: Node) -> Mapping[str, Node] | None:
    if isinstance(node, np.ndarray | np.void):
        return {name: node[name] for name in node.dtype.names} if node.dtype.names else None
    return node if isinstance(node, Mapping) else None


def plucked(node: Node, key: str) -> Node:
    """Lists of mappings, as the same lists of one entry."""
    if is_list(node):
        return [plucked(item, key) for item in node]
    return None if (entries := as_mapping(node)) is None else entries.get(key)


def parts_of(
    node: Node, strict: bool = False, path: tuple[str, ...] = (), left: list[str] | None = None
) -> Iterator[tuple[tuple[str, ...], Ragged]]:
    """Entries such as a mission's text go to `left`. `strict` refuses text among numbers."""
    check_depth(len(path))
    entries = as_mapping(innermost(node))
    if entries is not None and not {"path"} < entries.keys() <= MEDIA:
        for key in entries:
            yield from parts_of(plucked(node, key), strict, (*path, key), left)
    elif (values := numbers(node)) is not None:
        yield path, values
    elif strict and path and str in (kinds := _kinds(node)) and kinds & {int, float}:
        raise Unreadable(f"{shown('/'.join(path))} has text among its numbers. Mend it.")
    elif left is not None:
        left.append("/".join(path))


def _kinds(node: Node) -> set[type]:
    return set().union(*map(_kinds, node)) if is_list(node) else {type(node)}


def numbers(node: Node) -> Ragged | None:
    if node is None or isinstance(innermost(node), bytes | Mapping):
        return None
    if is_on_disk(node):
        return node
    if isinstance(innermost(node), Picture):
        return named_camera(node)
    with suppress(ValueError, TypeError, OverflowError):
        array = np.asarray(node)
        if array.dtype.kind in "biuf":
            return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))
        if array.dtype.kind in "US":
            return array.astype(np.float64)
    return _uneven(node) if is_list(node) and not isinstance(innermost(node), str) else None


def _uneven(node: list[Node]) -> Ragged | None:
    """Episodes of different lengths, or rows of which some are missing."""
    items = [numbers(item) for item in node]
    arrays = [item for item in items if isinstance(item, np.ndarray)]
    if not arrays or len(arrays) + sum(item is None for item in node) < len(node):
        return None
    if len({array.squeeze().shape for array in arrays}) > 1:
        ranks = {array.ndim for array in arrays if array.size}
        if len(ranks) > 1 or ranks == {0}:
            shapes = shown(" and ".join(map(str, dict.fromkeys(a.shape for a in arrays))), 60)
            raise Unreadable(f"a list has items of shapes {shapes}. Give them one shape.")
        return [np.empty(0) if item is None else np.asarray(item) for item in items]
    shape = min((array.shape for array in arrays), key=len)
    gap = np.full(shape, np.nan, np.float32)
    return np.stack([gap if item is None else np.reshape(item, shape) for item in items])
