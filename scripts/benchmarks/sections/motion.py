"""Robots that follow clips. A driver judges each policy from MuJoCo's own positions."""

import sys
from collections.abc import Iterator

from benchmarks.plan import DRIVERS, FEW, FINAL_EVALUATION, Plan, Setting
from imitation import Episode, load_demos
from imitation.demos.selection import BUNDLED

CLIPS = {
    "H1, walk": ("h1/h1.xml", "h1/walk.npz"),
    "H1, run": ("h1/h1.xml", "h1/run.npz"),
    "A1, walk": ("a1/a1.xml", "a1/walk.npz"),
    "TienKung, walk": ("tienkung/mjcf/tienkung.xml", "tienkung/walk.txt"),
}
PUSHED = "H1, walk"


def tracking(plan: Plan) -> Iterator[Setting]:
    for name in CLIPS if plan.motion else ():
        yield _judged(plan, _robot(plan, name, "tracking"), "tracking")


def commands(plan: Plan) -> Iterator[Setting]:
    if plan.motion:
        keys = [f"env.model={plan.motion}/h1/h1.xml", f"demos.path='{plan.motion}/h1/*.npz'"]
        keys += ["env=robot", "reward_model.env_weight=0.5", "env.speeds=[1.2,2.0]"]
        yield _judged(plan, plan.train("H1", "style", [*keys, *FINAL_EVALUATION], FEW), "commands")


def pushes(plan: Plan) -> Iterator[Setting]:
    for column, keys in {"tracking": [], "randomised": ["env.randomize=true"]}.items():
        if plan.motion:
            yield _judged(plan, _robot(plan, PUSHED, column, *keys), "pushes")


def style(plan: Plan) -> Iterator[Setting]:
    angles = load_demos(BUNDLED / "walker2d.npz")[0].observations[::5, 2:8]
    path = plan.saved("angles", [Episode(angles, None, None, angles[1:], False)])
    keys = [
        f"demos.path={path}",
        "demos.columns=2:8",
        "demos.fps=25",
        "reward_model.env_weight=0.5",
    ]
    styled = plan.train("Walker2d", "style", ["env=walker2d", *keys, *FINAL_EVALUATION], FEW)
    for run in (styled, walker_by_its_reward(plan)):
        yield _judged(plan, run, "style")


def walker_by_its_reward(plan: Plan) -> Setting:
    alone = ["env=walker2d", "reward_model=env", "guidance=none", "steps=300000"]
    return plan.train("Walker2d", "its reward alone", [*alone, *FINAL_EVALUATION], FEW)


def robot_task(plan: Plan, name: str) -> list[str]:
    model, clip = (f"{plan.motion}/{each}" for each in CLIPS[name])
    return ["env=robot", f"env.model={model}", f"demos.path={clip}", *FINAL_EVALUATION]


def _robot(plan: Plan, name: str, column: str, *keys: str) -> Setting:
    return plan.train(name, column, [*robot_task(plan, name), *keys], FEW)


def _judged(plan: Plan, run: Setting, trial: str) -> Setting:
    command = [sys.executable, DRIVERS / "motion.py", trial, run.run]
    return plan.setting(f"{run.row}, {run.column}", trial, command, len(run.jobs)).after(run)
