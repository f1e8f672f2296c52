"""What differs between a simulation and a real robot: mass, friction, delay and pushes."""

import mujoco
import numpy as np

from imitation.motion.robot import Robot
from imitation.motion.setup import Setup


class Disturbances:
    """Drawn anew for each episode, from its seed."""

    def __init__(self, robot: Robot, setup: Setup) -> None:
        self.robot, self.keys, self.rate, self.delay = robot, setup.keys, setup["rate"], 0
        model, height = robot.model, abs(setup.states[:, setup.layout.height].mean())
        self.changed = model.body_mass, model.body_inertia, model.geom_friction, model.pair_friction
        self.plain = [each.copy() for each in self.changed]
        usual = self.keys.push_share * (np.linalg.norm(model.opt.gravity) * height) ** 0.5
        self.kick = self.keys.randomize * usual if self.keys.push is None else self.keys.push

    def begin(self, generator: np.random.Generator, substeps: int) -> None:
        keys, model, self.generator = self.keys, self.robot.model, generator
        self.until_push = self._wait()
        if not keys.randomize:
            return
        masses = np.exp(keys.randomize * keys.mass_spread * generator.uniform(-1, 1, model.nbody))
        grip = np.exp(keys.randomize * keys.friction_spread * generator.uniform(-1, 1))
        factors = masses, masses[:, None], grip, grip
        for values, plain, factor in zip(self.changed, self.plain, factors, strict=True):
            values[:] = plain * factor
        mujoco.mj_setConst(model, self.robot.data)
        seconds = generator.uniform(0, keys.randomize * keys.delay)
        self.delay = min(round(seconds / model.opt.timestep), substeps - 1)

    def push(self) -> None:
        """When one is due, the root's velocity changes at once, in a random level direction."""
        self.until_push -= 1
        if self.until_push > 0 or not self.kick:
            return
        model, data, dofs = self.robot.model, self.robot.data, self.robot.root_dofs
        angle, jacobian = self.generator.uniform(0, 2 * np.pi), np.zeros((6, model.nv))
        mujoco.mj_jacBody(model, data, jacobian[:3], jacobian[3:], self.robot.root)
        change = self.kick * np.array([np.cos(angle), np.sin(angle), 0, 0, 0, 0])
        data.qvel[dofs] += np.linalg.lstsq(jacobian[:, dofs], change)[0]
        self.until_push = self._wait()

    def _wait(self) -> float:
        return self.generator.uniform(0.5, 1.5) * self.keys.push_every * self.rate
