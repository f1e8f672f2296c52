"""Walks a tree to wherever its observations are."""

import re
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from imitation.data.nested import natural_order
from imitation.demos.episodes import Recording
from imitation.demos.keys import Demos
from imitation.demos.layouts.axes import stretches
from imitation.demos.layouts.collectors import untangled
from imitation.demos.layouts.cutting import cut
from imitation.demos.layouts.fields import Chosen, choose_keys, listed, read_fields
from imitation.demos.layouts.lists import by_place, has_structure, holds_steps, is_tuple, transposed
from imitation.demos.layouts.names import match_roles
from imitation.demos.layouts.places import guess_places
from imitation.demos.layouts.replay import in_env_units, rings_of
from imitation.demos.layouts.stretch import VECTORS, Stretch, row_type
from imitation.demos.layouts.values import as_mapping, innermost, is_list, numbers
from imitation.demos.native import is_native
from imitation.demos.readers.source import Folder, Node, Unreadable, check_depth, shown

MOST_COLUMNS = 10_000
POSITION = re.compile(r"-?\d+|(-?\d+)?:(-?\d+)?")


def find_episodes(tree: Node, keys: Demos) -> Recording:
    search = _Search(keys)
    search.visit(tree, depth=0, is_member=False)
    recording = search.recording
    if not recording.episodes:
        raise Unreadable(search.complaint or "it holds no steps. Record at least one episode.")
    if len({(row_type(e.observations), row_type(e.actions)) for e in recording.episodes}) > 1:
        raise Unreadable(
            "its episodes differ in the shape of their observations or actions, or only some "
            "have actions. Give episodes of one env."
        )
    return recording


class _Search:
    def __init__(self, keys: Demos) -> None:
        self.keys, self.recording, self.complaint = keys, Recording(), ""

    def visit(self, node: Node, depth: int, is_member: bool) -> None:
        """A member is one of several groups, files or items, and so starts an episode."""
        check_depth(depth)
        if (entries := as_mapping(node)) is not None:
            self._mapping(entries, depth, is_member)
        elif is_tuple(node, depth):
            self._tuple(list(node), is_member)
        elif is_list(node) and node and holds_steps(node, self.keys, depth):
            if as_mapping(node[0]) is None:
                self._tuple(by_place(node), is_member)
            else:
                self._mapping(transposed(node), depth, is_member)
        elif is_list(node) and node and has_structure(node, depth):
            self._members({f"item {index}": item for index, item in enumerate(node)}, depth)
        else:
            self._array(node, depth, is_member)

    def _mapping(self, node: Mapping[str, Node], depth: int, is_member: bool) -> None:
        holder = node if rings_of(node) else None
        inner = as_mapping(node["_meta"]) if holder and "_meta" in node else None
        node = inner or node
        if groups := _numbered_groups(node):
            self._members(groups, depth)
        elif _numbers_name_columns_within(node, self.keys):
            self._members(node, depth, is_member)
        elif (chosen := choose_keys(node, self.keys)) and not _names_episodes(node, chosen):
            self._take(node, chosen, is_member, holder)
        else:
            self._members(node, depth, is_member)
            serial = all(map(_is_serial, node)) or len(node) == 1  # Then the fault lies within.
            if node and not (serial and self.complaint):
                self.complaint = (
                    f"it has no observations among {listed(node)}. Name them with "
                    "demos.fields.observations=[KEY,...], and the actions likewise."
                )

    def _members(self, node: Mapping[str, Node], depth: int, is_member: bool = False) -> None:
        names, empty = sorted(node, key=natural_order), []
        for name in names:
            before = len(self.recording.episodes)
            alike = len(names) > 1 and _is_serial(name)
            try:
                self.visit(node[name], depth + 1, is_member or alike or bool(before))
            except Unreadable as error:
                raise Unreadable(f"in {shown(name)}, {error}") from None
            if len(self.recording.episodes) == before:
                empty.append(name)
        if 0 < len(empty) < len(names):
            self.recording.note(f"no steps in {listed(dict.fromkeys(empty))}")
        elif not empty and len(names) > 1:
            self.recording.has_boundaries = True

    def _tuple(self, places: list[Node], is_member: bool) -> None:
        node = {str(index): place for index, place in enumerate(places)}
        if chosen := choose_keys(node, self.keys, guess_places(places)):
            self._take(node, chosen, is_member)

    def _array(self, node: Node, depth: int, is_member: bool) -> None:
        array = numbers(node)
        if isinstance(array, list):
            self._members({f"item {index}": item for index, item in enumerate(array)}, depth)
        elif array is not None and array.ndim > 1 and array.size:
            width = array.shape[-1] if array.shape[-1] <= MOST_COLUMNS else 0
            columns = {str(index): array[..., index] for index in range(width)}
            if chosen := choose_keys(columns, self.keys, {}):
                self._take(columns, chosen, is_member)
            elif not self.complaint:
                last = array.shape[-1] - 1
                self.complaint = (
                    f"it holds numbers of shape {array.shape}, with no names. Name the columns, "
                    "from 0. If the last is the action and all others are observations, use "
                    f"demos.fields.observations=0:{last} demos.fields.actions={last}."
                )

    def _take(
        self,
        node: Mapping[str, Node],
        chosen: Chosen,
        is_member: bool,
        buffer: Mapping[str, Node] | None = None,
    ) -> None:
        fields = read_fields(node, chosen, self.keys)
        if "observations" not in fields:
            return
        if "actions" not in fields:
            used = {key for found in chosen.values() for key in found}
            if unused := {key: None for key in node if key not in used}:
                self.recording.note(f"no actions among {listed(unused)}")
        labels = {role: values.name for role, values in fields.items()}
        labels.setdefault("episode_ids", "from the next observations")
        rings = rings_of(buffer) if buffer else []
        if buffer and not self.keys.rescale_actions and (unscaled := in_env_units(buffer, fields)):
            self.recording.note("actions scaled from [-1, 1] to the buffer's action space")
            fields = unscaled
        for columns, is_episode in stretches(fields, self.keys, rings, self.recording):
            if not (buffer or is_episode or is_native(node)):
                columns = untangled(columns, "collect_iter" in node, self.recording.note)
            stretch = Stretch(columns, labels, self.recording.note)
            cut(stretch, is_episode or is_member, self.keys, self.recording)


def _is_serial(name: str) -> bool:
    return any(map(str.isdigit, name))


def _numbers_name_columns_within(node: Mapping[str, Node], keys: Demos) -> bool:
    """Whether `0:4` means columns of each entry, as of each file in a folder, and not entries."""
    items = [*map(str, np.ravel(keys.fields.get("observations") or 0))]
    if keys.fields.get("observations") in (None, []) or not all(map(POSITION.fullmatch, items)):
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
    if (
        "actions" in chosen
        or not _is_serial(first := chosen["observations"][0])
        or first not in node
    ):
        return False
    inner = as_mapping(innermost(node[first]))
    return inner is not None and "observations" in match_roles(tuple(inner))


def _numbered_groups(node: Mapping[str, Node]) -> dict[str, Node]:
    """Arrays named obs_0, actions_0, obs_1 and so on are episodes, and not columns."""
    roles = match_roles(tuple(node))
    first, action = (roles.get(role, [""])[0] for role in VECTORS[::2])
    if not first[-1:].isdigit() or not action[-1:].isdigit():
        return {}
    if not isinstance(entry := node[first], np.ndarray):
        return {}
    if entry.ndim < 2 or entry.shape[1] == 1:
        return {}
    groups: dict[str, dict[str, Node]] = defaultdict(dict)
    for key in node:
        if named := re.fullmatch(r"(.*\D)(\d+)", key):
            groups[f"episode {named[2]}"][named[1]] = node[key]
    return groups if len(groups) > 1 and any(len(group) > 1 for group in groups.values()) else {}
