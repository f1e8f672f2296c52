"""Records a scripted Pong player, which reads the ball's and the paddle's place from the console.

usage: record_pong.py OUT.npz [EPISODES]
"""

import sys
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from imitation.cli.composition import compose_config
from imitation.cli.inputs import build_environment
from imitation.demos.episodes import mean_return
from imitation.demos.native import save_demos
from imitation.training.evaluation import Player

ACTIONS = {-1: 2, 0: 0, 1: 3}  # Up, stay and down.
ADDRESSES = [49, 54, 51]  # Of the ball's x and y, and of the paddle's top.
TOP, HEIGHT, PADDLE_X, FASTEST = 44, 163, 189, 30  # In pixels.
TRAVEL = [0, 10, 20, 23]  # How far one push has moved the paddle after so many steps.
AIMS = (-2, 3)  # Pixels below the paddle's end. With only one, a rally may repeat for ever.


def travel(steps: float) -> float:
    return float(np.interp(steps, range(len(TRAVEL)), TRAVEL))


class Script:
    """Meets the ball with the paddle's upper end, which sends it back steeply."""

    def __init__(self) -> None:
        self.x, self.y, self.pushes = 0, 0, [0, 0]
        self.generator, self.aim = np.random.default_rng(0), 0.0

    def choose(self, x: int, y: int, paddle: int) -> int:
        dx, dy, self.x, self.y = x - self.x, y - self.y, x, y
        target, steps = HEIGHT / 2, 3.0
        if y > 0 and 0 < dx < FASTEST:
            steps = max(0, (PADDLE_X - x) / dx)
            unfolded = (y + steps * dy - TOP) % (2 * HEIGHT)  # It bounces off the walls.
            target = min(unfolded, 2 * HEIGHT - unfolded)
        else:
            self.aim = self.generator.uniform(*AIMS)
        drift = sum(
            push * (travel(steps + age) - travel(age)) for age, push in enumerate(self.pushes, 1)
        )
        gap = TOP + target - self.aim - paddle - drift
        push = 0 if abs(gap) <= travel(steps) / 2 + 1 else int(np.sign(gap))
        self.pushes = [push, self.pushes[0]]
        return ACTIONS[push]


if __name__ == "__main__":
    out, count = Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 3
    player = Player(build_environment(compose_config(["env=pong"])), seed=0, purpose="recording")
    script = Script()

    def act(_: list[Any]) -> list[int]:
        console: Any = player.envs[0].unwrapped
        return [script.choose(*console.ale.getRAM()[ADDRESSES].tolist())]

    with closing(player):
        episodes = [each for index in range(count) for each in player.play(act, 1, skip=index)]
    save_demos(out, episodes)
    print(f"{out}: {sum(map(len, episodes)):,} steps, mean return {mean_return(episodes):.1f}")
