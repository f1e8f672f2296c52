"""Judges a policy on new episodes, by where MuJoCo says that the robot is.

usage: motion.py tracking|commands|pushes|style RUN
"""

import json
import sys
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from imitation import Run, load_demos, load_run
from imitation.config.changes import with_env_changes
from imitation.config.inputs import build_environment
from imitation.config.saved import saved_config
from imitation.demos.selection import BUNDLED
from imitation.motion.measures import Measures, pose_error

SEEDS = range(1000, 1020)
SPEEDS = (1.2, 1.4, 1.6, 1.8, 2.0)
PUSHES = (0.0, 0.4, 0.6)  # m/s


class Played(NamedTuple):
    observations: np.ndarray
    lasts: bool
    speed: float
    """Of the root's path, taken once a second."""


def play(run: Run, env: Any, seed: int, **options: float) -> Played:
    (observation, _), inner = env.reset(seed=seed, options=options or None), env.unwrapped
    seen, places, terminated, truncated = [], [inner.data.xpos[1, :2].copy()], False, False
    while not (terminated or truncated):
        observation, _, terminated, truncated, _ = env.step(run.policy.act(observation))
        seen.append(observation)
        places.append(inner.data.xpos[1, :2].copy())
    every = min(round(1 / inner.dt), len(seen))
    speed = np.linalg.norm(np.diff(places[::every], axis=0), axis=1).mean() / (every * inner.dt)
    return Played(np.array(seen, float), not terminated, float(speed))


def error_of(episodes: list[Played], setup: Any) -> float:
    poses, clips = (each.observations[:, setup.layout.angles] for each in episodes), Measures(setup)
    return float(np.mean([min(pose_error(own, shown) for shown in clips.poses) for own in poses]))


def tracking(run: Run) -> dict[str, float]:
    env: Any = run.make_env()
    episodes, setup = [play(run, env, seed) for seed in SEEDS], env.unwrapped.setup
    return {
        "Episodes that last": np.mean([each.lasts for each in episodes]).item(),
        "Share of the clip's speed": np.mean([e.speed for e in episodes])
        / run.summary["clip_speed"],
        "Pose error": (error := error_of(episodes, setup)),
        "Share of the mean pose's": error / Measures(setup).still_error,
    }


def commands(run: Run) -> dict[str, float]:
    env: Any = run.make_env()
    played = {speed: [play(run, env, seed, speed=speed) for seed in SEEDS[:5]] for speed in SPEEDS}
    episodes = [each for group in played.values() for each in group]
    return {
        **{f"At {speed} m/s": np.mean([e.speed for e in played[speed]]).item() for speed in SPEEDS},
        "Episodes that last": np.mean([each.lasts for each in episodes]).item(),
        "Pose error": error_of(episodes, env.unwrapped.setup),
    }


def pushes(run: Run) -> dict[str, float]:
    lasting = {}
    for push in PUSHES:
        config = with_env_changes(saved_config(run.path), ["env.randomize=0", f"env.push={push}"])
        env = build_environment(config).make()
        lasting[f"Last, at {push} m/s"] = np.mean([play(run, env, s).lasts for s in SEEDS]).item()
    return lasting


def style(run: Run) -> dict[str, float]:
    expert, env = load_demos(BUNDLED / "walker2d.npz")[0], run.make_env()
    poses = (play(run, env, seed).observations[:, 2:8] for seed in SEEDS[:10])
    return {
        "Share of the expert's return": run.summary["return_mean"]
        / np.asarray(expert.rewards).sum().item(),
        "Pose error": np.mean([pose_error(x, expert.observations[::5, 2:8]) for x in poses]).item(),
    }


if __name__ == "__main__":
    trials = {each.__name__: each for each in (tracking, commands, pushes, style)}
    measured = trials[sys.argv[1]](load_run(sys.argv[2]))
    Path("summary.json").write_text(json.dumps({"measured": measured}))
