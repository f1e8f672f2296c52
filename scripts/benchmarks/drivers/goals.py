"""Records tries that stop at their success, and judges a policy by the success that it never saw.

usage: goals.py record TASK SEED | goals.py judge RUN
"""

import json
import sys
from pathlib import Path
from statistics import fmean
from typing import Any

import gymnasium as gym

from imitation import load_policy
from imitation.config.composition import compose_config
from imitation.config.inputs import build_environment
from imitation.config.saved import saved_config
from imitation.demos.episodes import Episode
from imitation.demos.native import save_demos
from imitation.experts import open_expert
from imitation.goals.goal import Condition, Goal
from imitation.task.reaching import InferredSuccess
from imitation.training.evaluation import RolloutWorker

TRIES, EPISODES, STEPS = 3, 50, 200


class Silent(gym.Wrapper[Any, Any, Any, Any]):
    """As a real robot is: no reward, and nothing in `info`."""

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observation, _, terminated, truncated, _ = self.env.step(action)
        return observation, 0.0, terminated, truncated, {}


def record(task: str, seed: str) -> dict[str, float]:
    env = build_environment(compose_config(["env=metaworld", f"env.task={task}"]))
    worker, expert = RolloutWorker(env, int(seed), "recording"), open_expert("scripted", env, None)
    played = [*worker.play(expert, EPISODES, 0, STEPS, lambda game: game.succeeds)]
    tries = [each for each in played if each.outcome.success][:TRIES]
    bare = [Episode(e.observations, e.actions, None, e.next_observations, False) for e in tries]
    save_demos(Path("demos.npz"), bare)
    return {"Success": fmean(bool(each.outcome.success) for each in played)}


def judge(run: str) -> dict[str, float]:
    config = saved_config(Path(run))
    env = build_environment(config | {"env": config["env"] | {"wrappers": []}})
    goal = Goal([Condition(**each) for each in config["success"]["conditions"]])
    inferred, reached = InferredSuccess(env, goal), set()

    def is_over(game: Any) -> bool:
        reached.update([game.seed] * inferred.is_decided(game))
        return bool(game.success) and game.seed in reached

    worker = RolloutWorker(env, config["seed"], "judging")
    played = [*worker.play(load_policy(run), EPISODES, until=is_over)]
    return {
        "Success": fmean(bool(each.outcome.success) for each in played),
        "Inferred": fmean(map(inferred.of, played)),
    }


if __name__ == "__main__":
    measured = record(*sys.argv[2:]) if sys.argv[1] == "record" else judge(sys.argv[2])
    Path("summary.json").write_text(json.dumps({"measured": measured}))
