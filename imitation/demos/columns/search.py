"""Walks a tree, and yields the named columns of each place in it that has observations."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from imitation.data.nested import natural_order
from imitation.data.on_disk import OnDisk
from imitation.demos.columns.cameras import with_cameras
from imitation.demos.columns.fields import Fields, choose_keys, leading_axes, listed, read_fields
from imitation.demos.columns.names import MARKS, VECTORS, Chosen, match_roles
from imitation.demos.columns.tuples import guess_places, holds_tuples, is_tuple
from imitation.demos.columns.values import as_mapping, innermost, is_list, numbers, plucked
from imitation.demos.episodes import Recording
from imitation.demos.keys import DemoKeys
from imitation.demos.readers.source import Folder, Lazy, Lines, Node, Unreadable, check_depth, shown

MOST_COLUMNS = 10_000


class Found(NamedTuple):
    fields: Fields
    holder: Mapping[str, Node]
    """What they lie in. Its other entries may show which library wrote them."""
    is_episode: bool
    """They are one of several groups, files or items, and so start an episode."""


class Search:
    def __init__(self, keys: DemoKeys, recording: Recording) -> None:
        self.keys, self.recording = keys, recording
        self.complaint = ""
        """Why nothing was found, if nothing is."""
        self._path: list[str] = []
        self._steps: list[Node] = []
        self._count = 0

    def explain(self, error: Unreadable) -> str:
        """With the place where the walk stands, and the step at fault if it is among steps."""
        path, cause = self._path, str(error)
        shapes = map(self._shapes, self._steps)
        first = list(islice(shapes, 3))
        usual = max(first, key=first.count, default=None) or {}
        for index, own in enumerate(chain(first, shapes)):
            if own is None or any(usual.get(role, own[role]) != own[role] for role in own):
                path = [*path, _item(self._steps, index)]
                cause = "a value is not a number, or not of the other steps' size. Mend it."
                break
        return "".join(f"in {shown(name)}, " for name in path[-4:]) + cause

    def walk(self, node: Node, is_episode: bool = False) -> Iterator[Found]:
        check_depth(depth := len(self._path))
        if (entries := as_mapping(node)) is not None:
            yield from self._mapping(entries, is_episode)
        elif is_tuple(node, depth):
            yield from self._take(*self._choose(node), is_episode)
        elif is_list(node) and node and self._holds_steps(node):
            self._steps = node
            if as_mapping(node[0]) is None:
                yield from self._take(*self._choose(_by_place(node)), is_episode)
            else:
                yield from self._mapping(_by_key(node), is_episode)
            self._steps = []
        elif as_mapping(innermost(node)) is not None or holds_tuples(node, depth):
            yield from self._members({_item(node, i): item for i, item in enumerate(node)})
        elif isinstance(array := numbers(node), list):
            yield from self._members({_item(node, i): item for i, item in enumerate(array)})
        elif isinstance(array, np.ndarray) and array.ndim > 1 and array.size:
            yield from self._array(array, is_episode)

    def _mapping(self, holder: Mapping[str, Node], is_episode: bool) -> Iterator[Found]:
        in_tianshou = "_meta" in holder and ("_size" in holder or "_offset" in holder)
        node = (as_mapping(holder["_meta"]) if in_tianshou else None) or holder
        if groups := _numbered_groups(node):
            yield from self._members(groups)
        elif _numbers_name_columns_within(node, self.keys):
            yield from self._members(node, is_episode)
        elif (chosen := choose_keys(node, self.keys)) and not _names_episodes(node, chosen):
            yield from (f._replace(holder=holder) for f in self._take(node, chosen, is_episode))
        else:
            yield from self._members(node, is_episode)
            fault_is_within = self.complaint and (len(node) == 1 or all(map(_is_serial, node)))
            if node and not fault_is_within:
                are_files = isinstance(node, Folder) and "with no names" in self.complaint
                within = f" Or each is an episode, and {self.complaint}" * are_files
                self.complaint = (
                    f"it has no observations among {listed(node)}. Name them with "
                    f"demos.fields.observations=[KEY,...], and the actions likewise.{within}"
                )

    def _members(self, node: Mapping[str, Node], is_episode: bool = False) -> Iterator[Found]:
        empty = []
        for name in sorted(node, key=natural_order):
            before, alike = self._count, len(node) > 1 and _is_serial(name)
            self._path.append(name)
            yield from self.walk(node[name], is_episode or alike or before > 0)
            self._path.pop()
            empty += [name] * (self._count == before)
        if 0 < len(empty) < len(node):
            self.recording.note(f"no steps in {listed(empty)}")
        elif not empty and len(node) > 1:
            self.recording.has_boundaries = True

    def _array(self, array: np.ndarray, is_episode: bool) -> Iterator[Found]:
        last = array.shape[-1] - 1
        columns = {str(i): array[..., i] for i in range(last + 1) if last < MOST_COLUMNS}
        yield from self._take(columns, choose_keys(columns, self.keys, {}), is_episode)
        self.complaint = self.complaint or (
            f"it holds numbers of shape {array.shape}, with no names. Name the columns, from 0. "
            "If the last is the action and all others are observations, use "
            f"demos.fields.observations=0:{last} demos.fields.actions={last}."
        )

    def _take(self, node: Mapping[str, Node], chosen: Chosen, is_episode: bool) -> Iterator[Found]:
        if "observations" in (fields := read_fields(node, chosen, self.keys)):
            used = {key for found in chosen.values() for key in found}
            if "actions" not in fields and (unused := [key for key in node if key not in used]):
                self.recording.note(f"no actions among {listed(unused)}")
            self._count += fields["observations"].shape[:1] != (0,)
            yield Found(with_cameras(fields, node, chosen, self.keys), node, is_episode)

    def _choose(self, record: Node) -> tuple[Mapping[str, Node], Chosen]:
        """For a mapping or a tuple."""
        if (node := as_mapping(record)) is not None:
            return node, choose_keys(node, self.keys)
        node = {str(index): place for index, place in enumerate(record)}
        return node, choose_keys(node, self.keys, guess_places(record))

    def _holds_steps(self, items: list[Node]) -> bool:
        """Judged by a few items, since an episode of one step looks like a step."""
        layout, depth = self.keys.layout, len(self._path)
        for index in range(0, max(1, len(items) - 1), max(1, len(items) // 8)):
            if as_mapping(items[index]) is None and not is_tuple(items[index], depth + 1):
                return False
            if layout in ("episodes", "parallel") and depth == 0:
                return layout == "parallel"
            self._path.append(_item(items, index))
            fields = read_fields(*self._choose(items[index]), self.keys)
            self._path.pop()
            if "observations" not in fields or (layout != "steps" and leading_axes(fields)):
                return False
        return True

    def _shapes(self, step: Node) -> dict[str, object] | None:
        with suppress(Unreadable, TypeError):
            fields = read_fields(*self._choose(step), self.keys)
            return {r: (v.shape, set(v.parts)) for r, v in fields.items() if r not in MARKS}
        return None


def _item(items: Node, index: int) -> str:
    return f"line {items.numbers[index]}" if isinstance(items, Lines) else f"item {index}"


def _by_key(steps: list[Node]) -> Lazy:
    names = dict.fromkeys(name for step in (steps[0], steps[-1]) for name in as_mapping(step) or ())
    return Lazy("a list of steps", {name: partial(plucked, steps, name) for name in names})


def _by_place(steps: list[Node]) -> list[Node]:
    if not all(map(is_list, steps)) or len({len(step) for step in steps}) > 1:
        raise Unreadable("its steps are tuples of different sizes. Give them the same places.")
    return [list(place) for place in zip(*steps, strict=True)]


def _is_serial(name: str) -> bool:
    return any(map(str.isdigit, name))


def _numbers_name_columns_within(node: Mapping[str, Node], keys: DemoKeys) -> bool:
    """Whether `0:4` means columns of each entry, as of each file in a folder, and not entries."""
    if (selector := keys.fields.get("observations")) is None:
        return False
    items = [str(item) for item in np.ravel(selector)]
    if not items or not all(re.fullmatch(r"[-\d:]+", item) for item in items):
        return False
    if isinstance(node, Folder):
        return set(node) != {str(each) for each in keys.fields.values() if each is not None}
    if len(items) == 1 and ":" not in items[0]:
        return False
    some = [numbers(node[key]) for key in dict.fromkeys([*node][:2] + [*node][-1:])]
    shapes = {each.shape[1:] for each in some if isinstance(each, np.ndarray) and each.ndim}
    return len(shapes) <= 1 and shapes.isdisjoint({(), (1,)})


def _names_episodes(node: Mapping[str, Node], chosen: Chosen) -> bool:
    """Whether what looks like a field is a file such as state_action_0, with fields of its own."""
    first = chosen["observations"][0]
    if "actions" in chosen or not _is_serial(first) or first not in node:
        return False
    return "observations" in match_roles(tuple(as_mapping(innermost(node[first])) or ()))


def _numbered_groups(node: Mapping[str, Node]) -> dict[str, Node]:
    """Arrays named obs_0, actions_0, obs_1 and so on are episodes, and not columns."""
    roles = match_roles(tuple(node))
    first, action = (roles.get(role, [""])[0] for role in VECTORS[::2])
    entry = node[first] if first[-1:].isdigit() and action[-1:].isdigit() else None
    if not isinstance(entry, np.ndarray | OnDisk) or entry.shape[1:2] in ((), (1,)):
        return {}
    groups: dict[str, dict[str, Node]] = defaultdict(dict)
    for key in node:
        if named := re.fullmatch(r"(.*\D)(\d+)", key):
            groups[f"episode {named[2]}"][named[1]] = node[key]
    return groups if len(groups) > 1 and any(len(group) > 1 for group in groups.values()) else {}
