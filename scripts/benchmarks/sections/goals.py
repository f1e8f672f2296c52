"""Goals from a few tries. They are left out unless the extra `robots` is installed."""

import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from benchmarks.plan import DEMOS, DRIVERS, FEW, FINAL_EVALUATION, Plan, Setting

TASKS = (
    *("push", "pick-place", "peg-insert-side", "hammer"),
    *("assembly", "basketball", "shelf-place", "stick-pull"),
)
POLICIES = {"Chunks of 8": "policy.chunk=8", "Flow": "policy=flow"}
DRIVER = [sys.executable, DRIVERS / "goals.py"]
DOOR_FILE, PUSHT_FILE = "door.pickle", "pusht.zarr.zip"
SILENT = "env.wrappers=[{_target_:benchmarks.drivers.goals.Silent,_partial_:true}]"
CLONING = ["agent=bc", "demos.held_out=0"]
CLONE, NO_SIGNAL, SIGNAL = "Clone", "No signal", "Success signal"
METHODS = {
    CLONE: [SILENT, *CLONING],
    NO_SIGNAL: [SILENT, "reward_model=goal"],
    SIGNAL: ["reward_model=success"],
}


def metaworld_tasks() -> tuple[str, ...]:
    return TASKS if find_spec("metaworld") else ()


def goals(plan: Plan) -> Iterator[Setting]:
    for name in metaworld_tasks():
        tries, task = tries_of(plan, name)
        yield tries
        for column, keys in METHODS.items():
            yield _judged(plan, name, column, _trained(plan, name, column, [*task, *keys], tries))


def goal_policies(plan: Plan) -> Iterator[Setting]:
    tries, task = tries_of(plan, "pick-place")
    for row, policy in POLICIES.items() if find_spec("metaworld") else ():
        for column in (CLONE, NO_SIGNAL):
            run = _trained(plan, row, column, [*task, policy, *METHODS[column]], tries, seeds=1)
            yield _judged(plan, row, column, run)


def door(plan: Plan) -> Iterator[Setting]:
    if find_spec("gymnasium_robotics") and (file := _extra(plan, DOOR_FILE)):
        task = ["env=gym", "env.id=gymnasium_robotics:AdroitHandDoor-v1", f"demos.path={file}"]
        task += ["+env.kwargs.max_episode_steps=300"]
        for column in (CLONE, NO_SIGNAL):
            run = _trained(plan, "door", column, [*task, *METHODS[column]])
            yield _judged(plan, "door", column, run, episodes=100)


def pusht(plan: Plan) -> Iterator[Setting]:
    if task := pusht_task(plan):
        clone = _trained(plan, "PushT", CLONE, [*task, "policy=flow", *METHODS[CLONE]])
        yield _judged(plan, "PushT", CLONE, clone, episodes=200)
        for column in (NO_SIGNAL, SIGNAL):
            keys = [*task, f"init={clone.run}", *METHODS[column]]
            run = _trained(plan, "PushT", column, keys, clone)
            yield _judged(plan, "PushT", column, run, episodes=200)


def pusht_task(plan: Plan) -> list[str]:
    """Its demonstrations end at their success, which random play never shows."""
    file = find_spec("gym_pusht") and _extra(plan, PUSHT_FILE)
    return ["env=pusht", f"demos.path={file}", "demos.terminated=true"] if file else []


def pixels(plan: Plan) -> Iterator[Setting]:
    if find_spec("metaworld") and find_spec("huggingface_hub"):
        command = [*DRIVER, "pixels", "door-open-v3", "{seed}"]
        yield plan.setting("door-open, ResNet-18", "pixels", command, FEW)


def _extra(plan: Plan, name: str) -> Path | None:
    return plan.extra.absolute() / name if plan.extra and (plan.extra / name).exists() else None


def tries_of(plan: Plan, name: str) -> tuple[Setting, list[str]]:
    """Also the keys of a run on them."""
    tries = plan.setting(name, "Demonstrator", [*DRIVER, "record", f"{name}-v3", "{seed}"], FEW)
    task = ["env=metaworld", f"env.task={name}-v3", "+env.kwargs.max_episode_steps=200"]
    return tries, [*task, f"demos.path={tries.run}/{DEMOS}"]


def _trained(
    plan: Plan,
    row: str,
    column: str,
    keys: list[str],
    after: Setting | None = None,
    seeds: int = FEW,
) -> Setting:
    keys = [*keys, *FINAL_EVALUATION, "schedule.final_episodes=1"]  # The driver's are what count.
    run = plan.train(f"{row}, trained", column, keys, seeds)
    return run.after(after) if after else run


def _judged(plan: Plan, row: str, column: str, run: Setting, episodes: int = 50) -> Setting:
    command = [*DRIVER, "judge", run.run, episodes]
    return plan.setting(row, column, command, len(run.jobs)).after(run)
