"""What the rewards that were learned on Pendulum hold, and what they teach under other gravity."""

import sys
from collections.abc import Iterator

from benchmarks.plan import DRIVERS, FEW, FINAL_EVALUATION, Plan, Setting

INSPECTED = ("gail", "gail_proximity", "airl", "gcl", "pdeil")
GRAVITY = 7


def recovery(plan: Plan) -> Iterator[Setting]:
    for method in INSPECTED:
        yield _asking(plan, _learned(plan, method, FEW), method, "inspection", "inspect", "out=.")


def transfer(plan: Plan) -> Iterator[Setting]:
    row, change = f"AIRL's reward at gravity {GRAVITY}, pendulum", f"+env.kwargs.g={GRAVITY}"
    airl = _learned(plan, "airl", FEW)
    task = ["env=pendulum", change, "guidance=none", "steps=15000", *FINAL_EVALUATION]
    saved = ["reward_model=saved", f"reward_model.path={airl.run}/unshaped_reward.safetensors"]
    yield plan.train(row, "method", [*task, *saved], FEW).after(airl)
    yield _asking(plan, airl, row, "its old policy", "evaluate", change)


def _learned(plan: Plan, method: str, seeds: int) -> Setting:
    """A run's reward is its last one, so it is scored by its last policy."""
    task = ["env=pendulum", "guidance=none", "demos.episodes=10", "steps=15000", "keep=last"]
    overrides = [*task, f"reward_model={method}", *FINAL_EVALUATION]
    return plan.train(method, "pendulum, ten episodes", overrides, seeds)


def _asking(plan: Plan, trained: Setting, row: str, column: str, *words: str) -> Setting:
    command = [sys.executable, DRIVERS / "as_summary.py", *words, f"run={trained.run}"]
    return plan.setting(row, column, command, len(trained.jobs)).after(trained)
