"""Which of a clip's numbers is which joint of the robot, and how its root's rotation is written."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import mujoco
import numpy as np

from imitation.demos.audit.findings import Finding
from imitation.demos.readers.source import Unreadable, shown
from imitation.motion.clips import Clip, is_quaternion
from imitation.motion.keys import RobotKeys, RotationForm
from imitation.motion.robot import Robot

UPRIGHT = 0.7  # The cosine of a lean.
QUADRUPED_AMP = (49, 61)  # Columns, for twelve joints.
AXIS = re.compile(
    r"(root|base|pelvis|trunk|torso)?\W?_?(pos|position|t|rot|quat|q|ori\w*?)?\W?_?([wxyz])"
)


class Poses(NamedTuple):
    """A clip in the robot's terms."""

    joints: np.ndarray
    """Of the model, which may include those of a root of slides and hinges."""
    angles: np.ndarray
    positions: np.ndarray | None
    quaternions: np.ndarray | None


def poses_of(clip: Clip, robot: Robot, keys: RobotKeys, findings: list[Finding]) -> Poses:
    model = robot.model
    scalars = [
        j for j in range(model.njnt) if model.jnt_type[j] >= int(mujoco.mjtJoint.mjJNT_SLIDE)
    ]
    known = {_plain(model.joint(joint).name): joint for joint in scalars}
    if clip.layout == "named columns":
        clip = _with_named_root(clip, known)
    if keys.clip_joints or not known.keys() & set(map(_plain, clip.names)):
        if clip.names and not keys.clip_joints:
            raise _strangers(clip.names, robot)
        clip, joints = _by_order(clip, robot, scalars, known, keys.clip_joints)
    else:
        joints = [known.get(_plain(name), -1) for name in clip.names]
    if len(joints) != clip.columns.shape[1]:
        raise Unreadable(
            f"it has {clip.columns.shape[1]} joints and {len(joints)} names. "
            "Name each in env.clip_joints."
        )
    _report_unmatched([*(keys.clip_joints or clip.names)], joints, robot, findings)
    used = np.flatnonzero(np.array(joints) >= 0)
    own, angles = np.array(joints)[used], clip.columns[:, used]
    is_hinge = model.jnt_type[own] == mujoco.mjtJoint.mjJNT_HINGE
    angles = np.where(is_hinge & keys.clip_degrees, np.radians(angles), angles)
    if clip.layout == "MimicKit":
        angles = _from_rotation_vectors(angles, own, robot)
    if clip.root is None or not len(robot.root_joints):
        if len(robot.root_joints) and not np.isin(robot.root_joints, own).any():
            raise Unreadable(
                "it does not say where the robot's root is. Add root_pos and root_rot. For joint "
                "angles alone, use a gymnasium env with demos.columns."
            )
        return Poses(own, angles, None, None)
    root = clip.root[:, _root_body(clip, robot)]
    return Poses(own, angles, root[:, :3], _quaternions(root[:, 3:], clip.rotation, robot, keys))


def _plain(name: str) -> str:
    return re.sub(r"[\W_]|joint$|\(.*\)", "", name.lower())


def _listed(names: Sequence[str]) -> str:
    return shown(", ".join(names), 200)


def _strangers(names: Sequence[str], robot: Robot) -> Unreadable:
    return Unreadable(
        f"its joints {_listed(names[:4])} and so on are not the model's, which has "
        f"{_listed(robot.names[:4])}. Give the model's name for each, in the file's order, as "
        "env.clip_joints=[...]."
    )


def _with_named_root(clip: Clip, known: dict[str, int]) -> Clip:
    """Columns such as root_x and root_qw, before the joints."""
    axes = [AXIS.fullmatch(name.lower()) for name in clip.names[:7]]
    letters = "".join(each[3] for each in axes if each and _plain(each[0]) not in known)
    if letters not in ("xyzwxyz", "xyzxyzw"):
        return clip
    order = [0, 1, 2, *(3 + letters[3:].index(letter) for letter in "wxyz")]
    root, angles = clip.columns[:, None, order], clip.columns[:, 7:]
    return replace(clip, root=root, columns=angles, names=clip.names[7:], rotation="wxyz")


def _by_order(
    clip: Clip, robot: Robot, scalars: list[int], known: dict[str, int], given: Sequence[str]
) -> tuple[Clip, list[int]]:
    """With the root taken off its columns, and the joint of each that is left."""
    width, columns = clip.columns.shape[1], clip.columns
    below = [joint for joint in scalars if joint not in robot.root_joints]
    orders = (
        [[known.get(_plain(name), -1) for name in given]] if given else [below, [*robot.joints]]
    )
    is_whole = clip.layout in ("a table of frames", "qpos") and not is_quaternion(columns[:, 3:7])
    for joints in [scalars] * (is_whole and not given) + orders:
        count, lead = len(joints), 6 + is_quaternion(columns[:, 3:7])
        if width == count:
            return clip, joints
        # Speeds, and for a quadruped its feet, may follow the angles.
        widths = lead + count, lead + 6 + 2 * count, *QUADRUPED_AMP * (count == 12)
        if clip.root is None and (width in widths or (given and width > lead + count)):
            angles = columns[:, lead : lead + count]
            return replace(clip, root=columns[:, None, :lead], columns=angles), joints
    raise Unreadable(
        f"it has {width} numbers a frame and no names, and the model has {len(robot.joints)} "
        "driven joints. Give this robot's clip, or name its joints in env.clip_joints=[...]."
    )


def _report_unmatched(
    names: list[str], joints: list[int], robot: Robot, findings: list[Finding]
) -> None:
    if extra := [name for name, joint in zip(names, joints, strict=False) if joint < 0]:
        message = f"The model has no joint {_listed(extra)}, so those are left out."
        findings.append(Finding("joints_unused", "info", message))
    if lacking := [
        n for n, joint in zip(robot.names, robot.joints, strict=True) if joint not in joints
    ]:
        seen = f"The clip lacks the joints {_listed(lacking)}"
        fix = "If it calls them otherwise, name all its joints in env.clip_joints=[...]"
        if 2 * len(lacking) > len(robot.joints):
            findings.append(Finding("joints_missing", "error", f"{seen}. {fix}."))
        else:
            findings.append(
                Finding("joints_missing", "warning", f"{seen}, which stay at rest. {fix}.")
            )


def _root_body(clip: Clip, robot: Robot) -> int:
    name = _plain(robot.model.body(robot.root).name)
    return next((index for index, body in enumerate(clip.bodies) if _plain(body) == name), 0)


def _quaternions(
    rows: np.ndarray, usual: RotationForm | None, robot: Robot, keys: RobotKeys
) -> np.ndarray:
    """Of two orders, the one under which the robot is upright. Else the layout's usual one."""
    forms: list[RotationForm] = ["wxyz", "xyzw"] if rows.shape[1] == 4 else ["euler", "rotvec"]
    if keys.clip_rotation and keys.clip_rotation not in forms:
        raise Unreadable(
            f"its rotations have {rows.shape[1]} numbers. "
            f"Set env.clip_rotation to {' or '.join(forms)}."
        )
    read = {form: _read_as(form, rows, keys.clip_degrees) for form in forms}
    upright = [form for form in forms if np.median(uprightness(read[form], robot)) > UPRIGHT]
    shown_by_the_data = upright[0] if upright in (["wxyz"], ["xyzw"]) else None
    if chosen := keys.clip_rotation or shown_by_the_data or usual:
        return read[chosen]
    raise Unreadable(
        "it does not say how the root's rotation is written. "
        f"Give env.clip_rotation={forms[0]} or env.clip_rotation={forms[1]}."
    )


def uprightness(quaternions: np.ndarray, robot: Robot) -> np.ndarray:
    """The cosine of the root's lean."""
    w, x, y, z = quaternions.T
    vertical = np.c_[2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)]
    return vertical @ robot.rest[2]


def _read_as(form: RotationForm, rows: np.ndarray, is_degrees: bool) -> np.ndarray:
    if form in ("wxyz", "xyzw"):
        quaternions = rows if form == "wxyz" else np.roll(rows, 1, axis=1)
        return quaternions / np.linalg.norm(quaternions, axis=1, keepdims=True)
    rows, quaternions = np.radians(rows) if is_degrees else rows, np.zeros((len(rows), 4))
    for row, quaternion in zip(np.ascontiguousarray(rows), quaternions, strict=True):
        if form == "euler":
            mujoco.mju_euler2Quat(quaternion, row, "xyz")  # About the body's own axes, in turn.
        else:
            quaternion[0] = 1
            mujoco.mju_quatIntegrate(quaternion, row, 1)
    return quaternions


def _from_rotation_vectors(angles: np.ndarray, joints: np.ndarray, robot: Robot) -> np.ndarray:
    """MimicKit writes the three hinges of one body as one rotation vector."""
    model, angles = robot.model, angles.copy()
    bodies = model.jnt_bodyid[joints]
    for body in np.flatnonzero(np.bincount(bodies) == 3):
        own, matrix = np.flatnonzero(bodies == body), np.zeros(9)
        axes = model.jnt_axis[joints[own]]
        sign = np.sign(np.linalg.det(axes))
        for frame, quaternion in enumerate(_read_as("rotvec", angles[:, own], False)):
            mujoco.mju_quat2Mat(matrix, quaternion)
            m = axes @ matrix.reshape(3, 3) @ axes.T  # In which the hinges are x, y and z.
            turns = (
                np.arctan2(-m[1, 2], m[2, 2]),
                np.arcsin(m[0, 2].clip(-1, 1)),
                np.arctan2(-m[0, 1], m[0, 0]),
            )
            angles[frame, own] = sign * np.array(turns)
    return angles
