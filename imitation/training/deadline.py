"""Makes a run end within its minutes."""

import math
from dataclasses import replace

from imitation.training.algorithm import NestedAlgorithm
from imitation.training.schedule import Schedule


def in_time(algorithm: NestedAlgorithm, schedule: Schedule) -> tuple[Schedule, float]:
    """With the episodes that it can afford. Also the seconds after which learning must end."""
    allowance, keys = algorithm.task.allowance, algorithm.selection and algorithm.selection.keys
    interim = allowance.interim_episodes(schedule.episodes)
    final = allowance.final_episodes(schedule.final_episodes)
    ending = allowance.seconds_of(final) * (2 if keys and interim else 1)
    ending += allowance.seconds_of(keys.episodes, keys.episode_steps) if keys else 0
    seconds = 60 * allowance.minutes - ending if allowance.minutes else math.inf
    return replace(schedule, episodes=interim, final_episodes=final), seconds


def heed_clock(run: NestedAlgorithm, time_used: float) -> None:
    """When its time is up, the budget ends with the last policy's validation."""
    run.time_used = time_used
    if time_used == 1 and not (run.is_out_of_time or run.finished):
        reserved = run.selection.most_steps if run.selection else 0
        run.steps = min(run.steps, run.env_steps + reserved)
        run.most_updates, run.is_out_of_time = run.updates, True
