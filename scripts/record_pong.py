"""Records a scripted Pong player, which reads the console's memory and meets the ball.

usage: record_pong.py OUT.npz [EPISODES]

The console is deterministic, so a script repeats a few exchanges, and a clone of those is lost
after its first mistake. Here the joystick slips, and the file holds what the script meant to do:
it then shows how to recover (DART, Laskey et al. 2017).
"""

import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

from imitation.config.composition import compose_config
from imitation.config.inputs import build_environment
from imitation.demos.episodes import mean_return
from imitation.demos.native import save_demos
from imitation.training.evaluation import RolloutWorker

STAY, UP, DOWN = 0, 2, 3
ADDRESSES = [49, 54, 51]  # Of the ball's x and y, and of the paddle's top.
TOP, HEIGHT, PADDLE_X, HALF_PADDLE, FASTEST, NEAR = 44, 163, 188, 7, 30, 7  # In pixels.
LOOKAHEAD, MOMENTUM = 4, 0.5  # In steps.
STICKY, SLIP = 0.25, 0.1  # How often a frame repeats the last action, and a step takes any.


class Slips(gym.ActionWrapper[Any, Any, Any]):
    def action(self, action: Any) -> Any:
        random = self.np_random
        return random.choice([STAY, UP, DOWN]) if random.random() < SLIP else action


def follow(before: np.ndarray, now: np.ndarray) -> int:
    """Moves to where the ball will be, or else to the middle."""
    (x, y, paddle), (dx, dy, speed), target = now, now - before, HEIGHT / 2
    if y > 0 and before[1] > 0 and 0 < dx < FASTEST:
        steps = min(max(0, (PADDLE_X - x) / dx), LOOKAHEAD)
        unfolded = (y + steps * dy - TOP) % (2 * HEIGHT)  # It bounces off the walls.
        target = min(unfolded, 2 * HEIGHT - unfolded) - HALF_PADDLE
    gap = TOP + target - (paddle + MOMENTUM * speed)
    return STAY if abs(gap) < NEAR else DOWN if gap > 0 else UP


def main(out: str, count: str = "3") -> None:
    sticky = f"env.kwargs.repeat_action_probability={STICKY}"
    pong = build_environment(compose_config(["env=pong", sticky]))
    player = RolloutWorker(
        replace(pong, wrappers=[*pong.wrappers, Slips]), seed=0, purpose="recording"
    )
    places = np.zeros(3, int)

    def act(_: list[Any]) -> list[int]:
        nonlocal places
        game: Any = player.envs[0].unwrapped
        before, places = places, game.ale.getRAM()[ADDRESSES].astype(int)
        return [follow(before, places)]

    with closing(player):
        episodes = [each for index in range(int(count)) for each in player.play(act, 1, skip=index)]
    save_demos(Path(out), episodes)
    print(f"{out}: {sum(map(len, episodes)):,} steps, mean return {mean_return(episodes):.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
