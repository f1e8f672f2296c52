"""Reads the columns that play a role out of one mapping, by the user's choice or by their names."""

import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from itertools import islice

import numpy as np

from imitation.data.nested import natural_order
from imitation.demos.columns.names import FLAGS, VECTORS, Chosen, is_numbered, match_roles, ordered
from imitation.demos.columns.values import Values, as_mapping, innermost, is_list, parts_of, plucked
from imitation.demos.keys import DemoKeys, Role, Selector
from imitation.demos.readers.source import Node, Sheet, Unreadable, shown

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
    if not (states := chosen.get("observations")):
        return {}
    is_pair = len(states) == 2 and "observations" not in given and "next_observations" not in chosen
    if is_pair and is_numbered(states[0]) and np.ndim(_first_rows(node[states[0]])) > 1:
        chosen |= {"observations": states[:1], "next_observations": states[1:]}  # obs0 and obs1.
    for role in [role for role, found in selected.items() if found is None]:
        override = f"demos.fields.{role}={given[role]}"
        raise Unreadable(f"{override} is not among {listed(node)}. Change it.")
    return {role: found for role, found in chosen.items() if found}


def read_fields(node: Mapping[str, Node], chosen: Chosen, keys: DemoKeys) -> Fields:
    fields: Fields = {}
    for role, names in chosen.items():
        entries = {name: _entry(node, name) for name in names}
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


def leading_axes(fields: Fields) -> int:
    """0 if the fields are one step, 1 for time, and 2 for time with episodes or envs."""
    observations, lengths = fields["observations"], fields.get("lengths")
    if isinstance(observations.first, list):
        return 2
    shape, dtype = observations.shape, observations.first.dtype
    if lengths and len(shape) > 2 and lengths.shape[:1] == shape[:1] and not lengths.is_ragged:
        return 2 if np.max(lengths.first, initial=0) <= shape[1] else 1
    scalars: tuple[Role, ...] = ("rewards", *FLAGS, "continues", "starts")
    by_scalars = [_shared(fields[role].shape, shape) for role in scalars if role in fields]
    actions, rewards = fields.get("actions"), fields.get("rewards")
    if actions is None:
        own_axes = 3 if dtype == np.uint8 and len(shape) > 2 else 1  # An image, or a vector.
        return max(by_scalars, default=min(2, max(0, len(shape) - own_axes)))
    may_be_scalar = dtype.kind in "iu" and dtype != np.uint8
    by_actions = _shared(actions.shape, shape if may_be_scalar else shape[:-1])
    if rewards is None:
        return max([by_actions, *by_scalars])
    if "next_observations" in fields:  # A step may hold the next n rewards.
        by_scalars[0] = min(by_scalars[0], _shared(rewards.shape, actions.shape))
    # A vector of actions may happen to be as long as an axis of the observation.
    by_actions -= by_actions == len(actions.shape)
    # Actions and rewards that agree show time even if the observations have rows missing or spare.
    agree = rewards.shape[:1] == actions.shape[:1] > (1,) and len(shape) > 1
    return max(int(agree), by_actions, *by_scalars)


def listed(keys: Iterable[str]) -> str:
    names = [shown(name, 24) for name in islice(keys, 9)]
    return ", ".join(names[:8] + ["..."] * len(names[8:])) or "nothing"


def _shared(shape: tuple[int, ...], observed: tuple[int, ...]) -> int:
    """How many leading axes a field has in common with the observations, which may have T + 1."""
    fits = [theirs - own in (0, 1) for own, theirs in zip(shape[:2], observed, strict=False)]
    count = [*fits, False].index(False)
    while count and shape[count - 1] == 1 and (observed[count - 1] == 1 or count == len(observed)):
        count -= 1
    return count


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


def _entry(node: Node, name: str) -> Node:
    if name in (as_mapping(innermost(node)) or ()):
        return plucked(node, name)
    parent, _, rest = name.partition("/")
    return _entry(plucked(node, parent), rest)


def _values(role: Role, entries: dict[str, Node], explicit: bool, node: Node) -> Values | None:
    (first, *others), entry = map(shown, entries), next(iter(entries.values()))
    label = f"{first} to {others[-1]}" if others else first
    if role == "episode_ids" and _is_text(entry):
        spelt = {name: " ".join(name.split()) for name in set(entry)}  # Any blank is a space.
        ranks = {name: i for i, name in enumerate(sorted({*spelt.values()}, key=natural_order))}
        return Values(label, {(): np.array([ranks[spelt[name]] for name in entry])})
    for name in entries if role in ESSENTIAL and isinstance(node, Sheet) else ():
        if fault := node.faults.get(name):
            fix = f"Mend it, or set demos.decimal or demos.fields.{role}."
            raise Unreadable(f"{fault} in {shown(name)}. {fix}")
    if not (parts := dict(parts_of(entries if others else entry, strict=role in ESSENTIAL))):
        return None
    if not others:  # A lone obs_0 is a vector of one number.
        is_numbered_column = isinstance(node, Sheet) and is_numbered(first)
        return Values(label, parts, is_numbered_column and role in VECTORS)
    flat = all(isinstance(part, np.ndarray) and part.ndim <= 1 for part in parts.values())
    if explicit or flat or all(map(is_numbered, entries)):
        return Values(label, parts, side_by_side=True)
    prefix = re.compile(r"^[A-Za-z]+[._/]")
    return Values(label, {(prefix.sub("", path[0]), *path[1:]): p for path, p in parts.items()})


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
