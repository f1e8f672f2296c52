"""How closeness ranks the snapshots of runs, beside their true returns.

usage: closeness.py NAME=RUN ...
"""

import json
import sys
from pathlib import Path

import numpy as np

from imitation import load_demos, load_policy
from imitation.config.inputs import build_environment
from imitation.runs.folder import RunFolder
from imitation.training.closeness import Closeness
from imitation.training.evaluation import Anchors, Player, evaluate

EPISODES = 2  # As many as an evaluation along the way has.


def row(name: str, path: str) -> list[str]:
    run = RunFolder(path)
    summary, env = run.read_summary(), build_environment(run.read_config())
    closeness = Closeness(
        load_demos(summary["demos_path"]), env.spaces.observations, env.time_limit
    )
    player, anchors = Player(env, 0), Anchors(summary["random_return"], summary["reference_return"])
    policies = (load_policy(run.snapshot(steps)) for steps in run.snapshot_steps())
    results = [evaluate(policy, player, EPISODES, anchors, closeness) for policy in policies]
    near, scores = np.array([[each["closeness"], each["score"]] for each in results]).T
    spearman = np.asarray(np.corrcoef(np.array([near, scores]).argsort().argsort()))[0, 1]
    numbers = spearman, near.max(), scores[near.argmax()], scores.max()
    return [name, *(f"{number:.2f}" for number in numbers)]


if __name__ == "__main__":
    header = ["", "Spearman", "Highest closeness", "Score of that snapshot", "Highest score"]
    rows = [row(*argument.split("=", 1)) for argument in sys.argv[1:]]
    Path("summary.json").write_text(json.dumps({"table": [header, *rows]}))
