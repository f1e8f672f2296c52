"""Reads the columns that play a role out of one mapping, by the user's choice or by their names."""

import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from itertools import chain

import numpy as np

from imitation.data.nested import natural_order
from imitation.demos.columns.names import (
    FLAGS,
    RATES,
    VECTORS,
    Chosen,
    is_numbered,
    match_roles,
    ordered,
)
from imitation.demos.columns.values import Values, as_mapping, numbers, parts_of, plucked
from imitation.demos.keys import JUDGEMENTS, DemoKeys, Role, Selector
from imitation.demos.readers.pictures import Picture, is_camera, picture_file
from imitation.demos.readers.source import (
    Folder,
    Node,
    Sheet,
    Unreadable,
    innermost,
    is_list,
    shown,
)

Fields = dict[Role, Values]
ESSENTIAL = (*VECTORS, "rewards", *FLAGS)


def choose_keys(node: Mapping[str, Node], keys: DemoKeys, guesses: Chosen | None = None) -> Chosen:
    """The user's choices, and what the names suggest for the rest. Empty without observations."""
    given = {role: each for role, each in keys.fields.items() if each is not None}
    selected = {role: _selected(node, each) for role, each in given.items()}
    taken = {key for found in selected.values() for key in found or ()}
    if guesses is None:
        guesses = match_roles(tuple(key for key in node if key not in taken))
    chosen = {role: found for role, found in guesses.items() if not taken & {*found}} | selected
    if "observations" not in chosen and keys.columns:
        chosen["observations"] = _the_rest(node, chosen.values(), len(keys.columns))
    if not (states := chosen.get("observations")):
        return {}
    is_pair = len(states) == 2 and "observations" not in given and "next_observations" not in chosen
    if is_pair and is_numbered(states[0]) and np.ndim(_first_rows(node[states[0]])) > 1:
        chosen |= {"observations": states[:1], "next_observations": states[1:]}  # obs0 and obs1.
    for role in [
        role for role, found in selected.items() if found is None and role not in JUDGEMENTS
    ]:
        override = f"demos.fields.{role}={given[role]}"
        raise Unreadable(f"{override} is not among {listed(node)}. Change it.")
    return {role: found for role, found in chosen.items() if found}


def _the_rest(node: Mapping[str, Node], taken: Iterable[list[str] | None], count: int) -> list[str]:
    """Columns that have no role are what `demos.columns` means, if they are as many."""
    rest = [key for key in node if key not in {*RATES, *chain(*filter(None, taken))}]
    if isinstance(node, Folder) or len(rest) != count:
        return []
    return rest if all(getattr(numbers(node[key]), "ndim", 0) == 1 for key in rest) else []


def read_fields(node: Mapping[str, Node], chosen: Chosen, keys: DemoKeys) -> Fields:
    fields: Fields = {}
    for role, names in [each for each in chosen.items() if each[0] not in ("tasks", *JUDGEMENTS)]:
        entries = {name: entry_at(node, name) for name in names}
        if len(names) == 1 and isinstance(sheet := entries[names[0]], Sheet):
            fields = _from_own_file(sheet, role) | fields
        elif values := _values(role, entries, keys.fields.get(role) is not None, node):
            fields[role] = values
        elif role in ESSENTIAL and any(innermost(each) is not None for each in entries.values()):
            raise Unreadable(
                f"{shown(names[0])} does not hold numbers. Save it as numbers, or choose another "
                f"key with demos.fields.{role}=KEY."
            )
    return fields


def listed(keys: Iterable[str]) -> str:
    return shown(", ".join(keys), 160) or "nothing"


def _first_rows(entry: Node) -> Node:
    return entry[:1] if is_list(entry) else entry


def _selected(node: Mapping[str, Node], selector: Selector) -> list[str] | None:
    """None if some part of it is not there."""
    items = [selector] if isinstance(selector, int | str) else selector
    found = [_matches(node, str(item)) for item in items]
    return [key for matches in found for key in matches] if all(found) else None


def _matches(node: Mapping[str, Node], item: str) -> list[str]:
    if item in node:
        return [item]
    names = list(node)
    if span := re.fullmatch(r"(-?\d+)?:(-?\d+)?", item):
        return names[slice(*(int(bound) if bound else None for bound in span.groups()))]
    if re.fullmatch(r"-?\d+", item):
        return [names[int(item)]] if -len(names) <= int(item) < len(names) else []
    if matches := [name for name in names if fnmatchcase(name.lower(), item.lower())]:
        return ordered(matches)
    parent, _, rest = item.partition("/")
    inner = as_mapping(innermost(node[parent])) if rest and parent in node else None
    return [f"{parent}/{name}" for name in _matches(inner, rest)] if inner else []


def entry_at(node: Node, name: str) -> Node:
    if name in (as_mapping(innermost(node)) or ()):
        return plucked(node, name)
    parent, _, rest = name.partition("/")
    return entry_at(plucked(node, parent), rest)


def _values(role: Role, entries: dict[str, Node], explicit: bool, node: Node) -> Values | None:
    (first, *others), entry = map(shown, entries), next(iter(entries.values()))
    label = f"{first} to {others[-1]}" if others else first
    if role == "episode_ids" and _is_text(entry):
        spelt = {name: " ".join(name.split()) for name in set(entry)}  # Any blank is a space.
        ranks = {name: i for i, name in enumerate(sorted({*spelt.values()}, key=natural_order))}
        return Values(label, {(): np.array([ranks[spelt[name]] for name in entry])})
    for name, each in entries.items() if role in ESSENTIAL else ():
        if isinstance(picture := innermost(each), Picture):
            picture_file(picture)
        elif isinstance(node, Sheet) and (fault := node.faults.get(name)):
            fix = f"Mend it, or set demos.decimal or demos.fields.{role}."
            raise Unreadable(f"{fault} in {shown(name)}. {fix}")
    left: list[str] = []
    if not (parts := dict(parts_of(entries if others else entry, role in ESSENTIAL, left=left))):
        return None
    if not others:  # A lone obs_0 is a vector of one number.
        is_vector = isinstance(node, Sheet) and is_numbered(first) and role in VECTORS
        is_vector &= not is_camera(parts.get(()))
        return Values(label, parts, is_vector, tuple(f"{first}/{key}" for key in left))
    flat = all(isinstance(part, np.ndarray) and part.ndim <= 1 for part in parts.values())
    if explicit or flat or all(map(is_numbered, entries)):
        return Values(label, parts, True, tuple(left))
    prefix = re.compile(r"^[A-Za-z]+[._/]")
    parts = {(prefix.sub("", path[0]), *path[1:]): part for path, part in parts.items()}
    return Values(label, parts, False, tuple(left))


def _is_text(entry: Node) -> bool:
    if isinstance(entry, np.ndarray):
        return entry.dtype.kind == "U" and entry.ndim == 1
    return is_list(entry) and all(isinstance(item, str) for item in entry)


def _from_own_file(sheet: Sheet, role: Role) -> Fields:
    """A field's own file has its columns, and perhaps an episode's number beside them."""
    chosen = match_roles(tuple(sheet))
    marks: Chosen = {r: k for r, k in chosen.items() if r in ("episode_ids", "step_numbers")}
    used = {"index", "Unnamed: 0", *(key for found in marks.values() for key in found)}
    own = chosen.get(role) or ordered([key for key in sheet if key not in used])
    return read_fields(sheet, {**marks, role: own}, DemoKeys()) if own else {}
