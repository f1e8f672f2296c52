"""How a clip writes its rotations."""

import mujoco
import numpy as np

from imitation.demos.readers.source import Unreadable
from imitation.motion.keys import RobotKeys, RotationForm
from imitation.motion.robot import Robot

UPRIGHT, CLEARLY = 0.5, 0.1  # The cosine of a lean, and a difference of two.
ALONG = 0.5  # The share of its travel that is forwards, or backwards.
TRAVELS = 0.1  # Of the robot's size.


def root_quaternions(
    root: np.ndarray, usual: RotationForm | None, robot: Robot, keys: RobotKeys
) -> np.ndarray:
    """In the layout's usual form, unless the motion that follows from it is implausible."""
    rows = root[:, 3:]
    forms: list[RotationForm] = ["wxyz", "xyzw"] if rows.shape[1] == 4 else ["euler", "rotvec"]
    choice = " or ".join(f"env.clip_rotation={form}" for form in forms)
    if rows.shape[1] == 4 and not rows.any(axis=1).all():
        raise Unreadable(f"the quaternion of frame {rows.any(axis=1).argmin()} is 0. Mend it.")
    read = {form: read_as(form, rows, keys.clip_degrees) for form in forms}
    if keys.clip_rotation:
        if keys.clip_rotation not in forms:
            raise Unreadable(f"its rotations have {rows.shape[1]} numbers. Give {choice}.")
        return read[keys.clip_rotation]
    turns = {form: matrices(read[form]) @ robot.rest.T for form in forms}
    cosines = {form: np.nanmedian(turns[form][:, 2, 2]) for form in forms}
    upright = [
        form for form in forms if cosines[form] > max(UPRIGHT, max(cosines.values()) - CLEARLY)
    ]
    ahead = {form: _forwards(root[:, :3], turns[form], robot) for form in upright}
    # A robot that faces along x is upright in both orders, but in the wrong one it faces back.
    if usual in upright and not ahead[usual] < -ALONG < ALONG < max(ahead.values()):
        return read[usual]
    if upright in (["wxyz"], ["xyzw"]) and not ahead[upright[0]] < ALONG:
        return read[upright[0]]
    if upright and (usual is None or usual in upright):
        raise Unreadable(f"its root's rotation can be read in two ways. Give {choice}.")
    raise Unreadable(
        f"the robot would not be upright in it. Make z up, or if it is, give {choice}."
    )


def _forwards(positions: np.ndarray, turns: np.ndarray, robot: Robot) -> float:
    """NaN if it stays in its place."""
    travel = np.einsum("ti,tij->j", np.diff(positions, axis=0), turns[:-1])
    length = np.linalg.norm(travel)
    return float(travel[0] / length) if length > TRAVELS * robot.size else np.nan


def matrices(quaternions: np.ndarray) -> np.ndarray:
    rows = np.zeros((len(quaternions), 9))
    for row, quaternion in zip(rows, np.ascontiguousarray(quaternions), strict=True):
        mujoco.mju_quat2Mat(row, quaternion)
    return rows.reshape(-1, 3, 3)


def read_as(form: str, rows: np.ndarray, is_degrees: bool = False) -> np.ndarray:
    """As MuJoCo's quaternions. Beside the forms of the key, it reads roll, pitch and yaw: rpy."""
    if form in ("wxyz", "xyzw"):
        quaternions = rows if form == "wxyz" else np.roll(rows, 1, axis=1)
        return quaternions / np.linalg.norm(quaternions, axis=1, keepdims=True)
    rows, quaternions = np.radians(rows) if is_degrees else rows, np.zeros((len(rows), 4))
    for row, quaternion in zip(np.ascontiguousarray(rows), quaternions, strict=True):
        if form == "rotvec":
            quaternion[0] = 1
            mujoco.mju_quatIntegrate(quaternion, row, 1)
        else:  # In lower case the axes are the body's own, and in upper case the world's.
            mujoco.mju_euler2Quat(quaternion, row, "xyz" if form == "euler" else "XYZ")
    return quaternions


def from_rotation_vectors(angles: np.ndarray, joints: np.ndarray, robot: Robot) -> np.ndarray:
    """MimicKit writes the three hinges of one body as one rotation vector."""
    bodies, angles = robot.model.jnt_bodyid[joints], angles.copy()
    for body in np.flatnonzero(np.bincount(bodies) == 3):
        axes = robot.model.jnt_axis[joints[own := bodies == body]]
        m = axes @ matrices(read_as("rotvec", angles[:, own])) @ axes.T  # The hinges are x, y, z.
        first, last = np.arctan2(-m[:, 1, 2], m[:, 2, 2]), np.arctan2(-m[:, 0, 1], m[:, 0, 0])
        turns = np.c_[first, np.arcsin(m[:, 0, 2].clip(-1, 1)), last]
        angles[:, own] = np.sign(np.linalg.det(axes)) * turns
    return angles
