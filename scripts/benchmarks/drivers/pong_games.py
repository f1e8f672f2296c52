"""How many new games of Pong a run's policy wins, and how it begins them.

usage: pong_games.py NAME RUN OPENING_STEPS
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

GAMES = 60


def main(name: str, run: str, opening: str) -> None:
    pong = build_environment(compose_config(["env=pong"]))
    policy = load_policy(Path(run) / "policy.safetensors")
    with closing(RolloutWorker(pong, seed=0, purpose="games")) as worker:
        games = [np.array(game.rewards) for game in worker.play(policy.act_on_batch, GAMES)]
    cells = {
        f"Points after {opening} steps": f"{np.mean([g[: int(opening)].sum() for g in games]):.1f}",
        "Return": f"{np.mean([game.sum() for game in games]):.1f}",
        "Games won": f"{sum(game.sum() > 0 for game in games)} of {GAMES}",
    }
    table = [["", *cells], [name, *cells.values()]]
    Path("summary.json").write_text(json.dumps({"table": table}))


if __name__ == "__main__":
    main(*sys.argv[1:])
