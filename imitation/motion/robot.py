"""A model as a robot: its root, its driven joints, and its state as a controller senses it."""

from typing import NamedTuple

import mujoco
import numpy as np
from mujoco import mjtJoint, mjtObj

from imitation.errors import ImitationError, one_line
from imitation.motion.model import floor_of, solid_geoms

ROOT_ITERATIONS = 30
FAR = 100.0  # Metres.


class Layout(NamedTuple):
    """The columns of a state. Vectors are in the root's frame, so place and heading never show."""

    height: slice
    up: slice
    velocity: slice
    spin: slice
    angles: slice
    speeds: slice
    limbs: slice
    """The height of each limb's last body."""

    @classmethod
    def of(cls, joints: int, limbs: int) -> "Layout":
        ends = np.cumsum([0, 1, 3, 3, 3, joints, joints, limbs]).tolist()
        return cls(*map(slice, ends, ends[1:]))

    @property
    def size(self) -> int:
        return self.limbs.stop


class Robot:
    """Its joints are those that are driven, in the order of the model's bodies."""

    def __init__(self, model: mujoco.MjModel) -> None:
        self.model, self.data = model, mujoco.MjData(model)
        self.actuators = _actuators(model)
        self.joints = model.actuator_trnid[self.actuators, 0]
        self.names = [model.joint(joint).name or f"joint {joint}" for joint in self.joints]
        self.positions, self.dofs = model.jnt_qposadr[self.joints], model.jnt_dofadr[self.joints]
        self.chains = [self.chain_of(body) for body in model.jnt_bodyid[self.joints]]
        """For each joint, the bodies from the world to its own."""
        self.root = self._root()
        self.root_joints = np.flatnonzero(np.isin(model.jnt_bodyid, self.chain_of(self.root)))
        self.root_dofs = np.flatnonzero(np.isin(model.dof_jntid, self.root_joints))
        inner = {body for chain in self.chains for body in chain[:-1]}
        self.limbs = sorted({chain[-1] for chain in self.chains} - inner)
        self.layout = Layout.of(len(self.joints), len(self.limbs))
        mujoco.mj_kinematics(model, self.data)
        self.rest = self.data.xmat[self.root].reshape(3, 3).copy()
        """The root's orientation as the model has it, which is taken for upright."""
        is_limb_of_it = model.body_rootid == self.chains[0][0]
        self.geoms = np.flatnonzero(solid_geoms(model) & is_limb_of_it[model.geom_bodyid])
        if len(self.root_joints) and not len(self.geoms):
            raise ImitationError(
                "No geom of the robot collides, so it would fall through the floor. "
                "Give its feet a contype, or a contact <pair> with the floor."
            )
        self.floor = floor_of(model) or 0
        self.ground = self.data.geom_xpos[self.floor, 2]
        self.size = float(np.ptp(self.data.xipos[is_limb_of_it], axis=0).max())
        """About its longest side."""
        self._twist = np.zeros(6)

    def chain_of(self, body: int) -> list[int]:
        return [*self.chain_of(self.model.body_parentid[body]), int(body)] if body else []

    @property
    def limits(self) -> np.ndarray:
        """Each joint's least and greatest angle."""
        return bounds(self.model.jnt_limited[self.joints], self.model.jnt_range[self.joints])

    @property
    def rotation(self) -> np.ndarray:
        """Of the root, from upright."""
        return self.data.xmat[self.root].reshape(3, 3) @ self.rest.T

    def sense(self) -> np.ndarray:
        """The clip's states and the simulated ones both come from here, so they compare."""
        model, data = self.model, self.data
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_comVel(model, data)
        mujoco.mj_objectVelocity(model, data, mjtObj.mjOBJ_XBODY, self.root, self._twist, 0)
        rotation = self.rotation
        spin, velocity = self._twist.reshape(2, 3) @ rotation
        root = data.xpos[self.root, 2:] - self.ground, rotation[2], velocity, spin
        joints = data.qpos[self.positions], data.qvel[self.dofs]
        return np.concatenate([*root, *joints, data.xipos[self.limbs, 2] - self.ground])

    def assume(
        self, state: np.ndarray, place: tuple[float, float] = (0, 0), heading: float = 0
    ) -> None:
        """The inverse of `sense`."""
        at, data = self.layout, self.data
        data.qpos[self.positions], data.qvel[self.dofs] = state[at.angles], state[at.speeds]
        lean, rotation, turned = np.zeros(4), np.zeros(9), np.zeros(4)
        mujoco.mju_quatZ2Vec(lean, state[at.up])
        yaw = np.array([np.cos(heading / 2), 0, 0, np.sin(heading / 2)])
        mujoco.mju_mulQuat(turned, yaw, lean * [1, -1, -1, -1])
        mujoco.mju_quat2Mat(rotation, turned)
        position = np.array([*place, state[at.height][0] + self.ground])
        jacobian = self.move_root(position, rotation.reshape(3, 3) @ self.rest)
        twist = np.r_[self.rotation @ state[at.velocity], self.rotation @ state[at.spin]]
        data.qvel[self.root_dofs] = np.linalg.lstsq(jacobian, twist)[0]

    def move_root(self, position: np.ndarray, orientation: np.ndarray) -> np.ndarray:
        """As near to that pose as its joints allow. Gives their Jacobian there."""
        model, data = self.model, self.data
        jacobian, change = np.zeros((6, model.nv)), np.zeros(model.nv)
        turn, error = np.zeros(4), np.zeros(6)
        for _ in range(ROOT_ITERATIONS):
            mujoco.mj_kinematics(model, data)
            mujoco.mj_comPos(model, data)
            mujoco.mj_jacBody(model, data, jacobian[:3], jacobian[3:], self.root)
            mujoco.mju_mat2Quat(turn, (orientation @ data.xmat[self.root].reshape(3, 3).T).ravel())
            mujoco.mju_quat2Vel(error[3:], turn, 1)
            error[:3] = position - data.xpos[self.root]
            change[self.root_dofs] = np.linalg.lstsq(jacobian[:, self.root_dofs], error)[0]
            if abs(change).max() < 1e-7:
                break
            mujoco.mj_integratePos(model, data.qpos, change, 1)
        return jacobian[:, self.root_dofs]

    def clearances(self) -> np.ndarray:
        """Of each of its geoms above the floor, in the pose that was last sensed or assumed."""
        model, data, floor = self.model, self.data, self.floor
        return np.array(
            [mujoco.mj_geomDistance(model, data, floor, g, FAR, None) for g in self.geoms]
        )

    def _root(self) -> int:
        """The last body with undriven joints that carries all the driven ones."""
        model = self.model
        if len({chain[0] for chain in self.chains}) > 1:
            raise ImitationError("The model drives several separate bodies. Give one robot's.")
        shared = sorted(set.intersection(*map(set, self.chains)))
        first_driven = min(model.jnt_bodyid[self.joints])
        return max((b for b in shared if model.body_jntnum[b] and b < first_driven), default=0)


def bounds(is_limited: np.ndarray, ranges: np.ndarray) -> np.ndarray:
    return np.where(is_limited[:, None], ranges, [-np.inf, np.inf])


def _actuators(model: mujoco.MjModel) -> np.ndarray:
    """In the order of their joints."""
    if not model.nu:
        raise ImitationError(
            "The model has no actuators. Give each driven joint a <motor> or a <position>."
        )
    targets = model.actuator_trnid[:, 0]
    for actuator, joint in enumerate(targets):
        is_plain = (
            model.actuator_trntype[actuator] == mujoco.mjtTrn.mjTRN_JOINT
            and int(model.jnt_type[joint]) in (mjtJoint.mjJNT_HINGE, mjtJoint.mjJNT_SLIDE)
            and model.actuator_gaintype[actuator] == mujoco.mjtGain.mjGAIN_FIXED
            and model.actuator_dyntype[actuator] != mujoco.mjtDyn.mjDYN_INTEGRATOR
            and joint not in targets[:actuator]
        )
        if not is_plain:
            raise ImitationError(
                f"The actuator {one_line(model.actuator(actuator).name or actuator, 60)} is not "
                "the one motor or position servo of a hinge or a slide. env=robot drives no "
                "tendon, muscle or ball joint. Remove it, or write an env of your own."
            )
    return np.argsort(targets)
