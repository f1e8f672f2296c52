"""Controllers for Fetch's tasks. Each reads only the observation, so a policy can imitate it."""

from collections.abc import Mapping

import numpy as np
from numpy.linalg import norm

Observation = Mapping[str, np.ndarray]
STRIDE = 0.05  # How far an action of 1 moves the hand's target. All lengths are in metres.
TOLERANCE = 0.015
BEHIND = 0.06  # From the block's centre to where a push starts.
ABOVE = np.array([0, 0, 0.07])  # A height at which the hand clears the block.
OPEN, CLOSE = 1.0, -1.0


def reach(observation: Observation) -> np.ndarray:
    return _move(observation["desired_goal"] - observation["achieved_goal"])


def push(observation: Observation) -> np.ndarray:
    hand, block = observation["observation"][:3], observation["achieved_goal"]
    way = (observation["desired_goal"] - block) * [1, 1, 0]
    if norm(way) < 1.5 * TOLERANCE:
        return _move(np.zeros(3))
    forward, offset = way / norm(way), (hand - block) * [1, 1, 0]
    along = offset @ forward
    aside, height = offset - along * forward, hand[2] - block[2]
    is_low = height < 2 * TOLERANCE
    if is_low and along < -TOLERANCE and norm(aside) < 2 * TOLERANCE:
        return _move(min(0.6 * STRIDE, 0.6 * norm(way)) * forward - aside - [0, 0, height])
    start = block - BEHIND * forward - hand
    if along < -0.7 * BEHIND:  # The block is not in the way.
        return _move(start)
    if height < 0.7 * ABOVE[2]:
        return _move(ABOVE)
    return _move(start + ABOVE)


def pick_and_place(observation: Observation) -> np.ndarray:
    state, block = observation["observation"], observation["achieved_goal"]
    offset, opening = block - state[:3], state[9:11].sum()
    if norm(offset[:2]) > 1.5 * TOLERANCE:
        return _move(offset + ABOVE, OPEN)
    if abs(offset[2]) > TOLERANCE:
        return _move(offset, OPEN)
    if opening > 0.055:  # The block is 0.05 wide.
        return _move(offset, CLOSE)
    return _move(observation["desired_goal"] - block, CLOSE)


def _move(by: np.ndarray, gripper: float = 0.0) -> np.ndarray:
    action = by / STRIDE
    return np.append(action / max(1, np.abs(action).max()), gripper)


CONTROLLERS = {"Reach": reach, "Push": push, "PickAndPlace": pick_and_place}
