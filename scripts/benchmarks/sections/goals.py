"""Goals from a few tries. They are left out unless the extra `robots` is installed."""

import sys
from collections.abc import Iterator
from importlib.util import find_spec

from benchmarks.plan import DEMOS, DRIVERS, FEW, FINAL_EVALUATION, Plan, Setting

TASKS = (
    *("push", "pick-place", "peg-insert-side", "hammer"),
    *("assembly", "basketball", "shelf-place", "stick-pull"),
)
DRIVER, DOOR_FILE = [sys.executable, DRIVERS / "goals.py"], "door.pickle"
SILENT = "env.wrappers=[{_target_:benchmarks.drivers.goals.Silent,_partial_:true}]"
METHODS = {
    "Clone": [SILENT, "agent=bc", "demos.held_out=0"],
    "No signal": [SILENT, "reward_model=goal"],
}
WITH_SIGNAL = {"Success signal": ["reward_model=success"]}


def goals(plan: Plan) -> Iterator[Setting]:
    return _of_meta_world(plan, METHODS)


def signal(plan: Plan) -> Iterator[Setting]:
    return _of_meta_world(plan, WITH_SIGNAL)


def door(plan: Plan) -> Iterator[Setting]:
    if find_spec("gymnasium_robotics") and plan.extra and (plan.extra / DOOR_FILE).exists():
        task = ["env=gym", "env.id=gymnasium_robotics:AdroitHandDoor-v1"]
        task += [
            "+env.kwargs.max_episode_steps=300",
            f"demos.path={plan.extra.absolute() / DOOR_FILE}",
        ]
        for column, keys in METHODS.items():
            yield _judged(plan, "door", column, [*task, *keys])


def pixels(plan: Plan) -> Iterator[Setting]:
    if find_spec("metaworld"):
        command = [*DRIVER, "pixels", "door-open-v3", "{seed}"]
        yield plan.setting("door-open, ResNet-18", "pixels", command, FEW)


def _of_meta_world(plan: Plan, methods: dict[str, list[str]]) -> Iterator[Setting]:
    for name in TASKS if find_spec("metaworld") else ():
        record = [*DRIVER, "record", f"{name}-v3", "{seed}"]
        yield (tries := plan.setting(f"{name}, tries", "Demonstrator", record, FEW))
        task = ["env=metaworld", f"env.task={name}-v3", "+env.kwargs.max_episode_steps=200"]
        for column, keys in methods.items():
            chosen = [*task, f"demos.path={tries.run}/{DEMOS}", *keys]
            yield _judged(plan, name, column, chosen, tries)


def _judged(
    plan: Plan, name: str, column: str, keys: list[str], tries: Setting | None = None
) -> Setting:
    keys = [*keys, *FINAL_EVALUATION, "schedule.final_episodes=1"]  # The driver's are what count.
    run = plan.train(f"{name}, trained", column, keys, FEW)
    run = run.after(tries) if tries else run
    return plan.setting(f"{name}, tries", column, [*DRIVER, "judge", run.run], FEW).after(run)
