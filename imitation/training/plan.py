"""How long a run trains and which policy it ends with: the keys `steps` and `keep`."""

from dataclasses import dataclass, field
from typing import Literal

from imitation.errors import ImitationError
from imitation.training.task import Task
from imitation.training.trials import Trials

Keep = Literal["best", "last"]

MOST_STEPS = 150_000  # Of a run that stops by itself.
FIXED_STEPS = 100_000  # Of one that cannot, because closeness does not say when it is done.
LEAST_EPISODES_OF_A_BUDGET = 4  # Two trials of one episode, and as much training.


@dataclass(frozen=True)
class Plan:
    steps: int
    """Exact, unless the run `stops` by itself before."""
    stops: bool = False
    keeps_best: bool = False
    trials: Trials | None = None
    remarks: list[str] = field(default_factory=list)

    @staticmethod
    def budget(task: Task, steps: int | None, imitates: bool) -> int:
        return steps or (MOST_STEPS if _may_stop(task, imitates) else FIXED_STEPS)

    @classmethod
    def make(
        cls, task: Task, steps: int | None, keep: Keep | None, imitates: bool, seed: int
    ) -> "Plan":
        budget, env, closeness = cls.budget(task, steps, imitates), task.environment, task.closeness
        stops = _may_stop(task, imitates) and not steps
        keeps_best = keep == "best" or (imitates and not keep)
        if keep == "best" and closeness is None:
            raise ImitationError(
                "keep=best chooses by closeness to the demonstrations, and there are none. "
                "Give demos.path=FILE, or leave it out."
            )
        if env is None or closeness is None or not (stops or keeps_best):
            return cls(budget)
        if not closeness.ranks and keep != "best":
            reason = "The demonstrations differ too much for closeness to rank policies"
            return cls(
                budget, remarks=[f"{reason}, so the run keeps its last, at step {budget:,}."]
            )
        trials = Trials(env, closeness, seed, budget, task.arrival_limit)
        if budget < (least := LEAST_EPISODES_OF_A_BUDGET * trials.longest):
            reason = f"{budget:,} steps leave no room for the episodes that choose a policy"
            fix = f"To keep the best, give steps={least} or more."
            return cls(budget, remarks=[f"{reason}, so the run keeps its last. {fix}"])
        return cls(budget, stops, keeps_best, trials)


def _may_stop(task: Task, imitates: bool) -> bool:
    """A policy that often misses a goal narrowly is already about as close as the expert."""
    return imitates and not task.has_goal
