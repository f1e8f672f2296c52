"""The robot as a gymnasium env. docs/motion.md describes its observations and actions."""

import math
from typing import Any

import gymnasium as gym
import mujoco
import numpy as np

from imitation.motion.disturbances import Disturbances
from imitation.motion.drawing import Film
from imitation.motion.robot import Layout
from imitation.motion.setup import Setup

DRIFT_SECONDS = 0.4  # Over which the error of travel is averaged, so that swaying is none.
DRIFT_WIDTHS = np.array([0.4, 0.4, 0.6])  # At each of these, the env's own reward is 1/e.
LEAST_LEFT = 0.25  # Seconds of a clip that does not loop, after an episode's start.


def travel(state: np.ndarray, at: Layout) -> np.ndarray:
    """How fast it goes forwards and sideways, and turns."""
    return np.array([*state[at.velocity][:2], state[at.spin] @ state[at.up]])


class RobotEnv(gym.Env[np.ndarray, np.ndarray]):
    """Its own reward is for going straight at a speed: the clip's, or else a commanded one."""

    def __init__(self, setup: Setup, render_mode: str | None = None, **camera: Any) -> None:
        self.setup, self.render_mode, self.layout = setup, render_mode, setup.layout
        self.robot = setup.robot(render_mode is not None, is_own=bool(setup.keys.randomize))
        self.model, self.data = self.robot.model, self.robot.data
        self.dt, self.tracks = 1 / setup["rate"], setup["tracks"]
        self.substeps = round(self.dt / self.model.opt.timestep)
        self.metadata = {"render_modes": ["rgb_array"], "render_fps": setup["rate"]}
        size = 2 * self.layout.size if self.tracks else self.layout.size + 1
        size += len(DRIFT_WIDTHS)
        self.observation_space = gym.spaces.Box(-np.inf, np.inf, (size,), np.float32)
        self.action_space = gym.spaces.Box(-1, 1, (len(setup.joints),), np.float32)
        self.disturbances = Disturbances(self.robot, setup)
        self._camera = camera
        self._film: Film | None = None
        states, at = setup.states, self.layout
        self._middle = setup.middle
        self._lowest, self._usual_up = states[:, at.height].min(), states[:, at.up].mean(axis=0)
        self._least_up = math.cos(setup.keys.fall_tilt)
        margin = round(LEAST_LEFT / self.dt)
        starts = [max(1, len(each.states) - margin * (not each.loops)) for each in setup.references]
        self._starts = np.cumsum([0, *starts])

    def reset(
        self, *, seed: int | None = None, options: Any = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """`options` may give the `clip` and the `frame` to start in, and the commanded `speed`."""
        super().reset(seed=seed)
        start, options = self.np_random.integers(self._starts[-1]), options or {}
        number = int(self._starts.searchsorted(start, "right")) - 1
        self.speed = options.get("speed", self.np_random.uniform(*self.setup["speeds"]))
        self.clip = options.get("clip", number)
        self.reference = self.setup.references[self.clip]
        self.frame = options.get("frame", int(start - self._starts[number])) % len(
            self.reference.states
        )
        self.disturbances.begin(self.np_random, self.substeps)
        self.drift = np.zeros(3)
        mujoco.mj_resetData(self.model, self.data)
        state = self.reference.states[self.frame].copy()
        self.robot.assume(state)
        if len(self.robot.root_joints):  # A foot within the floor would be thrown out of it.
            state[self.layout.height] -= self.robot.clearances().min(initial=0)
            self.robot.assume(state)
        self.data.ctrl[self.robot.actuators] = state[self.layout.angles]
        return self._observe(self.robot.sense()), {}

    def step(self, action: np.ndarray) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        model, data, at, delay = self.model, self.data, self.layout, self.disturbances.delay
        base = self.setup.targets[self.clip][self.frame] if self.tracks else self._middle
        self.disturbances.push()
        if delay:
            mujoco.mj_step(model, data, delay)
        data.ctrl[self.robot.actuators] = base + self.setup.action_range * np.clip(action, -1, 1)
        started = data.time
        mujoco.mj_step(model, data, self.substeps - delay)
        states = self.reference.states
        self.frame = (self.frame + 1) % len(states)
        state, aim = self.robot.sense(), states[self.frame]
        height, up = (aim[0], aim[at.up]) if self.tracks else (self._lowest, self._usual_up)
        has_fallen = (
            state[0] < height - self.setup["fall_height"] or state[at.up] @ up < self._least_up
        )
        has_diverged = data.time <= started  # MuJoCo has then begun anew.
        is_over = self.tracks and not self.reference.loops and self.frame == len(states) - 1
        wanted = travel(aim, at) if self.tracks else (self.speed, 0, 0)
        self.drift += (travel(state, at) - wanted - self.drift) * min(1, self.dt / DRIFT_SECONDS)
        reward = math.exp(-np.square(self.drift / DRIFT_WIDTHS).sum())
        return self._observe(state), reward, bool(has_fallen or has_diverged), is_over, {}

    def _observe(self, state: np.ndarray) -> np.ndarray:
        aim = state - self.reference.states[self.frame] if self.tracks else [self.speed]
        return np.concatenate([state, aim, self.drift], dtype=np.float32)

    def render(self) -> Any:
        self._film = self._film or Film(self.robot, **self._camera)
        return self._film.picture(self.ghost())

    def ghost(self) -> np.ndarray:
        """The clip's state at this moment. With no phase, it is the one most like the robot's."""
        if self.tracks:
            return self.reference.states[self.frame]
        states = self.setup.states
        apart = (states - self.robot.sense()) / (states.std(axis=0) + 0.1)
        return states[np.square(apart).sum(axis=1).argmin()]

    def close(self) -> None:
        if self._film:
            self._film.close()
