"""Whether `minutes=2` holds in a slow simulator, and what the policy is then worth."""

import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import gymnasium as gym

STEPS_A_SECOND, EPISODES = 20, 30
IMITATE = [sys.executable, "-m", "imitation.cli"]
SLOWED = "env.wrappers=[{_target_:benchmarks.drivers.slow.Slowed,_partial_:true}]"


class Slowed(gym.Wrapper[Any, Any, Any, Any]):
    def step(self, action: Any) -> Any:
        time.sleep(1 / STEPS_A_SECOND)
        return self.env.step(action)


def timed(name: str, *keys: str) -> list[str]:
    """The return is measured afterwards, at the env's own speed."""
    command = [*IMITATE, "train", "env=pendulum", *keys, *sys.argv[1:], f"hydra.run.dir={name}"]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        moments = [time.perf_counter() - started for _ in process.stdout or ()]
    seconds = time.perf_counter() - started
    assert not process.returncode
    judged = [*IMITATE, "evaluate", f"run={name}", "env.wrappers=[]", f"episodes={EPISODES}"]
    printed = subprocess.run([*judged, "format=json"], check=True, capture_output=True).stdout
    return [
        name,
        f"{moments[0]:.1f}",
        f"{seconds:.0f}",
        f"{json.loads(printed)['return_mean']:.0f}",
    ]


if __name__ == "__main__":
    header = ["", "Seconds to the first line", "Seconds in all", "Return"]
    rows = [timed("slowed", SLOWED, "minutes=2"), timed("clone", "agent=bc")]
    Path("summary.json").write_text(json.dumps({"table": [header, *rows]}))
