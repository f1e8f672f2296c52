"""The presets that have no bundled demonstrations. Each imitates an expert that is made here."""

import sys
from collections.abc import Iterator

from benchmarks.jobs import Job
from benchmarks.plan import (
    DRIVERS,
    FEW,
    FINAL_EVALUATION,
    GUIDED,
    IMITATE,
    LONG_GUIDED,
    UNGUIDED,
    Plan,
    Setting,
)

DEMOS = "demos.npz"


def box2d(plan: Plan) -> Iterator[Setting]:
    for env, agent, episodes in (("lunarlander", "dqn", 50), ("bipedalwalker", "sac", 20)):
        row, task = f"{env}, {agent}", [f"env={env}", f"agent={agent}", *FINAL_EVALUATION]
        task += ["schedule.final_episodes=30"]
        yield (expert := plan.train(row, "expert", [*task, "reward_model=env"], 1))
        demos = _recording(expert, episodes)
        task += [f"demos.path={demos.folder / DEMOS}", "guidance=none"]
        yield plan.train(row, UNGUIDED, task, FEW, demos)
        yield plan.train(row, "constant", [*task, "reward_model=constant"], 1, demos)


def pong(plan: Plan) -> Iterator[Setting]:
    command = [sys.executable, DRIVERS.parents[1] / "record_pong.py", DEMOS]
    (demos,) = plan.setting("pong", "demos", command, 1).jobs
    task = ["env=pong", f"demos.path={demos.folder / DEMOS}", *FINAL_EVALUATION]
    yield plan.train("pong", GUIDED, task, 1, demos)
    yield plan.train("pong", "constant+bc", [*task, "reward_model=constant"], 1, demos)
    yield plan.train("pong", "bc", [*task, "agent=bc"], 1, demos)
    yield plan.train("pong", UNGUIDED, [*task, "guidance=none"], 1, demos)


def minigrid(plan: Plan) -> Iterator[Setting]:
    task = ["env=minigrid", "reward_model=ngu", *FINAL_EVALUATION, "schedule.final_episodes=50"]
    yield plan.train("minigrid", "ngu", task, FEW)
    control = [*task, "reward_model.weight=0", "reward_model.frozen=true"]
    yield plan.train("minigrid", "no bonus", control, FEW)


def hardcore(plan: Plan) -> Iterator[Setting]:
    """About an hour."""
    task = ["experiment=tianshou_hardcore", "steps=3700000", "schedule.evaluate_every=100000"]
    task += ["schedule.episodes=10", "schedule.final_episodes=50"]
    yield plan.train("hardcore", "expert", task, 1)


def humanoid(plan: Plan) -> Iterator[Setting]:
    """About an hour for the expert, and another for its imitator."""
    schedule = ["schedule.evaluate_every=50000", "schedule.episodes=5"]
    yield (
        expert := plan.train(
            "humanoid", "expert", ["env=humanoid", "reward_model=env", *schedule], 1
        )
    )
    demos = _recording(expert, episodes=10)
    task = ["env=humanoid", f"demos.path={demos.folder / DEMOS}", "demos.episodes=1"]
    task += ["demos.drop_episodes=[0]"]  # The published expert falls in that one.
    yield plan.train("humanoid", LONG_GUIDED, [*task, *schedule, "steps=700000"], 1, demos)
    yield plan.train("humanoid", GUIDED, [*task, *FINAL_EVALUATION], 1, demos)
    yield plan.train("humanoid", "bc", [*task, "agent=bc"], 1, demos)


def _recording(expert: Setting, episodes: int) -> Job:
    (trained,) = expert.jobs
    command = (*IMITATE, "record", f"run={trained.folder}", f"episodes={episodes}", f"out={DEMOS}")
    return Job(trained.folder.parents[1] / "demos" / trained.folder.name, command, after=trained)
