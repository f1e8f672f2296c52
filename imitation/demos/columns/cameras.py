"""Which pictures are parts of the observations, as `demos.cameras` says."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from imitation.demos.columns.fields import Fields, listed
from imitation.demos.columns.names import Chosen
from imitation.demos.columns.values import Values
from imitation.demos.keys import DemoKeys
from imitation.demos.readers.pictures import is_camera, resized
from imitation.demos.readers.source import Node, Unreadable, shown

Parts = dict[tuple[str, ...], Any]
STATES = ("observations", "next_observations")


def with_cameras(
    fields: Fields, node: Mapping[str, Node], chosen: Chosen, keys: DemoKeys
) -> Fields:
    if keys.cameras is not None:
        fields = _with_chosen(fields, node, chosen, keys.cameras)
    if size := keys.image_size:
        for role in [role for role in fields if role in STATES]:
            smaller: Parts = {
                path: resized(each, size) for path, each in _cameras(fields[role]).items()
            }
            fields = fields | {role: replace(fields[role], parts={**fields[role].parts, **smaller})}
    return fields


def _with_chosen(fields: Fields, node: Mapping[str, Node], chosen: Chosen, wanted: Any) -> Fields:
    used = {key for found in chosen.values() for key in found}
    within, unused = _cameras(fields["observations"]), [key for key in node if key not in used]

    def beside(keys: Iterable[str]) -> Parts:
        return {(key,): entry for key in keys if is_camera(entry := node[key])}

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


def _cameras(values: Values) -> Parts:
    return {path: part for path, part in values.parts.items() if is_camera(part)}


def _is_named(path: tuple[str, ...], names: Iterable[str]) -> bool:
    """The end of a name will do, as `top` for LeRobot's `observation.images.top`."""
    whole = ".".join((".observation", *(path or ["image"]))).replace("/", ".")
    return any(whole.endswith("." + name.replace("/", ".")) for name in names)


def _joined(values: Values, cameras: Parts) -> Values:
    """Numbers that were one vector become the part `state`."""
    numbers = {path: part for path, part in values.parts.items() if not is_camera(part)}
    if not numbers and not cameras:
        raise Unreadable("its observations are only pictures. Choose some with demos.cameras.")
    if not cameras:
        return replace(values, parts=numbers)
    if numbers and (values.side_by_side or () in numbers):
        numbers = {("state",): replace(values, parts=numbers).by_step()}
    named = {path or ("image",): camera for path, camera in cameras.items()}
    return Values(values.name, numbers | named)
