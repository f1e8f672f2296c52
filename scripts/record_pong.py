"""Records Pong from pixels, as played by a small policy that reads the console's memory.

usage: record_pong.py OUT.npz [EPISODES]
"""

import sys
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

from imitation import Episode, Policy, load_policy
from imitation.config.composition import compose_config
from imitation.config.inputs import build_environment
from imitation.demos.episodes import mean_return
from imitation.demos.native import save_demos
from imitation.training.evaluation import Actor, RolloutWorker

PLAYER = Path(__file__).parent / "experts" / "pong.safetensors"
MOVES = np.array([0, 2, 3])  # Stay, up and down. The other three actions repeat these.
ADDRESSES = [49, 54, 51, 50]  # Of the ball's x and y, our paddle and the other.
MOST_WAITING = 30  # Frames before a game begins, as in env=pong.
FASTEST = 24  # Pixels a step. A longer move is a new serve.


class Eyes:
    """What four frames also show: where the ball and the paddles are, and how they move."""

    def __init__(self, env: gym.Env[Any, Any]) -> None:
        self.console = vars(env.unwrapped)["ale"]
        self.places = self.speeds = np.zeros(len(ADDRESSES))

    def look(self) -> np.ndarray:
        before, self.places = self.places, self.console.getRAM()[ADDRESSES].astype(float)
        earlier, self.speeds = self.speeds, (self.places - before).clip(-FASTEST, FASTEST)
        gap = np.clip(self.places[1] - self.places[2], -2 * FASTEST, 2 * FASTEST)
        return np.array([*self.places, *self.speeds, earlier[2], gap], np.float32)


class FromMemory(gym.Wrapper[Any, Any, Any, Any]):
    """The env in which experts/experiment/pong_expert.yaml trains the player."""

    def __init__(self, env: gym.Env[Any, Any]) -> None:
        super().__init__(env)
        self.observation_space = gym.spaces.Box(-np.inf, np.inf, (2 * len(ADDRESSES) + 2,))
        self.action_space = gym.spaces.Discrete(len(MOVES))

    def reset(self, **arguments: Any) -> tuple[Any, dict[str, Any]]:
        _, info = self.env.reset(**arguments)
        self.eyes = Eyes(self.env)
        for _ in range(self.np_random.integers(MOST_WAITING + 1)):
            self.eyes.console.act(0)
        return self.eyes.look(), info

    def step(self, action: Any) -> Any:
        _, *outcome = self.env.step(MOVES[action])
        return self.eyes.look(), *outcome


def act_by_memory(player: Policy, worker: RolloutWorker) -> Actor:
    """For one game, whose console exists only once it begins."""
    eyes = cache(lambda: Eyes(worker.envs[0]))
    return lambda _: MOVES[player.act_on_batch([eyes().look()])]


def main(out: str, count: str = "8") -> None:
    pong, player = build_environment(compose_config(["env=pong"])), load_policy(PLAYER)
    episodes: list[Episode] = []
    with closing(RolloutWorker(pong, seed=0, purpose="recording")) as worker:
        for index in range(int(count)):
            episodes += worker.play(act_by_memory(player, worker), 1, skip=index)
    save_demos(Path(out), episodes)
    returns = ", ".join(f"{mean_return([episode]):.0f}" for episode in episodes)
    print(f"{out}: {sum(map(len, episodes)):,} steps, with returns of {returns}")


if __name__ == "__main__":
    main(*sys.argv[1:])
