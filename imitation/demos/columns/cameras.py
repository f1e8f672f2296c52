"""Which pictures are parts of the observations, as `demos.cameras` says."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from imitation.data.resizing import at_most, sides_of
from imitation.demos.columns.fields import Fields, entry_at, listed
from imitation.demos.columns.values import Values, numbers
from imitation.demos.keys import DemoKeys, Role
from imitation.demos.readers.pictures import Picture, is_camera, picture_file, resized
from imitation.demos.readers.source import Node, Unreadable, innermost, shown

Parts = dict[tuple[str, ...], Any]
STATES: tuple[Role, ...] = ("observations", "next_observations")


def with_cameras(
    fields: Fields, node: Mapping[str, Node], unused: Sequence[str], keys: DemoKeys
) -> Fields:
    if keys.cameras is not None:
        fields = _with_chosen(fields, node, unused, keys.cameras)
    for role in [role for role in fields if role in STATES]:
        smaller: Parts = {
            path: resized(each, size)
            for path, each in _cameras(fields[role]).items()
            if (size := _new_size(sides_of(each.shape[1:]), keys))
        }
        fields = fields | {role: replace(fields[role], parts={**fields[role].parts, **smaller})}
    return fields


def _new_size(sides: tuple[int, int], keys: DemoKeys) -> tuple[int, int] | None:
    is_large = keys.most_pixels and sides[0] * sides[1] > keys.most_pixels
    return keys.image_size or (at_most(sides, keys.most_pixels or 0) if is_large else None)


def _with_chosen(
    fields: Fields, node: Mapping[str, Node], unused: Sequence[str], wanted: Any
) -> Fields:
    within = _cameras(fields["observations"])

    def beside(keys: Iterable[str]) -> Parts:
        found = {tuple(key.split("/")): _as_camera(entry_at(node, key)) for key in keys}
        return {path: camera for path, camera in found.items() if is_camera(camera)}

    if isinstance(wanted, bool):
        paths, added = [*within] * wanted, beside(unused if wanted and not within else ())
    else:
        names = [wanted] if isinstance(wanted, str) else wanted
        paths = [path for path in within if _is_named(path, names)]
        added = beside(key for key in unused if _is_named((key,), names))
        for name in names:
            if not any(_is_named(path, [name]) for path in [*paths, *added]):
                known = listed(".".join(path) or "image" for path in within | beside(unused))
                raise Unreadable(
                    f"demos.cameras names {shown(name)}, and it has {known}. Change it."
                )
    fields = fields.copy()
    if added:
        fields.pop("next_observations", None)  # They lack these cameras, so the next rows serve.
    for role in [role for role in fields if role in STATES]:
        own = {path: each for path, each in _cameras(fields[role]).items() if path in paths}
        fields[role] = _joined(fields[role], own | added)
    return fields


def _as_camera(entry: Node) -> Node:
    """A list of steps has its frames, or their files' names, one by one."""
    if isinstance(first := innermost(entry), Picture):
        picture_file(first)
    return numbers(entry) if isinstance(first, Picture) or getattr(first, "ndim", 0) > 2 else None


def _cameras(values: Values) -> Parts:
    return {path: part for path, part in values.parts.items() if is_camera(part)}


def _is_named(path: tuple[str, ...], names: Iterable[str]) -> bool:
    """The end of a name will do, as `top` for LeRobot's `observation.images.top`."""
    whole = ".".join((".observation", *(path or ["image"]))).replace("/", ".")
    return any(whole.endswith("." + name.replace("/", ".")) for name in names)


def _joined(values: Values, cameras: Parts) -> Values:
    """Numbers that were one vector become the part `state`."""
    plain = {path: part for path, part in values.parts.items() if not is_camera(part)}
    if not plain and not cameras:
        raise Unreadable("its observations are only pictures. Choose some with demos.cameras.")
    above = "" if " to " in values.name else f"{values.name}/"
    others = [above + "/".join(path) for path in _cameras(values) if path not in cameras]
    values = replace(values, dropped=(*values.dropped, *others))
    if not cameras:
        return replace(values, parts=plain)
    if plain and (values.side_by_side or () in plain):
        plain = {("state",): replace(values, parts=plain).by_step()}
    named = {path or ("image",): camera for path, camera in cameras.items()}
    return replace(values, parts=plain | named, side_by_side=False)
