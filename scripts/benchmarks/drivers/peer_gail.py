"""PyPI's `imitation` 1.0.1 on Hopper-v4, with the tuned GAIL settings that it ships.

usage: peer_gail.py DEMOS SEED STEPS EVALUATE_EVERY EPISODES
It runs in the peer's environment, and stops at a score of 0.9. Its clock counts training alone.
"""

import json
import sys
import time
from importlib import metadata, resources
from pathlib import Path

import numpy as np
import torch
from imitation.algorithms.adversarial.gail import GAIL
from imitation.data.types import Trajectory
from imitation.policies.base import NormalizeFeaturesExtractor
from imitation.rewards.reward_nets import BasicRewardNet, NormalizedRewardNet
from imitation.util import logger
from imitation.util.networks import RunningNorm
from imitation.util.util import make_vec_env
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy

ENV, NUM_ENVS, TARGET = "Hopper-v4", 8, 0.9
RANDOM_EPISODES = 20
TUNED = "scripts/config/tuned_hps/gail_seals_hopper_best_hp_eval.json"


def make_trainer(demos: dict[str, np.ndarray], seed: int) -> GAIL:
    tuned = json.loads((resources.files("imitation") / TUNED).read_text())
    envs = make_vec_env(ENV, rng=np.random.default_rng(seed), n_envs=NUM_ENVS)
    learner = PPO(
        "MlpPolicy",
        envs,
        n_steps=tuned["rl"]["batch_size"] // NUM_ENVS,
        policy_kwargs={
            "net_arch": tuned["policy"]["policy_kwargs"]["net_arch"][0],
            "activation_fn": torch.nn.ReLU,
            "features_extractor_class": NormalizeFeaturesExtractor,
            "features_extractor_kwargs": {"normalize_class": RunningNorm},
        },
        seed=seed,
        device="cpu",
        **tuned["rl"]["rl_kwargs"],
    )
    network = BasicRewardNet(
        envs.observation_space, envs.action_space, normalize_input_layer=RunningNorm
    )
    states = np.concatenate([demos["observations"], demos["next_observations"][-1:]])
    return GAIL(
        demonstrations=[
            Trajectory(states, demos["actions"], None, bool(demos["terminations"][-1]))
        ],
        venv=envs,
        gen_algo=learner,
        reward_net=NormalizedRewardNet(network, RunningNorm),
        allow_variable_horizon=True,
        custom_logger=logger.configure("log", format_strs=[]),
        **tuned["algorithm_kwargs"],
    )


def random_return() -> float:
    env, total, episodes = make_vec_env(ENV, rng=np.random.default_rng(0), n_envs=1), 0.0, 0
    env.action_space.seed(0)
    env.reset()
    while episodes < RANDOM_EPISODES:
        _, reward, done, _ = env.step(np.array([env.action_space.sample()]))
        total, episodes = total + float(reward[0]), episodes + int(done[0])
    return total / episodes


def main(path: str, seed: int, steps: int, every: int, episodes: int) -> None:
    demos = dict(np.load(path))
    trainer, low, high = make_trainer(demos, seed), random_return(), float(demos["rewards"].sum())
    evaluation = make_vec_env(ENV, rng=np.random.default_rng(seed + 1), n_envs=episodes)
    done, seconds, score = 0, 0.0, 0.0
    while done < steps and score < TARGET:
        start = time.perf_counter()
        trainer.train(every)
        done, seconds = done + every, seconds + time.perf_counter() - start
        mean, _ = evaluate_policy(trainer.policy, evaluation, episodes, deterministic=True)
        score = float((mean - low) / (high - low))
        with Path("metrics.jsonl").open("a") as file:
            row = {"env_steps": done, "wall_seconds": seconds, "eval/score": score}
            print(json.dumps(row), file=file)
    versions = {name: metadata.version(name) for name in ("imitation", "mujoco", "torch")}
    summary = {"env_steps": done, "score": score, "seconds": {"training": seconds}}
    Path("summary.json").write_text(json.dumps(summary | {"versions": versions}))


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
