"""From a clip to the states that the robot is to have, one for each control step."""

from typing import NamedTuple

import mujoco
import numpy as np

from imitation.demos.audit.findings import Finding
from imitation.demos.readers.source import Unreadable, shown
from imitation.motion.clips import Clip
from imitation.motion.keys import RobotKeys
from imitation.motion.loops import best_seam, looped
from imitation.motion.matching import Poses, poses_of
from imitation.motion.robot import Robot, bounds

LEAST_STEPS, MOST_STEPS = 10, 200_000
GROUNDED = 0.3  # The share of frames in which some part of the robot touches the floor, at least.
MOST_GROUNDED = 500  # Frames that are looked at.
NEAR_THE_FLOOR = 0.03  # Of the root's height.
EXCESS, WILD_EXCESS = 0.05, 0.5  # Radians beyond a joint's range.
FASTEST = 30.0  # Of the robot's sizes a second.


class Reference(NamedTuple):
    name: str
    file: str
    states: np.ndarray
    poses: np.ndarray
    """The joints' angles before the loop was closed."""
    loops: bool
    feet: set[int]
    """The bodies that touch the floor."""
    remark: str


def reference_of(
    clip: Clip,
    robot: Robot,
    keys: RobotKeys,
    fps: float | None,
    rate: float,
    findings: list[Finding],
) -> Reference:
    poses = poses_of(clip, robot, keys, findings)
    times = None if fps else clip.times
    if not (fps := fps or clip.fps) or fps < 0:
        raise Unreadable("it does not state its rate. Give its frames a second as demos.fps.")
    times = np.arange(len(clip.columns)) / fps if times is None else times - times[0]
    steps = int(round(times[-1] * rate, 4)) + 1
    if not LEAST_STEPS <= steps <= MOST_STEPS:
        raise Unreadable(
            f"at {fps:g} frames a second it lasts {steps:,} control steps, and a clip has from "
            f"{LEAST_STEPS} to {MOST_STEPS:,}. Check demos.fps, or leave it out by "
            "demos.drop_episodes."
        )
    frames = np.interp(np.arange(steps) / rate, times, np.arange(len(times)))
    for values in (each for each in poses[1:] if each is not None):
        for frame in np.flatnonzero(~np.isfinite(values).all(axis=1)):
            raise Unreadable(f"frame {frame} has a gap or a NaN. Mend it.")
    qpos = _positions(_within_range(poses, robot, findings), robot, frames)
    states, lift, feet = _grounded(qpos, robot, rate, keys.lift)
    if np.median(np.linalg.norm(states[:, robot.layout.velocity], axis=1)) > FASTEST * robot.size:
        raise Unreadable(
            "its root moves faster than any robot. Give its place in metres, or check demos.fps."
        )
    seam, shown = best_seam(states, robot.layout, rate), states[:, robot.layout.angles]
    loops = next(each for each in (keys.loop, clip.loops, seam.closes) if each is not None)
    remark = f"{fps:g} frames a second, {steps / rate:.2f} s, lifted by {lift:.3f} m, played once"
    if loops:
        states = looped(states, seam, robot.layout, rate)
        remark = remark.replace("played once", f"looped every {len(states) / rate:.2f} s")
    return Reference(clip.title, clip.name, states, shown, loops, feet, remark)


def _within_range(poses: Poses, robot: Robot, findings: list[Finding]) -> Poses:
    model, joints = robot.model, poses.joints
    is_limited = model.jnt_limited[joints].astype(bool) & ~np.isin(joints, robot.root_joints)
    low, high = bounds(is_limited, model.jnt_range[joints]).T
    excess = np.maximum(low - poses.angles, poses.angles - high)
    if (beyond := np.flatnonzero(excess.max(axis=0) > EXCESS)).size:
        names = (f"{model.joint(joints[j]).name} by {excess[:, j].max():.2f}" for j in beyond)
        seen = f"The clip exceeds the range of {shown(', '.join(names), 300)}"
        if 6 * np.count_nonzero(np.median(excess, axis=0) > WILD_EXCESS) >= is_limited.sum():
            is_degrees = np.median(abs(poses.angles).max(axis=0)) > 2 * np.pi
            fix = "If its angles are degrees, give env.clip_degrees=true"
            other = "It is another robot's, or has its joints in another order: see env.clip_joints"
            findings.append(
                Finding("joints_out_of_range", "error", f"{seen}. {fix if is_degrees else other}.")
            )
        else:
            findings.append(
                Finding("joints_out_of_range", "info", f"{seen}. It is held to the range there.")
            )
    return poses._replace(angles=poses.angles.clip(low, high))


def _positions(poses: Poses, robot: Robot, frames: np.ndarray) -> np.ndarray:
    """The model's qpos at each of these moments."""
    model, data = robot.model, robot.data
    is_hinge = model.jnt_type[poses.joints] == mujoco.mjtJoint.mjJNT_HINGE
    turns_freely = is_hinge & (
        ~model.jnt_limited[poses.joints].astype(bool) | np.isin(poses.joints, robot.root_joints)
    )
    qpos = np.tile(model.qpos0, (len(frames), 1))
    qpos[:, robot.positions] = qpos[:, robot.positions].clip(*robot.limits.T)
    angles = np.where(turns_freely, np.unwrap(poses.angles, axis=0), poses.angles)
    qpos[:, model.jnt_qposadr[poses.joints]] = _resampled(angles, frames)
    if poses.positions is None or poses.quaternions is None:
        return qpos
    # A quaternion and its negative are one rotation, but midway between them lies none.
    signs = np.cumprod(
        np.r_[1, np.where((poses.quaternions[1:] * poses.quaternions[:-1]).sum(axis=1) < 0, -1, 1)]
    )
    quaternions, matrix = _resampled(poses.quaternions * signs[:, None], frames), np.zeros(9)
    is_roots = np.isin(
        np.searchsorted(model.jnt_qposadr, range(model.nq), "right") - 1, robot.root_joints
    )
    data.qpos[:] = model.qpos0
    for row, position, quaternion in zip(
        qpos, _resampled(poses.positions, frames), quaternions, strict=True
    ):
        mujoco.mju_quat2Mat(matrix, quaternion / np.linalg.norm(quaternion))
        robot.move_root(position, matrix.reshape(3, 3))
        row[is_roots] = data.qpos[is_roots]
    return qpos


def _resampled(rows: np.ndarray, frames: np.ndarray) -> np.ndarray:
    return np.column_stack([np.interp(frames, np.arange(len(rows)), each) for each in rows.T])


def _grounded(
    qpos: np.ndarray, robot: Robot, rate: float, lift: float | None
) -> tuple[np.ndarray, float, set[int]]:
    """The states, how far they were lifted so that the feet meet the floor, and those feet."""
    model, data, at = robot.model, robot.data, robot.layout
    states, clearances, last = [], [], len(qpos) - 1
    for frame, row in enumerate(qpos):
        before, after = max(frame - 1, 0), min(frame + 1, last)
        data.qpos[:] = row
        mujoco.mj_differentiatePos(
            model, data.qvel, (after - before) / rate, qpos[before], qpos[after]
        )
        states.append(robot.sense())
        if frame % (1 + last // MOST_GROUNDED) == 0:
            clearances.append(robot.clearances())
    lifted, gaps = np.array(states), np.array(clearances)
    if not len(robot.root_joints):
        return lifted, 0.0, set()
    lift = -float(np.quantile(gaps.min(axis=1), GROUNDED)) if lift is None else lift
    lifted[:, at.height] += lift
    lifted[:, at.limbs] += lift
    is_near = gaps - gaps.min(axis=1, keepdims=True) < NEAR_THE_FLOOR * lifted[:, at.height].mean()
    return lifted, lift, set(model.geom_bodyid[robot.geoms[is_near.any(axis=0)]].tolist())
