"""Stable-Baselines3's SAC on Hopper-v5, timed. It runs in that peer's environment.

usage: sb3_sac.py SEED STEPS WIDTH BATCH_SIZE UPDATES
UPDATES are made after every 32 steps of 8 envs.
"""

import json
import sys
import time
from importlib import metadata
from pathlib import Path

from stable_baselines3 import SAC
from stable_baselines3.common.env_util import make_vec_env


def main(seed: int, steps: int, width: int, batch_size: int, updates: int) -> None:
    learner = SAC(
        "MlpPolicy",
        make_vec_env("Hopper-v5", n_envs=8, seed=seed),
        batch_size=batch_size,
        learning_starts=0,
        train_freq=4,
        gradient_steps=updates,
        policy_kwargs={"net_arch": [width, width]},
        seed=seed,
        device="cpu",
    )
    start = time.perf_counter()
    learner.learn(steps)
    summary = {
        "env_steps": learner.num_timesteps,
        "seconds": {"training": time.perf_counter() - start},
        "versions": {name: metadata.version(name) for name in ("stable-baselines3", "torch")},
    }
    Path("summary.json").write_text(json.dumps(summary))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
