"""Hopper, Walker2d and HalfCheetah, stepped with less Python.

About half of gymnasium's step is numpy calls on a dozen numbers. These give the same bits.
"""

from functools import partial
from typing import Any

import numpy as np

from imitation.envs.wrappers import Env, Step

TOP_SPEED = 10.0  # Of a joint, in an observation.


def speed_up(env: Env) -> None:
    """Only gymnasium's own classes: a subclass may have changed any part of the step."""
    body: Any = env.unwrapped
    package, _, module = type(body).__module__.rpartition(".")
    if package == "gymnasium.envs.mujoco" and module in HEALTH and body.render_mode != "human":
        body.step = partial(_step, body, HEALTH[module])


def _step(body: Any, is_healthy: Any, action: np.ndarray) -> Step:
    place, speed = body.data.qpos, body.data.qvel
    start = place[0]
    body.do_simulation(action, body.frame_skip)
    velocity = (place[0] - start) / body.dt
    forward = body._forward_reward_weight * velocity
    cost = body._ctrl_cost_weight * np.add.reduce(np.square(action))
    info = {"x_position": place[0], "x_velocity": velocity}
    info |= {"reward_forward": forward, "reward_ctrl": -cost}
    seen = place[1:] if body._exclude_current_positions_from_observation else place
    if is_healthy is None:
        return np.concatenate((seen, speed)), forward - cost, False, False, info
    healthy = is_healthy(body, place.tolist(), speeds := speed.tolist())
    if not min(speeds) >= -TOP_SPEED or not max(speeds) <= TOP_SPEED:
        speed = speed.clip(-TOP_SPEED, TOP_SPEED)
    info["reward_survive"] = survival = healthy * body._healthy_reward
    info["z_distance_from_origin"] = place[1] - body.init_qpos[1]
    fell = not healthy and body._terminate_when_unhealthy
    return np.concatenate((seen, speed)), forward + survival - cost, fell, False, info


def _is_upright(body: Any, place: list[float], speed: list[float]) -> bool:
    (low, high), (back, forth) = body._healthy_z_range, body._healthy_angle_range
    return bool(low < place[1] < high and back < place[2] < forth)


def _is_upright_and_calm(body: Any, place: list[float], speed: list[float]) -> bool:
    (least, most), state = body._healthy_state_range, place[2:] + speed
    return _is_upright(body, place, speed) and bool(least < min(state) and max(state) < most)


HEALTH = {"hopper_v5": _is_upright_and_calm, "walker2d_v5": _is_upright, "half_cheetah_v5": None}
