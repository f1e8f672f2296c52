"""What is measured on a task before training. Only a recipe reads it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from imitation.data.outliers import tamed
from imitation.goals.goal import Goal
from imitation.motion import RobotEnvironment
from imitation.task.reaching import Shown, SuccessKeys
from imitation.task.task import Task
from imitation.task.trajectories import Trajectories

MOST_OF_THE_MOTION = 0.9


@dataclass(frozen=True, kw_only=True)
class Facts:
    """The defaults are those of a task with no env and no demonstrations."""

    has_env: bool = False
    time_limit: int = 0
    step_seconds: float = 0.0
    affordable_steps: float = math.inf
    """In the minutes that the run has, or that a run in a slow env is planned for."""
    has_continuous_actions: bool = True
    observed_numbers: int = 0
    """None are counted where there are pictures or choices."""
    reports_success: bool = False
    """Or its lack, from the first step on, as a robot's env does."""
    holds_its_goal: bool = False
    """Whether its suite counts a success only at the last step."""

    shows_actions: bool = False
    shows_rewards: bool = False
    shows_some_columns: bool = False
    """And not the whole observation."""
    shown_steps: int = 0
    lengths: Sequence[int] = ()
    time_scale: float = math.inf
    """The steps in which the demonstrated state moves by one standard deviation."""
    arrival: float = math.inf
    """The step by which the typical demonstration has made most of its motion."""
    repeats_after: Callable[[int], bool] = lambda step: False
    closeness_ranks: bool = False
    goal_conditions: Sequence[Mapping[str, Any]] = ()
    """In which the demonstrations end."""
    shows_a_goal: bool = False
    """Whether to end so is their point."""
    can_retarget: bool = False
    robot: Mapping[str, Any] = field(default_factory=dict)
    """Of env=robot: its keys, with what was derived from the model and the clips."""
    sprints: bool = False


def measure(task: Task) -> Facts:
    seen = task.spaces.observations
    numbers = 0 if seen.pixels or seen.choices else seen.size
    facts = Facts(has_continuous_actions=not task.spaces.discrete, observed_numbers=numbers)
    if (env := task.environment) is not None:
        facts = replace(
            facts,
            has_env=True,
            time_limit=env.time_limit,
            step_seconds=task.allowance.step_seconds,
            affordable_steps=task.allowance.steps,
            reports_success=env.reports_success(),
            holds_its_goal=env.holds_its_goal,
        )
    if isinstance(env, RobotEnvironment):
        facts = replace(facts, robot=vars(env.setup.keys), sprints=env.setup.sprints)
    if task.dataset is not None:
        facts = replace(
            facts,
            shows_actions=task.dataset.has_actions,
            shown_steps=sum(map(len, task.dataset.episodes)) // task.dataset.stride,
            shows_rewards=task.dataset.has_rewards,
            shows_some_columns=bool(task.dataset.columns),
        )
    if task.closeness is not None:
        shown = task.closeness.trajectories
        facts = replace(
            facts,
            lengths=shown.lengths,
            time_scale=time_scale(shown),
            arrival=arrival(shown),
            repeats_after=shown.repeats_after,
            closeness_ranks=task.closeness.ranks,
        )
    return facts


def with_goal(facts: Facts, shown: Shown, keys: SuccessKeys, is_expected: bool) -> Facts:
    """One demonstration agrees with itself in everything, so alone it shows no goal."""
    is_told = bool(keys.conditions or keys.examples or keys.marks)
    if not (is_expected or is_told or len(facts.lengths) > 1):
        return facts
    given = keys.conditions
    if not (goal := shown.goal(keys) if given is None else given and Goal(given)):
        return facts
    return replace(
        facts,
        goal_conditions=goal.as_keys(),
        shows_a_goal=is_told or shown.is_the_point(goal),
        can_retarget=shown.can_retarget,
    )


def time_scale(shown: Trajectories) -> float:
    moves = np.concatenate(shown.moves)
    moves = moves[np.isfinite(moves)]
    moves = tamed(moves[:, None]) if len(moves) else moves
    return float(1 / moves.mean()) if moves.any() else math.inf


def arrival(shown: Trajectories) -> float:
    """Moves are squared, so that a slow drift while the expert waits counts for little."""
    arrivals = []
    for steps, moves in zip(shown.steps, shown.moves, strict=True):
        motion = np.cumsum(np.nan_to_num(moves, posinf=0) ** 2)
        arrivals.append(1 + steps[np.searchsorted(motion, MOST_OF_THE_MOTION * motion[-1])])
    return float(np.median(arrivals))
