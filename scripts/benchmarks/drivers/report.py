"""Times `imitate report` on copies of one run, relabelled as 50 settings, 4 tasks and 5 seeds."""

import json
import subprocess
import sys
import time
from itertools import product
from pathlib import Path

from imitation.cli import main
from imitation.runs.folder import RunFolder

SETTINGS, TASKS, SEEDS = 50, 4, 5


def make_copies(original: RunFolder) -> None:
    summary, config = original.read_summary(), original.read_config()
    for setting, task, seed in product(range(SETTINGS), range(TASKS), range(SEEDS)):
        copy, tau, env = (
            RunFolder(f"runs/{setting}-{task}-{seed}"),
            (setting + 1) / 100,
            f"Task{task}",
        )
        copy.path.mkdir(parents=True)
        copy.metrics.write_bytes(original.metrics.read_bytes())
        copy.write_config(config | {"agent": config["agent"] | {"tau": tau}})
        labels = {"env": env, "name": f"{summary['method']}-sac-{env}", "seed": seed}
        copy.write_summary(summary | labels | {"overrides": [f"agent.tau={tau}", f"seed={seed}"]})


if __name__ == "__main__":
    main(["train", "env=pendulum", "steps=4000", *sys.argv[1:], "hydra.run.dir=original"])
    make_copies(RunFolder("original"))
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "imitation.cli", "report", "runs=runs"], check=True)
    row = [f"{SETTINGS * TASKS * SEEDS:,}", f"{time.perf_counter() - start:.0f}"]
    Path("summary.json").write_text(
        json.dumps({"table": [["Runs", "Seconds for the report"], row]})
    )
