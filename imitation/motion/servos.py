"""Makes every actuator a position servo, so that MuJoCo takes a control step in one call."""

from typing import NamedTuple

import mujoco
import numpy as np

from imitation.motion.robot import Robot, bounds

SATURATING_ERROR = 0.5  # Radians. A motor's servo asks for all its torque at this error.
DAMPING_SECONDS = 0.025  # Damping over stiffness.
FREQUENCY = 4.0  # Hertz, of a servo whose motor has no limit.


class Servos(NamedTuple):
    """torque = stiffness * (target - angle) - damping * speed, within the limits."""

    stiffness: np.ndarray
    damping: np.ndarray
    torques: np.ndarray
    """Each one's least and greatest."""
    targets: np.ndarray
    """The same."""


def servos_of(robot: Robot) -> Servos:
    """Those of the model, and for each motor one that suits its strength."""
    model, own = robot.model, robot.actuators
    gear, gain = model.actuator_gear[own, :1], model.actuator_gainprm[own, :1]
    is_biased = model.actuator_biastype[own, None] == mujoco.mjtBias.mjBIAS_AFFINE
    stiffness, damping = (-model.actuator_biasprm[own, 1:3] * gear**2 * is_biased).T
    is_servo = stiffness > 0
    controls = bounds(model.actuator_ctrllimited[own], model.actuator_ctrlrange[own])
    each = [
        bounds(model.actuator_forcelimited[own], model.actuator_forcerange[own]) * gear,
        bounds(model.jnt_actfrclimited[robot.joints], model.jnt_actfrcrange[robot.joints]),
        bounds(~is_biased[:, 0], controls * gain * gear),
    ]
    low, high = np.sort(each, axis=2).T
    torques = np.column_stack([low.max(axis=1), high.min(axis=1)])
    strength, inertia = abs(torques).max(axis=1), 1 / model.dof_invweight0[robot.dofs]
    unlimited = inertia * (2 * np.pi * FREQUENCY) ** 2
    suited = np.where(np.isfinite(strength), strength / SATURATING_ERROR, unlimited)
    stiffness = np.where(is_servo, stiffness, suited)
    is_damped = is_servo & (damping + model.dof_damping[robot.dofs] > 0)
    damping = np.where(is_damped, damping, DAMPING_SECONDS * stiffness)
    return Servos(stiffness, damping + 0.0, torques, bounds(is_servo, np.sort(controls / gear)))


def install(robot: Robot, servos: Servos) -> None:
    model, own = robot.model, robot.actuators
    model.actuator_gear[own, 0], model.actuator_gainprm[own, 0] = 1, servos.stiffness
    model.actuator_biastype[own] = mujoco.mjtBias.mjBIAS_AFFINE
    model.actuator_biasprm[own, :3] = -np.c_[0 * own, servos.stiffness, servos.damping]
    for flags, ranges, limits in (
        (model.actuator_forcelimited, model.actuator_forcerange, servos.torques),
        (model.actuator_ctrllimited, model.actuator_ctrlrange, servos.targets),
    ):
        flags[own] = np.isfinite(limits).all(axis=1)
        ranges[own] = np.nan_to_num(limits, posinf=0, neginf=0)
    # It keeps a damped servo stable, and costs a quarter of RK4.
    model.opt.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST


def targets_for(
    states: np.ndarray, loops: bool, robot: Robot, servos: Servos, rate: float
) -> np.ndarray:
    """From each state to the next: the angles midway, plus what makes the torque that it takes.

    That torque is of inverse dynamics with the root held, so the policy must add the floor's.
    """
    model, data, at = robot.model, robot.data, robot.layout
    following = np.roll(states, -1, axis=0) if loops else np.r_[states[1:], states[-1:]]
    middle, torques = (states + following) / 2, np.zeros((len(states), model.nv))
    accelerations = (following - states)[:, at.speeds] * rate
    for state, acceleration, torque in zip(middle, accelerations, torques, strict=True):
        robot.assume(state)
        robot.sense()
        data.qacc[robot.dofs] = acceleration
        mujoco.mj_rne(model, data, 1, torque)
    needed = torques[:, robot.dofs] + model.dof_armature[robot.dofs] * accelerations
    braking = (servos.damping + model.dof_damping[robot.dofs]) * middle[:, at.speeds]
    return middle[:, at.angles] + (needed.clip(*servos.torques.T) + braking) / servos.stiffness
