"""The default command on every task and kind of data, with no other setting."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.plan import (
    DEMOS,
    DRIVERS,
    ENV_IDS,
    FEW,
    FINAL_EVALUATION,
    GUIDED,
    MANY,
    UNGUIDED,
    Plan,
    Setting,
    recording,
)
from imitation.demos.selection import BUNDLED

BUNDLED_ENVS = [path.stem for path in sorted(BUNDLED.glob("*.npz")) if "ranked" not in path.stem]
# With the number of episodes that are shown.
UNTUNED = {"InvertedPendulum-v5": 1, "Reacher-v5": 20, "InvertedDoublePendulum-v5": 1}
UNGUIDED_STEPS = 30_000


def main(plan: Plan) -> Iterator[Setting]:
    for env in plan.episodes:
        yield guided(plan, env)
        yield plan.train(env, "bc", [*task(plan, env), "agent=bc"], FEW)
        yield plan.train(env, "constant+bc", [*task(plan, env), "reward_model=constant"], 1)


def data(plan: Plan) -> Iterator[Setting]:
    tasks = {}
    for env in sorted(plan.episodes.keys() & {"hopper", "walker2d"}):
        tasks[f"{env}, all episodes"] = _gym(ENV_IDS[env], plan.demos / f"{env}.npz")
    for path in sorted(plan.extra.glob("*-*.*")) if plan.extra else []:
        env, _, label = path.stem.partition("-")
        tasks[f"{env}, {label}"] = (chosen := _gym(ENV_IDS[env], path))
        tasks[f"{env}, {label}, stride 20"] = [*chosen, "demos.stride=20"]
    if plan.demos.resolve() != BUNDLED.resolve():
        tasks |= {f"{env}, bundled": [f"env={env}"] for env in BUNDLED_ENVS}
    for name, chosen in tasks.items():
        yield from _beside_cloning(plan, name, chosen)


def states(plan: Plan) -> Iterator[Setting]:
    for env in sorted(plan.episodes.keys() & {"hopper", "walker2d", "halfcheetah"}):
        chosen = [*task(plan, env), "demos.fields.actions=[]", *FINAL_EVALUATION]
        yield plan.train(f"{env}, states alone", GUIDED, chosen, FEW)


def untuned(plan: Plan) -> Iterator[Setting]:
    for env, episodes in UNTUNED.items():
        learn = ["env=gym", f"env.id={env}", "reward_model=env", "steps=50000", *FINAL_EVALUATION]
        demos = recording(plan.train(env, "expert", learn, 1), episodes)
        chosen = [*_gym(env, demos.folder / DEMOS), "schedule.final_episodes=30"]
        yield from (each.after(demos) for each in _beside_cloning(plan, env, chosen))


def closeness(plan: Plan) -> Iterator[Setting]:
    for env in plan.episodes:
        # Where the clone is already good, only a run without it has bad snapshots to rank.
        chosen = [*task(plan, env), "guidance=none", "keep=last", f"steps={UNGUIDED_STEPS}"]
        first = guided(plan, env).jobs[0]
        unguided = plan.train(env, f"{UNGUIDED}+proximity", [*chosen, *FINAL_EVALUATION], 1)
        (second,) = unguided.after(first).jobs
        command = [sys.executable, DRIVERS / "closeness.py", env, first.folder, second.folder]
        yield plan.setting(env, "closeness", command, 1).after(second)


def task(plan: Plan, env: str) -> list[str]:
    return _gym(ENV_IDS[env], plan.episodes[env])


def guided(plan: Plan, env: str) -> Setting:
    return plan.train(env, GUIDED, task(plan, env), MANY)


def _gym(env_id: str, demos: Path) -> list[str]:
    return ["env=gym", f"env.id={env_id}", f"demos.path={demos.resolve()}"]


def _beside_cloning(plan: Plan, row: str, chosen: list[str]) -> Iterator[Setting]:
    yield plan.train(row, GUIDED, [*chosen, *FINAL_EVALUATION], FEW)
    yield plan.train(row, "bc", [*chosen, "agent=bc", *FINAL_EVALUATION], 1)
