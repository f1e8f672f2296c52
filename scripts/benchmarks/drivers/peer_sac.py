"""The SAC of Stable-Baselines3 or of SBX on Hopper-v5, timed. It runs in that peer's environment.

usage: peer_sac.py sb3|sbx SEED STEPS WIDTH UPDATES
WIDTH is also the batch's size. UPDATES are made after every 32 steps of 8 envs.
"""

import json
import sys
import time
from importlib import import_module, metadata
from pathlib import Path

from stable_baselines3.common.env_util import make_vec_env

PEERS = {
    "sb3": ("stable_baselines3", "stable-baselines3", "torch"),
    "sbx": ("sbx", "sbx-rl", "jax"),
}
UNTIMED_STEPS = 128  # JAX compiles in these.


def main(peer: str, seed: int, steps: int, width: int, updates: int) -> None:
    module, *packages = PEERS[peer]
    learner = import_module(module).SAC(
        "MlpPolicy",
        make_vec_env("Hopper-v5", n_envs=8, seed=seed),
        batch_size=width,
        learning_starts=0,
        train_freq=4,
        gradient_steps=updates,
        policy_kwargs={"net_arch": [width, width]},
        seed=seed,
        device="cpu",
    )
    learner.learn(UNTIMED_STEPS)
    start = time.perf_counter()
    learner.learn(steps, reset_num_timesteps=False)
    summary = {
        "env_steps": learner.num_timesteps - UNTIMED_STEPS,
        "seconds": {"training": time.perf_counter() - start},
        "versions": {name: metadata.version(name) for name in packages},
    }
    Path("summary.json").write_text(json.dumps(summary))


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
