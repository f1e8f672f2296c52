"""Finds the fields among a mapping's keys, an array's columns or a tuple's places."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase

import numpy as np

from imitation.data.nested import natural_order
from imitation.demos.keys import Demos, Role, Selector
from imitation.demos.layouts.names import HAVE_PARTS, in_column_order, is_numbered, match_roles
from imitation.demos.layouts.values import (
    Values,
    as_mapping,
    innermost,
    is_list,
    parts_of,
    plucked,
)
from imitation.demos.readers.source import Node, Table, Unreadable, shown

Fields = dict[Role, Values]
Chosen = dict[Role, list[str]]
ESSENTIAL = (*HAVE_PARTS, "rewards", "terminations", "truncations", "dones")


def choose_keys(node: Mapping[str, Node], keys: Demos, guesses: Chosen | None = None) -> Chosen:
    """The user's choices, and what the names suggest for the rest. Empty without observations."""
    given = {role: each for role, each in keys.fields.items() if each is not None}
    selected = {role: _selected(node, each) for role, each in given.items()}
    taken = {key for found in selected.values() for key in found or ()}
    if guesses is None:
        guesses = match_roles(tuple(key for key in node if key not in taken))
    chosen = {role: found for role, found in guesses.items() if not taken & {*found}} | selected
    if not (states := chosen.get("observations")):
        return {}
    is_pair = len(states) == 2 and "observations" not in given and "next_observations" not in chosen
    if is_pair and is_numbered(states[0]) and _is_wide(node[states[0]]):  # obs0 and obs1.
        chosen |= {"observations": states[:1], "next_observations": states[1:]}
    for role in [role for role, found in selected.items() if found is None]:
        raise Unreadable(
            f"demos.fields.{role}={given[role]} is not among {listed(node)}. Change it."
        )
    return {role: found for role, found in chosen.items() if found}


def read_fields(node: Mapping[str, Node], chosen: Chosen, keys: Demos) -> Fields:
    fields: Fields = {}
    for role, names in chosen.items():
        explicit = keys.fields.get(role) is not None
        entries = {name: _entry(node, name) for name in names}
        if len(names) == 1 and isinstance(table := entries[names[0]], Table):
            fields = _from_own_table(table, role) | fields
        elif (values := _values(role, entries, explicit, node)) is not None:
            fields[role] = values
        elif role in ESSENTIAL and any(innermost(each) is not None for each in entries.values()):
            raise Unreadable(
                f"{shown(names[0])} does not hold numbers. Save it as numbers, or choose another "
                f"key with demos.fields.{role}=KEY."
            )
    return fields


def listed(node: Mapping[str, Node]) -> str:
    names = [shown(key, 24) for key in list(node)[:8]]
    return ", ".join(names + ["..."] * (len(node) > len(names))) or "nothing"


def _is_wide(entry: Node) -> bool:
    return np.ndim(entry[:1] if is_list(entry) else entry) > 1


def _selected(node: Mapping[str, Node], selector: Selector) -> list[str] | None:
    """None if some part of it is not there."""
    found: list[str] = []
    for item in map(str, [selector] if isinstance(selector, int | str) else selector):
        if not (matches := _matches(node, item)):
            return None
        found += matches
    return found


def _matches(node: Mapping[str, Node], item: str) -> list[str]:
    names = list(node)
    if item in node:
        return [item]
    if span := re.fullmatch(r"(-?\d+)?:(-?\d+)?", item):
        start, stop = (int(bound) if bound else None for bound in span.groups())
        return names[start:stop]
    if re.fullmatch(r"-?\d+", item):
        return [names[int(item)]] if -len(names) <= int(item) < len(names) else []
    if matches := [name for name in names if fnmatchcase(name.lower(), item.lower())]:
        return in_column_order(matches)
    parent, _, rest = item.partition("/")
    inner = as_mapping(innermost(node[parent])) if rest and parent in node else None
    return [f"{parent}/{name}" for name in _matches(inner, rest)] if inner else []


def _entry(node: Node, name: str) -> Node:
    if name in as_mapping(innermost(node)):  # type: ignore[operator]
        return plucked(node, name)
    parent, _, rest = name.partition("/")
    return _entry(plucked(node, parent), rest)


def _values(
    role: Role, entries: dict[str, Node], explicit: bool, node: Mapping[str, Node]
) -> Values | None:
    first, *others = map(shown, entries)
    label = f"{first} to {others[-1]}" if others else first
    if role == "episode_ids" and _is_text(labels := next(iter(entries.values()))):
        return Values(label, {(): _ranked(list(labels))})
    for name in entries if role in ESSENTIAL else ():
        if isinstance(node, Table) and name in node.first_text:
            line, cell = node.first_text[name]
            raise Unreadable(
                f"line {line} has {shown(cell)!r} for a number in {shown(name)}. Mend it, or set "
                f"demos.decimal or demos.fields.{role}."
            )
    parts = dict(parts_of(entries if others else next(iter(entries.values()))))
    columns = (
        explicit
        or all(map(is_numbered, entries))
        or all(isinstance(p, np.ndarray) and p.ndim <= 1 for p in parts.values())
    )
    if len(entries) > 1 and not columns:
        prefix = re.compile(r"^[A-Za-z]+[._/]")
        parts = {(prefix.sub("", path[0]), *path[1:]): part for path, part in parts.items()}
    lone_column = role in HAVE_PARTS and isinstance(node, Table) and is_numbered(first)
    return Values(label, parts, lone_column or bool(others and columns)) if parts else None


def _is_text(entry: Node) -> bool:
    if isinstance(entry, np.ndarray):
        return entry.dtype.kind == "U" and entry.ndim == 1
    return is_list(entry) and all(isinstance(item, str) for item in entry)


def _ranked(labels: list[str]) -> np.ndarray:
    ranks = {label: rank for rank, label in enumerate(sorted(set(labels), key=natural_order))}
    return np.array([ranks[label] for label in labels])


def _from_own_table(table: Table, role: Role) -> Fields:
    """A field's own file has its columns, and perhaps an episode's number beside them."""
    chosen = match_roles(tuple(table))
    marks: Chosen = {
        r: chosen[r] for r in ("episode_ids", "step_numbers") if r in chosen and r != role
    }
    used = {"index", "Unnamed: 0", *(key for found in marks.values() for key in found)}
    own = chosen.get(role) or in_column_order([key for key in table if key not in used])
    return read_fields(table, marks | {role: own}, Demos()) if own else {}
