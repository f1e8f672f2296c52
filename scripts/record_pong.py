"""Records a scripted Pong player, which reads the console's memory and tries its shots on it.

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

STAY, UP, DOWN = 0, 2, 3
ADDRESSES = [49, 54, 51]  # Of the ball's x and y, and of the paddle's top.
TOP, HEIGHT, PADDLE_X, FASTEST, NEAR = 44, 163, 188, 30, 7  # In pixels.
AIMS = (2, 12, -2, 15, 7, -5, 18)  # Where to meet the ball, in pixels below the paddle's top.
LOOKAHEAD, MOMENTUM, LONGEST_EXCHANGE, FRAMES_A_STEP = 4, 0.5, 150, 4


def places(console: Any) -> np.ndarray:
    return console.getRAM()[ADDRESSES].astype(int)


def approaches(before: np.ndarray, now: np.ndarray) -> bool:
    return bool(now[1] > 0 and before[1] > 0 and 0 < now[0] - before[0] < FASTEST)


def follow(before: np.ndarray, now: np.ndarray, aim: int) -> int:
    """Moves to where the ball will be."""
    (x, y, paddle), (dx, dy, speed), target = now, now - before, HEIGHT / 2
    if approaches(before, now):
        steps = min(max(0, (PADDLE_X - x) / dx), LOOKAHEAD)
        unfolded = (y + steps * dy - TOP) % (2 * HEIGHT)  # It bounces off the walls.
        target = min(unfolded, 2 * HEIGHT - unfolded) - aim
    gap = TOP + target - (paddle + MOMENTUM * speed)
    return STAY if abs(gap) < NEAR else DOWN if gap > 0 else UP


def tried(console: Any, before: np.ndarray, aim: int) -> int:
    """The reward of one exchange with this aim. The console is then put back."""
    saved, actions, has_left, reward = console.cloneState(), console.getMinimalActionSet(), False, 0
    for _ in range(LONGEST_EXCHANGE):
        coming = approaches(before, now := places(console))
        if reward or (has_left and coming):
            break
        has_left, action, before = has_left or not coming, follow(before, now, aim), now
        reward = sum(console.act(actions[action]) for _ in range(FRAMES_A_STEP))
    console.restoreState(saved)
    return reward


class Script:
    """Whenever the ball turns towards it, it takes the first aim that does best."""

    def __init__(self) -> None:
        self.before, self.aim, self.coming = np.zeros(3, int), AIMS[0], False

    def choose(self, console: Any) -> int:
        before, now = self.before, places(console)
        if (coming := approaches(before, now)) and not self.coming:
            self.aim = max(AIMS, key=lambda aim: tried(console, before, aim))
        self.before, self.coming = now, coming
        return follow(before, now, self.aim)


if __name__ == "__main__":
    out, count = Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 6
    player = Player(build_environment(compose_config(["env=pong"])), seed=0, purpose="recording")
    script = Script()

    def act(_: list[Any]) -> list[int]:
        game: Any = player.envs[0].unwrapped
        return [script.choose(game.ale)]

    with closing(player):
        episodes = [each for index in range(count) for each in player.play(act, 1, skip=index)]
    save_demos(out, episodes)
    print(f"{out}: {sum(map(len, episodes)):,} steps, mean return {mean_return(episodes):.1f}")
