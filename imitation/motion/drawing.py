"""Pictures of the robot, with the clip as a ghost beside it. A camera follows its heading."""

from collections.abc import Iterator, Sequence

import mujoco
import numpy as np

from imitation.motion.robot import Robot

GHOST = (0.35, 0.75, 1.0, 0.5)
BESIDE, DISTANCE = 0.75, 1.9  # In the robot's sizes.
AZIMUTH, ELEVATION = 135.0, -12.0  # Degrees.
STEADINESS = 0.9  # Of the camera's heading, so that it does not sway with the hips.


class Film:
    def __init__(self, robot: Robot, width: int = 360, height: int = 270) -> None:
        self.robot, self.ghost, model = robot, Robot(robot.model), robot.model
        mujoco.mj_kinematics(model, self.ghost.data)
        length, _, tallness = np.ptp(self.ghost.data.geom_xpos[robot.geoms], axis=0)
        self.size = max(1.25 * tallness, 1.6 * length, robot.size)
        model.vis.map.znear = 0.1 * self.size / model.stat.extent  # A wide floor counts for that.
        if (model.geom_rgba[own := model.body_weldid[model.geom_bodyid] > 0, 3] < 1).all():
            model.geom_rgba[own, 3] = 1  # It has only the faint shapes that it collides with.
        model.vis.global_.offwidth, model.vis.global_.offheight = width, height
        model.geom_size[robot.floor, :2] = 0  # It is drawn without end, as it acts.
        model.vis.headlight.ambient, model.vis.headlight.diffuse = [0.45] * 3, [0.6] * 3
        self.renderer = mujoco.Renderer(model, height, width)
        self.renderer.scene.flags[mujoco.mjtRndFlag.mjRND_SHADOW] = False  # They are slow on a CPU.
        self.renderer.scene.flags[mujoco.mjtRndFlag.mjRND_REFLECTION] = False
        self.camera, self.options = mujoco.MjvCamera(), mujoco.MjvOption()
        self.options.sitegroup[:] = 0
        self.forward: np.ndarray | None = None

    def picture(self, ghost: np.ndarray | None = None) -> np.ndarray:
        robot, scene = self.robot, self.renderer.scene
        mujoco.mj_kinematics(robot.model, robot.data)
        mujoco.mj_camlight(robot.model, robot.data)
        side = robot.rotation[:2, 1]  # It stays level in a somersault, as the nose does not.
        forward = np.array([side[1], -side[0]])
        self.forward = (
            forward
            if self.forward is None
            else STEADINESS * self.forward + (1 - STEADINESS) * forward
        )
        heading = float(np.arctan2(self.forward[1], self.forward[0]))
        offset = (
            BESIDE
            * self.size
            * np.array([-np.sin(heading), np.cos(heading), 0])
            * (ghost is not None)
        )
        centre = robot.data.xpos[robot.root or robot.limbs[0]] + offset / 2
        self.camera.lookat[:] = *centre[:2], robot.ground + 0.45 * self.size
        self.camera.distance, self.camera.elevation = DISTANCE * self.size, ELEVATION
        self.camera.azimuth = np.degrees(heading) + AZIMUTH
        self.renderer.update_scene(robot.data, self.camera, self.options)
        if ghost is not None:
            self.ghost.assume(ghost, tuple(robot.data.xpos[robot.root, :2]), heading)
            mujoco.mj_kinematics(robot.model, self.ghost.data)
            first, moving = scene.ngeom, mujoco.mjtCatBit.mjCAT_DYNAMIC
            mujoco.mjv_addGeoms(
                robot.model, self.ghost.data, self.options, mujoco.MjvPerturb(), moving, scene
            )
            for geom in scene.geoms[first : scene.ngeom]:
                geom.pos, geom.rgba, geom.matid = geom.pos + offset, GHOST, -1
        return self.renderer.render()

    def played(self, states: np.ndarray, steps: Sequence[int], rate: float) -> Iterator[np.ndarray]:
        """The robot in a clip's poses at these steps, travelling as the clip does."""
        robot, at, place, heading = self.robot, self.robot.layout, np.zeros(2), 0.0
        self.forward = None
        for step in range(max(steps) + 1):
            robot.assume(state := states[step % len(states)], (place[0], place[1]), heading)
            if step in steps:
                yield self.picture()
            place += (robot.rotation @ state[at.velocity])[:2] / rate
            heading += state[at.spin] @ state[at.up] / rate

    def close(self) -> None:
        self.renderer.close()
