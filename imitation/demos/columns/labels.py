"""Finds what a file says of its episodes' worth: labels, weights, takeovers and masks."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from imitation.demos.columns.fields import Fields, entry_at
from imitation.demos.columns.names import Chosen, words_of
from imitation.demos.columns.values import Ragged, Values, as_mapping, numbers
from imitation.demos.episodes import Recording
from imitation.demos.keys import JUDGEMENTS, DemoKeys, Role
from imitation.demos.readers.source import Node, Unreadable, innermost, is_list

INFOS = ("info", "infos", "complementary_info")
FILLERS = {"is", "next", "episode", "info", "complementary"}


class Labels:
    def __init__(self, keys: DemoKeys) -> None:
        self.keys = keys
        self.found: set[Role] = set()
        """Those of `demos.fields` that some place has. The others' episodes have no label."""
        self.used: dict[str, Role] = {}
        self.masks: dict[str, list[str]] = {}
        """For the name of each episode's group: the masks that list it."""
        self._parent: Mapping[str, Node] = {}
        self._named_in_parent = cache(partial(_named, self._parent))

    def read(self, node: Mapping[str, Node], parent: Mapping[str, Node], chosen: Chosen) -> Fields:
        """An episode's label may also stand beside the entry that holds its steps."""
        if parent is not self._parent:  # It may have a key for each of many episodes.
            self._parent, self._named_in_parent = parent, cache(partial(_named, parent))
        fields: Fields = {}
        taken = {key for found in chosen.values() for key in found}
        for role in JUDGEMENTS:
            field: Role = "quality" if role == "weights" else role
            given = self.keys.fields.get(field)
            if len(named := chosen.get(field, [])) > 1:
                raise Unreadable(f"demos.fields.{field}={given} is several keys. Give one.")
            for place in (node, parent):
                if given is not None:
                    beside = [given] if isinstance(given, str) and given in place else []
                    found = [k for k in named or beside if _role_of(k, field) == role]
                else:
                    usual = _named(node, role) if place is node else self._named_in_parent(role)
                    found = [key for key in usual if key not in taken]
                values = _values(place, found[0]) if found else None
                if values and (place is node or values.shape in ((), (1,))):
                    fields[role] = values
                    self.found.add(field)
                    self.used[values.name] = role
                    break
        return fields

    def note_masks(self, node: Mapping[str, Node]) -> None:
        """As robomimic writes them: mask/KEY lists names of the groups under data."""
        if "mask" in node and "data" in node and (masks := as_mapping(node["mask"])):
            self.masks = {}
            for key in masks:
                for name in np.ravel(_text(masks[key])).tolist():
                    self.masks.setdefault(name, []).append(key)

    def finish(self, recording: Recording) -> None:
        """What could not be read of some episodes is read of none."""
        unread = [role for role in JUDGEMENTS if f"unread_{role}" in recording.findings]
        for role in unread:
            blank: dict[str, Any] = {"weight": 1.0} if role == "weights" else {role: None}
            recording.episodes = [replace(each, **blank) for each in recording.episodes]
            recording.notes = {n: None for n in recording.notes if not n.startswith(f"{role}: ")}
        read = {key for key, role in self.used.items() if role not in unread}
        recording.unused = {key: None for key in recording.unused if key not in read}
        for field in JUDGEMENTS.keys() - self.found:
            if (given := self.keys.fields.get(field)) not in (None, [], ()):
                raise Unreadable(
                    f"demos.fields.{field}={given} is no key of numbers or words beside the "
                    "observations. Change it. Without it, `imitate check` lists the unused keys."
                )


def _role_of(key: str, field: Role) -> Role:
    return "weights" if field == "quality" and "weight" in key.lower() else field


def _named(node: Mapping[str, Node], role: Role) -> list[str]:
    """In order of preference."""
    paths = {key: key for key in node}
    for info in [key for key in INFOS if key in node]:
        paths |= {f"{info}/{key}": key for key in as_mapping(innermost(node[info])) or ()}
    spelt = {path: words_of(key) for path, key in paths.items()}
    found = []
    for name in JUDGEMENTS[role]:
        for path, words in spelt.items():
            plain = [word for word in words if word not in FILLERS]
            if {"_".join(words), "_".join(plain)} & {name, f"{name}s"}:
                found.append(path)
    return found


def _values(node: Mapping[str, Node], key: str) -> Values | None:
    entry = entry_at(node, key)
    with suppress(Unreadable, ValueError):
        values = numbers(entry)
        return Values(key, {(): _text(entry) if values is None else values})
    return None


def _text(entry: Node) -> Ragged:
    if is_list(entry):
        items = [np.asarray(_text(item)) for item in entry]
        return np.array(items) if len({item.shape for item in items}) < 2 else items
    if isinstance(entry, np.ndarray):
        return _text(entry.tolist())
    if not isinstance(entry, str | bytes | int | float | np.generic | None):
        raise ValueError(entry)
    return np.array(entry.decode(errors="replace") if isinstance(entry, bytes) else str(entry))
