"""The limit: one gymnasium env, stepped with a demonstration's actions and nothing else.

usage: bare_env.py ENV DEMOS
"""

import json
import sys
import time
from pathlib import Path

import numpy as np

from imitation import load_demos
from imitation.config.composition import compose_config
from imitation.config.inputs import build_environment

STEPS = 10_000


def main(name: str, demos: str) -> None:
    env, actions = (
        build_environment(compose_config([f"env={name}"])).make(),
        load_demos(demos)[0].actions,
    )
    assert actions is not None
    env.reset(seed=0)
    start = time.perf_counter()
    for action in np.resize(actions, (STEPS, *actions.shape[1:])):
        if any(env.step(action)[2:4]):
            env.reset()
    summary = {"env_steps": STEPS, "seconds": {"training": time.perf_counter() - start}}
    Path("summary.json").write_text(json.dumps(summary))


if __name__ == "__main__":
    main(*sys.argv[1:])
