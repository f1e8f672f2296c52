"""Walks a tree, and yields the named columns of each place in it that has observations."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from imitation.data.nested import natural_order
from imitation.data.on_disk import OnDisk
from imitation.demos.columns.actions import further_actions
from imitation.demos.columns.cameras import with_cameras
from imitation.demos.columns.fields import Fields, choose_keys, listed, read_fields
from imitation.demos.columns.joining import Joining, are_places
from imitation.demos.columns.labels import Labels
from imitation.demos.columns.leading import leading_axes
from imitation.demos.columns.names import MARKS, VECTORS, Chosen, is_serial, match_roles
from imitation.demos.columns.tasks import Tasks
from imitation.demos.columns.tuples import guess_places, holds_tuples, is_tuple
from imitation.demos.columns.unused import keys_beside, offered_keys
from imitation.demos.columns.values import Values, as_mapping, numbers, plucked
from imitation.demos.episodes import Recording
from imitation.demos.keys import DemoKeys
from imitation.demos.readers.pictures import Picture
from imitation.demos.readers.source import (
    Folder,
    Lazy,
    Lines,
    Node,
    Source,
    Unreadable,
    check_depth,
    innermost,
    is_list,
    shown,
)

MOST_COLUMNS = 10_000
MOST_JUDGED = 1000
ITEM = re.compile(r"(item|line) \d+")
PART = re.compile(r"(part|catalog)[-_]?\d+")


class Found(NamedTuple):
    fields: Fields
    holder: Mapping[str, Node]
    """What they lie in. Its other entries may show which library wrote them."""
    is_episode: bool
    """They are one of several groups, files or items, and so start an episode."""
    masks: tuple[str, ...]


class Search:
    def __init__(self, keys: DemoKeys, recording: Recording, source: Source) -> None:
        self.keys, self.recording, self.source = keys, recording, source
        self.tasks, self._joining = Tasks(keys), Joining(keys, recording)
        self.labels = Labels(keys)
        self._parent: Mapping[str, Node] = {}
        self._unnamed = ""
        """What to do about the first array that has no names."""
        self._path: list[str] = []
        self._steps: list[Node] = []
        self._count, self._has_observations = 0, False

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

    def complaint(self, tree: Node) -> str:
        """Why nothing was found."""
        if not (keys := [] if self._has_observations else offered_keys(tree)):
            return self._unnamed or "it holds no steps. Record at least one episode."
        are_files = isinstance(tree, Folder) and keys[0] in tree
        may_be_episodes = are_files or all(map(is_serial, keys))
        return (
            f"it has no observations among {listed(keys)}. Name them with "
            "demos.fields.observations=[KEY,...], and the actions likewise."
        ) + f" Or each is an episode, and {self._unnamed}" * bool(may_be_episodes and self._unnamed)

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
            self._leave(node, [key for key in node if not key[-1:].isdigit()])
        elif parts := _parts_of_a_log(node):
            yield from self.walk([step for name in parts for step in node[name]], is_episode)
            self._leave(node, [key for key in node if key not in parts])
        elif _numbers_name_columns_within(node, self.keys):
            yield from self._members(node, is_episode)
        elif (chosen := choose_keys(node, self.keys)) and not _names_episodes(node, chosen):
            yield from (f._replace(holder=holder) for f in self._take(node, chosen, is_episode))
        else:
            yield from self._members(node, is_episode)

    def _members(self, node: Mapping[str, Node], is_episode: bool = False) -> Iterator[Found]:
        empty = []
        self.labels.note_masks(node)
        for name in sorted(node, key=natural_order):
            self._parent = node
            before, alike = self._count, len(node) > 1 and is_serial(name)
            self._path.append(name)
            yield from self.walk(node[name], is_episode or alike or before > 0)
            self._path.pop()
            empty += [name] * (self._count == before)
        if 0 < len(empty) < len(node):
            self.recording.note(f"no steps in {listed(empty)}")
            self._leave(node, [name for name in empty if not ITEM.fullmatch(name)])
        elif not empty and len(node) > 1:
            self.recording.has_boundaries = True

    def _leave(self, node: Mapping[str, Node], names: list[str]) -> None:
        self.recording.unused |= dict.fromkeys(keys_beside(node, node.keys() - names))

    def _array(self, array: np.ndarray, is_episode: bool) -> Iterator[Found]:
        last = array.shape[-1] - 1
        columns = {str(i): array[..., i] for i in range(last + 1) if last < MOST_COLUMNS}
        yield from self._take(columns, choose_keys(columns, self.keys, {}), is_episode)
        self._unnamed = self._unnamed or (
            f"it holds numbers of shape {array.shape}, with no names. Name the columns, from 0. "
            "If the last is the action and all others are observations, use "
            f"demos.fields.observations=0:{last} demos.fields.actions={last}."
        )

    def _take(self, node: Mapping[str, Node], chosen: Chosen, is_episode: bool) -> Iterator[Found]:
        if not chosen:
            return
        keys, recording = self.keys, self.recording
        tasks, chosen = self.tasks.read(node, chosen)
        if keys.fields.get("actions") is None and (further := further_actions(node, chosen)):
            chosen["actions"] = [*chosen.get("actions", []), *further]
            keys = replace(keys, fields=keys.fields | {"actions": chosen["actions"]})
            recording.findings["joined_actions"] = (
                f"The actions are {listed(chosen['actions'])}, side by side. To choose others, use "
                "demos.fields.actions=[KEY,...]."
            )
        if "observations" not in (fields := self._joining.aligned(read_fields(node, chosen, keys))):
            return
        self._joining.note_columns(fields, chosen, self.source.joints)
        used = {key for role in fields for key in chosen.get(role, ())}
        used |= {*self._joining.note_rate(node, "/".join(self._path)), tasks.name if tasks else ""}
        judgements = self.labels.read(node, self._parent, chosen)
        if not fields["observations"].is_ragged:
            judgements |= {
                r: Values(v.name, {(): v.flat}) for r, v in judgements.items() if v.is_ragged
            }
        unused = [*keys_beside(node, used | {values.name for values in judgements.values()})]
        if "actions" not in fields and unused:
            recording.note(f"no actions among {listed(unused)}")
        fields = with_cameras(fields, node, unused, keys)
        cameras = {"/".join(path) for path in fields["observations"].parts}
        dropped = [key for values in fields.values() for key in values.dropped]
        left = [key for key in unused if key not in cameras] + dropped + getattr(node, "blank", [])
        recording.unused |= dict.fromkeys(left)
        self._count += fields["observations"].shape[:1] != (0,)
        self._has_observations = True
        masks = tuple(self.labels.masks.get("".join(self._path[-1:]), ()))
        fields |= judgements | ({"tasks": tasks} if tasks else {})
        yield Found(fields, node, is_episode, masks)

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
            if "observations" not in fields:
                return False
            if layout != "steps" and leading_axes(fields):
                return self._are_joints(items, fields)
        return True

    def _are_joints(self, items: list[Node], one: Fields) -> bool:
        """An item's named vectors of one length look like an episode's columns. Many items tell."""
        observations, is_named = one["observations"], as_mapping(items[0]) is not None
        if not (is_named and observations.side_by_side and len(observations.shape) == 2):
            return False
        with suppress(Unreadable):
            fields = read_fields(*self._choose(_by_key(items[:MOST_JUDGED])), self.keys)
            return leading_axes(fields) == 1
        return False

    def _shapes(self, step: Node) -> dict[str, object] | None:
        with suppress(Unreadable, TypeError):
            fields = read_fields(*self._choose(step), self.keys)
            return {r: (v.shape, set(v.parts)) for r, v in fields.items() if r not in MARKS}
        return None


def _item(items: Node, index: int) -> str:
    return f"line {items.numbers[index]}" if isinstance(items, Lines) else f"item {index}"


def _by_key(steps: list[Node]) -> Lazy:
    names = dict.fromkeys(name for step in (steps[0], steps[-1]) for name in as_mapping(step) or ())
    entries = {name: partial(plucked, steps, name) for name in names}
    return Lazy("a list of steps", entries, lambda name: bool(as_mapping(plucked(steps[0], name))))


def _parts_of_a_log(node: Mapping[str, Node]) -> list[str]:
    """A recorder that names its pictures starts a new file of lines now and then."""
    parts = sorted(
        filter(PART.fullmatch, node if isinstance(node, Folder) else ()), key=natural_order
    )
    step = (
        as_mapping(log[0]) if len(parts) > 1 and isinstance(log := node[parts[0]], Lines) else None
    )
    return parts if step and any(isinstance(value, Picture) for value in step.values()) else []


def _by_place(steps: list[Node]) -> list[Node]:
    if not all(map(is_list, steps)) or len({len(step) for step in steps}) > 1:
        raise Unreadable("its steps are tuples of different sizes. Give them the same places.")
    return [list(place) for place in zip(*steps, strict=True)]


def _numbers_name_columns_within(node: Mapping[str, Node], keys: DemoKeys) -> bool:
    """Whether `0:4` means columns of each entry, as of each file in a folder, and not entries."""
    if not are_places(selector := keys.fields.get("observations")) or getattr(node, "faults", None):
        return False
    if isinstance(node, Folder):
        return set(node) != {str(each) for each in keys.fields.values() if each is not None}
    if not {":", ","} & set(str(selector)):
        return False
    some = [numbers(node[key]) for key in dict.fromkeys([*node][:2] + [*node][-1:])]
    shapes = {each.shape[1:] for each in some if isinstance(each, np.ndarray) and each.ndim}
    return len(shapes) <= 1 and shapes.isdisjoint({(), (1,)})


def _names_episodes(node: Mapping[str, Node], chosen: Chosen) -> bool:
    """Whether what looks like a field is a file such as state_action_0, with fields of its own."""
    first = chosen["observations"][0]
    if "actions" in chosen or not is_serial(first) or first not in node:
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
