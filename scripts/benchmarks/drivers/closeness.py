"""How closeness ranks the snapshots of runs, beside their true returns.

usage: closeness.py NAME DEFAULT_RUN UNGUIDED_RUN
"""

import json
import sys
from pathlib import Path

import numpy as np

from imitation import load_demos, load_policy
from imitation.config.inputs import build_environment
from imitation.runs.folder import RunFolder
from imitation.task.closeness import Closeness
from imitation.task.trajectories import Trajectories
from imitation.training.evaluation import ReferenceReturns, RolloutWorker, evaluate

EPISODES = 5  # As many as a trial has at least.
HEADER = [
    "",
    "Snapshots",
    "Spearman",
    "Default run alone",
    "Its scores",
    "Closest's score",
    "Best score",
]


def snapshots(path: str) -> np.ndarray:
    """A row of closeness and score for each."""
    run = RunFolder(path)
    summary, env = run.read_summary(), build_environment(run.read_config())
    paths = Trajectories(load_demos(summary["demos_path"]), env.spaces.observations)
    closeness = Closeness(paths, env.time_limit)
    player, anchors = (
        RolloutWorker(env, 0),
        ReferenceReturns(summary["random_return"], summary["reference_return"]),
    )
    policies = (load_policy(run.snapshot(steps)) for steps in run.snapshot_steps())
    results = [evaluate(policy, player, EPISODES, anchors, closeness) for policy in policies]
    return np.array([[each["closeness"], each["score"]] for each in results])


def spearman(rows: np.ndarray) -> float:
    return float(np.asarray(np.corrcoef(rows.T.argsort().argsort()))[0, 1])


if __name__ == "__main__":
    name, default, unguided = sys.argv[1], *map(snapshots, sys.argv[2:])
    near, scores = (both := np.vstack([default, unguided])).T
    row = [name, str(len(both)), f"{spearman(both):.2f}", f"{spearman(default):.2f}"]
    row += [f"{default[:, 1].min():.2f} to {default[:, 1].max():.2f}"]
    row += [f"{scores[near.argmax()]:.2f}", f"{scores.max():.2f}"]
    Path("summary.json").write_text(json.dumps({"table": [HEADER, row]}))
