"""The same sweep with one joblib worker and with two, each timed as a whole command."""

import json
import subprocess
import sys
import time
from pathlib import Path

SWEEP = [
    "train",
    "-m",
    "env=pendulum",
    "experiment=gail",
    "steps=15000",
    "seed=range(4)",
    "hydra/launcher=joblib",
]


def seconds(workers: int) -> float:
    start, options = (
        time.perf_counter(),
        [f"hydra.launcher.n_jobs={workers}", f"hydra.sweep.dir={workers}"],
    )
    subprocess.run(
        [sys.executable, "-m", "imitation.cli", *SWEEP, *sys.argv[1:], *options], check=True
    )
    return time.perf_counter() - start


if __name__ == "__main__":
    one, two = seconds(1), seconds(2)
    table = [
        ["One worker, seconds", "Two workers", "Ratio"],
        [f"{one:.0f}", f"{two:.0f}", f"{one / two:.2f}"],
    ]
    Path("summary.json").write_text(json.dumps({"table": table}))
