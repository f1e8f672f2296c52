"""Episodes that the benchmark makes for itself."""

from contextlib import closing
from pathlib import Path

import gymnasium as gym
import numpy as np

from imitation import Episode, load_policy
from imitation.config.composition import compose_config
from imitation.config.inputs import build_environment
from imitation.envs import Environment
from imitation.training.evaluation import RolloutWorker

EXPERTS = Path(__file__).parents[1] / "experts"
LAKE = "FrozenLake-v1"


def played(env: str, policy: Path, episodes: int, seed: int = 0) -> list[Episode]:
    """From other starts than the bundled episodes'."""
    environment = build_environment(compose_config([f"env={env}"]))
    actor = load_policy(policy.with_suffix(".safetensors")).act_on_batch
    with closing(RolloutWorker(environment, seed, purpose="benchmark")) as player:
        return list(player.play(actor, episodes))


def lake_policy() -> np.ndarray:
    """FrozenLake's best action in each state, by value iteration on the env's own reward."""
    table = vars(gym.make(LAKE).unwrapped)["P"]
    q = np.zeros((len(table), 4))
    for _ in range(500):
        values = q.max(axis=1)
        for s, a in np.ndindex(q.shape):
            q[s, a] = sum(p * (r + 0.99 * values[n] * (not end)) for p, n, r, end in table[s][a])
    return q.argmax(axis=1)


def lake_episodes(count: int) -> list[Episode]:
    best = lake_policy()
    with closing(RolloutWorker(Environment(LAKE), 0, purpose="benchmark")) as player:
        return list(player.play(lambda states: best[states], count))
