"""The points that a run's policy wins and loses in the first steps of new games of Pong.

usage: openings.py NAME RUN STEPS
"""

import json
import sys
from contextlib import closing
from pathlib import Path

import numpy as np

from imitation import load_policy
from imitation.config.composition import compose_config
from imitation.config.inputs import build_environment
from imitation.training.evaluation import RolloutWorker

GAMES = 100


def main(name: str, run: str, steps: str) -> None:
    pong = build_environment(compose_config(["env=pong"]))
    policy = load_policy(Path(run) / "policy.safetensors")
    with closing(RolloutWorker(pong, seed=0, purpose="openings")) as worker:
        games = worker.play(policy.act_on_batch, GAMES, most_steps=int(steps))
        rewards = np.array([game.rewards for game in games])
    won, lost = ((rewards == sign).sum() / GAMES for sign in (1, -1))
    table = [["", "Points won", "Points lost"], [name, f"{won:.2f}", f"{lost:.2f}"]]
    Path("summary.json").write_text(json.dumps({"table": table}))


if __name__ == "__main__":
    main(*sys.argv[1:])
