"""All that is derived from a model and its clips, once, and shared by every copy of the env."""

from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from imitation.demos.audit.findings import Finding
from imitation.demos.keys import DemoKeys
from imitation.demos.readers.paths import locate
from imitation.demos.readers.source import blaming
from imitation.errors import ImitationError
from imitation.motion.clips import Clip, read_clips
from imitation.motion.keys import RobotKeys
from imitation.motion.model import load_model
from imitation.motion.reference import Reference, reference_of
from imitation.motion.robot import Layout, Robot
from imitation.motion.servos import Servos, install, servos_of, targets_for

PACE, RATES = 8, (20, 100)  # Control steps in the time that a leg takes to swing, and a second.
LEVER = 0.1  # Of the robot's height: the arm at which a leg's action can bear all its weight.
LEG_RANGE, OTHER_RANGE = (0.25, 1.0), 0.1  # Radians.
SPRINT, SPRINT_RANGE = 0.5, 0.6  # A Froude number above which no leg can walk, and radians then.
SAG = 0.3  # Of the robot's height.
PER_JOINT = ("stiffness", "damping", "action_range")


@dataclass(frozen=True, eq=False)
class Setup:
    keys: RobotKeys
    """With nothing left to derive."""
    model: mujoco.MjModel
    joints: list[str]
    layout: Layout
    servos: Servos
    action_range: np.ndarray
    targets: list[np.ndarray]
    """For each reference, those under which the servos would follow it in the air."""
    path: Path
    containers: list[str]
    clips: list[Clip]
    references: list[Reference]
    findings: list[Finding]

    def __getitem__(self, key: str) -> Any:
        return getattr(self.keys, key)

    @property
    def states(self) -> np.ndarray:
        return np.concatenate([each.states for each in self.references])

    @property
    def middle(self) -> np.ndarray:
        """Of each joint's range in the clips."""
        angles = self.states[:, self.layout.angles]
        return (angles.min(axis=0) + angles.max(axis=0)) / 2

    @property
    def sprints(self) -> bool:
        return _froude(self.states, self.layout, self.model) > SPRINT

    def robot(self, with_visuals: bool = False, is_own: bool = False) -> Robot:
        """With a model of its own where that is to be changed."""
        if not with_visuals:
            return Robot(copy(self.model) if is_own else self.model)
        install(robot := Robot(load_model(self.keys.model, True)), self.servos)
        return robot


def set_up(keys: RobotKeys, demos: DemoKeys) -> Setup:
    if demos.path is None:
        raise ImitationError("env=robot follows a motion clip. Give demos.path=FILE, or a folder.")
    robot = Robot(load_model(keys.model))
    rate = _rate(robot, keys)
    clips, containers = read_clips(path := locate(demos.path), demos)
    findings: list[Finding] = []
    references = []
    for clip in _chosen(clips, demos):
        with blaming(str(path) if len(clips) == 1 else f"{clip.title} in {path}"):
            references.append(reference_of(clip, robot, keys, demos.fps, rate, findings))
    servos = servos_of(robot)
    keys = replace(keys, rate=float(f"{rate:.6g}"))
    keys = _completed(keys, robot, stiffness=servos.stiffness)
    scaled = servos.damping * np.array(keys.stiffness) / servos.stiffness
    keys = _completed(keys, robot, damping=scaled)
    servos = servos._replace(stiffness=np.array(keys.stiffness), damping=np.array(keys.damping))
    keys = _completed(keys, robot, **_by_the_clips(robot, servos, references, keys))
    install(robot, servos)
    return Setup(
        *(keys, robot.model, robot.names, robot.layout, servos, np.array(keys.action_range)),
        [targets_for(each.states, each.loops, robot, servos, rate) for each in references],
        *(path, containers, clips, references, [*dict.fromkeys(findings)]),
    )


def _rate(robot: Robot, keys: RobotKeys) -> float:
    """A small robot falls sooner, and so must act more often."""
    model, heights = robot.model, robot.data.xipos[:, 2]
    leg = max(heights[robot.root] - heights[robot.limbs].min(), robot.size / 2)
    suited = np.clip(PACE * (np.linalg.norm(model.opt.gravity) / leg) ** 0.5, *RATES)
    substeps = round(1 / (model.opt.timestep * (suited if keys.rate == "auto" else keys.rate)))
    return 1 / (model.opt.timestep * max(1, substeps))


def _chosen(clips: list[Clip], demos: DemoKeys) -> list[Clip]:
    dropped = np.atleast_1d(demos.drop_episodes).tolist()
    kept = [clip for number, clip in enumerate(clips) if number not in dropped]
    if not kept or max(dropped, default=0) >= len(clips):
        raise ImitationError(
            f"The clips are 0 to {len(clips) - 1}. Drop fewer in demos.drop_episodes."
        )
    return kept[: demos.episodes]


def _froude(states: np.ndarray, at: Layout, model: mujoco.MjModel) -> float:
    """The square of the speed, over gravity and the height."""
    weight = np.linalg.norm(model.opt.gravity) * max(states[:, at.height].mean(), 0.1)
    return float(np.square(states[:, at.velocity]).sum(axis=1).mean() / (weight or np.inf))


def _by_the_clips(
    robot: Robot, servos: Servos, references: list[Reference], keys: RobotKeys
) -> dict[str, Any]:
    model, at = robot.model, robot.layout
    states = np.concatenate([each.states for each in references])
    height = max(float(states[:, at.height].mean()), 0.1 * robot.size)
    gravity = float(np.linalg.norm(model.opt.gravity))
    legs = {body for each in references for foot in each.feet for body in robot.chain_of(foot)}
    bears_weight = np.isin(model.jnt_bodyid[robot.joints], [*legs])
    # A sprint takes forces of several times the weight.
    load = max(gravity, 2 * np.square(states[:, at.velocity]).sum(axis=1).mean() / height)
    effort = LEVER * height * load * model.body_subtreemass[robot.root]
    reach = np.minimum(effort, abs(servos.torques).max(axis=1)) / servos.stiffness
    least = SPRINT_RANGE if _froude(states, at, model) > SPRINT else LEG_RANGE[0]
    ranges = np.where(bears_weight, reach.clip(least, LEG_RANGE[1]), OTHER_RANGE)
    swing = np.ptp(states[:, at.angles], axis=0) / 2
    if not keys.tracks:  # No clip gives the pose, so the actions must span it.
        ranges = ranges + swing
    elif keys.randomize:  # A robot that is pushed back must be able to cut its stride short.
        ranges = ranges + swing * bears_weight
    speeds = [each.states[:, at.velocity][:, 0].mean() for each in references]
    return {
        "action_range": ranges,
        "fall_height": SAG * height,
        "speeds": np.array([min(speeds), max(speeds)]),
    }


def _completed(keys: RobotKeys, robot: Robot, **derived: Any) -> RobotKeys:
    """Derived values are rounded as a config shows them, so a resumed run has the same."""
    for key, value in derived.items():
        if (given := getattr(keys, key)) == "auto":
            given = np.vectorize(lambda x: float(f"{x:.4g}"))(value).tolist()
        if key in PER_JOINT and np.shape(given) not in ((), (len(robot.names),)):
            raise ImitationError(
                f"env.{key} has {len(given)} numbers. Give one, or one for each of the "
                f"{len(robot.names)} joints that `imitate check` lists."
            )
        if key in PER_JOINT:
            given = np.broadcast_to(given, len(robot.names)).tolist()
        keys = replace(keys, **{key: given})
    return keys
