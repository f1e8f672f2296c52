"""Records tries that stop at their success, and judges a policy by the success that it never saw.

usage: goals.py record TASK SEED | goals.py judge RUN EPISODES | goals.py pixels TASK SEED
"""

import json
import os
import sys
from itertools import islice, repeat
from pathlib import Path
from statistics import fmean
from typing import Any

import gymnasium as gym
import numpy as np

from imitation import Spaces, load_policy
from imitation.config.composition import compose_config
from imitation.config.inputs import build_environment
from imitation.config.saved import saved_config
from imitation.demos.episodes import Episode
from imitation.demos.native import save_demos
from imitation.envs.rendering import draw_plainly, gl_variables
from imitation.experts.opening import open_expert
from imitation.goals.goal import Condition, Goal
from imitation.goals.inference import infer_goal
from imitation.goals.probing import Body
from imitation.goals.scene import Scene, Take
from imitation.task.reaching import InferredSuccess
from imitation.training.evaluation import RolloutWorker

TRIES, EPISODES, STEPS = 3, 50, 200
FILMED_TRIES, FILMED_STEPS, EVERY, SIDE = 10, 120, 15, 128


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


def judge(run: str, episodes: str) -> dict[str, float]:
    config = saved_config(Path(run))
    env = build_environment(config | {"env": config["env"] | {"wrappers": []}})
    goal = Goal([Condition(**each) for each in config["success"]["conditions"]])
    inferred, reached = InferredSuccess(env, goal), set()

    def is_over(game: Any) -> bool:
        reached.update([game.seed] * inferred.is_decided(game))
        return bool(game.success) and game.seed in reached

    worker = RolloutWorker(env, config["seed"], "judging")
    played = [*worker.play(load_policy(run), int(episodes), until=is_over)]
    return {
        "Success": fmean(bool(each.outcome.success) for each in played),
        "Inferred": fmean(map(inferred.of, played)),
    }


def pixels(task: str, seed: str) -> dict[str, float]:
    """How often a success comes nearer to the goal than a failure, from an encoder's features."""
    os.environ.update(gl_variables())
    keys = ["env=metaworld", f"env.task={task}", "+env.kwargs.render_mode=rgb_array"]
    keys += [f"+env.kwargs.{side}={SIDE}" for side in ("width", "height")]
    environment, generator = (
        build_environment(compose_config(keys)),
        np.random.default_rng(int(seed)),
    )
    env, expert = environment.make(), open_expert("scripted", environment, None)
    draw_plainly(env)
    pictures = gym.spaces.Box(0, 255, (SIDE, SIDE, 3), np.uint8)
    codec = Spaces(pictures, env.action_space, "timm/resnet18.a1_in1k").observations

    def filmed(noise: float) -> tuple[np.ndarray, bool]:
        """A try stops at its success. Any other episode is played out, or its length would tell."""
        game, frames = environment.play(env, int(generator.integers(2**31))), list[Any]()
        while len(game.actions) < FILMED_STEPS and (noise or not game.success):
            frames += [env.render()] if len(game.actions) % EVERY == 0 else []
            game.step((expert([game.observation])[0] + generator.normal(0, noise, 4)).clip(-1, 1))
        return codec.encode([*frames, env.render()]).astype(float), bool(game.success)

    tries = islice((Take(x, None) for x, ok in map(filmed, repeat(0)) if ok), FILMED_TRIES)
    goal = infer_goal([*tries], Scene(Body()))
    assert goal is not None
    tests = [(goal.distance(x).min(), ok) for x, ok in map(filmed, np.linspace(0.1, 2, 40))]
    env.close()
    pairs = [good < bad for good, ok in tests if ok for bad, other in tests if not other]
    return {"Area": fmean(pairs), "Share that succeeded": fmean(ok for _, ok in tests)}


if __name__ == "__main__":
    trials: dict[str, Any] = {each.__name__: each for each in (record, judge, pixels)}
    measured = trials[sys.argv[1]](*sys.argv[2:])
    Path("summary.json").write_text(json.dumps({"measured": measured}))
