"""Motion clips, from the layouts in which people save them. Speeds only ever tell the rate."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from imitation.data.nested import natural_order
from imitation.demos.columns.names import RATES
from imitation.demos.keys import DemoKeys
from imitation.demos.readers.cells import NUMBER
from imitation.demos.readers.paths import folder_of, read_path
from imitation.demos.readers.source import (
    Folder,
    Node,
    Sheet,
    Source,
    Unreadable,
    blaming,
    interpreting,
    shown,
)
from imitation.motion.keys import RotationForm

ANGLES = ("dof_positions", "dof_pos", "joint_pos")
SPEEDS = ("dof_velocities", "dof_vel", "joint_vel")
NAMES = ("dof_names", "joint_names", "JointOrder")
ROOTS: dict[tuple[str, str], RotationForm] = {
    ("root_pos", "root_rot"): "xyzw",  # GMR
    ("body_positions", "body_rotations"): "wxyz",  # Isaac Lab
    ("body_pos_w", "body_quat_w"): "wxyz",  # BeyondMimic
}
TIME = re.compile(r"(t|time|timestamp|seconds)(\W.*|_s)?", re.IGNORECASE)
COUNTER = re.compile(r"frame|index|step|Unnamed: 0", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Clip:
    name: str
    take: int | None = None
    """Where its file holds several."""
    layout: str
    columns: np.ndarray
    """One row a frame. Without `names` they may begin with the root, and end with anything."""
    names: Sequence[str] = ()
    root: np.ndarray | None = None
    """Its position and then its rotation, as (frames, bodies, numbers), where the file has one."""
    bodies: Sequence[str] = ()
    rotation: RotationForm | None = None
    """As this layout usually has it."""
    fps: float | None = None
    times: np.ndarray | None = None
    """Of each frame, in seconds, where the file has them."""
    loops: bool | None = None

    @property
    def title(self) -> str:
        return self.name if self.take is None else f"{self.name}, take {self.take}"


def read_clips(path: Path, keys: DemoKeys) -> tuple[list[Clip], list[str]]:
    """And the kinds of file that held them."""
    with Source(keys) as source, blaming(str(path)), interpreting():
        source.folder = folder_of(path)
        clips = [*_clips_in(read_path(path, source), path.name)]
        if not clips:
            raise Unreadable("it holds no motion clip. Point demos.path at one.")
        return clips, [*source.containers]


def _clips_in(node: Node, name: str) -> Iterator[Clip]:
    if isinstance(node, Folder):
        for entry in sorted(node, key=natural_order):
            with blaming(f"{node.where}/{entry}"), interpreting():
                yield from _clips_in(node[entry], entry)
        return
    clip = _clip(node, name)
    ends = [0, len(clip.columns)]
    if isinstance(node, Mapping) and "split_points" in node:
        ends = sorted({*ends, *np.clip(node["split_points"], 0, ends[1]).astype(int).tolist()})
    for number, (start, stop) in enumerate(pairwise(ends)):
        root, times = (None if x is None else x[start:stop] for x in (clip.root, clip.times))
        take = number if ends[2:] else None
        yield replace(clip, take=take, columns=clip.columns[start:stop], root=root, times=times)


def _clip(node: Node, name: str) -> Clip:
    if not isinstance(node, Mapping):
        is_counted = len(rows := _table(node)) > 2 and (np.diff(rows[:, 0]) == 1).all()
        return Clip(name=name, layout="a table of frames", columns=rows[:, int(is_counted) :])
    fps = next((float(np.ravel(node[key])[0]) for key in RATES if key in node), None)
    fps = fps or (1 / float(np.ravel(node["dt"])[0]) if "dt" in node else None)
    names = _texts(node, NAMES)
    if "Frames" in node:
        if "FrameDuration" not in node:
            raise Unreadable(
                "it is a DeepMimic clip, whose joints are quaternions. Retarget it to the robot."
            )
        mode, frames = str(node.get("LoopMode", "")).lower(), _table(node["Frames"])
        return Clip(
            name=name,
            layout="AMP",
            columns=frames,
            rotation="xyzw" if is_quaternion(frames[:, 3:7]) else "euler",
            fps=1 / float(node["FrameDuration"]),
            loops=mode == "wrap" if mode else None,
        )
    if "frames" in node:
        loops = bool(node["loop_mode"]) if "loop_mode" in node else None
        frames = _table(node["frames"])
        return Clip(
            name=name, layout="MimicKit", columns=frames, rotation="rotvec", fps=fps, loops=loops
        )
    if "qpos" in node:
        return _of_positions(node, name, names, fps)
    if key := next((key for key in ANGLES if key in node), None):
        angles, speeds = _table(node[key]), next((node[k] for k in SPEEDS if k in node), None)
        clip = Clip(name=name, layout="joints and bodies", columns=angles, names=names)
        for (position, rotation), form in ROOTS.items():
            if position in node and rotation in node:
                root = _root(np.asarray(node[position]), np.asarray(node[rotation]), len(angles))
                clip = replace(clip, root=root, rotation=form, bodies=_texts(node, ["body_names"]))
        return replace(clip, fps=fps or _rate(angles, speeds))
    if named := [key for key in node if key.startswith("q_")]:
        angles = _table(np.column_stack([node[key] for key in named]))
        has_speeds = all(f"d{key}" in node for key in named)
        speeds = np.column_stack([node[f"d{key}"] for key in named]) if has_speeds else None
        names, fps = [key.removeprefix("q_") for key in named], fps or _rate(angles, speeds)
        clip = Clip(name=name, layout="an array a joint", columns=angles, names=names, fps=fps)
        return _timed(clip, node)
    if isinstance(node, Sheet):
        return _of_sheet(node, name, fps)
    raise Unreadable(
        f"it has no motion among {shown(', '.join(node), 160)}. Save the joints' angles as "
        "dof_pos, with root_pos, root_rot and fps."
    )


def _of_positions(node: Mapping[str, Node], name: str, names: list[str], fps: float | None) -> Clip:
    """MuJoCo's own qpos, as LocoMuJoCo saves it."""
    qpos = _table(node["qpos"])
    is_free = is_quaternion(qpos[:, 3:7])
    speeds = np.asarray(node["qvel"])[:, 6 * is_free :] if "qvel" in node else None
    clip = Clip(name=name, layout="qpos", columns=qpos[:, 7 * is_free :], names=names)
    if is_free:
        clip = replace(
            clip, root=qpos[:, None, :7], rotation="wxyz", names=names[7 - qpos.shape[1] :]
        )
    return replace(clip, fps=fps or _rate(clip.columns, speeds))


def _of_sheet(sheet: Sheet, name: str, fps: float | None) -> Clip:
    remarks = [key for key in sheet.faults if not any(map(NUMBER.fullmatch, sheet[key]))]
    for key in (key for key in sheet.faults if key not in remarks):
        raise Unreadable(f"{sheet.faults[key]} in {shown(key)}. Mend it, or set demos.decimal.")
    names = [
        k
        for k in sheet
        if not (TIME.fullmatch(k) or COUNTER.fullmatch(k) or k in (*RATES, *remarks))
    ]
    columns = _table(np.column_stack([sheet[key] for key in names]))
    clip = Clip(name=name, layout="named columns", columns=columns, names=names, fps=fps)
    return _timed(clip, sheet)


def _root(positions: np.ndarray, rotations: np.ndarray, frames: int) -> np.ndarray:
    fits = positions.shape[:-1] == rotations.shape[:-1] and len(positions) == frames
    if not (fits and positions.shape[-1] == 3 and rotations.shape[-1] in (3, 4)):
        raise Unreadable(
            f"its root's positions and rotations have the shapes {positions.shape} and "
            f"{rotations.shape}. Give a place and a quaternion for each of its {frames} frames."
        )
    root = np.concatenate([positions, rotations], axis=-1, dtype=float)
    return root.reshape(frames, -1, root.shape[-1])


def _table(node: Node) -> np.ndarray:
    try:
        rows = np.asarray(node, dtype=float)
    except (TypeError, ValueError):
        rows = np.empty(0)
    if rows.ndim != 2 or not rows.size:
        raise Unreadable("its frames are not rows of numbers of one length. Save them so.")
    return rows


def _texts(node: Mapping[str, Node], keys: Sequence[str]) -> list[str]:
    found: list[object] = next((np.ravel(node[key]).tolist() for key in keys if key in node), [])
    return [each.decode() if isinstance(each, bytes) else str(each) for each in found if each]


def is_quaternion(rows: np.ndarray) -> bool:
    return rows.shape[1] == 4 and bool(np.nanmedian(abs(np.linalg.norm(rows, axis=1) - 1)) < 0.005)


def _rate(angles: np.ndarray, speeds: Node) -> float | None:
    """By how much the angles change in a frame at those speeds. Medians pass over a seam."""
    if np.shape(speeds) != angles.shape or len(angles) < 4:
        return None
    moves, paces = np.diff(angles, axis=0), (np.asarray(speeds[1:]) + speeds[:-1]) / 2
    is_brisk = abs(paces) > np.nanquantile(abs(paces), 0.75)
    seconds = moves[is_brisk] / paces[is_brisk]
    if not len(seconds) or (usual := np.nanmedian(seconds)) <= 0:
        return None
    return _rounded(1 / usual) if np.mean(abs(seconds / usual - 1) < 0.3) > 0.75 else None


def _timed(clip: Clip, node: Mapping[str, Node]) -> Clip:
    """By its clock, which may have dropped frames. Steps of 1 or more count something else."""
    for times in (np.ravel(node[key]).astype(float) for key in node if TIME.fullmatch(key)):
        for frame in np.flatnonzero(~np.isfinite(times)):
            raise Unreadable(f"the time of frame {frame} is a gap or a NaN. Mend it.")
        steps = np.diff(times)
        if len(times) == len(clip.columns) > 1 and 0 < (seconds := np.median(steps)) < 1:
            if not (steps > 0).all() and "split_points" not in node:
                raise Unreadable(
                    f"its time does not rise after frame {np.argmin(steps > 0)}. Mend it."
                )
            is_even = (abs(steps / seconds - 1) < 0.4).all()  # Or they are merely rounded.
            fps = clip.fps or _rounded(1 / (steps.mean() if is_even else seconds))
            return replace(clip, fps=fps, times=None if is_even else times)
    return clip


def _rounded(rate: float) -> float:
    """A recorder's rate is a round number."""
    return next(x for n in (2, 3) if abs((x := float(f"{rate:.{n}g}")) / rate - 1) < 0.006)
