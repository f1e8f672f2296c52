"""Which of a clip's numbers is which joint of the robot, and which are its root."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import mujoco
import numpy as np

from imitation.demos.audit.findings import Finding
from imitation.demos.readers.source import Unreadable, shown
from imitation.motion.clips import Clip, is_quaternion
from imitation.motion.keys import RobotKeys
from imitation.motion.robot import Robot
from imitation.motion.rotations import from_rotation_vectors, matrices, read_as, root_quaternions

QUADRUPED_AMP = (49, 61)  # Columns, for twelve joints.
OF_THE_ROOT = re.compile(
    r"(?:root|base|pelvis|trunk|torso)?"
    r"(?:(?:pos|position|t|trans)?([xyz])|(?:rot|quat|q|ori\w*)([wxyz])|(roll|pitch|yaw))"
)
ROOT_FORMS = {"wxyz": ("qw", "qx", "qy", "qz"), "rpy": ("roll", "pitch", "yaw")}
POSES_TRIED, MISPLACED = 10, 0.02  # The mean error of a body's place, in the robot's sizes.
NAME_THEM = "Give the model's name for each, in the file's order, as env.clip_joints=[...]."


class Poses(NamedTuple):
    """A clip in the robot's terms."""

    joints: np.ndarray
    """Of the model, which may include those of a root of slides and hinges."""
    angles: np.ndarray
    positions: np.ndarray | None
    quaternions: np.ndarray | None


def poses_of(clip: Clip, robot: Robot, keys: RobotKeys, findings: list[Finding]) -> Poses:
    model = robot.model
    scalars = np.flatnonzero(model.jnt_type >= int(mujoco.mjtJoint.mjJNT_SLIDE)).tolist()
    known = {_plain(model.joint(joint).name): joint for joint in scalars}
    if clip.layout == "named columns":
        clip = _with_named_root(clip, known, keys.clip_degrees)
        keys = keys if clip.root is None else replace(keys, clip_rotation="wxyz")
    names = [*(keys.clip_joints or clip.names)]
    joints = [known.get(_plain(name), -1) for name in names]
    if names and max(joints) < 0:
        theirs, ours = _listed(names[:4]), _listed(robot.names[:4])
        raise Unreadable(f"its joints {theirs} and so on are not the model's {ours}. {NAME_THEM}")
    for name in (
        name for name, j in zip(names, joints, strict=True) if j >= 0 and joints.count(j) > 1
    ):
        raise Unreadable(f"it has the joint {shown(name)} twice. {NAME_THEM}")
    clip, matched = _by_place(clip, robot, scalars, joints)
    _report_unmatched(
        [n for n, j in zip(names, joints, strict=True) if j < 0], matched, robot, findings
    )
    used = np.flatnonzero(np.array(matched) >= 0)
    own, angles = np.array(matched)[used], clip.columns[:, used]
    is_hinge = model.jnt_type[own] == int(mujoco.mjtJoint.mjJNT_HINGE)
    angles = np.where(is_hinge & keys.clip_degrees, np.radians(angles), angles)
    if clip.layout == "MimicKit":
        angles = from_rotation_vectors(angles, own, robot)
    if clip.root is None or not len(robot.root_joints):
        if len(robot.root_joints) and not np.isin(robot.root_joints, own).any():
            raise Unreadable(
                "it does not say where the robot's root is. Add root_pos and root_rot, or columns "
                "such as root_x and root_qw. For joint angles alone, use a gymnasium env with "
                "demos.columns."
            )
        return Poses(own, angles, None, None)
    root = clip.root[:, _root_body(clip, robot, findings)]
    poses = Poses(own, angles, root[:, :3], root_quaternions(root, clip.rotation, robot, keys))
    return poses if names or clip.root.shape[1] < 3 else _in_the_order_of(clip.root, poses, robot)


def _plain(name: str) -> str:
    """Without a unit, unless that is a speed's."""
    return re.sub(r"[\W_]|joint$", "", re.sub(r"\s*[(\[][^/]*[)\]]$", "", name.lower()))


def _listed(names: Sequence[str]) -> str:
    return shown(", ".join(names), 200)


def _with_named_root(clip: Clip, known: dict[str, int], is_degrees: bool) -> Clip:
    found = {
        match[1] or match[3] or f"q{match[2]}": column
        for column, name in enumerate(map(_plain, clip.names))
        if name not in known and (match := OF_THE_ROOT.fullmatch(name))
    }
    for form, parts in ROOT_FORMS.items():
        if {*"xyz", *parts} <= found.keys():
            place, turn = (clip.columns[:, [found[key] for key in keys]] for keys in ("xyz", parts))
            root = np.c_[place, read_as(form, turn, is_degrees)][:, None]
            rest = [column for column in range(len(clip.names)) if column not in found.values()]
            names = [clip.names[column] for column in rest]
            return replace(clip, root=root, columns=clip.columns[:, rest], names=names)
    return clip


def _by_place(
    clip: Clip, robot: Robot, scalars: list[int], named: list[int]
) -> tuple[Clip, list[int]]:
    """With the root and any speeds taken off its columns, and the joint of each that is left."""
    model, columns, width = robot.model, clip.columns, clip.columns.shape[1]
    lead, taken = 6 + is_quaternion(columns[:, 3:7]), 7 * (clip.root is not None)
    in_order = [joint for joint in named if joint >= 0] == sorted({*named} - {-1})
    is_own = clip.layout == "qpos" or (clip.layout == "a table of frames" and lead == 6)
    is_own &= not taken or model.jnt_type[0] == int(mujoco.mjtJoint.mjJNT_FREE)
    if is_own and in_order and len(named) != width == model.nq - taken:
        return replace(clip, columns=columns[:, model.jnt_qposadr[scalars] - taken]), scalars
    below = [joint for joint in scalars if joint not in robot.root_joints]
    for joints in [named] if named else [below, robot.joints.tolist()]:
        if width == (count := len(joints)):
            return clip, joints
        # Speeds, and for a quadruped its feet, may follow the angles.
        widths = lead + count, lead + 6 + 2 * count, *QUADRUPED_AMP * (count == 12)
        if not (taken or clip.names) and (width in widths or (named and width > lead + count)):
            angles = columns[:, lead : lead + count]
            return replace(clip, root=columns[:, None, :lead], columns=angles), joints
    what = (
        f"{len(named)} names"
        if named
        else f"no names, and the model drives {len(robot.joints)} joints"
    )
    raise Unreadable(
        f"it has {width} numbers a frame{' beside its root' * bool(taken)} and {what}. {NAME_THEM}"
    )


def _in_the_order_of(bodies: np.ndarray, poses: Poses, robot: Robot) -> Poses:
    """Isaac Lab lists nameless joints breadth first. Its bodies' places show which order it is."""
    model, data = robot.model, robot.data
    assert poses.positions is not None and poses.quaternions is not None
    frames = np.linspace(0, len(bodies) - 1, POSES_TRIED).astype(int)
    shown_at = (bodies[frames, :, :3] - poses.positions[frames, None]) @ matrices(
        poses.quaternions[frames]
    )

    def misfit(joints: np.ndarray) -> float:
        errors = []
        for angles, places in zip(poses.angles[frames], shown_at, strict=True):
            data.qpos[model.jnt_qposadr[joints]] = angles
            mujoco.mj_kinematics(model, data)
            own = (data.xpos - data.xpos[robot.root]) @ data.xmat[robot.root].reshape(3, 3)
            errors.append(np.linalg.norm(places[:, None] - own, axis=2).min(axis=1))
        return float(np.mean(errors))

    def depth(joint: int) -> int:
        return int(
            np.isin(model.jnt_bodyid[: joint + 1], robot.chain_of(model.jnt_bodyid[joint])).sum()
        )

    by_name = sorted(poses.joints, key=lambda joint: model.joint(joint).name)
    orders = [
        poses.joints,
        *(np.array(sorted(each, key=depth)) for each in (poses.joints, by_name)),
    ]
    if misfit(best := min(orders, key=misfit)) > MISPLACED * robot.size:
        raise Unreadable(
            f"its joints have no names, and its bodies fit no usual order. {NAME_THEM}"
        )
    return poses._replace(joints=best)


def _report_unmatched(
    extra: list[str], joints: list[int], robot: Robot, findings: list[Finding]
) -> None:
    if extra:
        message = f"The model has no joint {_listed(extra)}, so those are left out."
        findings.append(Finding("joints_unused", "info", message))
    if lacking := [n for n, j in zip(robot.names, robot.joints, strict=True) if j not in joints]:
        seen = f"The clip lacks the joints {_listed(lacking)}"
        fix = "If it calls them otherwise, name all its joints in env.clip_joints=[...]."
        if 2 * len(lacking) > len(robot.joints):
            findings.append(Finding("joints_missing", "error", f"{seen}. {fix}"))
        else:
            findings.append(
                Finding("joints_missing", "warning", f"{seen}, which stay at rest. {fix}")
            )


def _root_body(clip: Clip, robot: Robot, findings: list[Finding]) -> int:
    name, bodies = robot.model.body(robot.root).name, [*map(_plain, clip.bodies)]
    if _plain(name) in bodies or not bodies:
        return bodies.index(_plain(name)) if bodies else 0
    index = next(
        (bodies.index(x) for x in ("base", "baselink", "pelvis", "trunk") if x in bodies), 0
    )
    message = f"The clip has no body {shown(name)}, so its {shown(clip.bodies[index])} is the root."
    findings.append(Finding("root_assumed", "info", message))
    return index
