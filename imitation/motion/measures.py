"""How an episode of the robot compares with the clips."""

import math
from itertools import groupby

import numpy as np

from imitation.demos.episodes import Episode
from imitation.motion.robot import Layout
from imitation.motion.setup import Setup

MOST_POSES = 4000
STRIDE = 1.0  # Seconds over which a velocity is averaged, so that swaying is no speed.
SLOWEST = 0.2  # Metres a second. The error of a slower clip's speed is judged as a share of this.


def pose_error(poses: np.ndarray, shown: np.ndarray) -> float:
    """The mean distance to the nearest pose, both ways. A distance is an RMS over the joints."""
    squares = np.square(poses).sum(axis=1)[:, None] + np.square(shown).sum(axis=1)
    apart = np.sqrt(np.maximum(squares - 2 * poses @ shown.T, 0) / poses.shape[1])
    return float(apart.min(axis=1).mean() + apart.min(axis=0).mean()) / 2


def speed_of(states: np.ndarray, at: Layout, rate: float) -> float:
    """Over the ground."""
    velocity, up = states[:, at.velocity], states[:, at.up]
    level = velocity - (velocity * up).sum(axis=1, keepdims=True) * up
    strides = np.array_split(level, max(1, round(len(level) / (STRIDE * rate))))
    return float(np.mean([np.linalg.norm(each.mean(axis=0)) for each in strides]))


class Measures:
    def __init__(self, setup: Setup) -> None:
        self.setup, self.at = setup, setup.layout
        files = groupby(setup.references, key=lambda each: each.file)
        poses = (np.concatenate([take.poses for take in takes]) for _, takes in files)
        self.poses = [each[:: 1 + len(each) // MOST_POSES] for each in poses]

    def of(self, episode: Episode) -> dict[str, float]:
        """Beside the file that it is most like."""
        at, rate, rows = self.at, self.setup["rate"], episode.observations.astype(float)
        poses = rows[:: 1 + len(rows) // MOST_POSES, at.angles]
        error = min(pose_error(poses, shown) for shown in self.poses)
        if self.setup["tracks"]:
            aim = {
                "clip_speed": speed_of(
                    rows[:, : at.size] - rows[:, at.size : 2 * at.size], at, rate
                )
            }
        else:
            aim = {"commanded_speed": float(abs(rows[0, at.size]))}
        speed = speed_of(rows, at, rate)
        speeds = {"speed": speed, **aim, "speed_error": abs(speed - sum(aim.values()))}
        return {"pose_error": error, **speeds, "survival_rate": float(not episode.terminated)}

    def closeness(self, episode: Episode) -> float:
        """From 0 to 1. It must last, and have the clip's poses and the speed that is asked for."""
        found, limit = self.of(episode), self.setup.keys.seconds * self.setup["rate"]
        lived = len(episode) / limit if episode.terminated else 1
        aim = max(found.get("clip_speed") or found.get("commanded_speed", 0), SLOWEST)
        errors = found["pose_error"] / self.still_error, 2 * found["speed_error"] / aim
        return lived * math.exp(-sum(each**2 for each in errors))

    @property
    def still_error(self) -> float:
        """Of holding a clip's mean pose."""
        errors = [pose_error(each.mean(axis=0, keepdims=True), each) for each in self.poses]
        return max(float(np.mean(errors)), 0.05)
