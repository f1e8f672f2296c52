"""Records a scripted Pong player, which sees what a policy sees.

usage: record_pong.py OUT.npz [EPISODES]
"""

import sys
from contextlib import closing
from pathlib import Path

import numpy as np

from imitation.cli.composition import compose_config
from imitation.cli.inputs import build_environment
from imitation.demos.episodes import mean_return
from imitation.demos.native import save_demos
from imitation.training.evaluation import Player

STAY, UP, DOWN = 0, 2, 3
FIELD, BALL_COLUMNS, PADDLE_COLUMN = slice(14, 77), slice(11, 73), 74  # Of 84 by 84 pixels.
BRIGHTER = 25  # Than the background.


def centre(region: np.ndarray, background: float) -> np.ndarray | None:
    """Of what is bright, as row and column."""
    weights = np.maximum(region.astype(float) - background - BRIGHTER, 0)
    if not weights.any():
        return None
    return np.array([(weights * index).sum() for index in np.indices(region.shape)]) / weights.sum()


def choose(frames: np.ndarray) -> int:
    """Moves to where the ball will arrive, allowing for the paddle's momentum."""
    fields = frames[-2:, FIELD]
    background, height = float(np.median(fields[-1])), fields.shape[1] - 1
    before, now = (centre(field[:, BALL_COLUMNS], background) for field in fields)
    was, paddle = (
        centre(field[:, PADDLE_COLUMN : PADDLE_COLUMN + 1], background) for field in fields
    )
    if paddle is None or was is None:
        return STAY
    target = height / 2
    if before is not None and now is not None and now[1] > before[1]:
        steps = (BALL_COLUMNS.stop - BALL_COLUMNS.start - now[1]) / (now[1] - before[1])
        unfolded = (now[0] + min(steps, 4) * (now[0] - before[0])) % (2 * height)
        target = min(unfolded, 2 * height - unfolded)
    gap = target - (paddle[0] + 0.5 * (paddle[0] - was[0]))
    return STAY if abs(gap) < 3 else DOWN if gap > 0 else UP


if __name__ == "__main__":
    out, count = Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 3
    environment = build_environment(compose_config(["env=pong"]))
    with closing(Player(environment, seed=0, purpose="recording")) as player:
        episodes = list(player.play(lambda running: [*map(choose, running)], count))
    save_demos(out, episodes)
    print(f"{out}: {sum(map(len, episodes)):,} steps, mean return {mean_return(episodes):.1f}")
