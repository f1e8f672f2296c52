"""The keys that a reading leaves out, and those to offer when it finds no observations."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from itertools import chain, islice

from imitation.demos.columns.names import is_serial
from imitation.demos.columns.values import as_mapping, numbers
from imitation.demos.readers.lerobot import Table
from imitation.demos.readers.source import Folder, Lazy, Node, innermost, is_list

DEEPEST = 6  # Links can lead round in a circle.
MOST_OPENED = 12


def keys_beside(node: Mapping[str, Node], used: Collection[str], above: str = "") -> Iterator[str]:
    """The paths that are not in `used`, nor below one that is. It reads no array for them."""
    for key in [key for key in node if above + key not in used]:
        is_entered = any(each.startswith(f"{above}{key}/") for each in used)
        is_cheap = not isinstance(node, Lazy) or node.is_group(key)
        may_open = is_entered or (is_cheap and above.count("/") < DEEPEST)
        if is_entered and isinstance(node, Table) and (joints := node.joints(key)):
            yield from (name for name in joints if name not in used)
        elif may_open and (inner := as_mapping(innermost(node[key]))):
            yield from keys_beside(inner, used, f"{above}{key}/")
        else:
            yield above + key


def offered_keys(node: Node, in_steps: bool = False) -> list[str]:
    """Those that hold rows of numbers or pictures, as `demos.fields` takes them."""
    entries, in_steps = as_mapping(innermost(node)) or {}, in_steps or is_list(node)
    plain, groups = [], {}
    for name in islice(entries, MOST_OPENED if isinstance(entries, Folder) else 10 * MOST_OPENED):
        if as_mapping(innermost(entry := entries[name])) is not None:
            groups[name] = offered_keys(entry, in_steps)
        elif (values := numbers(entry)) is not None and (
            in_steps or getattr(values, "shape", None) != ()
        ):
            plain.append(name)
    counts = Counter(chain(*groups.values()))
    are_episodes = isinstance(entries, Folder) or all(map(is_serial, groups))
    is_wrapper = not plain and sum(map(bool, groups.values())) == 1
    paths = [
        key if is_wrapper or (are_episodes and counts[key] > 1) else f"{name}/{key}"
        for name, keys in groups.items()
        for key in keys
    ]
    return [*dict.fromkeys(plain + paths)]
