"""Asks a person which episodes of a run's policy are successes."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path

from imitation.config.inputs import build_env_or_none
from imitation.config.saved import saved_config
from imitation.demos.episodes import Episode
from imitation.demos.native import comment_of, save_demos
from imitation.demos.reading import load_demos
from imitation.envs import Environment
from imitation.errors import ImitationError
from imitation.nets.adoption import read_policy
from imitation.nets.policy import Policy
from imitation.rewards.asking.clips import Scene, film
from imitation.rewards.asking.page import Page
from imitation.training.evaluation import RolloutWorker
from imitation.training.noise import NoisyPolicy

QUALITIES = {"success": 1.0, "failure": 0.0}
FILMED_AT_ONCE = 5
STAMP = "Marks in {}"


def mark_episodes(run: Path, out: Path, wanted: int, noise: float, port: int) -> list[Episode]:
    config = saved_config(run)
    if not isinstance(env := build_env_or_none(config), Environment):
        raise ImitationError(f"{run} has no env to play in. Give a run that was trained in one.")
    env = replace(env, training_wrappers=[], training_time_limit=None)  # As it is evaluated.
    marked, policy = _earlier_marks(out, env), read_policy(run)
    most_steps = config["selection"]["episode_steps"] or env.time_limit
    page = Page(port, lambda: None, "port")
    with closing(page), closing(RolloutWorker(env, len(marked), "marking")) as worker:
        print(f"The episodes will wait for you at {page.address}", flush=True)
        shown = enumerate(_filmed(worker, policy, noise, most_steps, page), 1)
        while len(marked) < wanted:
            number, (episode, clip) = next(shown)
            answer = page.ask(number, number + wanted - len(marked) - 1, [clip])
            if answer in QUALITIES:
                marked.append(replace(episode, quality=QUALITIES[answer]))
                save_demos(out, marked, STAMP.format(env.id))
    return marked


def _earlier_marks(out: Path, env: Environment) -> list[Episode]:
    if out.suffix != ".npz" or not out.parent.is_dir():
        raise ImitationError(f"Cannot save marks as {out}. Name an .npz in a folder that exists.")
    if out.exists() and comment_of(out) != STAMP.format(env.id):
        raise ImitationError(f"{out} holds something else than marks of {env.id}. Name another.")
    return load_demos(out) if out.exists() else []


def _filmed(
    worker: RolloutWorker, policy: Policy, noise: float, most_steps: int, page: Page
) -> Iterator[tuple[Episode, bytes]]:
    spaces, actors = policy.spaces, (policy, NoisyPolicy(policy, 0, noise, worker.seed))
    for first in count(0, FILMED_AT_ONCE):
        page.rest()
        numbers = range(first, first + FILMED_AT_ONCE)
        played = [next(worker.play(actors[n % 2], 1, n, most_steps)) for n in numbers]
        scenes = [
            Scene(
                seed,
                spaces.actions.encode(each.actions),
                0,
                spaces.observations.encode(each.next_observations[-1:])[0],
            )
            for seed, each in zip(worker.seeds(numbers.stop)[first:], played, strict=True)
        ]
        yield from zip(played, film(worker.environment, scenes, max(map(len, played))), strict=True)
