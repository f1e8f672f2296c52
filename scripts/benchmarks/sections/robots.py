"""Robot tasks, which are left out unless the extra `robots` is installed."""

import sys
from collections.abc import Iterator
from importlib.util import find_spec

from benchmarks.plan import DEMOS, DRIVERS, FEW, FINAL_EVALUATION, IMITATE, Plan, Setting

PUSHT_FILE = "pusht.zarr.zip"
METAWORLD_TASKS = ("push", "pick-place", "peg-insert-side", "hammer", "door-open")
AS_LONG = ["agent.updates=40000", "agent.batch_size=256"]
FLOWS_NETWORK = [
    *("policy=rnn", "policy.recurrent_size=null", "policy.hidden_sizes=[256,256,256]"),
    *("policy.history=2", "policy.chunk=16"),
]
CLONING = ["agent=bc", "demos.held_out=0"]
PLAIN, SUCCESS = "Clone, gaps not magnified", "Practice, success signal"
PRACTICE = {"Practice, learned reward": [], SUCCESS: ["reward_model=success"]}


def pusht(plan: Plan) -> Iterator[Setting]:
    if not (find_spec("gym_pusht") and plan.extra and (plan.extra / PUSHT_FILE).exists()):
        return
    task = ["env=pusht", f"demos.path={plan.extra.absolute() / PUSHT_FILE}", *FINAL_EVALUATION]
    task += ["demos.terminated=true"]  # They end at their success, which random play never shows.
    task += ["schedule.final_episodes=1"]  # The driver plays the episodes that count.
    clones = {
        name: plan.train(f"pusht, {name}", "clone", [*task, *CLONING, *chosen], seeds)
        for name, chosen, seeds in (
            ("flow", ["policy=flow"], FEW),
            ("diffusion", ["policy=diffusion"], FEW),
            ("regression", AS_LONG, 1),
            ("regression of chunks", [*AS_LONG, "agent.anneal_to=0", *FLOWS_NETWORK], 1),
        )
    }
    for name, clone in clones.items():
        yield _judged(plan, name, clone)
    practising = [*task, f"init={clones['flow'].run}", "steps=400000", "keep=last"]
    for (name, chosen), seeds in zip(PRACTICE.items(), (1, FEW), strict=True):
        practice = plan.train("pusht, flow", name, [*practising, *chosen], seeds)
        practice = practice.after(clones["flow"])
        yield _judged(plan, f"flow, {name.lower()}", practice)


def metaworld(plan: Plan) -> Iterator[Setting]:
    for name in METAWORLD_TASKS if find_spec("metaworld") else ():
        env = ["env=metaworld", f"env.task={name}-v3"]
        record = [*IMITATE, "record", *env, "expert=scripted", "only_successful=true"]
        demos = plan.setting(
            name, "demos", [*record, "episodes=10", "seed={seed}", f"out={DEMOS}"], FEW
        )
        task = [*env, f"demos.path={demos.run}/{DEMOS}", *FINAL_EVALUATION]
        task += ["schedule.final_episodes=50"]
        yield (clone := plan.train(name, "Clone", [*task, *CLONING], FEW).after(demos))
        plain = [*task, *CLONING, "policy.magnify_gaps=false"]
        yield plan.train(name, PLAIN, plain, FEW).after(demos)
        for column, chosen in PRACTICE.items():
            overrides = [*task, f"init={clone.run}", "steps=100000", *chosen]
            yield plan.train(name, column, overrides, FEW).after(clone)


def _judged(plan: Plan, row: str, trained: Setting) -> Setting:
    command = [sys.executable, DRIVERS / "pusht.py", trained.run]
    return plan.setting(row, "pusht", command, len(trained.jobs)).after(trained)
