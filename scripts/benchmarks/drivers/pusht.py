"""What PushT's papers report of a run's policy, and how long its slowest kind of step takes.

usage: pusht.py RUN
"""

import json
import sys
import time
from pathlib import Path
from statistics import fmean, median

import numpy as np

from imitation import Policy, load_policy
from imitation.config.inputs import build_environment
from imitation.runs.folder import RunFolder
from imitation.training.evaluation import RolloutWorker

EPISODES = 50


def first_step_milliseconds(policy: Policy, observation: np.ndarray) -> float:
    """An episode's first step always predicts a whole chunk."""
    policy.reset()
    started = time.perf_counter()
    policy.act(observation)
    return 1000 * (time.perf_counter() - started)


if __name__ == "__main__":
    run, policy = RunFolder(sys.argv[1]), load_policy(sys.argv[1])
    player = RolloutWorker(build_environment(run.read_config()), run.read_summary()["seed"])
    played = list(player.play(policy, EPISODES))
    summary = {
        "best_reward": fmean(float(np.max(np.asarray(each.rewards))) for each in played),
        "success_rate": fmean(bool(each.outcome.success) for each in played),
        "milliseconds": median(first_step_milliseconds(policy, e.observations[0]) for e in played),
    }
    Path("summary.json").write_text(json.dumps(summary))
