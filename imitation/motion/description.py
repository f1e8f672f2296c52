"""A robot and its clips, for a person who checks them and for a controller that runs a policy."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from imitation.errors import one_line
from imitation.motion.measures import speed_of
from imitation.motion.setup import Setup

FORMAT_VERSION = 1
COLUMNS = ("stiffness", "damping", "action_range")


def clips_of(setup: Setup) -> list[dict[str, Any]]:
    at, rate = setup.layout, setup["rate"]
    return [
        {"name": each.name, "loops": each.loops, "seconds": len(each.states) / rate}
        | {"speed": speed_of(each.states, at, rate), "read_as": each.remark}
        for each in setup.references
    ]


def as_lines(setup: Setup) -> Iterator[str]:
    model, rate = one_line(setup.keys.model), setup["rate"]
    yield f"model     {model}: {len(setup.joints)} joints, {rate:g} steps a second"
    yield f"path      {one_line(setup.path)}"
    layouts = dict.fromkeys(clip.layout for clip in setup.clips)
    yield f"read as   {', '.join(setup.containers)}; {', '.join(layouts)}"
    for clip in clips_of(setup):
        yield f"clip      {one_line(clip['name'], 60)}: {clip['read_as']}, {clip['speed']:.2f} m/s"
    width, angles = max(map(len, setup.joints)), setup.states[:, setup.layout.angles]
    yield f"\n{'joint':<{width}}" + "".join(f"{name:>13}" for name in ("least", "most", *COLUMNS))
    rows = np.c_[angles.min(axis=0), angles.max(axis=0), *(setup[key] for key in COLUMNS)]
    rows = rows.round(9) + 0.0  # A joint at a limit of 0 would show as -1e-97, or as -0.
    for name, row in zip(setup.joints, rows, strict=True):
        yield f"{one_line(name):<{width}}" + "".join(f"{value:>13.3g}" for value in row)


def controller_of(setup: Setup) -> dict[str, Any]:
    """docs/motion.md says how to use it."""
    servos, at = setup.servos, setup.layout
    return {
        "format_version": FORMAT_VERSION,
        "joints": setup.joints,
        **{key: setup[key] for key in ("rate", *COLUMNS, "tracks")},
        "middle": setup.middle.tolist(),
        "torque_limits": _bounds(servos.torques),
        "target_limits": _bounds(servos.targets),
        "root": setup.model.body(setup.robot().root).name,
        "limbs": [setup.model.body(body).name for body in setup.robot().limbs],
        "state": {name: [part.start, part.stop] for name, part in at._asdict().items()},
        "clips": [
            {"name": each.name, "loops": each.loops, "states": each.states.tolist()}
            | {"targets": targets.tolist()}
            for each, targets in zip(setup.references, setup.targets, strict=True)
        ],
    }


def _bounds(rows: np.ndarray) -> list[list[float] | None]:
    """JSON has no infinity."""
    return [row.tolist() if np.isfinite(row).all() else None for row in rows]
