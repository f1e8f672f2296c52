"""Registers Meta-World's tasks as metaworld/NAME, with a visible goal that follows the seed."""

from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np
from metaworld.env_dict import ALL_V3_ENVIRONMENTS

from imitation.envs.wrappers import Env, Wrapper

# From its own viewpoint, the arm hides the table.
CAMERA = {"lookat": np.array([0, 0.65, 0.1]), "distance": 1.2, "azimuth": 185, "elevation": -25}


class SeededTask(Wrapper):
    """Meta-World's own `reset` ignores its seed, and its benchmarks hold fifty fixed goals."""

    def __init__(self, task: Any) -> None:
        task._partially_observable = task._freeze_rand_vec = False
        task._set_task_called = task.seeded_rand_vec = True
        del task.sawyer_observation_space  # It was cached with the goal hidden.
        task.observation_space = task.sawyer_observation_space
        task.mujoco_renderer.default_cam_config = CAMERA
        super().__init__(task)
        self.task = task

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        if seed is not None:
            self.task.seed(seed)
        return self.env.reset()


def make(name: str, **kwargs: Any) -> Env:
    return SeededTask(ALL_V3_ENVIRONMENTS[name](**kwargs))


for _name, _task in ALL_V3_ENVIRONMENTS.items():
    gym.register(
        f"metaworld/{_name}", partial(make, _name), max_episode_steps=_task.max_path_length
    )
